/*
 * inspect_datum.h
 *		A datum taken apart for writing: the inverse of type.h.
 *
 * Results are allocated in the current memory context, or point into the datum.
 */
#ifndef OBS_VALUE_INSPECT_DATUM_H
#define OBS_VALUE_INSPECT_DATUM_H

#include "core/codec/decimal.h"
#include "core/codec/refusal.h"
#include "pg/value/type.h"

static inline int64
obs_value_integer(const ObsType *type, Datum datum)
{
	if (type->length == sizeof(int32))
		return DatumGetInt32(datum);
	return type->length == sizeof(int16) ? DatumGetInt16(datum) : DatumGetInt64(datum);
}

extern double obs_value_float(const ObsType *type, Datum datum);

/*
 * For numbers and text types. A float gives every digit of its value if "exact", and otherwise the
 * fewest that identify it, as PostgreSQL prints it.
 */
extern ObsRefusal obs_value_decimal(const ObsType *type, Datum datum, bool exact,
									ObsDecimal *value);

extern ObsRefusal obs_value_datetime(const ObsType *type, Datum datum, ObsDatetime *value);

/*
 * The contents of a text type (less the padding of char(n)) or of bytea; else what the output
 * function gives, whatever the session's date and float styles. It may have no terminator.
 */
extern const char *obs_value_text(const ObsType *type, Datum datum, int *length);

/* A number as a value of another number type. "exact" is as above. */
extern ObsRefusal obs_value_convert_number(const ObsType *from, const ObsType *to, bool exact,
										   Datum *datum);

extern bool obs_values_equal(const ObsType *a_type, Datum a, const ObsType *b_type, Datum b);

#endif
