/*
 * function.h
 *		The aggregates that a scan computes, and their partial results in the form that core
 *		finishes.
 */
#ifndef OBS_AGGREGATE_FUNCTION_H
#define OBS_AGGREGATE_FUNCTION_H

#include "pg/filter/predicate.h"
#include "pg/value/sum.h"

typedef enum ObsAggregateKind
{
	OBS_COUNT,
	OBS_SUM,
	OBS_AVG,
	OBS_MIN,
	OBS_MAX,
} ObsAggregateKind;

typedef struct ObsAggregate
{
	ObsAggregateKind kind;
	const ObsField *field;		/* NULL for count(*) */
	const ObsPredicate *filter; /* or NULL */
	Oid collation;
	FmgrInfo transition;
	FmgrInfo serialize; /* not set unless core's state is internal */
} ObsAggregate;

/* One aggregate of one group. It starts as all zero. */
typedef struct ObsAggregateState
{
	int128 number; /* the sum of the values that came as integers, or the least or greatest */
	int64 count;   /* of the values; for min and max, of those that came as integers */
	union
	{
		ObsSum *sum;	/* of the values that came as Datums, or NULL */
		Datum *extreme; /* of those, or NULL */
	} rest;
} ObsAggregateState;

/* NULL unless a scan of the range table entry "relid" can compute it. */
extern ObsAggregate *obs_aggregate_recognize(const ObsLayout *layout, Index relid,
											 const Aggref *call);

/* What core's partial aggregate would give, in the current memory context. */
extern Datum obs_aggregate_result(ObsAggregate *aggregate, const ObsAggregateState *state,
								  bool *isnull);

#endif
