/*
 * cascades.h
 *		Notices when a foreign key's action carries a replay's changes to other rows.
 */
#ifndef OBS_REPLAY_CASCADES_H
#define OBS_REPLAY_CASCADES_H

#include "pg/replay/target.h"

/*
 * Call it before the first write. The list, in the current memory context, is for the report.
 * "library" has the ObsTargets whose keys to this one are postponed. It is an error if an action
 * could reach one of them all the same, through a table that is not among them.
 */
extern List *obs_cascades_watch(const ObsTarget *target, List *library);

/*
 * Warns of each table that an action has changed since then. "own_changes" is the number of rows
 * that the replay's own statements have updated or deleted.
 */
extern void obs_cascades_report(const ObsTarget *target, List *watched, int64 own_changes);

#endif
