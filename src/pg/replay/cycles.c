/*
 * cycles.c
 *		Gives each change the fate of its transaction: committed, rolled back or still open.
 *
 * Entries are sorted by commit cycle, and a cycle's entries are read newest first, so that its end
 * is known before its changes come. The id of a cycle is the sequence number of its start, and can
 * be used again after a sequence reset: a start or an end divides one use from the next.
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

#include "catalog/pg_type.h"

#include "pg/replay/cycles.h"

typedef struct Cycle
{
	uint64 id;	   /* 0 between cycles */
	ObsChange end; /* its action is OBS_ACTION_NONE if the cycle is open */

	/* Of the entries read so far, which are those later in the cycle */
	bool has_changes;
	bool has_savepoint_rollback;
} Cycle;

ObsSorter *
obs_cycles_begin(void)
{
	return obs_sorter_begin(2, (Oid[]){INT8OID, INT8OID}, NULL);
}

void
obs_cycles_add(ObsSorter *cycles, const ObsChange *change)
{
	Datum keys[] = {Int64GetDatum((int64) change->cycle), Int64GetDatum(-change->entry.id.number)};

	obs_sorter_put(cycles, keys, change, sizeof(ObsChange));
}

/* True of a change to rows that comes after a TRUNCATE or fast DELETE in the export. */
static bool
follows_file_clear(const ObsTimeline *timeline, const ObsChange *change)
{
	return timeline->first_file_clear != 0 &&
		   change->entry.id.number > timeline->first_file_clear &&
		   (obs_action_is_row(change->action) || obs_action_is_clear(change->action));
}

/*
 * Passes a change to the last sort if record "at", where it takes effect, is in the window.
 *
 * The job that has cleared a file can write to it outside the transaction before it commits. An
 * earlier replay may have applied such a change while the clear was held back, and the clear would
 * now wipe it out. So it is passed on too, for obs_timeline_next to repeat after the clear.
 */
static void
take_effect(ObsTimeline *timeline, const ObsChange *change, int64 at)
{
	Datum key = Int64GetDatum(change->entry.id.number);
	ObsChange placed = *change;

	placed.before_window = obs_window_skips(&timeline->window, at);
	if (!placed.before_window || follows_file_clear(timeline, change))
		obs_sorter_put(timeline->changes, &key, &placed, sizeof(ObsChange));
}

/* Moves the start of the next export back to this record, unless it is already earlier. */
static void
restart_from(ObsTimeline *timeline, int64 number, uint64 sequence)
{
	if (number < timeline->restart_at ||
		(number == timeline->restart_at && sequence < timeline->restart_sequence))
	{
		timeline->restart_at = number;
		timeline->restart_sequence = sequence;
	}
}

void
obs_cycles_settle_alone(const ObsChange *change, ObsTimeline *timeline)
{
	/* The export may have ended between the two images of an update. */
	if (obs_action_is_before(change->action))
	{
		timeline->held++;
		restart_from(timeline, change->entry.id.number, change->entry.id.sequence);
	}
	else
		take_effect(timeline, change, change->entry.id.number);
}

/*
 * A TRUNCATE or fast DELETE cannot be undone from the journal, so it is applied only if it is known
 * to have lasted, even with committed_only off.
 */
static void
judge_file_clear(const Cycle *cycle, ObsChange *clear)
{
	if (cycle->end.action == OBS_ACTION_NONE)
		clear->stop = OBS_STOP_CLEAR_OPEN;
	else if (cycle->end.action == OBS_ACTION_ROLLBACK)
	{
		/* The clear can be passed over, unless later changes expect to find the file empty. */
		if (cycle->has_changes)
			clear->stop = OBS_STOP_CLEAR_ROLLED_BACK;
	}
	else if (cycle->has_savepoint_rollback)
	{
		clear->action = OBS_ACTION_STOP;
		clear->stop = OBS_STOP_CLEAR_IN_DOUBT;
	}
}

static void
settle_change(ObsTimeline *timeline, const Cycle *cycle, ObsChange *change)
{
	bool committed = cycle->end.action == OBS_ACTION_COMMIT;
	bool open = cycle->end.action == OBS_ACTION_NONE;

	if (committed)
		change->commit_sequence = cycle->end.entry.id.sequence;
	change->rolled_back = !committed && !open;
	if (change->action == OBS_ACTION_CLEAR_FILE)
		judge_file_clear(cycle, change);
	if (!open && obs_action_is_before(change->action))
	{
		change->action = OBS_ACTION_STOP;
		change->stop = OBS_STOP_NO_AFTER_IMAGE;
	}

	if (!timeline->committed_only)
		obs_cycles_settle_alone(change, timeline);
	else if (committed)
		take_effect(timeline, change, cycle->end.entry.id.number);
	else if (open)
		timeline->held++;
}

/* A cycle has ended in the window, and the export lacks its start and perhaps changes. */
static void
report_incomplete(ObsTimeline *timeline, Cycle *cycle)
{
	bool committed = cycle->end.action == OBS_ACTION_COMMIT;
	bool continues = timeline->window.position != NULL && !timeline->window.backward;

	/*
	 * A cycle with no change in the export may well be another file's, and only gets a warning. But
	 * an export that continues from a position should have begun at restart_sequence, which is no
	 * later than the start of any cycle that was open then.
	 */
	if (committed && (cycle->has_changes || continues))
	{
		cycle->end.action = OBS_ACTION_STOP;
		cycle->end.stop = OBS_STOP_NO_CYCLE_START;
		cycle->end.commit_sequence = cycle->end.entry.id.sequence;
		take_effect(timeline, &cycle->end, cycle->end.entry.id.number);
	}
	else if (timeline->unseen_cycle == 0 && !continues)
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
		restart_from(timeline, start ? start->number : 0, start ? start->sequence : cycle->id);
	else if (start == NULL && timeline->committed_only &&
			 !obs_window_skips(&timeline->window, cycle->end.entry.id.number))
		report_incomplete(timeline, cycle);
	*cycle = (Cycle){0};
}

void
obs_cycles_settle(ObsSorter *cycles, ObsTimeline *timeline)
{
	Cycle cycle = {0};
	ObsChange change;

	while (obs_sorter_read(cycles, &change, sizeof(change)))
	{
		bool ends = change.action == OBS_ACTION_COMMIT || change.action == OBS_ACTION_ROLLBACK;

		Assert(change.cycle != 0);
		if (change.action == OBS_ACTION_ROLLBACK_TO_SAVEPOINT)
		{
			/* It matters only in a committed cycle, whose end has been read already. */
			cycle.has_savepoint_rollback |= change.cycle == cycle.id;
			continue;
		}
		if (ends || change.cycle != cycle.id)
			finish_cycle(timeline, &cycle, NULL);
		cycle.id = change.cycle;

		if (ends)
			cycle.end = change;
		else if (change.action == OBS_ACTION_START)
			finish_cycle(timeline, &cycle, &change.entry.id);
		else
		{
			settle_change(timeline, &cycle, &change);
			cycle.has_changes = true;
		}
	}
	finish_cycle(timeline, &cycle, NULL);
	obs_sorter_end(cycles);
}
