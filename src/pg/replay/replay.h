/*
 * replay.h
 *		The one engine behind obs_journal_apply, obs_journal_remove and obs_journal_sync.
 */
#ifndef OBS_REPLAY_REPLAY_H
#define OBS_REPLAY_REPLAY_H

#include "pg/replay/target.h"
#include "pg/replay/timeline.h"

/*
 * Sees each change first. It returns false to pass over it, or may raise an error of its own.
 * Before them all, once the export has been read, it is called with NULL.
 */
typedef bool (*ObsVetChange)(void *argument, const ObsChange *change);

/*
 * Makes the timeline's changes to the targets of its tables, and closes those. The timeline is not
 * built yet. "vet" may be NULL.
 */
extern void obs_replay(ObsTimeline *timeline, ObsVetChange vet, void *argument);

#endif
