/*
 * text_match.h
 *		Decides a predicate on a column of text, just as its operator would.
 */
#ifndef OBS_FILTER_TEXT_MATCH_H
#define OBS_FILTER_TEXT_MATCH_H

#include "pg/batch/column.h"
#include "pg/filter/predicate.h"

typedef struct ObsTextMatch ObsTextMatch;

/* A value passes if the operator holds for any of the operands, into which the result points. */
extern ObsTextMatch *obs_text_match_create(const ObsPredicate *predicate, const Datum *operands,
										   int count);

/*
 * Sets passes[i] to 0 or 1 for each cell that has a value; the others mean nothing. May leave
 * garbage in memory.
 */
extern void obs_text_match_run(const ObsTextMatch *match, const ObsColumn *column, int count,
							   uint8 *passes);

#endif
