/*
 * replace.h
 *		Replacing a server file all at once: a draft is written beside it, synced, and renamed.
 *
 * No descriptor stays open between calls, so a transaction can write any number of files. Nothing
 * here checks a role.
 */
#ifndef OBS_STORAGE_REPLACE_H
#define OBS_STORAGE_REPLACE_H

#include <sys/stat.h>

#include "storage/lock.h"

/* A file to be replaced, which need not exist yet. */
typedef struct ObsDestination
{
	char *name;	  /* as the user knows it */
	char *path;	  /* with links followed */
	char *folder; /* of the path */
	uint64 name_hash;
	LOCKTAG lock; /* the same by whatever name, and from whatever database, the file is reached */

	/* set by obs_destination_lock */
	bool exists;
	struct stat status;
} ObsDestination;

/* False, with errno set, if the file's folder cannot be reached. */
extern bool obs_destination_resolve(ObsDestination *target, const char *name);

static inline bool
obs_destination_equal(const ObsDestination *a, const ObsDestination *b)
{
	return memcmp(&a->lock, &b->lock, sizeof(LOCKTAG)) == 0;
}

/*
 * Waits for other writers, requires a regular file that the server may write or none, and removes
 * drafts that a crash has left. The lock lasts until the (sub)transaction aborts or commits.
 */
extern void obs_destination_lock(ObsDestination *target);
extern void obs_destination_unlock(const ObsDestination *target);

/* For a parallel worker. */
extern bool obs_destination_locked_by_leader(const ObsDestination *target);

/* Raises an error if something else has written the file since it was locked. */
extern void obs_destination_check_unchanged(const ObsDestination *target);

/* A path that no other draft has. The caller notes it for removal before creating the file. */
extern char *obs_draft_path(const ObsDestination *target);
extern void obs_draft_create(const ObsDestination *target, const char *draft);

extern void obs_draft_write(const ObsDestination *target, const char *draft, int64 offset,
							const uint8 *bytes, size_t size);

/* Cuts the draft to "size", gives it the target's permissions, and syncs it. */
extern void obs_draft_seal(const ObsDestination *target, const char *draft, int64 size);

/* Puts a sealed draft in the target's place. After an error the target is as it was. */
extern void obs_draft_publish(const ObsDestination *target, const char *draft);

/* Raises no error, and is content if the draft is gone. */
extern void obs_draft_remove(const char *draft);

#endif
