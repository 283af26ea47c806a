/*
 * share.h
 *		What the processes of a parallel scan have in common: the files, and how far they have got.
 */
#ifndef OBS_READER_SHARE_H
#define OBS_READER_SHARE_H

#include "port/atomics.h"
#include "storage/lwlock.h"

#include "io/file.h"
#include "io/frame.h"

typedef struct ObsCounts
{
	pg_atomic_uint64 read;
	pg_atomic_uint64 discarded;
	pg_atomic_uint64 rejected;		  /* in all passes */
	pg_atomic_uint64 rejected_before; /* in the passes before this one */
} ObsCounts;

typedef struct ObsShare
{
	ObsCounts counts;

	LWLock lock;			   /* for the next three, and the versions */
	int file;				   /* the one that is being handed out */
	bool begun;				   /* some process has it open, and will see it to its end */
	ObsFramePosition position; /* how far it has been handed out */

	int nfiles;
	ObsFileVersion versions[FLEXIBLE_ARRAY_MEMBER]; /* all zero until read; the names follow */
} ObsShare;

/* Starts "counts" from those in "from", or from zero if that is NULL. */
extern void obs_counts_init(ObsCounts *counts, ObsCounts *from);
extern void obs_counts_next_pass(ObsCounts *counts);

/* "files" are ObsFileNames. The leader lists them for all, with what it has written to them. */
extern Size obs_share_size(List *files);
extern void obs_share_init(ObsShare *share, List *files);
extern List *obs_share_files(const ObsShare *share);

extern void obs_share_rewind(ObsShare *share);

#endif
