/*
 * action.h
 *		What each type of entry does to a replay.
 */
#ifndef OBS_REPLAY_ACTION_H
#define OBS_REPLAY_ACTION_H

#include "pg/replay/export.h"

/* The order of the groups matters: the tests below compare with the first member of one. */
typedef enum ObsAction
{
	OBS_ACTION_NONE,

	/* commitment control */
	OBS_ACTION_START,
	OBS_ACTION_COMMIT,
	OBS_ACTION_ROLLBACK,
	OBS_ACTION_ROLLBACK_TO_SAVEPOINT,

	/* changes to a member or a file as a whole */
	OBS_ACTION_STOP,
	OBS_ACTION_WARN,
	OBS_ACTION_CLEAR_MEMBER, /* F CR */
	OBS_ACTION_CLEAR_FILE,	 /* D CG for a TRUNCATE or a fast DELETE; it can be rolled back */

	/* changes to one row */
	OBS_ACTION_INSERT,
	OBS_ACTION_DELETE,
	OBS_ACTION_BEFORE_UPDATE,
	OBS_ACTION_UPDATE,
	OBS_ACTION_BEFORE_RESTORE,
	OBS_ACTION_RESTORE, /* an update undone; or, with no before-image, a delete undone */
} ObsAction;

StaticAssertDecl(OBS_ACTION_STOP == OBS_ACTION_ROLLBACK_TO_SAVEPOINT + 1 &&
					 OBS_ACTION_INSERT == OBS_ACTION_CLEAR_FILE + 1,
				 "obs_action_is_change and obs_action_is_row rely on the order of ObsAction");

/* True if the entry concerns the journaled file's rows, rather than a transaction or nothing. */
static inline bool
obs_action_is_change(ObsAction action)
{
	return action >= OBS_ACTION_STOP;
}

static inline bool
obs_action_is_row(ObsAction action)
{
	return action >= OBS_ACTION_INSERT;
}

static inline bool
obs_action_is_clear(ObsAction action)
{
	return action == OBS_ACTION_CLEAR_MEMBER || action == OBS_ACTION_CLEAR_FILE;
}

/* True for a UB or BR, which is only the first half of a change. */
static inline bool
obs_action_is_before(ObsAction action)
{
	return action == OBS_ACTION_BEFORE_UPDATE || action == OBS_ACTION_BEFORE_RESTORE;
}

/* Sets *stop to the reason for OBS_ACTION_STOP, and otherwise to OBS_STOP_NONE. */
extern ObsAction obs_entry_action(const ObsExport *export, const ObsRecord *record, ObsStop *stop);

#endif
