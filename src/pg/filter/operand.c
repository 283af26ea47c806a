/*
 * operand.c
 *		Turns a recognized condition, once its operand is known, into a test on records.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "core/codec/decimal.h"
#include "pg/filter/operand.h"
#include "pg/value/numeric.h"

/* Where a value stands among the keys of a field, which may have none for it */
typedef enum Standing
{
	AT_KEY,
	PAST_KEY, /* and before the next one */
	BELOW_ALL,
	ABOVE_ALL,
	NOT_KNOWN,
} Standing;

static int64
integer_of(Oid type, Datum value)
{
	if (type == INT2OID)
		return DatumGetInt16(value);
	return type == INT4OID ? DatumGetInt32(value) : DatumGetInt64(value);
}

static Standing
number_standing(const ObsField *field, Oid type, Datum value, int64 *key)
{
	ObsDecimal number;

	if (type != NUMERICOID)
		obs_decimal_from_int64(&number, integer_of(type, value));
	else if (obs_numeric_to_decimal(value, &number) != OBS_OK)
		return NOT_KNOWN;

	ObsStatus status = obs_decimal_to_int64(&number, obs_key_scale(field), key);

	/* NaN has no sign, and is above every number. */
	if (status == OBS_OUT_OF_RANGE)
		return number.negative ? BELOW_ALL : ABOVE_ALL;
	return status == OBS_OK ? AT_KEY : PAST_KEY;
}

/* A field holds no infinity, but a constant can. Dates go on past the last finite timestamp. */
static Standing
date_among_timestamps(DateADT date, int64 *key)
{
	if (DATE_NOT_FINITE(date))
		*key = DATE_IS_NOBEGIN(date) ? DT_NOBEGIN : DT_NOEND;
	else if (pg_mul_s64_overflow(date, USECS_PER_DAY, key))
	{
		Assert(date > 0);
		*key = DT_NOEND - 1;
		return PAST_KEY;
	}
	return AT_KEY;
}

static Standing
timestamp_among_dates(Timestamp moment, int64 *key)
{
	int64 time_of_day = moment % USECS_PER_DAY;

	if (TIMESTAMP_NOT_FINITE(moment))
	{
		*key = TIMESTAMP_IS_NOBEGIN(moment) ? DATEVAL_NOBEGIN : DATEVAL_NOEND;
		return AT_KEY;
	}
	*key = moment / USECS_PER_DAY - (time_of_day < 0);
	return time_of_day == 0 ? AT_KEY : PAST_KEY;
}

static Standing
standing_of(const ObsField *field, Oid type, Datum value, int64 *key)
{
	*key = 0;
	if (field->type.class == OBS_TYPE_INTEGER || field->type.class == OBS_TYPE_NUMERIC)
		return number_standing(field, type, value, key);

	if (type == FLOAT4OID || type == FLOAT8OID)
		*key = obs_float_key(type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value));
	else if (type == BOOLOID)
		*key = DatumGetBool(value);
	else
		*key = type == DATEOID ? DatumGetDateADT(value) : DatumGetInt64(value);

	if (type == DATEOID && field->type.class == OBS_TYPE_TIMESTAMP)
		return date_among_timestamps(DatumGetDateADT(value), key);
	if (type == TIMESTAMPOID && field->type.class == OBS_TYPE_DATE)
		return timestamp_among_dates(DatumGetTimestamp(value), key);
	return AT_KEY;
}

bool
obs_operand_key(const ObsField *field, Oid type, Datum value, int64 *key)
{
	return standing_of(field, type, value, key) == AT_KEY;
}

static void
empty_range(ObsFilter *filter)
{
	filter->low = 1;
	filter->high = 0;
}

