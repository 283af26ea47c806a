/*
 * timeline.c
 *		An export's entries as the changes that take effect within a window, in file order.
 *
 * Any number of updates and transactions can be unfinished at once, so none is held in memory. The
 * export is read once, and its entries then pass through three sorts:
 *
 * 1. By member and relative record number. That puts a before-image next to its after-image,
 *    and the two become one change.
 * 2. By commit cycle (cycles.c), to learn whether each change was committed, and at which entry.
 *    A change outside any transaction bypasses this sort.
 * 3. By record number, which restores file order for the changes that take effect in the window.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/record/judge.h"
#include "pg/replay/cycles.h"
#include "pg/replay/names.h"
#include "pg/replay/timeline.h"

typedef struct Builder
{
	ObsTimeline *timeline;
	ObsExport *export;
	ObsSorter *rows; /* changes, by row and then in file order */
	ObsSorter *cycles;
	ObsNameCheck names;
	bool has_code_c;
	bool has_code_d;
	bool has_f_ch;			   /* for the table's file */
	ObsEntryId first_in_cycle; /* its number is 0 if no change is in a transaction */
} Builder;

static void
mark_stop(ObsChange *change, ObsStop stop)
{
	change->action = OBS_ACTION_STOP;
	change->stop = stop;
}

static bool
is_of_type(const ObsRecord *record, char code, const char *type)
{
	return record->entry.code == code && strcmp(record->entry.type, type) == 0;
}

/*
 * A clear or an ALTER writes F CH, F EJ, D EF, D JF, F JM and D CG. An export that was made without
 * code D has only the three harmless entries of code F, and would hide the clear. True at the F JM
 * of such a series.
 */
static bool
lacks_code_d(const Builder *builder, const ObsRecord *record)
{
	return builder->has_f_ch && !builder->has_code_d && is_of_type(record, 'F', "JM") &&
		   obs_export_ignores(builder->export, record);
}

/* Turns a change that cannot be followed into a stop. */
static void
judge(const Builder *builder, const ObsRecord *record, ObsChange *change)
{
	bool is_row = obs_action_is_row(change->action);
	bool needs_cycle =
		change->action == OBS_ACTION_CLEAR_FILE || (is_row && builder->timeline->committed_only);

	if (!obs_export_names_object(builder->export, record))
		mark_stop(change, OBS_STOP_NO_OBJECT);
	else if (is_row && obs_export_ignores(builder->export, record))
		mark_stop(change, OBS_STOP_IGNORED);
	else if (needs_cycle && change->cycle == OBS_NO_NUMBER)
		mark_stop(change, OBS_STOP_NO_CYCLE);
	else if (obs_action_is_before(change->action) && change->rrn == OBS_NO_NUMBER)
		mark_stop(change, OBS_STOP_NO_RRN);
}

/* False for an entry that is another file's, or that this replay has no use for. */
static bool
matters(const Builder *builder, const ObsRecord *record, const ObsChange *change)
{
	if (change->action == OBS_ACTION_ROLLBACK_TO_SAVEPOINT)
		return builder->timeline->first_file_clear != 0;
	if (change->stop == OBS_STOP_REORGANIZED && builder->timeline->by_key)
		return false;
	return !obs_action_is_change(change->action) ||
		   obs_record_selected(builder->export->layout, record);
}

/* Fills in all of the change but its entries. The action is NONE if the entry does not matter. */
static void
classify(const Builder *builder, const ObsRecord *record, ObsChange *change)
{
	const ObsExport *export = builder->export;

	*change = (ObsChange){.commit_sequence = OBS_NO_NUMBER, .rrn = OBS_NO_NUMBER};
	change->action = obs_entry_action(export, record, &change->stop);
	if (lacks_code_d(builder, record))
		mark_stop(change, OBS_STOP_NO_CODE_D);
	if (!matters(builder, record, change))
		change->action = OBS_ACTION_NONE;

	/* A warning is given whatever becomes of the entry's transaction. */
	if (change->action == OBS_ACTION_NONE || change->action == OBS_ACTION_WARN)
		return;

	change->cycle = obs_export_number(export, record, export->cycle);
	if (obs_action_is_row(change->action))
		change->rrn = obs_export_number(export, record, export->rrn);
	if (obs_action_is_change(change->action))
	{
		memcpy(change->names, record->data + export->names_offset, OBS_NAMES_LENGTH);
		judge(builder, record, change);
	}
	if (change->cycle == OBS_NO_NUMBER)
		change->cycle = 0;
	if (change->cycle == 0 && !obs_action_is_change(change->action))
		change->action = OBS_ACTION_NONE;
}

/* True of the entries at which the file's committed rows change: see obs_window_advance. */
static bool
takes_effect(const ObsTimeline *timeline, const ObsChange *change)
{
	if (!obs_action_is_change(change->action))
		return change->action == OBS_ACTION_COMMIT;
	return !obs_action_is_before(change->action) &&
		   (change->cycle == 0 || !timeline->committed_only);
}

/* Notes which kinds of entry the export has, also past the window. */
static void
survey_entry(Builder *builder, const ObsRecord *record)
{
	builder->has_code_c |= record->entry.code == 'C';
	builder->has_code_d |= record->entry.code == 'D';
	builder->has_f_ch |=
		is_of_type(record, 'F', "CH") && obs_record_selected(builder->export->layout, record);
	obs_names_observe(&builder->names, builder->export, record);
}

