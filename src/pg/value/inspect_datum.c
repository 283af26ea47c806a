/*
 * inspect_datum.c
 *		A datum taken apart for writing.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/float.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "core/codec/float_encode.h"
#include "pg/compat/compat.h"
#include "pg/value/inspect_datum.h"
#include "pg/value/numeric.h"

double
obs_value_float(const ObsType *type, Datum datum)
{
	return type->base == FLOAT4OID ? DatumGetFloat4(datum) : DatumGetFloat8(datum);
}

static Datum
shortest_numeric(const ObsType *type, Datum datum)
{
	char text[DOUBLE_SHORTEST_DECIMAL_LEN];

	if (type->base == FLOAT4OID)
		float_to_shortest_decimal_buf(DatumGetFloat4(datum), text);
	else
		double_to_shortest_decimal_buf(DatumGetFloat8(datum), text);
	return DirectFunctionCall3(numeric_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid),
							   Int32GetDatum(-1));
}

ObsRefusal
obs_value_decimal(const ObsType *type, Datum datum, bool exact, ObsDecimal *value)
{
	if (type->class == OBS_TYPE_INTEGER)
		obs_decimal_from_int64(value, obs_value_integer(type, datum));
	else if (type->class == OBS_TYPE_FLOAT && exact)
	{
		ObsFloat number;

		obs_float_from_any_double(obs_value_float(type, datum), &number);
		obs_float_to_decimal(&number, value);
	}
	else if (obs_type_is_number(type))
	{
		if (type->class == OBS_TYPE_FLOAT)
			datum = shortest_numeric(type, datum);
		if (obs_numeric_to_decimal(datum, value) != OBS_OK)
			return OBS_REFUSE_RANGE;
	}
	else
	{
		int length;
		const char *text = obs_value_text(type, datum, &length);

		if (obs_decimal_parse(text, length, 0, value) != OBS_OK)
			return OBS_REFUSE_NOT_NUMBER;
	}
	return OBS_WRITTEN;
}

ObsRefusal
obs_value_datetime(const ObsType *type, Datum datum, ObsDatetime *value)
{
	*value = (ObsDatetime){0};
	if (type->class == OBS_TYPE_TIME)
	{
		value->usecs = DatumGetTimeADT(datum);
		return OBS_WRITTEN;
	}
	if (type->class == OBS_TYPE_DATE)
	{
		value->days = DatumGetDateADT(datum);
		if (DATE_NOT_FINITE(value->days))
			return OBS_REFUSE_NOT_FINITE;
	}
	else
	{
		Timestamp moment = DatumGetTimestamp(datum);

		if (TIMESTAMP_NOT_FINITE(moment))
			return OBS_REFUSE_NOT_FINITE;
		value->days = moment / OBS_USECS_PER_DAY - (moment % OBS_USECS_PER_DAY < 0);
		value->usecs = moment - value->days * OBS_USECS_PER_DAY;
	}
	return value->days < OBS_FIRST_DAY || value->days > OBS_LAST_DAY ? OBS_REFUSE_YEAR
																	 : OBS_WRITTEN;
}

static void
set_locally(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
							 false);
}

/* A session with other settings must read the same value from the text. */
static char *
portable_output(Oid typid, Datum datum)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(typid, &function, &is_varlena);
	if (DateStyle == USE_ISO_DATES && IntervalStyle == INTSTYLE_POSTGRES && extra_float_digits > 0)
		return OidOutputFunctionCall(function, datum);

	int level = NewGUCNestLevel();

	set_locally("datestyle", "ISO");
	set_locally("intervalstyle", "postgres");
	set_locally("extra_float_digits", "1");

	char *text = OidOutputFunctionCall(function, datum);

	AtEOXact_GUC(true, level);
	return text;
}

const char *
obs_value_text(const ObsType *type, Datum datum, int *length)
{
	if (type->class != OBS_TYPE_TEXT && type->class != OBS_TYPE_BYTEA)
	{
		const char *output = portable_output(type->base, datum);

		*length = strlen(output);
		return output;
	}

	text *value = DatumGetTextPP(datum);

	*length = VARSIZE_ANY_EXHDR(value);
	if (type->base == BPCHAROID)
		*length = bpchartruelen(VARDATA_ANY(value), *length);
	return VARDATA_ANY(value);
}

static bool
has_digits(const ObsType *type, Datum datum, bool exact, const ObsDecimal *digits)
{
	ObsDecimal own;

	return obs_value_decimal(type, datum, exact, &own) == OBS_WRITTEN &&
		   obs_decimal_equal(&own, digits);
}

ObsRefusal
obs_value_convert_number(const ObsType *from, const ObsType *to, bool exact, Datum *datum)
{
	ObsDecimal value;
	ObsRefusal refusal = obs_value_decimal(from, *datum, exact, &value);

	if (refusal != OBS_WRITTEN)
		return refusal;

	ObsStatus status = obs_type_from_decimal(to, &value, datum);

	if (status != OBS_OK)
		return status == OBS_WOULD_ROUND ? OBS_REFUSE_ROUNDING : OBS_REFUSE_COLUMN_TYPE;
	if (to->class == OBS_TYPE_FLOAT && !has_digits(to, *datum, true, &value) &&
		!has_digits(to, *datum, false, &value))
		return OBS_REFUSE_ROUNDING;
	return OBS_WRITTEN;
}

bool
obs_values_equal(const ObsType *a_type, Datum a, const ObsType *b_type, Datum b)
{
	if (a_type->base == b_type->base && a == b)
		return true;
	if (obs_type_is_number(a_type) && obs_type_is_number(b_type))
	{
		ObsDecimal digits;

		return obs_value_decimal(a_type, a, false, &digits) == OBS_WRITTEN &&
			   has_digits(b_type, b, false, &digits);
	}

	int a_length;
	int b_length;
	const char *a_text = obs_value_text(a_type, a, &a_length);
	const char *b_text = obs_value_text(b_type, b, &b_length);

	return a_length == b_length && memcmp(a_text, b_text, a_length) == 0;
}
