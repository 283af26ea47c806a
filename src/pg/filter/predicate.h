/*
 * predicate.h
 *		Recognizes the conditions that can be decided exactly on columns of a batch.
 *
 * A predicate is a tree of AND, OR and tests of truth over built-in comparisons. All its parts are
 * evaluated, for every row. So a part that could raise an error is taken only if it is a whole
 * condition of the scan, for which PostgreSQL promises no order either.
 */
#ifndef OBS_FILTER_PREDICATE_H
#define OBS_FILTER_PREDICATE_H

#include "pg/filter/clause.h"

/* With these values AND is the least of its operands, and OR the greatest. */
#define OBS_FALSE 0
#define OBS_UNKNOWN_TRUTH 1
#define OBS_TRUE 2

typedef enum ObsPredicateKind
{
	OBS_PREDICATE_AND,
	OBS_PREDICATE_OR,
	OBS_PREDICATE_MAP, /* NOT, IS TRUE and the like, of its one child */
	OBS_PREDICATE_IS_NULL,
	OBS_PREDICATE_BOOLEAN, /* a column by itself */
	OBS_PREDICATE_OPERAND, /* an expression that is the same for every row */
	OBS_PREDICATE_COMPARE, /* a column with an operand; LIKE too */
	OBS_PREDICATE_PAIR,	   /* two columns */
} ObsPredicateKind;

typedef struct ObsPredicate
{
	ObsPredicateKind kind;
	List *children;
	uint8 map[3]; /* for each truth of the child */

	/* Its kind is OBS_CLAUSE_IN for = ANY, and its strategy is 0 for LIKE and its kin. */
	ObsClause clause;
	const ObsField *other;
	Oid function; /* of the operator */
	Oid collation;
	bool trims[2]; /* the column is cast from char(n) to text */
} ObsPredicate;

/* NULL unless all of the condition, on the range table entry "relid", is such. */
extern ObsPredicate *obs_predicate_recognize(const ObsLayout *layout, Index relid, Expr *expr);

/* Adds the indexes of its fields to *fields, and its operands to *operands. Either may be NULL. */
extern void obs_predicate_parts(const ObsPredicate *predicate, const ObsLayout *layout,
								Bitmapset **fields, List **operands);

/* The AND of a scan's conditions, or NULL if one of them is not recognized. */
extern ObsPredicate *obs_predicate_recognize_all(const ObsLayout *layout, Index relid,
												 List *conditions);

/* True if an operand or a pattern of the predicate could raise an error. */
extern bool obs_predicate_can_fail(const ObsPredicate *predicate);

#endif
