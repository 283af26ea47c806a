/*
 * cycles.c
 *		Works out the fate of each transaction's changes: committed, rolled back or still open.
 *
 * Consecutive changes of one cycle are a run, and share a fate. Runs and the entries of code C are
 * sorted by cycle, and a cycle's are read newest first, so that its end is known before its changes
 * come. The id of a cycle is the sequence number of its start, and can be used again after a
 * sequence reset: a start or an end divides one use from the next.
 *
 * A change takes effect at its commit, which decides whether it is in the window, but keeps its own
 * place in the order of changes. The start of the oldest open cycle is where the next export must
 * begin.
 *
 * A rollback writes an entry for each row that it restores, so a rollback to a savepoint needs no
 * care: those entries are applied with the rest. The exception is a TRUNCATE or fast DELETE, whose
 * rows come back with no entries.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/replay/cycles.h"

/* Only an entry of code C has its id in the sorter. */
typedef struct Event
{
	ObsAction action; /* OBS_ACTION_NONE for a bound */
	ObsJournalTable *table;
	int64 at; /* the position in the spool, or the bound */
	ObsEntryId id;
} Event;

struct ObsCycles
{
	ObsSorter *sorter;
	int64 count;
	uint64 run_cycle;	/* of the run that is under way, or 0 */
	uint64 bound_cycle; /* the last bound, which need not be noted again */
	Timestamp bound;
};

typedef struct Cycle
{
	uint64 id; /* 0 between cycles */
	Event end; /* its action is OBS_ACTION_NONE if the cycle is open */

	/* Of the entries read so far, which are those later in the cycle */
	ObsJournalTable *changed;	/* a table that it has changed, in its window if there is one */
	ObsJournalTable *straddled; /* one whose bound lies between a change and the end */
	bool has_savepoint_rollback;
} Cycle;

ObsCycles *
obs_cycles_begin(void)
{
	ObsCycles *cycles = palloc0(sizeof(ObsCycles));

	cycles->sorter = obs_sorter_begin();
	return cycles;
}

static void
add_item(ObsCycles *cycles, const ObsKeptEntry *entry, ObsAction action, int64 at)
{
	Size size = entry->id.code == 'C' ? sizeof(Event) : offsetof(Event, id);

	memcpy(obs_sorter_add(cycles->sorter, entry->cycle, -++cycles->count, size),
		   &(Event){action, entry->table, at, entry->id}, size);
}

void
obs_cycles_add(ObsCycles *cycles, const ObsKeptEntry *entry, int64 at)
{
	bool is_alone = !obs_action_is_change(entry->action) || entry->action == OBS_ACTION_CLEAR_FILE;

	Assert(entry->cycle != 0);
	if (is_alone || entry->cycle != cycles->run_cycle)
		add_item(cycles, entry, entry->action, at);
	cycles->run_cycle = is_alone ? 0 : entry->cycle;
	if (is_alone)
		cycles->bound_cycle = 0;
}

void
obs_cycles_add_bound(ObsCycles *cycles, const ObsKeptEntry *entry, Timestamp bound)
{
	if (entry->cycle != cycles->bound_cycle || bound != cycles->bound)
		add_item(cycles, entry, OBS_ACTION_NONE, bound);
	cycles->bound_cycle = entry->cycle;
	cycles->bound = bound;
}

static void
add_fate(ObsTimeline *timeline, const Cycle *cycle, int64 at, ObsStop stop, ObsJournalTable *table)
{
	*(ObsFate *) obs_sorter_add(timeline->fates, at, 0, sizeof(ObsFate)) =
		(ObsFate){cycle->end.action, stop, table, cycle->end.id};
}

static bool
ends_in_window(const ObsTimeline *timeline, const Cycle *cycle, const ObsJournalTable *table)
{
	return cycle->end.action != OBS_ACTION_NONE &&
		   !obs_window_skips(&timeline->window, table, cycle->end.id.ordinal);
}

/*
 * A TRUNCATE or fast DELETE cannot be undone from the journal, so it is applied only if it is known
 * to have lasted, even with committed_only off.
 */
static ObsStop
judge_file_clear(const Cycle *cycle)
{
	if (cycle->end.action == OBS_ACTION_NONE)
		return OBS_STOP_CLEAR_OPEN;

	/* The clear can be passed over, unless later changes expect to find the file empty. */
	if (cycle->end.action == OBS_ACTION_ROLLBACK)
		return cycle->changed ? OBS_STOP_CLEAR_ROLLED_BACK : OBS_STOP_NONE;
	return cycle->has_savepoint_rollback ? OBS_STOP_CLEAR_IN_DOUBT : OBS_STOP_NONE;
}

