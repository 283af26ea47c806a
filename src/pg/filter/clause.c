/*
 * clause.c
 *		Recognizes the simple conditions, on one column, that can screen records by their bytes.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/filter/clause.h"

bool obs_enable_early_filter = true;

static const ObsField *
field_of_attribute(const ObsLayout *layout, int attribute)
{
	for (int i = 0; i < layout->nfields; i++)
		if (layout->fields[i].column == attribute - 1)
			return &layout->fields[i];
	return NULL;
}

const ObsField *
obs_var_field(const ObsLayout *layout, Index relid, Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;

	Var *var = (Var *) expr;

	return IsA(var, Var) && (Index) var->varno == relid && var->varlevelsup == 0
			   ? field_of_attribute(layout, var->varattno)
			   : NULL;
}

const ObsField *
obs_expression_field(const ObsLayout *layout, Index relid, Expr *expr)
{
	for (;;)
	{
		Oid cast = IsA(expr, FuncExpr) ? ((FuncExpr *) expr)->funcid : InvalidOid;

		if (IsA(expr, RelabelType))
			expr = ((RelabelType *) expr)->arg;
		else if (cast == F_NUMERIC_INT2 || cast == F_NUMERIC_INT4 || cast == F_NUMERIC_INT8 ||
				 cast == F_TEXT_BPCHAR)
			expr = linitial(((FuncExpr *) expr)->args);
		else
			break;
	}

	const ObsField *field = obs_var_field(layout, relid, expr);

	if (field == NULL || field->array || field->type.class == OBS_TYPE_BYTEA ||
		field->type.class == OBS_TYPE_OTHER)
		return NULL;
	return field;
}

static bool
is_repeatable(Expr *expr)
{
	return !contain_volatile_functions((Node *) expr) && !contain_subplans((Node *) expr);
}

bool
obs_is_operand(Expr *expr)
{
	return !contain_var_clause((Node *) expr) && is_repeatable(expr);
}

/* Can we turn a value of this type into a key of the field, or compare it with its text? */
static bool
is_comparable(const ObsField *field, Oid type)
{
	switch (field->type.class)
	{
		case OBS_TYPE_INTEGER:
		case OBS_TYPE_NUMERIC:
			return type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID;
		case OBS_TYPE_FLOAT:
			return type == FLOAT4OID || type == FLOAT8OID;
		case OBS_TYPE_TEXT:
			return type == TEXTOID || type == BPCHAROID;
		case OBS_TYPE_DATE:
		case OBS_TYPE_TIMESTAMP:
			return type == DATEOID || type == TIMESTAMPOID;
		default:
			return type == field->type.base;
	}
}

