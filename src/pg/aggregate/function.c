/*
 * function.c
 *		The aggregates that a scan computes, and their partial results in the form that core
 *		finishes.
 *
 * A sum of floats depends on their order, so it is left to core.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/execnodes.h"
#include "port/pg_bswap.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/aggregate/function.h"
#include "pg/compat/compat.h"

/* False for any other function. */
static bool
find_kind(Oid function, ObsAggregateKind *kind)
{
	const char *name = function < FirstGenbkiObjectId ? get_func_name(function) : "";

	if (function == F_COUNT_ || function == F_COUNT_ANY)
		*kind = OBS_COUNT;
	else if (function == F_SUM_INT2 || function == F_SUM_INT4 || function == F_SUM_INT8 ||
			 function == F_SUM_NUMERIC)
		*kind = OBS_SUM;
	else if (function == F_AVG_INT2 || function == F_AVG_INT4 || function == F_AVG_INT8 ||
			 function == F_AVG_NUMERIC)
		*kind = OBS_AVG;
	else if (strcmp(name, "min") == 0 || strcmp(name, "max") == 0)
		*kind = name[1] == 'i' ? OBS_MIN : OBS_MAX;
	else
		return false;
	return true;
}

/* An integer that is relabelled as an OID has another order. */
static bool
takes_field(ObsAggregateKind kind, const ObsField *field, Oid type)
{
	if (field == NULL || kind == OBS_COUNT)
		return field != NULL;
	return field->array == NULL && field->type.class != OBS_TYPE_OTHER &&
		   field->type.class != OBS_TYPE_BYTEA &&
		   (field->type.class == OBS_TYPE_TEXT || getBaseType(type) == field->type.base);
}

ObsAggregate *
obs_aggregate_recognize(const ObsLayout *layout, Index relid, const Aggref *call)
{
	ObsAggregate *aggregate = palloc0(sizeof(ObsAggregate));
	Expr *argument = call->args != NIL ? linitial_node(TargetEntry, call->args)->expr : NULL;

	if (call->aggorder != NIL || call->aggdistinct != NIL ||
		!find_kind(call->aggfnoid, &aggregate->kind))
		return NULL;
	if (argument && !(aggregate->kind == OBS_COUNT && IsA(argument, Const) &&
					  !((Const *) argument)->constisnull))
	{
		aggregate->field = obs_var_field(layout, relid, argument);
		if (!takes_field(aggregate->kind, aggregate->field, linitial_oid(call->aggargtypes)))
			return NULL;
	}
	if (call->aggfilter &&
		((aggregate->filter = obs_predicate_recognize(layout, relid, call->aggfilter)) == NULL ||
		 obs_predicate_can_fail(aggregate->filter)))
		return NULL;

	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(call->aggfnoid));
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);

	aggregate->collation = call->inputcollid;
	fmgr_info(form->aggtransfn, &aggregate->transition);
	if (OidIsValid(form->aggserialfn))
		fmgr_info(form->aggserialfn, &aggregate->serialize);
	ReleaseSysCache(tuple);
	return aggregate;
}

static Datum
numeric_of(const ObsField *field, int128 number)
{
	return obs_numeric_from_int128(number, field->decimals, obs_field_display_scale(field));
}

/* These functions insist on being called by an Agg node, of which they ask only for its memory. */
static Datum
call_as_aggregate(FmgrInfo *function, int nargs, Datum state, Datum value)
{
	static AggState node = {.ss.ps.type = T_AggState};
	ExprContext context = {.ecxt_per_tuple_memory = CurrentMemoryContext};
	LOCAL_FCINFO(call, 2);

	node.curaggcontext = &context;
	InitFunctionCallInfoData(*call, function, nargs, InvalidOid, (Node *) &node, NULL);
	call->args[0] = (NullableDatum){state, state == 0};
	call->args[1] = (NullableDatum){value, false};

	Datum result = FunctionCallInvoke(call);

	node.curaggcontext = NULL;
	return result;
}

/*
 * Core's own functions build the state, from the sum as one value, or for bigint as few as can hold
 * it. In every version the serialized form begins with the count of the finite values, which is put
 * right.
 */
static Datum
serialize_sum(ObsAggregate *aggregate, const ObsAggregateState *state)
{
	const ObsField *field = aggregate->field;
	int128 left = state->number;
	Datum internal = 0;
	uint64 calls = 0;
	uint64 count;

	if (field->type.class == OBS_TYPE_NUMERIC)
	{
		Datum rest = state->rest.sum ? obs_sum_result(state->rest.sum) : 0;
		bool has_ints = rest == 0 || state->rest.sum->count < state->count;
		Datum sum = !has_ints ? rest
					: rest	  ? DirectFunctionCall2(numeric_add, numeric_of(field, left), rest)
							  : numeric_of(field, left);

		internal = call_as_aggregate(&aggregate->transition, 2, 0, sum);
		calls++;
	}
	for (; field->type.class != OBS_TYPE_NUMERIC && (left != 0 || calls == 0); calls++)
	{
		int64 part = (int64) Max(Min(left, PG_INT64_MAX), PG_INT64_MIN);

		internal = call_as_aggregate(&aggregate->transition, 2, internal, Int64GetDatum(part));
		left -= part;
	}

	Datum serialized = call_as_aggregate(&aggregate->serialize, 1, internal, 0);

	memcpy(&count, VARDATA(DatumGetPointer(serialized)), sizeof(count));
	if (count != 0 && pg_ntoh64(count) != calls)
		elog(ERROR, "the state of a sum has a form that obs_fdw does not know");
	count = pg_hton64(state->count);
	memcpy(VARDATA(DatumGetPointer(serialized)), &count, sizeof(count));
	return serialized;
}

static Datum
extreme_of(ObsAggregate *aggregate, const ObsAggregateState *state)
{
	if (state->count == 0)
		return *state->rest.extreme;

	Datum extreme = aggregate->field->type.class == OBS_TYPE_NUMERIC
						? numeric_of(aggregate->field, state->number)
						: (Datum) (int64) state->number;

	return state->rest.extreme ? FunctionCall2Coll(&aggregate->transition, aggregate->collation,
												   extreme, *state->rest.extreme)
							   : extreme;
}

Datum
obs_aggregate_result(ObsAggregate *aggregate, const ObsAggregateState *state, bool *isnull)
{
	bool is_internal = OidIsValid(aggregate->serialize.fn_oid);

	*isnull = false;
	if (aggregate->kind == OBS_COUNT)
		return Int64GetDatum(state->count);
	if (aggregate->kind == OBS_AVG && !is_internal)
		return PointerGetDatum(construct_array(
			(Datum[]){Int64GetDatum(state->count), Int64GetDatum((int64) state->number)}, 2,
			INT8OID, sizeof(int64), true, TYPALIGN_DOUBLE));
	if ((*isnull = state->count == 0 && state->rest.extreme == NULL))
		return (Datum) 0;
	if (aggregate->kind == OBS_MIN || aggregate->kind == OBS_MAX)
		return extreme_of(aggregate, state);
	return is_internal ? serialize_sum(aggregate, state) : Int64GetDatum((int64) state->number);
}
