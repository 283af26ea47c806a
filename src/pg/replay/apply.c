/*
 * apply.c
 *		obs_journal_apply and obs_journal_remove: the replay of one journal table into one target.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/compat/result.h"
#include "pg/replay/replay.h"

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
	if (ARR_NDIM(array) == 0 || array_contains_nulls(array))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"key\" must be the names of one or more columns"));
	return obs_text_array_items(PointerGetDatum(array), "key");
}

/*
 * "key" and "time" are the numbers of those arguments. In both functions the key is followed by
 * rrn_column and a position, and assume_not_null comes last.
 */
static const ObsRowCounts *
run(FunctionCallInfo fcinfo, ObsTimeline *timeline, int key, int time)
{
	int assume_not_null = PG_NARGS() - 1;

	require_argument(fcinfo, 0, "journal");
	require_argument(fcinfo, 1, "target");

	List *names = PG_ARGISNULL(key) ? NIL : key_names(PG_GETARG_ARRAYTYPE_P(key));
	const char *rrn_column =
		PG_ARGISNULL(key + 1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(key + 1));
	const ObsPosition *position =
		PG_ARGISNULL(key + 2) ? NULL
							  : obs_position_parse(text_to_cstring(PG_GETARG_TEXT_PP(key + 2)),
												   timeline->committed_only);
	ObsJournalTable *table = obs_journal_table_open_alone(PG_GETARG_OID(0), &timeline->export);

	obs_journal_table_require_nulls(table, !PG_ARGISNULL(assume_not_null) &&
											   PG_GETARG_BOOL(assume_not_null));
	table->position = position;
	table->target = obs_target_open(PG_GETARG_OID(1), table->layout, names, rrn_column);
	timeline->tables = list_make1(table);
	timeline->window.has_time = !PG_ARGISNULL(time);
	if (timeline->window.has_time)
		timeline->window.time = PG_GETARG_TIMESTAMP(time);
	obs_replay(timeline, NULL, NULL);
	return &table->target->counts;
}

/* obs_journal_remove's result is the first three columns of obs_journal_apply's. */
static Datum
make_result(FunctionCallInfo fcinfo, const ObsTimeline *timeline, const ObsRowCounts *counts)
{
	const ObsEntryId *last = &timeline->window.last;
	uint64 restart = timeline->restart.position.sequence;
	Datum values[] = {
		Int64GetDatum(counts->inserted), Int64GetDatum(counts->updated),
		Int64GetDatum(counts->deleted),
		CStringGetTextDatum(obs_position_format(&last->position, timeline->committed_only)),
		obs_number_datum(restart)};
	bool isnull[] = {false, false, false, last->ordinal == 0, restart == OBS_NO_NUMBER};
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, isnull));
}

PG_FUNCTION_INFO_V1(obs_journal_apply);

Datum
obs_journal_apply(PG_FUNCTION_ARGS)
{
	ObsTimeline timeline = {.committed_only = PG_ARGISNULL(6) || PG_GETARG_BOOL(6)};
	const ObsRowCounts *counts = run(fcinfo, &timeline, 2, 5);

	if (timeline.held > 0)
		ereport(NOTICE,
				errmsg("changes held back until they take effect: " INT64_FORMAT, timeline.held));
	return make_result(fcinfo, &timeline, counts);
}

PG_FUNCTION_INFO_V1(obs_journal_remove);

Datum
obs_journal_remove(PG_FUNCTION_ARGS)
{
	ObsTimeline timeline = {.committed_only = true, .window.backward = true};

	require_argument(fcinfo, 2, "since");
	return make_result(fcinfo, &timeline, run(fcinfo, &timeline, 3, 2));
}