/* Keeps an entry that matters, and puts it into the first sort that it needs. */
static void
take_entry(Builder *builder, const ObsRecord *record)
{
	ObsTimeline *timeline = builder->timeline;
	ObsChange change;

	classify(builder, record, &change);
	if (!obs_window_advance(&timeline->window, builder->export, record,
							takes_effect(timeline, &change)) ||
		change.action == OBS_ACTION_NONE)
		return;

	change.entry = obs_export_keep(builder->export, record);
	if (!obs_action_is_change(change.action))
	{
		obs_cycles_add(builder->cycles, &change);
		return;
	}

	Datum keys[] = {
		Int64GetDatum((int64) change.rrn),
		PointerGetDatum(cstring_to_text_with_len((char *) change.names, OBS_NAMES_LENGTH)),
		Int64GetDatum(record->number)};

	obs_sorter_put(builder->rows, keys, &change, sizeof(change));
	if (change.cycle != 0 && builder->first_in_cycle.number == 0)
		builder->first_in_cycle = change.entry.id;
	if (obs_action_is_row(change.action) && timeline->first_row.action == OBS_ACTION_NONE)
		timeline->first_row = change;
	if (change.action == OBS_ACTION_CLEAR_FILE && timeline->first_file_clear == 0)
		timeline->first_file_clear = record->number;
}

static void
read_export(Builder *builder)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal entry", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ObsRecord record;

	while (obs_export_next(builder->export, &record))
	{
		survey_entry(builder, &record);
		take_entry(builder, &record);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static void
pass_on(Builder *builder, const ObsChange *change)
{
	if (change->cycle != 0)
		obs_cycles_add(builder->cycles, change);
	else
		obs_cycles_settle_alone(change, builder->timeline);
}

static bool
same_row(const ObsChange *a, const ObsChange *b)
{
	return a->rrn == b->rrn && memcmp(a->names, b->names, OBS_NAMES_LENGTH) == 0;
}

static bool
completes(const ObsChange *before, const ObsChange *change)
{
	ObsAction wanted =
		before->action == OBS_ACTION_BEFORE_UPDATE ? OBS_ACTION_UPDATE : OBS_ACTION_RESTORE;

	return change->action == wanted && change->cycle == before->cycle;
}

/*
 * Joins each before-image to the entry that follows it for the same row. One that is the last entry
 * for its row is passed on as it is, since its after-image may come in the next export.
 */
static void
pair_images(Builder *builder)
{
	ObsChange previous = {0};
	ObsChange change;

	while (obs_sorter_read(builder->rows, &change, sizeof(change)))
	{
		if (obs_action_is_before(previous.action))
		{
			if (!same_row(&previous, &change))
				pass_on(builder, &previous);
			else if (completes(&previous, &change))
				change.before = previous.entry;
			else
			{
				mark_stop(&previous, OBS_STOP_NO_AFTER_IMAGE);
				pass_on(builder, &previous);
			}
		}
		if (!obs_action_is_before(change.action))
			pass_on(builder, &change);
		previous = change;
	}
	if (obs_action_is_before(previous.action))
		pass_on(builder, &previous);
	obs_sorter_end(builder->rows);
}

void
obs_timeline_build(ObsTimeline *timeline, ObsExport *export)
{
	const ObsWindow *window = &timeline->window;
	Builder builder = {.timeline = timeline,
					   .export = export,
					   .rows = obs_sorter_begin(3, (Oid[]){INT8OID, BYTEAOID, INT8OID}, NULL),
					   .cycles = obs_cycles_begin()};

	read_export(&builder);
	obs_window_finish(window, export);
	if (timeline->committed_only && builder.first_in_cycle.number != 0 && !builder.has_code_c)
		obs_replay_stop(&builder.first_in_cycle, OBS_STOP_NO_COMMITS, NULL);

	obs_names_report(&builder.names, export, timeline->only_lists ? WARNING : ERROR);

	const ObsEntryId *restart = window->last.number != 0 ? &window->last : &window->first;

	timeline->restart_at = restart->number;
	timeline->restart_sequence = restart->number != 0 ? restart->sequence : OBS_NO_NUMBER;
	timeline->changes = obs_sorter_begin(1, (Oid[]){INT8OID}, NULL);
	pair_images(&builder);
	obs_cycles_settle(builder.cycles, timeline);
}

static void
report_warnings(const ObsTimeline *timeline)
{
	if (timeline->warnings == 0)
		return;
	ereport(
		WARNING,
		errmsg("the end of a member's data was changed at %s",
			   obs_entry_name(&timeline->first_warning)),
		errdetail(
			"Rows may have been removed with no entry for each. Entries of this type: " INT64_FORMAT
			".",
			timeline->warnings),
		errhint("After a reorganization this is harmless. Otherwise compare the target with "
				"the file, or load a new snapshot."));
}

bool
obs_timeline_next(ObsTimeline *timeline, ObsChange *change)
{
	while (obs_sorter_read(timeline->changes, change, sizeof(ObsChange)))
	{
		Assert(obs_action_is_change(change->action) && !obs_action_is_before(change->action));

		/* A change is repeated only if a clear has just wiped it out: see take_effect, cycles.c. */
		if (change->before_window && !timeline->after_file_clear)
			continue;
		timeline->after_file_clear |= change->action == OBS_ACTION_CLEAR_FILE;
		if (change->action != OBS_ACTION_WARN)
			return true;
		if (timeline->warnings++ == 0)
			timeline->first_warning = change->entry.id;
	}
	obs_sorter_end(timeline->changes);
	timeline->changes = NULL;
	report_warnings(timeline);
	return false;
}
