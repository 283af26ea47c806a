/*
 * share.h
 *		What the processes of a parallel scan have in common: the files, and how far they have got.
 *
 * The processes take turns to claim the next stretch of a file. That can mean opening the file and
 * reading it, so a turn is no LWLock, whose holder and waiters could not be cancelled. It is a flag
 * under a spinlock, with a condition variable to wait on.
 *
 * Where records vary, only walking them finds a stretch's first record and its parents. The
 * processes read their stretches side by side, and then walk them in the order of their claims,
 * each from where the walk before ended.
 *
 * A process does not return to the executor between a claim and its walk, and if it fails, the
 * query fails. So nobody waits for ever.
 */
#ifndef OBS_INPUT_SHARE_H
#define OBS_INPUT_SHARE_H

#include "port/atomics.h"
#include "storage/condition_variable.h"
#include "storage/spin.h"

#include "core/frame/framer.h"
#include "pg/layout/layout.h"
#include "pg/layout/warning.h"
#include "pg/storage/file.h"

typedef struct ObsCounts
{
	pg_atomic_uint64 read;
	pg_atomic_uint64 discarded;
	pg_atomic_uint64 rejected;		  /* in all passes */
	pg_atomic_uint64 rejected_before; /* in the passes before this one */
	pg_atomic_uint64 matched;		  /* batches with a record that match or object lets in */
	pg_atomic_uint64 images;		  /* ObsImagesSeen, ORed */
} ObsCounts;

typedef enum ObsImagesSeen
{
	OBS_IMAGE_WAS_NEEDED = 1,
	OBS_IMAGE_WAS_FOUND = 2,
} ObsImagesSeen;

typedef struct ObsShare
{
	ObsCounts counts;
	ObsWarningsGiven warnings;

	slock_t mutex; /* protects turn_taken */
	bool turn_taken;
	ConditionVariable turn_ended;

	/* The process that has the turn may change these four, and the versions. */
	int file;				   /* the one that is being handed out */
	bool begun;				   /* some process has it open, and will see it to its end */
	ObsFramePosition position; /* how far it has been handed out */
	uint64 walks_claimed;

	pg_atomic_uint64 walks_ended;
	ConditionVariable walk_ended;

	/* The process whose walk is next may change this, and the lineage's state. */
	ObsFramePosition walked;
	Size parents_offset; /* from the share's start to the lineage's state at that position */

	int nfiles;
	ObsFileVersion versions[FLEXIBLE_ARRAY_MEMBER]; /* all zero until read; the names follow */
} ObsShare;

/* Starts "counts" from those in "from", or from zero if that is NULL. */
extern void obs_counts_init(ObsCounts *counts, ObsCounts *from);
extern void obs_counts_next_pass(ObsCounts *counts);

/* "files" are ObsFileNames. The leader lists them for all, with what it has written to them. */
extern Size obs_share_size(const ObsLayout *layout, List *files);
extern void obs_share_init(ObsShare *share, List *files);
extern List *obs_share_files(const ObsShare *share);
extern void obs_share_rewind(ObsShare *share);

extern void obs_share_take_turn(ObsShare *share);
extern void obs_share_end_turn(ObsShare *share);

/* Waits until so many walks have ended. */
extern void obs_share_begin_walk(ObsShare *share, uint64 walks_before);
extern void obs_share_end_walk(ObsShare *share);

#endif
