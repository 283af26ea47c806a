/*
 * ties.h
 *		What makes the order of writes to different rows of the target matter.
 */
#ifndef OBS_REPLAY_TIES_H
#define OBS_REPLAY_TIES_H

#include "pg/replay/target.h"

typedef struct ObsTies
{
	bool *columns; /* for each ObsTargetColumn: a constraint compares it with other rows' */
	bool refers_to_itself;
	bool has_triggers; /* other than those of constraints */

	/* COPY does just what an INSERT would, and an index refuses a key that is there already. */
	bool takes_copy;
} ObsTies;

extern ObsTies *obs_ties_find(const ObsTarget *target);

#endif
