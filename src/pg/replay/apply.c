/*
 * apply.c
 *		obs_journal_apply and obs_journal_remove.
 *
 * A replay has four stages, each finished before the next begins:
 *
 * 1. timeline.c reads the export, and finds the changes that take effect in the window.
 * 2. edit.c decodes each change into an edit: the row to find in the target, and the row to
 *    write. For obs_journal_remove the two are swapped.
 * 3. fold.c joins edits to one row where there are many, and puts the edits in order.
 * 4. writer.c checks each edit against the target, and makes it.
 *
 * Any stop is an error, so the caller's transaction undoes whatever was written.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/replay/writer.h"

typedef struct Replay
{
	Oid journal;
	Oid target;
	List *key;
	const char *rrn_column;
	bool assume_not_null;
	ObsTimeline timeline;
	ObsRowCounts counts;
} Replay;

/* Raises the error for a change that cannot be applied. */
static void
check_change(const ObsChange *change)
{
	if (change->stop == OBS_STOP_NO_CYCLE_START)
		obs_replay_stop(&change->entry.id, change->stop,
						psprintf("Its cycle starts at entry " UINT64_FORMAT ".", change->cycle));
	if (change->stop != OBS_STOP_NONE)
		obs_replay_stop(&change->entry.id, change->stop, NULL);
}

/* Gives the fold an edit for each change. Each is decoded in a context that is then reset. */
static void
collect_edits(ObsTimeline *timeline, ObsExport *export, const ObsTarget *target, ObsFold *fold)
{
	ObsMembers *members = obs_members_begin(target, timeline);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal change", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	bool undo = timeline->window.backward;
	ObsChange change;

	while (obs_timeline_next(timeline, &change))
	{
		check_change(&change);

		/* Rolled-back rows have entries that undo them, but a clear has none. */
		if (change.action == OBS_ACTION_CLEAR_FILE && change.rolled_back)
			continue;

		ObsMember *member = obs_members_find(members, &change);
		ObsEdit *edit = obs_edit_from_change(target, export, &change, undo);

		edit->member = member;
		obs_fold_add(fold, edit, undo);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static void
run(Replay *replay)
{
	ObsTimeline *timeline = &replay->timeline;
	ObsExport *export = obs_export_open(replay->journal);

	if (export->layout->geometry.type <= 2 && !replay->assume_not_null)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("a *TYPE%d outfile cannot show NULL", export->layout->geometry.type),
				errhint("Export with OUTFILFMT(*TYPE5), or pass assume_not_null => true if no "
						"field of the file allows nulls."));

	ObsTarget *target =
		obs_target_open(replay->target, export->layout, replay->key, replay->rrn_column);

	timeline->by_key = !target->by_rrn;
	obs_timeline_build(timeline, export);
	if (!timeline->window.backward && timeline->window.last.sequence == OBS_NO_NUMBER)
		obs_replay_stop(&timeline->window.last, OBS_STOP_NO_SEQUENCE, NULL);

	ObsFold *fold = obs_fold_begin(target, &replay->counts);

	collect_edits(timeline, export, target, fold);
	obs_export_close(export);
	obs_fold_run(fold);
	obs_write_edits(target, fold, &replay->counts);
	obs_target_close(target);

	if (timeline->unseen_cycle != 0)
		ereport(WARNING, errmsg("a transaction was open when the export began"),
				errdetail("Its cycle starts at entry " UINT64_FORMAT ". If it changed this file "
						  "before the export began, the target may not be right.",
						  timeline->unseen_cycle));
}

static void
require_argument(FunctionCallInfo fcinfo, int index, const char *name)
{
	if (PG_ARGISNULL(index))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"%s\" must not be NULL", name));
}

static List *
key_names(ArrayType *array)
{
	Datum *names;
	bool *nulls;
	int count;
	List *key = NIL;

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &names, &nulls, &count);
	if (count == 0 || array_contains_nulls(array))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"key\" must be the names of one or more columns"));
	for (int i = 0; i < count; i++)
		key = lappend(key, TextDatumGetCString(names[i]));
	return key;
}

/*
 * Reads the arguments that the two functions share. "key" and "time" are the numbers of those
 * arguments; in both functions the key is followed by rrn_column and a position.
 */
static void
read_arguments(FunctionCallInfo fcinfo, Replay *replay, int key, int time)
{
	ObsWindow *window = &replay->timeline.window;
	int assume_not_null = PG_NARGS() - 1;

	require_argument(fcinfo, 0, "journal");
	require_argument(fcinfo, 1, "target");
	replay->journal = PG_GETARG_OID(0);
	replay->target = PG_GETARG_OID(1);
	replay->assume_not_null = !PG_ARGISNULL(assume_not_null) && PG_GETARG_BOOL(assume_not_null);
	if (!PG_ARGISNULL(key))
		replay->key = key_names(PG_GETARG_ARRAYTYPE_P(key));
	if (!PG_ARGISNULL(key + 1))
		replay->rrn_column = text_to_cstring(PG_GETARG_TEXT_PP(key + 1));
	if (!PG_ARGISNULL(key + 2))
		window->position = obs_position_parse(text_to_cstring(PG_GETARG_TEXT_PP(key + 2)),
											  replay->timeline.committed_only);
	window->has_time = !PG_ARGISNULL(time);
	if (window->has_time)
		window->time = PG_GETARG_TIMESTAMP(time);
}

/* obs_journal_remove's result is the first three columns of obs_journal_apply's. */
static Datum
make_result(FunctionCallInfo fcinfo, const Replay *replay)
{
	const ObsTimeline *timeline = &replay->timeline;
	Datum values[] = {Int64GetDatum(replay->counts.inserted), Int64GetDatum(replay->counts.updated),
					  Int64GetDatum(replay->counts.deleted),
					  CStringGetTextDatum(obs_position_format(&timeline->window.last_position,
															  timeline->committed_only)),
					  obs_number_datum(timeline->restart_sequence)};
	bool isnull[] = {false, false, false, timeline->window.last.number == 0,
					 timeline->restart_sequence == OBS_NO_NUMBER};
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, isnull));
}

PG_FUNCTION_INFO_V1(obs_journal_apply);

Datum
obs_journal_apply(PG_FUNCTION_ARGS)
{
	Replay replay = {.timeline.committed_only = PG_ARGISNULL(6) || PG_GETARG_BOOL(6)};

	read_arguments(fcinfo, &replay, 2, 5);
	run(&replay);
	if (replay.timeline.held > 0)
		ereport(NOTICE, errmsg("changes held back until they take effect: " INT64_FORMAT,
							   replay.timeline.held));
	return make_result(fcinfo, &replay);
}

PG_FUNCTION_INFO_V1(obs_journal_remove);

Datum
obs_journal_remove(PG_FUNCTION_ARGS)
{
	Replay replay = {.timeline = {.committed_only = true, .window.backward = true}};

	require_argument(fcinfo, 2, "since");
	read_arguments(fcinfo, &replay, 3, 2);
	run(&replay);
	return make_result(fcinfo, &replay);
}
