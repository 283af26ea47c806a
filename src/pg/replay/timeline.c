/*
 * timeline.c
 *		An export's entries as the changes that take effect within a window, in the journal's order.
 *
 * Any number of updates and transactions can be unfinished at once, so none is held in memory.
 * intake.c reads the export once, and keeps the entries that matter in a spool. cycles.c and
 * pairs.c work out what later entries mean for earlier ones, and sort those findings into the
 * spool's order. Here the three are read side by side.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/replay/cycles.h"
#include "pg/replay/intake.h"
#include "pg/replay/pairs.h"
#include "pg/replay/timeline.h"

typedef struct ObsTimelineCursor
{
	ObsSpoolReader entries;
	ObsSpoolReader befores; /* for a before-image that lies further back */
	const ObsFate *next_fate;
	const ObsPairing *next_pairing;
	ObsFate fate; /* of the run that is under way */
	ObsFate fate_of_end;
	ObsRecordRoom rooms[2];
	bool has_before; /* the entry before was the first half of the next */

	int64 warnings; /* entries with OBS_ACTION_WARN */
	ObsEntryId first_warning;
} Cursor;

void
obs_timeline_build(ObsTimeline *timeline)
{
	obs_timeline_take_in(timeline);

	Cursor *cursor = timeline->cursor = palloc0(sizeof(Cursor));
	int64 end = obs_spool_position(timeline->spool);

	cursor->entries = obs_spool_reader(timeline->spool, 0, end, 128 * 1024);
	cursor->befores = obs_spool_reader(timeline->spool, 0, end, 4096);
	cursor->next_fate = obs_sorter_next(timeline->fates, NULL);
	cursor->next_pairing = obs_sorter_next(timeline->pairs, NULL);
	cursor->rooms[0] = obs_record_room();
	cursor->rooms[1] = obs_record_room();
}

static void
mark_stop(ObsChange *change, ObsStop stop)
{
	change->action = OBS_ACTION_STOP;
	change->stop = stop;
}

static void
take_before(Cursor *cursor, const ObsKeptEntry *before, ObsChange *change)
{
	change->before = obs_kept_record(before, &cursor->rooms[1]);
	change->before_id = before->id;
}

/*
 * False for a before-image whose second half will bring it along. Before "first_unpaired", every
 * before-image but the last entry of all has its second half next.
 */
static bool
pair_up(ObsTimeline *timeline, const ObsKeptEntry *entry, int64 at, ObsChange *change)
{
	Cursor *cursor = timeline->cursor;
	const ObsPairing *pairing = cursor->next_pairing;

	if (!cursor->has_before)
		change->before = NULL;
	cursor->has_before = false;
	if (pairing == NULL || obs_sorter_key(pairing).major != (uint64) at)
	{
		cursor->has_before = obs_action_is_before(change->action) &&
							 at < timeline->first_unpaired &&
							 cursor->entries.position < cursor->entries.end;
		if (cursor->has_before)
			take_before(cursor, entry, change);
		return !cursor->has_before;
	}

	ObsPairing found = *pairing;

	cursor->next_pairing = obs_sorter_next(timeline->pairs, NULL);
	if (found.role == OBS_PAIR_BROKEN)
		mark_stop(change, OBS_STOP_NO_AFTER_IMAGE);
	if (found.role == OBS_PAIR_SECOND_HALF)
	{
		cursor->befores.position = found.before_at;
		take_before(cursor, obs_spool_read(&cursor->befores, NULL), change);
	}
	return found.role != OBS_PAIR_FIRST_HALF;
}

/* NULL for the end of a cycle that is no stop. */
static const ObsFate *
find_fate(ObsTimeline *timeline, const ObsKeptEntry *entry, int64 at)
{
	Cursor *cursor = timeline->cursor;
	bool is_change = obs_action_is_change(entry->action);
	ObsFate *fate = is_change ? &cursor->fate : &cursor->fate_of_end;

	if (cursor->next_fate == NULL || obs_sorter_key(cursor->next_fate).major != (uint64) at)
		return is_change ? fate : NULL;
	*fate = *cursor->next_fate;
	cursor->next_fate = obs_sorter_next(timeline->fates, NULL);
	return fate;
}

