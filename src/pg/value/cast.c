/*
 * cast.c
 *		PostgreSQL's own conversions of a value: to another type, to text and to jsonb.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/value/cast.h"

struct ObsCast
{
	ExprState *expression;
	ExprContext *context;
};

ObsCast *
obs_cast_create(Oid from, int32 from_typmod, Oid to, int32 to_typmod)
{
	CaseTestExpr *input = makeNode(CaseTestExpr);

	input->typeId = from;
	input->typeMod = from_typmod;
	input->collation = get_typcollation(from);

	Node *converted = coerce_to_target_type(NULL, (Node *) input, from, to, to_typmod,
											COERCION_PLPGSQL, COERCE_IMPLICIT_CAST, -1);

	if (converted == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_CANNOT_COERCE),
				 errmsg("cannot cast type %s to %s", format_type_be(from), format_type_be(to))));
	if (converted == (Node *) input)
		return NULL;

	ObsCast *cast = palloc(sizeof(ObsCast));

	cast->expression = ExecInitExpr(expression_planner((Expr *) converted), NULL);
	cast->context = CreateStandaloneExprContext();
	return cast;
}

Datum
obs_cast_apply(ObsCast *cast, Datum value, bool *isnull)
{
	cast->context->caseValue_datum = value;
	cast->context->caseValue_isNull = *isnull;
	return ExecEvalExpr(cast->expression, cast->context, isnull);
}

Datum
obs_cast_to_text(Oid type, Datum value)
{
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(type, &output, &is_varlena);
	return CStringGetTextDatum(OidOutputFunctionCall(output, value));
}

Datum
obs_cast_row_to_jsonb(TupleDesc row, Datum *values, bool *isnull)
{
	/* to_jsonb() learns the type of its argument from the expression that calls it. */
	FmgrInfo call = {.fn_addr = to_jsonb, .fn_nargs = 1, .fn_mcxt = CurrentMemoryContext};

	call.fn_expr = (Node *) makeFuncExpr(InvalidOid, JSONBOID,
										 list_make1(makeNullConst(RECORDOID, -1, InvalidOid)),
										 InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
	return FunctionCall1(&call, HeapTupleGetDatum(heap_form_tuple(row, values, isnull)));
}
