/*
 * type.c
 *		A column's type, and values made to fit it: exactly or not at all.
 *
 * Core trusts a scan to honour type modifiers and domains, so they are enforced here.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "pg/compat/compat.h"
#include "pg/value/guard.h"
#include "pg/value/numeric.h"
#include "pg/value/rounding.h"
#include "pg/value/type.h"

typedef struct ObsDomain
{
	DomainConstraintRef constraints;
	ExprContext *context;
	const DomainConstraintState *violated; /* by the last value, or NULL */
} ObsDomain;

static char last_refusal[256];

static const struct
{
	Oid type;
	ObsTypeClass class;
} type_classes[] = {
	{INT2OID, OBS_TYPE_INTEGER},	{INT4OID, OBS_TYPE_INTEGER},		{INT8OID, OBS_TYPE_INTEGER},
	{NUMERICOID, OBS_TYPE_NUMERIC}, {FLOAT4OID, OBS_TYPE_FLOAT},		{FLOAT8OID, OBS_TYPE_FLOAT},
	{TEXTOID, OBS_TYPE_TEXT},		{VARCHAROID, OBS_TYPE_TEXT},		{BPCHAROID, OBS_TYPE_TEXT},
	{BOOLOID, OBS_TYPE_BOOLEAN},	{DATEOID, OBS_TYPE_DATE},			{TIMEOID, OBS_TYPE_TIME},
	{BYTEAOID, OBS_TYPE_BYTEA},		{TIMESTAMPOID, OBS_TYPE_TIMESTAMP},
};

static void
read_modifier(ObsType *type)
{
	int32 modifier = type->typmod - VARHDRSZ;

	type->max_chars = -1;
	type->usecs_step = 1;
	if (type->class == OBS_TYPE_INTEGER)
	{
		type->max = PG_INT64_MAX >> (64 - 8 * type->length);
		type->min = -type->max - 1;
	}
	else if (type->class == OBS_TYPE_NUMERIC && modifier >= 0)
	{
		/* The scale is 11 bits of two's complement. */
		type->precision = modifier >> 16;
		type->scale = (modifier & 0x3FF) - (modifier & 0x400);
	}
	else if (type->class == OBS_TYPE_TEXT && modifier >= 0)
		type->max_chars = modifier;
	else if (obs_type_is_datetime(type) && type->typmod >= 0)
		for (int places = type->typmod; places < 6; places++)
			type->usecs_step *= 10;
}

void
obs_type_init(ObsType *type, Oid typid, int32 typmod)
{
	memset(type, 0, sizeof(*type));
	type->declared = typid;
	type->typmod = typmod;
	type->base = getBaseTypeAndTypmod(typid, &type->typmod);
	get_typlenbyvalalign(type->base, &type->length, &type->by_value, &type->align);

	type->class = OBS_TYPE_OTHER;
	for (size_t i = 0; i < lengthof(type_classes); i++)
		if (type_classes[i].type == type->base)
			type->class = type_classes[i].class;
	read_modifier(type);

	if (type->class == OBS_TYPE_OTHER)
	{
		Oid function;

		getTypeInputInfo(type->base, &function, &type->input_param);
		fmgr_info(function, &type->input);
		type->input_can_round = obs_input_can_round(type->base, type->typmod);
		type->input_is_core = type->base < FirstGenbkiObjectId || type_is_enum(type->base);
	}
	if (type->base != typid && DomainHasConstraints(typid))
	{
		type->domain = palloc(sizeof(ObsDomain));
		type->domain->context = CreateStandaloneExprContext();
		InitDomainConstraintRef(typid, &type->domain->constraints, CurrentMemoryContext, true);
	}
}

bool
obs_type_needs_subtransaction(const ObsType *type)
{
	return type->recoverable &&
		   (type->domain != NULL ||
			(type->class == OBS_TYPE_OTHER && !(OBS_SOFT_ERRORS && type->input_is_core)));
}

static ObsStatus
make_integer(const ObsType *type, const ObsDecimal *value, Datum *datum)
{
	int64 number = 0;
	ObsStatus status = obs_decimal_to_int64(value, 0, &number);

	if (status == OBS_OK && (number < type->min || number > type->max))
		return OBS_OUT_OF_RANGE;
	*datum = type->base == INT8OID ? Int64GetDatum(number) : Int32GetDatum((int32) number);
	return status;
}

static ObsStatus
make_numeric(const ObsType *type, const ObsDecimal *value, Datum *datum)
{
	if (type->precision > 0)
	{
		if (value->kind == OBS_INFINITE ||
			(value->ndigits > 0 && value->ndigits - value->scale > type->precision - type->scale))
			return OBS_OUT_OF_RANGE;
		if (obs_decimal_min_scale(value) > type->scale)
			return OBS_WOULD_ROUND;
	}
	*datum =
		obs_numeric_from_decimal(value, Max(type->precision > 0 ? type->scale : value->scale, 0));
	return OBS_OK;
}

