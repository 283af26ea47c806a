/*
 * timeline.h
 *		An export's entries as the changes that take effect within a window, in file order.
 */
#ifndef OBS_REPLAY_TIMELINE_H
#define OBS_REPLAY_TIMELINE_H

#include "pg/replay/change.h"

/* Reads the whole export. The sorters are made in the current memory context. */
extern void obs_timeline_build(ObsTimeline *timeline, ObsExport *export);

/* Gives the next change. False at the end, when the timeline's memory and files are released. */
extern bool obs_timeline_next(ObsTimeline *timeline, ObsChange *change);

#endif