/* The ordinal of the entry at which the change takes effect, or 0 if it does not. */
static int64
settle(ObsTimeline *timeline, const ObsFate *fate, ObsChange *change)
{
	if (change->cycle != 0)
	{
		bool open = fate->end == OBS_ACTION_NONE;

		change->commit = fate->end == OBS_ACTION_COMMIT ? &fate->end_id : NULL;
		change->rolled_back = fate->end == OBS_ACTION_ROLLBACK;
		if (fate->table)
		{
			change->table = fate->table;
			mark_stop(change, fate->stop);
			return change->id->ordinal;
		}
		if (fate->stop == OBS_STOP_CLEAR_IN_DOUBT)
			mark_stop(change, fate->stop);
		else if (fate->stop != OBS_STOP_NONE)
			change->stop = fate->stop;
		if (!open && obs_action_is_before(change->action))
			mark_stop(change, OBS_STOP_NO_AFTER_IMAGE);
		if (timeline->committed_only)
		{
			timeline->held += open;
			return change->commit ? change->commit->ordinal : 0;
		}
	}
	if (!obs_action_is_before(change->action))
		return change->id->ordinal;

	/* The export may have ended between the two images of an update. */
	timeline->held++;
	obs_timeline_restart_from(timeline, change->id);
	return 0;
}

/* False if the user has said that the entry is to be passed over. */
static bool
heed_accept(const ObsTimeline *timeline, ObsChange *change)
{
	ListCell *cell;

	foreach(cell, timeline->accepted)
	{
		const ObsAcceptance *acceptance = lfirst(cell);

		if (!obs_position_equal(&acceptance->position, &change->id->position) &&
			!(change->before &&
			  obs_position_equal(&acceptance->position, &change->before_id.position)))
			continue;
		if (change->stop == OBS_STOP_CLEAR_IN_DOUBT && !acceptance->skips_clear)
		{
			change->action = OBS_ACTION_CLEAR_FILE;
			change->stop = OBS_STOP_NONE;
			return true;
		}
		change->accepted = true;
	}
	return !change->accepted || change->stop == OBS_STOP_NONE;
}

/*
 * The job that has cleared a file can write to it outside the transaction before it commits. An
 * earlier replay may have applied such a change while the clear was held back, and the clear has
 * now wiped it out. So it is given again.
 */
static bool
is_to_be_given(const ObsTimeline *timeline, const ObsChange *change)
{
	if (!change->before_window)
		return true;
	if (timeline->only_lists)
		return timeline->gives_earlier && change->action != OBS_ACTION_WARN;
	return change->table->after_file_clear &&
		   (obs_action_is_row(change->action) || obs_action_is_clear(change->action));
}

static void
finish(ObsTimeline *timeline)
{
	const Cursor *cursor = timeline->cursor;

	obs_spool_close(timeline->spool);
	obs_sorter_end(timeline->fates);
	obs_sorter_end(timeline->pairs);
	if (cursor->warnings == 0)
		return;
	ereport(WARNING,
			errmsg("the end of a member's data was changed at %s",
				   obs_entry_name(&cursor->first_warning)),
			errdetail("Rows may have been removed with no entry for each. Entries of this "
					  "type: " INT64_FORMAT ".",
					  cursor->warnings),
			errhint("After a reorganization this is harmless. Otherwise compare the target with "
					"the file, or load a new snapshot."));
}

bool
obs_timeline_next(ObsTimeline *timeline, ObsChange *change)
{
	Cursor *cursor = timeline->cursor;
	const ObsKeptEntry *entry;

	for (int64 at = cursor->entries.position;
		 (entry = obs_spool_read(&cursor->entries, NULL)) != NULL; at = cursor->entries.position)
	{
		const ObsFate *fate = entry->cycle != 0 ? find_fate(timeline, entry, at) : NULL;

		CHECK_FOR_INTERRUPTS();
		if (entry->cycle != 0 && fate == NULL)
			continue;
		change->table = entry->table;
		change->action = entry->action;
		change->stop = entry->stop;
		change->id = &entry->id;
		change->cycle = entry->cycle;
		change->rrn = entry->rrn;
		change->names = entry->names;
		change->commit = NULL;
		change->rolled_back = change->accepted = false;

		int64 effect = pair_up(timeline, entry, at, change) ? settle(timeline, fate, change) : 0;

		if (effect == 0)
			continue;
		change->before_window = obs_window_skips(&timeline->window, change->table, effect);
		if (!is_to_be_given(timeline, change) || !heed_accept(timeline, change))
			continue;
		change->table->after_file_clear |= change->action == OBS_ACTION_CLEAR_FILE;
		if (change->action != OBS_ACTION_WARN)
		{
			change->record = obs_kept_record(entry, &cursor->rooms[0]);
			return true;
		}
		if (cursor->warnings++ == 0)
			cursor->first_warning = entry->id;
	}
	finish(timeline);
	return false;
}
