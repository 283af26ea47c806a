/*
 * predicate.c
 *		Recognizes the conditions that can be decided exactly on columns of a batch.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/filter/predicate.h"

#define F OBS_FALSE
#define U OBS_UNKNOWN_TRUTH
#define T OBS_TRUE

static const uint8 negation[3] = {T, U, F};
static const uint8 boolean_tests[][3] = {
	[IS_TRUE] = {F, F, T},		[IS_NOT_TRUE] = {T, T, F}, [IS_FALSE] = {T, F, F},
	[IS_NOT_FALSE] = {F, T, T}, [IS_UNKNOWN] = {F, T, F},  [IS_NOT_UNKNOWN] = {T, F, T},
};

static ObsPredicate *
make(ObsPredicateKind kind, const ObsField *field)
{
	ObsPredicate *predicate = palloc0(sizeof(ObsPredicate));

	predicate->kind = kind;
	predicate->clause.field = field;
	return predicate;
}

static ObsPredicate *
mapped(ObsPredicate *child, const uint8 map[3])
{
	ObsPredicate *predicate = child ? make(OBS_PREDICATE_MAP, NULL) : NULL;

	if (predicate)
	{
		predicate->children = list_make1(child);
		memcpy(predicate->map, map, sizeof(predicate->map));
	}
	return predicate;
}

static bool
is_trimmed(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return IsA(expr, FuncExpr) && ((FuncExpr *) expr)->funcid == F_TEXT_BPCHAR;
}

static bool
is_pattern_match(Oid function)
{
	return function == F_TEXTLIKE || function == F_TEXTNLIKE || function == F_BPCHARLIKE ||
		   function == F_BPCHARNLIKE || function == F_TEXTICLIKE || function == F_TEXTICNLIKE ||
		   function == F_BPCHARICLIKE || function == F_BPCHARICNLIKE || function == F_STARTS_WITH;
}

/* A pattern that ends in a backslash can be an error, and whether it is depends on the value. */
static bool
is_sound_pattern(Expr *pattern)
{
	if (!IsA(pattern, Const) || ((Const *) pattern)->constisnull)
		return IsA(pattern, Const);

	const char *chars = TextDatumGetCString(((Const *) pattern)->constvalue);

	return chars[0] == '\0' || chars[strlen(chars) - 1] != '\\';
}

static bool
may_raise(Oid function, void *context)
{
	return !get_func_leakproof(function);
}

/* A parameter that the executor sets may stand for a subquery, which runs when it is first read. */
static bool
operand_can_fail(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN;
	if (!IsA(node, Const) && !IsA(node, SQLValueFunction) && !IsA(node, RelabelType) &&
		!IsA(node, List) && !IsA(node, BoolExpr) && !IsA(node, NullTest) && !IsA(node, FuncExpr) &&
		!IsA(node, OpExpr))
		return true;
	return check_functions_in_node(node, may_raise, NULL) ||
		   expression_tree_walker(node, operand_can_fail, context);
}

bool
obs_predicate_can_fail(const ObsPredicate *predicate)
{
	ListCell *cell;

	foreach(cell, predicate->children)
		if (obs_predicate_can_fail(lfirst(cell)))
			return true;
	return operand_can_fail((Node *) predicate->clause.operand, NULL) ||
		   (is_pattern_match(predicate->function) && !is_sound_pattern(predicate->clause.operand));
}

/* "opno" is invalid for a call of a function. */
static ObsPredicate *
recognize_call(const ObsLayout *layout, Index relid, Oid opno, Oid function, Oid collation,
			   Expr *left, Expr *right)
{
	ObsPredicate *predicate =
		make(OBS_PREDICATE_COMPARE, obs_expression_field(layout, relid, left));
	ObsClause *clause = &predicate->clause;

	if (clause->field == NULL)
		return NULL;

	bool is_text = clause->field->type.class == OBS_TYPE_TEXT;

	clause->strategy = obs_comparison_strategy(clause->field, opno, &clause->operand_type);
	predicate->function = function;
	predicate->collation = collation;
	predicate->trims[0] = is_trimmed(left);
	if (is_text && !OidIsValid(collation))
		return NULL;
	if (obs_is_operand(right))
	{
		clause->operand = right;
		return clause->strategy != 0 || (is_text && is_pattern_match(function) &&
										 obs_collation_is_deterministic(collation))
				   ? predicate
				   : NULL;
	}
	predicate->kind = OBS_PREDICATE_PAIR;
	predicate->other = obs_expression_field(layout, relid, right);
	predicate->trims[1] = is_trimmed(right);
	return predicate->other && clause->strategy != 0 ? predicate : NULL;
}

static ObsPredicate *
recognize_operator(const ObsLayout *layout, Index relid, Oid opno, Oid collation, List *args)
{
	if (list_length(args) != 2)
		return NULL;

	bool swapped = obs_is_operand(linitial(args));

	opno = swapped ? get_commutator(opno) : opno;
	return OidIsValid(opno) ? recognize_call(layout, relid, opno, get_opcode(opno), collation,
											 list_nth(args, swapped), list_nth(args, !swapped))
							: NULL;
}