bool
obs_collation_is_deterministic(Oid collation)
{
	return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

int
obs_comparison_strategy(const ObsField *field, Oid opno, Oid *operand_type)
{
	Oid column_type;

	if (!OidIsValid(opno))
		return 0;
	op_input_types(opno, &column_type, operand_type);
	if (!is_comparable(field, column_type) || !is_comparable(field, *operand_type))
		return 0;

	Oid family = lookup_type_cache(column_type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	Oid negator = get_negator(opno);
	int strategy = get_op_opfamily_strategy(opno, family);

	return strategy == 0 && OidIsValid(negator) &&
				   get_op_opfamily_strategy(negator, family) == BTEqualStrategyNumber
			   ? OBS_NOT_EQUAL
			   : strategy;
}

/* Sets the strategy and the operand's type, if the operator is a built-in comparison. */
static bool
recognize_operator(ObsClause *clause, Oid opno, Oid collation)
{
	clause->strategy = obs_comparison_strategy(clause->field, opno, &clause->operand_type);

	/* No collation sorts as a CCSID does, and some hold different characters to be equal. */
	if (clause->field->type.class == OBS_TYPE_TEXT)
		return clause->strategy == BTEqualStrategyNumber &&
			   obs_collation_is_deterministic(collation);
	return clause->strategy != 0;
}

static bool
take_arguments(ObsClause *clause, const ObsLayout *layout, Index relid, List *args, bool swapped)
{
	if (list_length(args) != 2)
		return false;
	clause->field = obs_expression_field(layout, relid, swapped ? lsecond(args) : linitial(args));
	clause->operand = swapped ? linitial(args) : lsecond(args);
	return clause->field != NULL && obs_is_operand(clause->operand);
}

static bool
recognize_prefix(ObsClause *clause, Oid function, Oid collation)
{
	clause->kind = function == F_STARTS_WITH ? OBS_CLAUSE_PREFIX : OBS_CLAUSE_LIKE;
	clause->operand_type = TEXTOID;
	return (function == F_STARTS_WITH || function == F_TEXTLIKE || function == F_BPCHARLIKE) &&
		   clause->field->type.class == OBS_TYPE_TEXT && obs_collation_is_deterministic(collation);
}

static bool
recognize_comparison(ObsClause *clause, const ObsLayout *layout, Index relid, OpExpr *expr)
{
	bool swapped = !take_arguments(clause, layout, relid, expr->args, false);

	if (swapped && !take_arguments(clause, layout, relid, expr->args, true))
		return false;
	if (!swapped && recognize_prefix(clause, get_opcode(expr->opno), expr->inputcollid))
		return true;
	clause->kind = OBS_CLAUSE_COMPARE;
	return recognize_operator(clause, swapped ? get_commutator(expr->opno) : expr->opno,
							  expr->inputcollid);
}

static bool
recognize_list(ObsClause *clause, const ObsLayout *layout, Index relid, ScalarArrayOpExpr *expr)
{
	clause->kind = OBS_CLAUSE_IN;
	return take_arguments(clause, layout, relid, expr->args, false) &&
		   recognize_operator(clause, expr->opno, expr->inputcollid) &&
		   clause->strategy == (expr->useOr ? BTEqualStrategyNumber : OBS_NOT_EQUAL);
}

static bool
recognize_state(ObsClause *clause, const ObsLayout *layout, Index relid, Expr *expr)
{
	static const int boolean_tests[] = {
		[IS_TRUE] = OBS_PASS_TRUE,	  [IS_NOT_TRUE] = OBS_PASS_FALSE | OBS_PASS_NULL,
		[IS_FALSE] = OBS_PASS_FALSE,  [IS_NOT_FALSE] = OBS_PASS_TRUE | OBS_PASS_NULL,
		[IS_UNKNOWN] = OBS_PASS_NULL, [IS_NOT_UNKNOWN] = OBS_PASS_TRUE | OBS_PASS_FALSE,
	};

	clause->kind = OBS_CLAUSE_STATE;
	clause->states = OBS_PASS_TRUE;
	if (IsA(expr, NullTest))
	{
		clause->states =
			boolean_tests[((NullTest *) expr)->nulltesttype == IS_NULL ? IS_UNKNOWN
																	   : IS_NOT_UNKNOWN];
		expr = ((NullTest *) expr)->arg;
	}
	else if (IsA(expr, BooleanTest))
	{
		clause->states = boolean_tests[((BooleanTest *) expr)->booltesttype];
		expr = ((BooleanTest *) expr)->arg;
	}
	else if (is_notclause(expr))
	{
		clause->states = OBS_PASS_FALSE;
		expr = get_notclausearg(expr);
	}
	clause->field = obs_expression_field(layout, relid, expr);
	return clause->field != NULL && clause->field->type.class != OBS_TYPE_TEXT;
}

static bool
recognize_file_name(ObsClause *clause, const ObsLayout *layout, Index relid, Expr *expr)
{
	Bitmapset *attributes = NULL;
	int only;

	pull_varattnos((Node *) expr, relid, &attributes);
	if (!bms_get_singleton_member(attributes, &only))
		return false;
	clause->kind = OBS_CLAUSE_FILE_NAME;
	clause->field = field_of_attribute(layout, only + FirstLowInvalidHeapAttributeNumber);
	return clause->field && clause->field->origin == OBS_FROM_FILE_NAME &&
		   !clause->field->parent_rule && layout->options.program == NULL && is_repeatable(expr);
}

static bool
recognize(ObsClause *clause, const ObsLayout *layout, Index relid, Expr *expr)
{
	if (recognize_file_name(clause, layout, relid, expr))
		return true;
	if (IsA(expr, OpExpr))
		return recognize_comparison(clause, layout, relid, (OpExpr *) expr);
	if (IsA(expr, ScalarArrayOpExpr))
		return recognize_list(clause, layout, relid, (ScalarArrayOpExpr *) expr);
	if (IsA(expr, FuncExpr))
		return take_arguments(clause, layout, relid, ((FuncExpr *) expr)->args, false) &&
			   recognize_prefix(clause, ((FuncExpr *) expr)->funcid,
								((FuncExpr *) expr)->inputcollid);
	return recognize_state(clause, layout, relid, expr);
}

ObsClause *
obs_clause_recognize(const ObsLayout *layout, Index relid, Expr *expr)
{
	ObsClause *clause = palloc0(sizeof(ObsClause));

	/* Under ignore and set_null, every record is judged whatever the query asks. */
	if (!obs_enable_early_filter || layout->options.on_error != OBS_ON_ERROR_STOP)
		return NULL;
	clause->expr = expr;
	return recognize(clause, layout, relid, expr) ? clause : NULL;
}

bool
obs_clause_is_on_record_number(const ObsClause *clause)
{
	return clause->field->origin == OBS_FROM_RECORD_NUMBER && !clause->field->parent_rule &&
		   clause->field->type.class == OBS_TYPE_INTEGER && clause->operand != NULL &&
		   clause->strategy != OBS_NOT_EQUAL;
}
