/*
 * intake.c
 *		The one reading of a replay's export.
 *
 * Each entry is given its action and its tables. One that changes a table's file is kept, once for
 * each such table. So is the end of each cycle, which may turn out to be a stop.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/replay/cycles.h"
#include "pg/replay/intake.h"
#include "pg/replay/pairs.h"
#include "pg/replay/router.h"

typedef struct Intake
{
	ObsTimeline *timeline;
	const ObsExport *export;
	ObsCycles *cycles;
	bool guards_spans; /* some table has a span, and no change may be dropped by one */

	bool has_code_c;
	bool has_code_d;
	bool has_file_clear;
	ObsEntryId first_in_cycle; /* its ordinal is 0 if no change is in a transaction */
	Timestamp previous_time;

	/* The last entry that was kept, if it is a before-image */
	ObsKeptEntry before;
	int64 before_at;

	/* The entry in hand, and what it is for each table that it matters to */
	ObsRecord record;
	ObsEntryId id;
	ObsKeptEntry *takers;
	int ntakers;
} Intake;

static void
mark_stop(ObsKeptEntry *entry, ObsStop stop)
{
	entry->action = OBS_ACTION_STOP;
	entry->stop = stop;
}

static bool
is_of_type(const ObsEntryId *id, char code, const char *type)
{
	return id->code == code && id->type[0] == type[0] && id->type[1] == type[1];
}

/* Turns a change that cannot be followed into a stop. */
static void
judge(const Intake *intake, ObsKeptEntry *entry)
{
	bool is_row = obs_action_is_row(entry->action);
	bool needs_cycle =
		entry->action == OBS_ACTION_CLEAR_FILE || (is_row && intake->timeline->committed_only);

	if (!obs_name_is_set(entry->names))
		mark_stop(entry, OBS_STOP_NO_OBJECT);
	else if (is_row && obs_export_ignores(intake->export, &intake->record))
		mark_stop(entry, OBS_STOP_IGNORED);
	else if (needs_cycle && entry->cycle == OBS_NO_NUMBER)
		mark_stop(entry, OBS_STOP_NO_CYCLE);
	else if (obs_action_is_before(entry->action) && entry->rrn == OBS_NO_NUMBER)
		mark_stop(entry, OBS_STOP_NO_RRN);
}

/* Describes the entry in hand for a table, in the next place among the takers. */
static ObsKeptEntry *
describe(Intake *intake, ObsJournalTable *table, ObsAction action, ObsStop stop)
{
	const ObsExport *export = intake->export;
	ObsKeptEntry *entry = &intake->takers[intake->ntakers];

	*entry = (ObsKeptEntry){intake->id, 0, OBS_NO_NUMBER, table, action, stop};
	memcpy(entry->names, obs_export_names(export, &intake->record), OBS_NAMES_LENGTH);

	/* These two hold whatever becomes of the entry's transaction. */
	if (action == OBS_ACTION_WARN || stop == OBS_STOP_CLOCK_SET_BACK)
		return entry;

	entry->cycle = obs_export_number(export, &intake->record, export->cycle);
	if (obs_action_is_row(action))
		entry->rrn = obs_export_number(export, &intake->record, export->rrn);
	if (obs_action_is_change(action))
		judge(intake, entry);
	if (entry->cycle == OBS_NO_NUMBER)
		entry->cycle = 0;
	return entry;
}

/*
 * A clear or an ALTER writes F CH, F EJ, D EF, D JF, F JM and D CG. An export that was made without
 * code D has only the three harmless entries of code F, and would hide the clear. So the F JM of
 * such a series is a stop.
 */
static void
offer(Intake *intake, ObsJournalTable *table, ObsAction action, ObsStop stop)
{
	table->has_f_ch |= is_of_type(&intake->id, 'F', "CH");
	if (table->has_f_ch && !intake->has_code_d && is_of_type(&intake->id, 'F', "JM") &&
		obs_export_ignores(intake->export, &intake->record))
	{
		action = OBS_ACTION_STOP;
		stop = OBS_STOP_NO_CODE_D;
	}
	if (action == OBS_ACTION_NONE || (stop == OBS_STOP_REORGANIZED && table->by_key))
		return;
	(void) describe(intake, table, action, stop);
	intake->ntakers++;
}

