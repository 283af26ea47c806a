/*
 * cycles.h
 *		Gives each change the fate of its transaction: committed, rolled back or still open.
 */
#ifndef OBS_REPLAY_CYCLES_H
#define OBS_REPLAY_CYCLES_H

#include "pg/replay/change.h"

extern ObsSorter *obs_cycles_begin(void);

/* Takes a change in a cycle, or one of the cycle's entries of code C, in any order. */
extern void obs_cycles_add(ObsSorter *cycles, const ObsChange *change);

/* Passes to timeline->changes those that take effect in the window, and ends the sorter. */
extern void obs_cycles_settle(ObsSorter *cycles, ObsTimeline *timeline);

/* The same for one change that waits for no commit. */
extern void obs_cycles_settle_alone(const ObsChange *change, ObsTimeline *timeline);

#endif
