/*
 * change.h
 *		One change, and the state that timeline.c and cycles.c keep while they put changes in order.
 */
#ifndef OBS_REPLAY_CHANGE_H
#define OBS_REPLAY_CHANGE_H

#include "pg/replay/action.h"
#include "pg/replay/sorter.h"
#include "pg/replay/window.h"

typedef struct ObsChange
{
	/* obs_timeline_next gives only STOP, a clear, INSERT, DELETE, UPDATE or RESTORE. */
	ObsAction action;

	/* Why it cannot be applied. An uncommitted clear can have a reason, and still be listed. */
	ObsStop stop;

	ObsKeptEntry entry;
	ObsKeptEntry before; /* its id.number is 0 unless the entry has a UB or BR */
	uint64 cycle;		 /* 0 outside a transaction */
	uint64 commit_sequence;
	uint64 rrn;
	uint8 names[OBS_NAMES_LENGTH];
	bool rolled_back;	/* only ever true with committed_only off */
	bool before_window; /* it took effect before the window began */
} ObsChange;

static inline bool
obs_change_is_paired(const ObsChange *change)
{
	return change->before.id.number != 0;
}

typedef struct ObsTimeline
{
	/* Set by the caller */
	ObsWindow window;
	bool committed_only;
	bool by_key;	 /* a reorganization does not matter */
	bool only_lists; /* nothing is applied, so no position moves */

	/* Set by obs_timeline_build */
	int64 held;				 /* changes that had not taken effect when the window ended */
	int64 restart_at;		 /* the earliest record that the next export needs; 0 if before all */
	uint64 restart_sequence; /* of that entry */
	uint64 unseen_cycle;	 /* one that ended in the window but began before the export, or 0 */
	int64 first_file_clear;	 /* the record of the first OBS_ACTION_CLEAR_FILE, or 0 */
	ObsChange first_row;	 /* the first entry for a row, even before the window; else all zero */
	ObsSorter *changes;

	/* Kept by obs_timeline_next */
	bool after_file_clear;
	int64 warnings; /* entries with OBS_ACTION_WARN */
	ObsEntryId first_warning;
} ObsTimeline;

#endif
