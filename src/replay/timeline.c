/*
 * timeline.c
 *		An export's entries as the changes that take effect within a window, in file order.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "replay/cycles.h"

typedef struct Builder
{
	ObsTimeline *timeline;
	ObsExport *export;
	ObsSorter *rows; /* changes, by row and then in file order */
	ObsSorter *cycles;
	bool has_code_c;
	bool has_rows;			   /* of any file */
	bool names_ours;		   /* some entry names the table's object */
	ObsEntryId first_in_cycle; /* its number is 0 if no change is in a transaction */
} Builder;

static void
mark_stop(ObsChange *change, ObsStop stop)
{
	change->action = OBS_ACTION_STOP;
	change->stop = stop;
}

static bool
is_change(ObsAction action)
{
	return action >= OBS_ACTION_STOP;
}

/* Turns a change that cannot be followed into a stop. */
static void
judge(const Builder *builder, const ObsRecord *record, ObsChange *change)
{
	bool is_row = obs_action_is_row(change->action);

	if (!obs_export_names_object(builder->export, record))
		mark_stop(change, OBS_STOP_NO_OBJECT);
	else if (is_row && obs_export_ignores(builder->export, record))
		mark_stop(change, OBS_STOP_IGNORED);
	else if (is_row && change->cycle == OBS_NO_NUMBER && builder->timeline->committed_only)
		mark_stop(change, OBS_STOP_NO_CYCLE);
	else if (obs_action_is_before(change->action) && change->rrn == OBS_NO_NUMBER)
		mark_stop(change, OBS_STOP_NO_RRN);
}

/* Fills in all of the change but its entries. The action is NONE if the entry does not matter. */
static void
classify(const Builder *builder, const ObsRecord *record, ObsChange *change)
{
	const ObsExport *export = builder->export;

	*change = (ObsChange){.commit_sequence = OBS_NO_NUMBER, .rrn = OBS_NO_NUMBER};
	change->action = obs_entry_action(&record->entry, &change->stop);
	if ((change->stop == OBS_STOP_REORGANIZED && builder->timeline->by_key) ||
		(is_change(change->action) && !obs_record_selected(export->layout, record)))
		change->action = OBS_ACTION_NONE;
	if (change->action == OBS_ACTION_NONE)
		return;

	change->cycle = obs_export_number(export, record, export->cycle);
	if (obs_action_is_row(change->action))
		change->rrn = obs_export_number(export, record, export->rrn);
	if (is_change(change->action))
	{
		memcpy(change->names, record->data + export->names_offset, OBS_NAMES_LENGTH);
		judge(builder, record, change);
	}
	if (change->cycle == OBS_NO_NUMBER)
		change->cycle = 0;
	if (change->cycle == 0 && !is_change(change->action))
		change->action = OBS_ACTION_NONE;
}

static bool
takes_effect(const ObsTimeline *timeline, const ObsChange *change)
{
	if (!is_change(change->action))
		return change->action == OBS_ACTION_COMMIT;
	return !obs_action_is_before(change->action) &&
		   (change->cycle == 0 || !timeline->committed_only);
}

static void
take_entry(Builder *builder, const ObsRecord *record)
{
	ObsTimeline *timeline = builder->timeline;
	ObsChange change;

	classify(builder, record, &change);
	builder->has_code_c |= record->entry.code == 'C';
	builder->has_rows |= record->entry.code == 'R';
	builder->names_ours |= obs_export_names_object(builder->export, record) &&
						   obs_record_names_object(builder->export->layout, record->data);
	if (!obs_window_advance(&timeline->window, builder->export, record,
							takes_effect(timeline, &change)) ||
		change.action == OBS_ACTION_NONE)
		return;

	change.entry = obs_export_keep(builder->export, record);
	if (!is_change(change.action))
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

/* A before-image that is the last entry for its row is passed on as it is: it may yet be paired. */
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

	if (builder.has_rows && !builder.names_ours)
		ereport(NOTICE, errmsg("every change in the export is to another file"),
				errhint("Check the options object, library and member of table \"%s\".",
						export->layout->name));

	const ObsEntryId *restart = window->last.number != 0 ? &window->last : &window->first;

	timeline->restart_at = restart->number;
	timeline->restart_sequence = restart->number != 0 ? restart->sequence : OBS_NO_NUMBER;
	timeline->changes = obs_sorter_begin(1, (Oid[]){INT8OID}, NULL);
	pair_images(&builder);
	obs_cycles_settle(builder.cycles, timeline);
}

bool
obs_timeline_next(ObsTimeline *timeline, ObsChange *change)
{
	if (obs_sorter_read(timeline->changes, change, sizeof(ObsChange)))
		return true;
	obs_sorter_end(timeline->changes);
	timeline->changes = NULL;
	return false;
}