/* A table whose window the end of the cycle lies in, and that has no snapshot taken after it. */
static const ObsJournalTable *
find_concerned(const ObsTimeline *timeline, const Cycle *cycle)
{
	Timestamp end = obs_position_time(timeline->export, &cycle->end.id.position);
	ListCell *cell;

	foreach(cell, timeline->tables)
	{
		const ObsJournalTable *table = lfirst(cell);

		if (ends_in_window(timeline, cycle, table) &&
			(!table->layout->has_span || end > table->layout->valid_after))
			return table;
	}
	return NULL;
}

/*
 * The export lacks the start of a cycle that has ended, and perhaps some of its changes. One with
 * no change in the export may well be another file's, and only gets a warning. But an export that
 * continues from a position should have begun at restart_sequence, which is no later than the start
 * of any cycle that was open then.
 */
static void
judge_incomplete(ObsTimeline *timeline, const Cycle *cycle)
{
	const ObsJournalTable *continuing =
		timeline->window.backward ? NULL : timeline->window.earliest;
	const ObsJournalTable *table = cycle->changed && ends_in_window(timeline, cycle, cycle->changed)
									   ? cycle->changed
									   : continuing;

	if (table && ends_in_window(timeline, cycle, table) && cycle->end.action == OBS_ACTION_COMMIT)
		add_fate(timeline, cycle, cycle->end.at, OBS_STOP_NO_CYCLE_START,
				 unconstify(ObsJournalTable *, table));
	else if (timeline->unseen_cycle == 0 && continuing == NULL && find_concerned(timeline, cycle))
		timeline->unseen_cycle = cycle->id;
}

/* Called once all of a cycle has been read. "start" is NULL if the export lacks its C SC. */
static void
finish_cycle(ObsTimeline *timeline, Cycle *cycle, const ObsEntryId *start)
{
	if (cycle->id == 0)
		return;

	/* A cycle's id is the sequence number of its start. */
	if (cycle->end.action == OBS_ACTION_NONE)
		obs_timeline_restart_from(timeline, start ? start : &(ObsEntryId){.position = {cycle->id}});
	else if (cycle->straddled)
		add_fate(timeline, cycle, cycle->end.at, OBS_STOP_ACROSS_BOUND, cycle->straddled);
	else if (start == NULL && timeline->committed_only)
		judge_incomplete(timeline, cycle);
	*cycle = (Cycle){0};
}

static void
take_item(ObsTimeline *timeline, Cycle *cycle, const Event *item)
{
	if (item->action == OBS_ACTION_START)
		finish_cycle(timeline, cycle, &item->id);
	else if (item->action == OBS_ACTION_ROLLBACK_TO_SAVEPOINT)
		cycle->has_savepoint_rollback = true;
	else if (item->action == OBS_ACTION_NONE)
	{
		if (ends_in_window(timeline, cycle, item->table) &&
			obs_position_time(timeline->export, &cycle->end.id.position) > item->at)
			cycle->straddled = item->table;
	}
	else
	{
		add_fate(timeline, cycle, item->at,
				 item->action == OBS_ACTION_CLEAR_FILE ? judge_file_clear(cycle) : OBS_STOP_NONE,
				 NULL);
		if (cycle->changed == NULL || ends_in_window(timeline, cycle, item->table))
			cycle->changed = item->table;
	}
}

void
obs_cycles_settle(ObsCycles *cycles, ObsTimeline *timeline)
{
	Cycle cycle = {0};
	const Event *item;

	while ((item = obs_sorter_next(cycles->sorter, NULL)) != NULL)
	{
		uint64 id = obs_sorter_key(item).major;
		bool ends = item->action == OBS_ACTION_COMMIT || item->action == OBS_ACTION_ROLLBACK;

		/* It matters only in a committed cycle, whose end has been read already. */
		if (item->action == OBS_ACTION_ROLLBACK_TO_SAVEPOINT && id != cycle.id)
			continue;
		if (ends || id != cycle.id)
			finish_cycle(timeline, &cycle, NULL);
		cycle.id = id;
		if (ends)
			cycle.end = *item;
		else
			take_item(timeline, &cycle, item);
	}
	finish_cycle(timeline, &cycle, NULL);
	obs_sorter_end(cycles->sorter);
	pfree(cycles);
}