/*
 * For a change to rows: notes the next bound in time, and stops at one that falls past all spans.
 */
static void
guard_spans(Intake *intake, List *tables, ObsAction action)
{
	Timestamp time = obs_export_time(intake->export, &intake->record);
	ObsJournalTable *ended = NULL;
	ListCell *cell;

	foreach(cell, tables)
	{
		ObsJournalTable *table = lfirst(cell);
		const ObsLayout *layout = table->layout;
		Timestamp bound = time <= layout->valid_after ? layout->valid_after : layout->valid_through;

		if (!obs_record_has_names(layout, intake->record.data))
			continue;
		if (time > bound && (ended == NULL || bound > ended->layout->valid_through))
			ended = table;
		else if (time <= bound && !TIMESTAMP_IS_NOEND(bound) && !intake->timeline->only_lists)
		{
			const ObsKeptEntry *entry = describe(intake, table, action, OBS_STOP_NONE);

			if (entry->cycle != 0)
				obs_cycles_add_bound(intake->cycles, entry, bound);
		}
	}
	if (ended && intake->ntakers == 0 && !obs_action_is_before(action))
		offer(intake, ended, OBS_ACTION_STOP, OBS_STOP_NO_TABLE);
}

static void
keep(Intake *intake, ObsKeptEntry *entry)
{
	ObsJournalTable *table = entry->table;
	bool is_kept =
		entry->action != OBS_ACTION_START && entry->action != OBS_ACTION_ROLLBACK_TO_SAVEPOINT;
	int64 at = is_kept ? obs_keep_entry(intake->timeline->spool, entry, &intake->record) : 0;

	if (entry->cycle != 0)
		obs_cycles_add(intake->cycles, entry, at);
	if (!is_kept)
		return;

	if (obs_action_is_before(intake->before.action) && !obs_entry_completes(&intake->before, entry))
		intake->timeline->first_unpaired = Min(intake->timeline->first_unpaired, intake->before_at);
	intake->before.action = OBS_ACTION_NONE;
	if (obs_action_is_before(entry->action))
	{
		intake->before = *entry;
		intake->before_at = at;
	}

	if (obs_action_is_change(entry->action) && entry->cycle != 0 &&
		intake->first_in_cycle.ordinal == 0)
		intake->first_in_cycle = entry->id;
	if (obs_action_is_row(entry->action) && table->first_row.ordinal == 0)
	{
		table->first_row = entry->id;
		memcpy(table->first_row_names, entry->names, OBS_NAMES_LENGTH);
	}
	if (entry->action == OBS_ACTION_CLEAR_FILE && table->first_file_clear == 0)
		table->first_file_clear = entry->id.ordinal;
	intake->has_file_clear |= entry->action == OBS_ACTION_CLEAR_FILE;
}

/* Once the clock has gone back across a bound, times no longer tell which side an entry is on. */
static void
watch_clock(Intake *intake, Timestamp time)
{
	ListCell *cell;

	foreach(cell, time < intake->previous_time ? intake->timeline->tables : NIL)
	{
		const ObsLayout *layout = ((ObsJournalTable *) lfirst(cell))->layout;

		if ((time <= layout->valid_after && layout->valid_after < intake->previous_time) ||
			(time <= layout->valid_through && layout->valid_through < intake->previous_time))
			keep(intake, describe(intake, lfirst(cell), OBS_ACTION_STOP, OBS_STOP_CLOCK_SET_BACK));
	}
	intake->previous_time = time;
}