static void
set_comparison(ObsFilter *filter, int strategy, Standing standing, int64 key)
{
	bool less = strategy == BTLessStrategyNumber || strategy == BTLessEqualStrategyNumber;

	if (strategy == BTEqualStrategyNumber || strategy == OBS_NOT_EQUAL)
	{
		filter->negated = strategy == OBS_NOT_EQUAL;
		filter->low = filter->high = key;
		if (standing != AT_KEY)
			empty_range(filter);
	}
	else if (standing == BELOW_ALL || standing == ABOVE_ALL)
	{
		if (less == (standing == BELOW_ALL))
			empty_range(filter);
	}
	else if (less)
	{
		if (pg_sub_s64_overflow(key, standing == AT_KEY && strategy == BTLessStrategyNumber,
								&filter->high))
			empty_range(filter);
	}
	else if (pg_add_s64_overflow(key, standing == PAST_KEY || strategy == BTGreaterStrategyNumber,
								 &filter->low))
		empty_range(filter);
}

static int
compare_keys(const void *left, const void *right)
{
	int64 a = *(const int64 *) left;
	int64 b = *(const int64 *) right;

	return (a > b) - (a < b);
}

static void
set_key_list(ObsFilter *filter, const ObsClause *clause, const Datum *values, int count)
{
	int64 *keys = palloc((count + 1) * sizeof(int64));

	for (int i = 0; i < count; i++)
		if (standing_of(filter->field, clause->operand_type, values[i], &keys[filter->nkeys]) ==
			AT_KEY)
			filter->nkeys++;
	qsort(keys, filter->nkeys, sizeof(int64), compare_keys);

	filter->keys = keys;
	filter->negated = clause->strategy == OBS_NOT_EQUAL;

	/* NULL <> ALL of an empty array is true. */
	filter->keep_null = filter->negated && count == 0;
	empty_range(filter);
	if (filter->nkeys > 0)
	{
		filter->low = keys[0];
		filter->high = keys[filter->nkeys - 1];
	}
}

Datum *
obs_operand_elements(Datum operand, int *count, bool *has_null)
{
	ArrayType *array = DatumGetArrayTypeP(operand);
	Datum *values;
	bool *nulls;
	int total;
	int16 length;
	bool by_value;
	char align;

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &align);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, align, &values, &nulls, &total);
	*count = 0;
	for (int i = 0; i < total; i++)
		if (!nulls[i])
			values[(*count)++] = values[i];
	*has_null = *count < total;
	return values;
}

static void
set_list(ObsFilter *filter, const ObsClause *clause, Datum array)
{
	bool has_null;
	int count;
	Datum *values = obs_operand_elements(array, &count, &has_null);

	if (filter->field->type.class == OBS_TYPE_TEXT)
		filter->text = obs_text_filter_create(filter->field, values, count, false);
	else
		set_key_list(filter, clause, values, count);
}

static void
set_text(ObsFilter *filter, const ObsClause *clause, Datum operand)
{
	if (clause->kind == OBS_CLAUSE_LIKE)
	{
		char *pattern = TextDatumGetCString(operand);

		operand =
			PointerGetDatum(cstring_to_text_with_len(pattern, (int) strcspn(pattern, "%_\\")));
	}
	filter->text =
		obs_text_filter_create(filter->field, &operand, 1, clause->kind != OBS_CLAUSE_COMPARE);
}

static void
set_states(ObsFilter *filter, int states)
{
	filter->keep_null = states & OBS_PASS_NULL;
	filter->negated = states & OBS_PASS_TRUE;
	filter->low = filter->high = 0;
	if (filter->negated == ((states & OBS_PASS_FALSE) != 0))
		empty_range(filter);
}

ObsFilter *
obs_clause_filter(const ObsClause *clause, Datum operand, bool isnull)
{
	ObsFilter *filter = palloc(sizeof(ObsFilter));
	bool is_text = clause->field->type.class == OBS_TYPE_TEXT;
	int64 key;

	obs_filter_init(filter, clause->field);
	if (clause->kind == OBS_CLAUSE_STATE)
		set_states(filter, clause->states);
	else if (isnull)
		empty_range(filter);
	else if (clause->kind == OBS_CLAUSE_IN)
		set_list(filter, clause, operand);
	else if (is_text)
		set_text(filter, clause, operand);
	else
	{
		Standing standing = standing_of(filter->field, clause->operand_type, operand, &key);

		filter->is_loose = standing == NOT_KNOWN;
		if (!filter->is_loose)
			set_comparison(filter, clause->strategy, standing, key);
	}
	return filter;
}
