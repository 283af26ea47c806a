/*
 * gaps.h
 *		The bytes of a record, or of a journal's row image, that no column reads.
 */
#ifndef OBS_PROFILE_GAPS_H
#define OBS_PROFILE_GAPS_H

#include "pg/batch/batch.h"

typedef struct ObsGap
{
	int offset; /* from the start of the record */
	int length;
	int used;	  /* how much of it some record has */
	int64 filled; /* records in which it holds more than blanks, X'00' or X'FF' */
	int64 empty;
} ObsGap;

/* ObsGaps in order. Those after an array that varies are left out, since they have no one place. */
extern List *obs_layout_gaps(const ObsLayout *layout);

extern void obs_gaps_add(List *gaps, const ObsColumnBatch *batch);

#endif
