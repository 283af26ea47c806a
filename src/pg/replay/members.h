/*
 * members.h
 *		The members whose changes a replay applies, and how often each has been cleared.
 */
#ifndef OBS_REPLAY_MEMBERS_H
#define OBS_REPLAY_MEMBERS_H

#include "pg/replay/change.h"
#include "pg/replay/target.h"

/* One member of one library's file, or that file as a whole. It lasts as long as the replay. */
typedef struct ObsMember
{
	uint8 names[OBS_NAMES_LENGTH]; /* the hash key */
	struct ObsMember *file;		   /* NULL if this is the file as a whole */
	int64 clears;				   /* counted by the fold */
} ObsMember;

typedef struct ObsMembers ObsMembers;

/* The members will be allocated in the memory context that is current now. */
extern ObsMembers *obs_members_begin(const ObsTarget *target);

/* Stops the replay if the target's key cannot tell this member from those of earlier changes. */
extern ObsMember *obs_members_find(ObsMembers *members, const ObsChange *change);

/* How many clears have reached the member so far: its own, and those of its whole file. */
static inline int64
obs_member_clears(const ObsMember *member)
{
	return member->clears + (member->file ? member->file->clears : 0);
}

#endif
