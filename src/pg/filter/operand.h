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

/* The key of the field that equals a value of a comparable type. False if there is none. */
extern bool obs_operand_key(const ObsField *field, Oid type, Datum value, int64 *key);

/* The elements of an array that are not NULL, and their count. */
extern Datum *obs_operand_elements(Datum operand, int *count, bool *has_null);

#endif
