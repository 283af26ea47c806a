/*
 * accumulate.h
 *		Adds a batch of one column to the states of an aggregate.
 */
#ifndef OBS_AGGREGATE_ACCUMULATE_H
#define OBS_AGGREGATE_ACCUMULATE_H

#include "pg/aggregate/function.h"
#include "pg/batch/column.h"

/* The group of a row that is left out. Its state takes whatever is quickest, and is never read. */
#define OBS_NO_GROUP 0

typedef struct ObsAccumulation
{
	int count;
	const uint32 *groups;	   /* for each row */
	bool all_in_one;		   /* every row is in group 1 */
	ObsAggregateState *states; /* for each group */
	MemoryContext memory;	   /* for what they point to */
} ObsAccumulation;

/* "column" is NULL for count(*). It may leave garbage in the current memory context. */
extern void obs_accumulate(ObsAggregate *aggregate, const ObsColumn *column,
						   const ObsAccumulation *batch);

#endif
