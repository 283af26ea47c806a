/*
 * alter.h
 *		How obs_journal_sync gets past an ALTER: by a second journal table for the new layout.
 */
#ifndef OBS_REPLAY_ALTER_H
#define OBS_REPLAY_ALTER_H

#include "pg/replay/change.h"

typedef struct ObsAlters
{
	const ObsTimeline *timeline;
	List *created;		 /* the OIDs of the targets that this call has created */
	const char **lacked; /* for each table: a column that an ALTER added and its target lacks */
} ObsAlters;

extern void obs_alters_begin(ObsAlters *alters, const ObsTimeline *timeline, List *created);

/* False for an ALTER that has been provided for. Raises the error for one that has not. */
extern bool obs_alters_allow(const ObsAlters *alters, const ObsChange *change);

#endif
