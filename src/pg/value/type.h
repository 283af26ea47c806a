/*
 * type.h
 *		A column's type, and values made to fit it: exactly or not at all.
 */
#ifndef OBS_VALUE_TYPE_H
#define OBS_VALUE_TYPE_H

#include "fmgr.h"

#include "core/codec/datetime.h"
#include "core/codec/decimal.h"
#include "core/codec/status.h"

typedef enum ObsTypeClass
{
	OBS_TYPE_INTEGER,
	OBS_TYPE_NUMERIC,
	OBS_TYPE_FLOAT,
	OBS_TYPE_TEXT,
	OBS_TYPE_BOOLEAN,
	OBS_TYPE_DATE,
	OBS_TYPE_TIME,
	OBS_TYPE_TIMESTAMP,
	OBS_TYPE_BYTEA,
	OBS_TYPE_OTHER, /* filled through its input function */
	OBS_TYPE_ARRAY, /* of a field with occurs */
} ObsTypeClass;

typedef struct ObsType
{
	Oid declared;
	Oid base;	  /* under any domains */
	int32 typmod; /* of the base type */
	ObsTypeClass class;
	int16 length;
	bool by_value;
	char align;

	int64 min; /* integers */
	int64 max;
	int precision; /* numeric(p,s); 0 if it has no modifier */
	int scale;
	int max_chars;	  /* varchar(n) and char(n); else -1 */
	int64 usecs_step; /* time(p) and timestamp(p): every value is a multiple of this */

	FmgrInfo input; /* for OBS_TYPE_OTHER */
	Oid input_param;
	bool input_can_round;
	bool input_is_core; /* the function is PostgreSQL's own, and runs no user's code */
	bool recoverable;	/* the caller may go on after a refusal, and need not raise an error */
	struct ObsDomain *domain; /* NULL if there is no constraint to check */
} ObsType;

static inline bool
obs_type_is_datetime(const ObsType *type)
{
	return type->class == OBS_TYPE_DATE || type->class == OBS_TYPE_TIME ||
		   type->class == OBS_TYPE_TIMESTAMP;
}

static inline ObsDatetimeKind
obs_type_datetime_kind(const ObsType *type)
{
	Assert(obs_type_is_datetime(type));
	return type->class == OBS_TYPE_DATE	  ? OBS_DATE
		   : type->class == OBS_TYPE_TIME ? OBS_TIME
										  : OBS_TIMESTAMP;
}

static inline bool
obs_type_is_number(const ObsType *type)
{
	return type->class == OBS_TYPE_INTEGER || type->class == OBS_TYPE_NUMERIC ||
		   type->class == OBS_TYPE_FLOAT;
}

/* For OBS_TYPE_FLOAT, from a number that has been rounded to the type already. */
static inline Datum
obs_type_float_datum(const ObsType *type, double number)
{
	return type->length == sizeof(float4) ? Float4GetDatum((float4) number)
										  : Float8GetDatum(number);
}

extern void obs_type_init(ObsType *type, Oid typid, int32 typmod);

/* True if going on after a refusal of this type takes a subtransaction. */
extern bool obs_type_needs_subtransaction(const ObsType *type);

/* For numbers and text types. */
extern ObsStatus obs_type_from_decimal(const ObsType *type, const ObsDecimal *value, Datum *datum);

/* For text types and OBS_TYPE_OTHER. The text is terminated, in the database's encoding. */
extern ObsStatus obs_type_from_text(const ObsType *type, const char *text, int length,
									Datum *datum);

extern ObsStatus obs_type_from_datetime(const ObsType *type, const ObsDatetime *value,
										Datum *datum);

/* Checks the constraints of a domain, if the type is one. */
extern ObsStatus obs_type_check(const ObsType *type, Datum datum, bool isnull);

/* The reason for the last OBS_INPUT_REFUSED or OBS_DOMAIN_VIOLATION. It may quote the value. */
extern const char *obs_type_last_refusal(void);

#endif
