/*
 * timeline.h
 *		An export's entries as the changes that take effect within a window, in the journal's order.
 */
#ifndef OBS_REPLAY_TIMELINE_H
#define OBS_REPLAY_TIMELINE_H

#include "pg/replay/change.h"

/* Reads the whole export. What it keeps is in the current memory context. */
extern void obs_timeline_build(ObsTimeline *timeline);

/*
 * Gives the next change, and may leave garbage in the current memory context. False at the end,
 * when the timeline's files are released.
 */
extern bool obs_timeline_next(ObsTimeline *timeline, ObsChange *change);

#endif
