/*
 * type.c
 *		A column's type, and values made to fit it: exactly or not at all.
 *
 * Core trusts a scan to honour type modifiers and domains, so they are enforced here.
 */
#include "postgres.h"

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

#include "compat.h"
#include "layout/numeric.h"
#include "layout/type.h"

typedef struct ObsDomain
{
	DomainConstraintRef constraints;
	ExprContext *context;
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
	}
	if (type->base != typid && DomainHasConstraints(typid))
	{
		type->domain = palloc(sizeof(ObsDomain));
		type->domain->context = CreateStandaloneExprContext();
		InitDomainConstraintRef(typid, &type->domain->constraints, CurrentMemoryContext, true);
	}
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

/*
 * Calls an input function that can only refuse by raising an error. Going on after one needs a
 * subtransaction, which is not to be had in a parallel query. Such a scan is never run by workers,
 * and in the leader an input function that fails holds nothing that the query's end will not free.
 */
static ErrorData *
catch_input_error(ObsType *type, char *text, Datum *datum)
{
	bool protect = type->recoverable && !IsInParallelMode();
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	if (protect)
		BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		(void) obs_call_input(&type->input, text, type->input_param, type->typmod, datum);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	if (protect && error)
		RollbackAndReleaseCurrentSubTransaction();
	else if (protect)
		ReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(error);
	return error;
}

/* Input functions round to the type's modifier, and money's to the currency's places. */
static bool
was_rounded(ObsType *type, char *text, Datum datum)
{
	ObsDecimal written;
	ObsDecimal kept;

	if (type->base == MONEYOID)
		return obs_decimal_parse(text, strlen(text), 0, &written) == OBS_OK &&
			   obs_numeric_to_decimal(DirectFunctionCall1(cash_numeric, datum), &kept) == OBS_OK &&
			   !obs_decimal_equal(&written, &kept);
	if (type->typmod < 0)
		return false;

	TypeCacheEntry *entry = lookup_type_cache(type->base, TYPECACHE_EQ_OPR_FINFO);

	return OidIsValid(entry->eq_opr) &&
		   !DatumGetBool(
			   FunctionCall2Coll(&entry->eq_opr_finfo, entry->typcollation, datum,
								 InputFunctionCall(&type->input, text, type->input_param, -1)));
}

static ObsStatus
call_input(ObsType *type, char *text, int length, Datum *datum)
{
	/* These two would cut the text without a word. */
	if ((type->base == NAMEOID && length >= NAMEDATALEN) || (type->base == CHAROID && length > 1))
		return OBS_TOO_LONG;

	ErrorData *error =
		OBS_SOFT_ERRORS ? obs_call_input(&type->input, text, type->input_param, type->typmod, datum)
						: catch_input_error(type, text, datum);

	if (error)
		return refuse(OBS_INPUT_REFUSED, error->message);
	return was_rounded(type, text, *datum) ? OBS_WOULD_ROUND : OBS_OK;
}

ObsStatus
obs_type_from_text(const ObsType *type, const char *text, int length, Datum *datum)
{
	int padding = 0;

	if (type->class == OBS_TYPE_OTHER)
		return call_input(unconstify(ObsType *, type), unconstify(char *, text), length, datum);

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
ObsStatus
obs_type_check(const ObsType *type, Datum datum, bool isnull)
{
	ObsDomain *domain = type->domain;
	ListCell *cell;

	if (domain == NULL)
		return OBS_OK;

	ResetExprContext(domain->context);
	domain->context->domainValue_datum = datum;
	domain->context->domainValue_isNull = isnull;
	foreach(cell, domain->constraints.constraints)
	{
		DomainConstraintState *constraint = lfirst(cell);

		if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL)
		{
			if (isnull)
				return OBS_NULL_REFUSED;
		}
		else if (!ExecCheck(constraint->check_exprstate, domain->context))
			return refuse(OBS_DOMAIN_VIOLATION,
						  psprintf("it violates check constraint \"%s\" of domain %s",
								   constraint->name, format_type_be(type->declared)));
	}
	return OBS_OK;
}
