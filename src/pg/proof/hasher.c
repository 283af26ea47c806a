/*
 * hasher.c
 *		Hashes a column's values so that two sides get the same hash just when the values are equal.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"

#include "pg/compat/compat.h"
#include "pg/proof/hasher.h"
#include "pg/value/cast.h"
#include "pg/value/guard.h"
#include "pg/value/numeric.h"

typedef enum Method
{
	BY_INTEGER, /* a smallint, integer or bigint */
	BY_NUMERIC,
	BY_BITS, /* a type passed by value that has one form for each value */
	BY_FLOAT,
	BY_BYTES,
	BY_UNPADDED_BYTES,
	BY_ELEMENTS,
	BY_OUTPUT,
	BY_CAST,
} Method;

struct ObsHasher
{
	ObsEquality equality;
	Method method;
	int16 length; /* of the type; or for an array, these three are its elements' */
	bool by_value;
	char align;
	Oid element_type;
	FmgrInfo output;
	ObsHasher *inner; /* for the elements, or for the result of the cast */

	/* For BY_CAST */
	ObsCast *there;
	ObsCast *back;
	ObsHasher *own; /* tells whether the way there and back has changed the value */
	bool cast_can_fail;
};

static Method
method_of(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return BY_INTEGER;
		case NUMERICOID:
			return BY_NUMERIC;
		case BOOLOID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return BY_BITS;
		case FLOAT4OID:
		case FLOAT8OID:
			return BY_FLOAT;
		case TEXTOID:
		case VARCHAROID:
		case BYTEAOID:
			return BY_BYTES;
		case BPCHAROID:
			return BY_UNPADDED_BYTES;
		default:
			return type_is_array(type) ? BY_ELEMENTS : BY_OUTPUT;
	}
}

static bool
is_number(Oid type)
{
	return method_of(type) == BY_INTEGER || method_of(type) == BY_NUMERIC;
}

static bool
is_string(Oid type)
{
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID;
}

static bool
needs_cast(Oid type, Oid source)
{
	return type != source && !(is_number(type) && is_number(source)) &&
		   !(type_is_array(type) && type_is_array(source)) &&
		   !(is_string(type) && is_string(source) && source != BPCHAROID);
}

bool
obs_equality_has_total(const ObsEquality *equality)
{
	return is_number(getBaseType(equality->type));
}

ObsHasher *
obs_hasher_create(const ObsEquality *equality, Oid type)
{
	ObsHasher *hasher = palloc0(sizeof(ObsHasher));
	Oid source = getBaseType(equality->type);
	ObsEquality inner = *equality;
	Oid output;
	bool is_varlena;

	type = getBaseType(type);
	hasher->equality = *equality;
	hasher->method = needs_cast(type, source) ? BY_CAST : method_of(type);
	hasher->length = get_typlen(type);
	if (hasher->method == BY_CAST)
	{
		inner.type = type;
		hasher->own = obs_hasher_create(&inner, type);
		hasher->inner = obs_hasher_create(equality, source);
		hasher->there = obs_cast_create(type, -1, source, -1);
		hasher->back = obs_cast_create(source, -1, type, -1);
		hasher->cast_can_fail = !is_string(type) || !is_string(source);
	}
	else if (hasher->method == BY_ELEMENTS)
	{
		inner.type = get_element_type(source);
		hasher->element_type = get_element_type(type);
		hasher->inner = obs_hasher_create(&inner, hasher->element_type);
		get_typlenbyvalalign(hasher->element_type, &hasher->length, &hasher->by_value,
							 &hasher->align);
	}
	else if (hasher->method == BY_OUTPUT)
	{
		getTypeOutputInfo(type, &output, &is_varlena);
		fmgr_info(output, &hasher->output);
	}
	return hasher;
}

bool
obs_hasher_takes_ints(const ObsHasher *hasher, int scale)
{
	return hasher->method == BY_BITS ||
		   hasher->equality.scale == (hasher->method == BY_INTEGER	 ? 0
									  : hasher->method == BY_NUMERIC ? scale
																	 : PG_INT32_MIN);
}

static inline uint64
hash_of_bytes(const ObsHasher *hasher, const char *bytes, Size length)
{
	return obs_mix(hash_bytes_extended((const uint8 *) bytes, (int) length, hasher->equality.seed));
}

static uint64
hash_of_number(const ObsHasher *hasher, Datum numeric, ObsSum *total)
{
	int64 number;

	if (total)
		obs_sum_add_numeric(total, numeric);
	if (obs_numeric_fits_int64(numeric, hasher->equality.scale, &number))
		return obs_hash_integer(&hasher->equality, number);

	const char *text = numeric_normalize(DatumGetNumeric(numeric));

	return hash_of_bytes(hasher, text, strlen(text));
}

