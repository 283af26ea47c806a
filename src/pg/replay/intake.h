/*
 * intake.h
 *		The one reading of a replay's export.
 */
#ifndef OBS_REPLAY_INTAKE_H
#define OBS_REPLAY_INTAKE_H

#include "pg/replay/change.h"

/*
 * Finds the window, and fills the timeline's spool, fates and pairs in the current memory context.
 */
extern void obs_timeline_take_in(ObsTimeline *timeline);

#endif
