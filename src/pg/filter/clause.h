/*
 * clause.h
 *		Recognizes the simple conditions, on one column, that can screen records by their bytes.
 */
#ifndef OBS_FILTER_CLAUSE_H
#define OBS_FILTER_CLAUSE_H

#include "access/stratnum.h"
#include "nodes/primnodes.h"

#include "pg/layout/layout.h"

/* Beside the B-tree's five strategies */
#define OBS_NOT_EQUAL (BTMaxStrategyNumber + 1)

typedef enum ObsClauseKind
{
	OBS_CLAUSE_COMPARE,	  /* column <strategy> operand */
	OBS_CLAUSE_IN,		  /* column = ANY (operand), or with OBS_NOT_EQUAL, <> ALL */
	OBS_CLAUSE_PREFIX,	  /* starts_with(column, operand) */
	OBS_CLAUSE_LIKE,	  /* column LIKE operand */
	OBS_CLAUSE_STATE,	  /* IS NULL, IS TRUE and the like, which have no operand */
	OBS_CLAUSE_FILE_NAME, /* anything about file_name alone */
} ObsClauseKind;

/* The states that an OBS_CLAUSE_STATE lets pass. Every value but false counts as true. */
#define OBS_PASS_FALSE 1
#define OBS_PASS_TRUE 2
#define OBS_PASS_NULL 4

typedef struct ObsClause
{
	ObsClauseKind kind;
	Expr *expr;
	const ObsField *field;
	int strategy;
	int states;
	Expr *operand; /* the same for every row of a pass */
	Oid operand_type;
} ObsClause;

/* The setting obs_fdw.enable_early_filter */
extern bool obs_enable_early_filter;

/* NULL unless the condition, on the range table entry "relid", can be tested early. */
extern ObsClause *obs_clause_recognize(const ObsLayout *layout, Index relid, Expr *expr);

/* True if the clause narrows the range of record numbers. */
extern bool obs_clause_is_on_record_number(const ObsClause *clause);

/* The field that an expression is, under casts that keep its order and equality; or NULL. */
extern const ObsField *obs_expression_field(const ObsLayout *layout, Index relid, Expr *expr);

/* The field of a Var, of any type; or NULL. */
extern const ObsField *obs_var_field(const ObsLayout *layout, Index relid, Expr *expr);

/* True of an expression that is the same for every row of a pass. */
extern bool obs_is_operand(Expr *expr);

/* The strategy of a built-in comparison that has the field on its left, or 0. */
extern int obs_comparison_strategy(const ObsField *field, Oid opno, Oid *operand_type);

extern bool obs_collation_is_deterministic(Oid collation);

#endif
