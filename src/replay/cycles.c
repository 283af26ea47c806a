/*
 * cycles.c
 *		Gives each change the fate of its transaction: committed, rolled back or still open.
 *
 * A cycle's entries are read newest first, so its fate is known before its changes come. Its id can
 * be used again after a sequence reset: a start or an end divides one use from the next.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "replay/cycles.h"

typedef struct Cycle
{
	uint64 id;	   /* 0 between cycles */
	ObsChange end; /* its action is OBS_ACTION_NONE if the cycle is open */
	bool has_changes;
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

static void
take_effect(ObsTimeline *timeline, const ObsChange *change, int64 at)
{
	Datum key = Int64GetDatum(change->entry.id.number);

	if (!obs_window_skips(&timeline->window, at))
		obs_sorter_put(timeline->changes, &key, change, sizeof(ObsChange));
}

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

static void
settle_change(ObsTimeline *timeline, const Cycle *cycle, ObsChange *change)
{
	bool committed = cycle->end.action == OBS_ACTION_COMMIT;
	bool open = cycle->end.action == OBS_ACTION_NONE;

	if (committed)
		change->commit_sequence = cycle->end.entry.id.sequence;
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
	 * If no change shows, the cycle may well be another file's. But an export that continues from a
	 * position should have begun at restart_sequence, which every open cycle follows.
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

/* "start" is NULL if the export does not hold it. */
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

		if (ends || change.cycle != cycle.id)
			finish_cycle(timeline, &cycle, NULL);
		cycle.id = change.cycle;

		if (ends)
			cycle.end = change;
		else if (change.action == OBS_ACTION_START)
			finish_cycle(timeline, &cycle, &change.entry.id);
		else
		{
			cycle.has_changes = true;
			settle_change(timeline, &cycle, &change);
		}
	}
	finish_cycle(timeline, &cycle, NULL);
	obs_sorter_end(cycles);
}