ObsStatus
obs_type_from_decimal(const ObsType *type, const ObsDecimal *value, Datum *datum)
{
	if (type->class == OBS_TYPE_INTEGER)
		return make_integer(type, value, datum);
	if (type->class == OBS_TYPE_NUMERIC)
		return make_numeric(type, value, datum);
	if (type->class == OBS_TYPE_FLOAT)
	{
		double number = 0;
		ObsStatus status = obs_decimal_to_float(value, type->base == FLOAT4OID, &number);

		*datum = obs_type_float_datum(type, number);
		return status;
	}

	char *text = palloc0(obs_decimal_text_size(value) + 1);

	return obs_type_from_text(type, text, (int) obs_decimal_format(value, text), datum);
}

static ObsStatus
refuse(ObsStatus status, const char *reason)
{
	int length = pg_mbcliplen(reason, (int) strlen(reason), sizeof(last_refusal) - 1);

	strlcpy(last_refusal, reason, length + 1);
	return status;
}

const char *
obs_type_last_refusal(void)
{
	return last_refusal;
}

typedef struct InputCall
{
	ObsType *type;
	char *text;
	Datum result;
	ErrorData *soft_error;
	ObsStatus rounding;
} InputCall;

static void
run_input_function(void *argument)
{
	InputCall *call = argument;
	ObsType *type = call->type;

	call->soft_error =
		obs_call_input(&type->input, call->text, type->input_param, type->typmod, &call->result);
	if (call->soft_error == NULL && type->input_can_round)
		call->rounding = obs_input_rounding(type->base, type->typmod, call->text);
}

static ObsStatus
call_input(ObsType *type, char *text, Datum *datum)
{
	InputCall call = {type, text};
	ErrorData *error = NULL;

	if (OBS_SOFT_ERRORS && type->input_is_core)
		run_input_function(&call);
	else
		error = obs_guard_call(run_input_function, &call, type->recoverable);

	*datum = call.result;
	if (error || call.soft_error)
		return refuse(OBS_INPUT_REFUSED, (error ? error : call.soft_error)->message);
	return call.rounding;
}

ObsStatus
obs_type_from_text(const ObsType *type, const char *text, int length, Datum *datum)
{
	int padding = 0;

	if (type->class == OBS_TYPE_OTHER)
		return call_input(unconstify(ObsType *, type), unconstify(char *, text), datum);

	if (type->max_chars >= 0)
	{
		/* Trailing blanks mean nothing in char(n), but in varchar(n) they are data. */
		while (type->base == BPCHAROID && length > 0 && text[length - 1] == ' ')
			length--;
		padding = type->max_chars - pg_mbstrlen_with_len(text, length);
		if (padding < 0)
			return OBS_TOO_LONG;
		if (type->base != BPCHAROID)
			padding = 0;
	}

	char *result = palloc(VARHDRSZ + length + padding);

	SET_VARSIZE(result, VARHDRSZ + length + padding);
	memcpy(result + VARHDRSZ, text, length);
	memset(result + VARHDRSZ + length, ' ', padding);
	*datum = PointerGetDatum(result);
	return OBS_OK;
}

ObsStatus
obs_type_from_datetime(const ObsType *type, const ObsDatetime *value, Datum *datum)
{
	if (type->class == OBS_TYPE_DATE)
		*datum = DateADTGetDatum(value->days);
	else if (type->class == OBS_TYPE_TIME)
		*datum = TimeADTGetDatum(value->usecs);
	else
		*datum = TimestampGetDatum(value->days * USECS_PER_DAY + value->usecs);
	return value->usecs % type->usecs_step == 0 ? OBS_OK : OBS_WOULD_ROUND;
}

/* We evaluate the constraints ourselves, since domain_check() can only say no by raising. */
static void
run_constraints(void *argument)
{
	ObsDomain *domain = argument;
	ListCell *cell;

	foreach(cell, domain->constraints.constraints)
	{
		DomainConstraintState *constraint = lfirst(cell);

		domain->violated = constraint;
		if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL
				? domain->context->domainValue_isNull
				: !ExecCheck(constraint->check_exprstate, domain->context))
			return;
	}
	domain->violated = NULL;
}

ObsStatus
obs_type_check(const ObsType *type, Datum datum, bool isnull)
{
	ObsDomain *domain = type->domain;

	if (domain == NULL)
		return OBS_OK;
	ResetExprContext(domain->context);
	domain->context->domainValue_datum = datum;
	domain->context->domainValue_isNull = isnull;

	/* A constraint may also refuse by raising an error, in a cast or in a function. */
	ErrorData *error = obs_guard_call(run_constraints, domain, type->recoverable);

	if (error)
		return refuse(OBS_DOMAIN_VIOLATION, error->message);
	if (domain->violated == NULL)
		return OBS_OK;
	if (domain->violated->constrainttype == DOM_CONSTRAINT_NOTNULL)
		return OBS_NULL_REFUSED;
	return refuse(OBS_DOMAIN_VIOLATION,
				  psprintf("it violates check constraint \"%s\" of domain %s",
						   domain->violated->name, format_type_be(type->declared)));
}