/* <> ALL is the negation of = ANY. */
static ObsPredicate *
recognize_list(const ObsLayout *layout, Index relid, const ScalarArrayOpExpr *expr)
{
	Oid opno = expr->useOr ? expr->opno : get_negator(expr->opno);
	ObsPredicate *predicate =
		obs_is_operand(lsecond(expr->args))
			? recognize_operator(layout, relid, opno, expr->inputcollid, expr->args)
			: NULL;

	if (predicate == NULL || predicate->clause.strategy != BTEqualStrategyNumber)
		return NULL;
	predicate->clause.kind = OBS_CLAUSE_IN;
	return expr->useOr ? predicate : mapped(predicate, negation);
}

static ObsPredicate *
recognize_junction(const ObsLayout *layout, Index relid, const BoolExpr *expr)
{
	ObsPredicate *predicate =
		make(expr->boolop == OR_EXPR ? OBS_PREDICATE_OR : OBS_PREDICATE_AND, NULL);
	ListCell *cell;

	foreach(cell, expr->args)
	{
		ObsPredicate *child = obs_predicate_recognize(layout, relid, lfirst(cell));

		/* PostgreSQL would not reach a part that another part guards. */
		if (child == NULL || (expr->boolop != NOT_EXPR && obs_predicate_can_fail(child)))
			return NULL;
		predicate->children = lappend(predicate->children, child);
	}
	return expr->boolop == NOT_EXPR ? mapped(linitial(predicate->children), negation) : predicate;
}

static ObsPredicate *
recognize_null_test(const ObsLayout *layout, Index relid, const NullTest *test)
{
	const ObsField *field = test->argisrow ? NULL : obs_var_field(layout, relid, test->arg);
	ObsPredicate *predicate = field ? make(OBS_PREDICATE_IS_NULL, field) : NULL;

	return test->nulltesttype == IS_NULL ? predicate : mapped(predicate, negation);
}

ObsPredicate *
obs_predicate_recognize(const ObsLayout *layout, Index relid, Expr *expr)
{
	const ObsField *field = obs_var_field(layout, relid, expr);

	check_stack_depth();
	if (field)
		return field->type.class == OBS_TYPE_BOOLEAN ? make(OBS_PREDICATE_BOOLEAN, field) : NULL;
	if (obs_is_operand(expr))
	{
		ObsPredicate *predicate = make(OBS_PREDICATE_OPERAND, NULL);

		predicate->clause.operand = expr;
		return predicate;
	}
	switch (nodeTag(expr))
	{
		case T_BoolExpr:
			return recognize_junction(layout, relid, (BoolExpr *) expr);
		case T_BooleanTest:
			return mapped(obs_predicate_recognize(layout, relid, ((BooleanTest *) expr)->arg),
						  boolean_tests[((BooleanTest *) expr)->booltesttype]);
		case T_NullTest:
			return recognize_null_test(layout, relid, (NullTest *) expr);
		case T_OpExpr:
			return recognize_operator(layout, relid, ((OpExpr *) expr)->opno,
									  ((OpExpr *) expr)->inputcollid, ((OpExpr *) expr)->args);
		case T_ScalarArrayOpExpr:
			return recognize_list(layout, relid, (ScalarArrayOpExpr *) expr);
		case T_FuncExpr:
			return ((FuncExpr *) expr)->funcid != F_STARTS_WITH
					   ? NULL
					   : recognize_call(layout, relid, InvalidOid, F_STARTS_WITH,
										((FuncExpr *) expr)->inputcollid,
										linitial(((FuncExpr *) expr)->args),
										lsecond(((FuncExpr *) expr)->args));
		default:
			return NULL;
	}
}

ObsPredicate *
obs_predicate_recognize_all(const ObsLayout *layout, Index relid, List *conditions)
{
	ObsPredicate *all = make(OBS_PREDICATE_AND, NULL);
	ListCell *cell;

	Assert(conditions != NIL);
	foreach(cell, conditions)
	{
		ObsPredicate *child = obs_predicate_recognize(layout, relid, lfirst(cell));

		if (child == NULL)
			return NULL;
		all->children = lappend(all->children, child);
	}
	return all;
}

void
obs_predicate_parts(const ObsPredicate *predicate, const ObsLayout *layout, Bitmapset **fields,
					List **operands)
{
	const ObsField *own[] = {predicate->clause.field, predicate->other};
	ListCell *cell;

	for (size_t i = 0; fields && i < lengthof(own); i++)
		if (own[i])
			*fields = bms_add_member(*fields, (int) (own[i] - layout->fields));
	if (operands && predicate->clause.operand)
		*operands = lappend(*operands, predicate->clause.operand);
	foreach(cell, predicate->children)
		obs_predicate_parts(lfirst(cell), layout, fields, operands);
}
