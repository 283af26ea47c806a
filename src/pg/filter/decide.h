/*
 * decide.h
 *		Decides a predicate for the rows of a batch, with SQL's three truth values.
 */
#ifndef OBS_FILTER_DECIDE_H
#define OBS_FILTER_DECIDE_H

#include "nodes/execnodes.h"

#include "pg/batch/column.h"
#include "pg/filter/predicate.h"

typedef struct ObsDecider ObsDecider;

/* Batches will have a column, in the form OBS_AS_INTS, for each of these fields of the layout. */
extern ObsDecider *obs_decider_create(const ObsPredicate *predicate, const ObsLayout *layout,
									  const Bitmapset *fields, PlanState *node);

/* Evaluates the operands. They are kept in the current memory context. */
extern void obs_decider_begin_pass(ObsDecider *decider, ExprContext *context);

/* An unsure cell counts as NULL. It may leave garbage in the current memory context. */
extern void obs_decide(const ObsDecider *decider, const ObsColumn *columns, int count,
					   uint8 *truths);

#endif
