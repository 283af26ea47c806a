/*
 * timeline.h
 *		An export's entries as the changes that take effect within a window, in file order.
 *
 * Any number of updates and transactions can be unfinished at once, so none is remembered. Entries
 * are sorted instead: by row, to pair the images; by commit cycle, to learn each one's fate; and
 * back into file order.
 */
#ifndef OBS_REPLAY_TIMELINE_H
#define OBS_REPLAY_TIMELINE_H

#include "replay/action.h"
#include "replay/sorter.h"
#include "replay/window.h"

typedef struct ObsChange
{
	ObsAction action; /* in the end STOP, CLEAR, INSERT, DELETE, UPDATE or RESTORE */
	ObsStop stop;
	ObsKeptEntry entry;
	ObsKeptEntry before; /* its id.number is 0 unless the entry has a UB or BR */
	uint64 cycle;		 /* 0 outside a transaction */
	uint64 commit_sequence;
	uint64 rrn;
	uint8 names[OBS_NAMES_LENGTH];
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
	bool by_key; /* a reorganization does not matter */

	/* Set by obs_timeline_build */
	int64 held;				 /* changes that had not taken effect when the window ended */
	int64 restart_at;		 /* the earliest record that the next export needs; 0 if before all */
	uint64 restart_sequence; /* of that entry */
	uint64 unseen_cycle;	 /* one that ended in the window but began before the export, or 0 */
	ObsSorter *changes;
} ObsTimeline;

extern void obs_timeline_build(ObsTimeline *timeline, ObsExport *export);

/* False at the end, when the timeline's memory and files are released. */
extern bool obs_timeline_next(ObsTimeline *timeline, ObsChange *change);

#endif
