/*
 * action.h
 *		What each type of entry does to a replay.
 */
#ifndef OBS_REPLAY_ACTION_H
#define OBS_REPLAY_ACTION_H

#include "journal/entry.h"
#include "replay/stop.h"

typedef enum ObsAction
{
	OBS_ACTION_NONE,

	/* commitment control */
	OBS_ACTION_START,
	OBS_ACTION_COMMIT,
	OBS_ACTION_ROLLBACK,

	/* the member as a whole */
	OBS_ACTION_STOP,
	OBS_ACTION_CLEAR,

	/* one row */
	OBS_ACTION_INSERT,
	OBS_ACTION_DELETE,
	OBS_ACTION_BEFORE_UPDATE,
	OBS_ACTION_UPDATE,
	OBS_ACTION_BEFORE_RESTORE,
	OBS_ACTION_RESTORE, /* an update undone; or, with no before-image, a delete */
} ObsAction;

static inline bool
obs_action_is_row(ObsAction action)
{
	return action >= OBS_ACTION_INSERT;
}

static inline bool
obs_action_is_before(ObsAction action)
{
	return action == OBS_ACTION_BEFORE_UPDATE || action == OBS_ACTION_BEFORE_RESTORE;
}

/* Sets *stop to the reason for OBS_ACTION_STOP, and otherwise to OBS_STOP_NONE. */
extern ObsAction obs_entry_action(const ObsJournalEntry *entry, ObsStop *stop);

#endif