static inline int64
integer_of(const ObsHasher *hasher, Datum value)
{
	return hasher->length == sizeof(int64)	 ? DatumGetInt64(value)
		   : hasher->length == sizeof(int32) ? DatumGetInt32(value)
		   : hasher->length == sizeof(int16) ? DatumGetInt16(value)
											 : DatumGetBool(value);
}

static uint64
hash_of_integer(const ObsHasher *hasher, int64 number, ObsSum *total)
{
	if (hasher->equality.scale != 0)
		return hash_of_number(hasher, NumericGetDatum(int64_to_numeric(number)), total);
	if (total)
		total->ints += number;
	return obs_hash_integer(&hasher->equality, number);
}

/* As in SQL, minus zero is zero, and every NaN is the same. */
static uint64
hash_of_float(const ObsHasher *hasher, Datum value)
{
	double number =
		hasher->length == sizeof(float4) ? DatumGetFloat4(value) : DatumGetFloat8(value);

	number = isnan(number) ? NAN : number == 0 ? 0 : number;
	return obs_hash_integer(&hasher->equality, (int64) Float8GetDatum(number));
}

static uint64
hash_of_array(const ObsHasher *hasher, ArrayType *array)
{
	uint64 hash = obs_hash_integer(&hasher->equality, ARR_NDIM(array));
	Datum *elements;
	bool *isnull;
	int count;

	for (int d = 0; d < ARR_NDIM(array); d++)
		hash = obs_mix_next(obs_mix_next(hash, ARR_DIMS(array)[d]), ARR_LBOUND(array)[d]);
	deconstruct_array(array, hasher->element_type, hasher->length, hasher->by_value, hasher->align,
					  &elements, &isnull, &count);
	for (int i = 0; i < count; i++)
	{
		uint64 element = OBS_NULL_HASH;

		if (!isnull[i])
			(void) obs_hasher_hash(hasher->inner, elements[i], &element, NULL);
		hash = obs_mix_next(hash, element);
	}
	return hash;
}

typedef struct RoundTrip
{
	const ObsHasher *hasher;
	Datum value;
	Datum there;
	Datum back;
	bool isnull;
} RoundTrip;

static void
go_there_and_back(void *argument)
{
	RoundTrip *trip = argument;
	const ObsHasher *hasher = trip->hasher;

	trip->there = obs_cast_apply(hasher->there, trip->value, &trip->isnull);
	trip->back = obs_cast_apply(hasher->back, trip->there, &trip->isnull);
}

static bool
hash_through_cast(const ObsHasher *hasher, Datum value, uint64 *hash, ObsSum *total)
{
	RoundTrip trip = {hasher, value};
	uint64 returned;

	if (!obs_hasher_hash(hasher->own, value, hash, NULL))
		return false;
	if (obs_guard_call(go_there_and_back, &trip, hasher->cast_can_fail) == NULL && !trip.isnull &&
		obs_hasher_hash(hasher->own, trip.back, &returned, NULL) && returned == *hash)
		return obs_hasher_hash(hasher->inner, trip.there, hash, total);
	*hash = obs_mix(~*hash);
	return true;
}

static inline bool
hash_string(const ObsHasher *hasher, Datum value, uint64 *hash)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(value);

	if (unlikely(VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored)))
		stored = pg_detoast_datum_packed(stored);

	char *bytes = VARDATA_ANY(stored);
	int length = (int) VARSIZE_ANY_EXHDR(stored);

	if (hasher->method == BY_UNPADDED_BYTES)
		length = bpchartruelen(bytes, length);

	bool is_value = length > 0 || !hasher->equality.empty_is_null;

	*hash = is_value ? hash_of_bytes(hasher, bytes, length) : OBS_NULL_HASH;
	return is_value;
}

bool
obs_hasher_hash(const ObsHasher *hasher, Datum value, uint64 *hash, ObsSum *total)
{
	const char *text;

	switch (hasher->method)
	{
		case BY_INTEGER:
			*hash = hash_of_integer(hasher, integer_of(hasher, value), total);
			break;
		case BY_NUMERIC:
			*hash = hash_of_number(hasher, value, total);
			break;
		case BY_BITS:
			*hash = obs_hash_integer(&hasher->equality, integer_of(hasher, value));
			break;
		case BY_FLOAT:
			*hash = hash_of_float(hasher, value);
			break;
		case BY_BYTES:
		case BY_UNPADDED_BYTES:
			return hash_string(hasher, value, hash);
		case BY_ELEMENTS:
			*hash = hash_of_array(hasher, DatumGetArrayTypeP(value));
			break;
		case BY_OUTPUT:
			text = OutputFunctionCall(unconstify(FmgrInfo *, &hasher->output), value);
			*hash = hash_of_bytes(hasher, text, strlen(text));
			break;
		case BY_CAST:
			return hash_through_cast(hasher, value, hash, total);
	}
	return true;
}