/* True of the entries at which the file's committed rows change: see obs_window_advance. */
static bool
takes_effect(const ObsTimeline *timeline, const ObsKeptEntry *entry)
{
	if (!obs_action_is_change(entry->action))
		return entry->action == OBS_ACTION_COMMIT;
	return !obs_action_is_before(entry->action) && (entry->cycle == 0 || !timeline->committed_only);
}

static void
take_entry(Intake *intake)
{
	ObsTimeline *timeline = intake->timeline;
	List *tables = obs_router_find(timeline->router, &intake->record, &intake->id);
	ObsStop stop;
	ObsAction action = obs_entry_action(intake->export, &intake->record, &stop);
	ListCell *cell;

	intake->has_code_c |= intake->id.code == 'C';
	intake->has_code_d |= intake->id.code == 'D';
	intake->ntakers = 0;
	if (intake->id.code != 'C')
	{
		foreach(cell, tables)
			if (obs_record_names_object(((ObsJournalTable *) lfirst(cell))->layout,
										intake->record.data))
				offer(intake, lfirst(cell), action, stop);
	}
	else if (action != OBS_ACTION_NONE &&
			 (action != OBS_ACTION_ROLLBACK_TO_SAVEPOINT || intake->has_file_clear))
		intake->ntakers += describe(intake, linitial(timeline->tables), action, stop)->cycle != 0;
	if (intake->guards_spans && (obs_action_is_row(action) || obs_action_is_clear(action)) &&
		timeline->window.time_at == 0)
		guard_spans(intake, tables, action);

	if (!obs_window_advance(&timeline->window, intake->export, &intake->record, &intake->id,
							intake->ntakers > 0 && takes_effect(timeline, intake->takers)))
		return;
	if (intake->guards_spans && !timeline->only_lists)
		watch_clock(intake, obs_export_time(intake->export, &intake->record));
	for (int i = 0; i < intake->ntakers; i++)
		keep(intake, &intake->takers[i]);
}

static void
read_export(Intake *intake)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal entry", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	while (obs_export_next(intake->timeline->export, &intake->record, &intake->id))
	{
		take_entry(intake);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

void
obs_timeline_take_in(ObsTimeline *timeline)
{
	ObsWindow *window = &timeline->window;
	Intake intake = {timeline, timeline->export, obs_cycles_begin(), .previous_time = DT_NOBEGIN,
					 .takers = palloc((list_length(timeline->tables) + 1) * sizeof(ObsKeptEntry))};
	ListCell *cell;

	foreach(cell, timeline->tables)
	{
		const ObsLayout *layout = ((ObsJournalTable *) lfirst(cell))->layout;

		intake.guards_spans |= timeline->export->of_library && layout->has_span;
		obs_warnings_give(layout->warnings);
	}
	timeline->router = obs_router_create(timeline->export, timeline->tables);
	timeline->spool = obs_spool_create();
	timeline->first_unpaired = PG_INT64_MAX;
	obs_window_begin(window, timeline->tables);
	read_export(&intake);
	obs_window_finish(window, timeline->export);
	if (timeline->committed_only && intake.first_in_cycle.ordinal != 0 && !intake.has_code_c)
		obs_replay_stop(&intake.first_in_cycle, OBS_STOP_NO_COMMITS, NULL);

	/* In a library, a file with no changes is nothing to remark on. */
	foreach(cell, timeline->tables)
	{
		ObsJournalTable *table = lfirst(cell);

		table->names.has_changes &= !timeline->export->of_library;
		obs_names_report(&table->names, table->layout, timeline->only_lists ? WARNING : ERROR);
	}

	timeline->restart = window->last.ordinal != 0 ? window->last : window->first;
	if (timeline->restart.ordinal == 0)
		timeline->restart.position.sequence = OBS_NO_NUMBER;
	timeline->pairs = obs_sorter_begin();
	if (timeline->first_unpaired < PG_INT64_MAX)
		obs_pair_images(timeline, timeline->first_unpaired);
	timeline->fates = obs_sorter_begin();
	obs_cycles_settle(intake.cycles, timeline);
}
