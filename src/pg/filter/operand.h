/*
 * operand.h
 *		Turns a recognized condition, once its operand is known, into a test on records.
 */
#ifndef OBS_FILTER_OPERAND_H
#define OBS_FILTER_OPERAND_H

#include "pg/filter/clause.h"
#include "pg/filter/filter.h"

/* For any kind of clause but OBS_CLAUSE_FILE_NAME. The test may point into the operand. */
extern ObsFilter *obs_clause_filter(const ObsClause *clause, Datum operand, bool isnull);

#endif
