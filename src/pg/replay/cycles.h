/*
 * cycles.h
 *		Works out the fate of each transaction's changes: committed, rolled back or still open.
 */
#ifndef OBS_REPLAY_CYCLES_H
#define OBS_REPLAY_CYCLES_H

#include "pg/replay/change.h"

/*
 * An item of timeline->fates. It is for the change at its position in the spool, and for those of
 * any cycle after it until the next fate. Or it is for the end of a cycle, and makes that a stop.
 */
typedef struct ObsFate
{
	ObsAction end; /* a commit, a rollback, or OBS_ACTION_NONE if the cycle is open */
	ObsStop stop;
	ObsJournalTable *table; /* whose replay the end of a cycle stops */
	ObsEntryId end_id;
} ObsFate;

typedef struct ObsCycles ObsCycles;

extern ObsCycles *obs_cycles_begin(void);

/* Takes, in order, each change in a cycle and each entry of code C. "at" is where it is kept. */
extern void obs_cycles_add(ObsCycles *cycles, const ObsKeptEntry *entry, int64 at);

/* Says that the cycle has changed the table's file at or before a bound of its span. */
extern void obs_cycles_add_bound(ObsCycles *cycles, const ObsKeptEntry *entry, Timestamp bound);

/* Fills timeline->fates, and frees the rest. */
extern void obs_cycles_settle(ObsCycles *cycles, ObsTimeline *timeline);

#endif
