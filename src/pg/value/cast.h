/*
 * cast.h
 *		PostgreSQL's own conversions of a value: to another type, to text and to jsonb.
 */
#ifndef OBS_VALUE_CAST_H
#define OBS_VALUE_CAST_H

#include "access/tupdesc.h"

typedef struct ObsCast ObsCast;

/*
 * The assignment cast, or if there is none, one through text. It may round. NULL if the value needs
 * no change. It lives in the current memory context.
 */
extern ObsCast *obs_cast_create(Oid from, int32 from_typmod, Oid to, int32 to_typmod);

/* The result is in the current memory context. A value that does not fit raises an error. */
extern Datum obs_cast_apply(ObsCast *cast, Datum value, bool *isnull);

/* What the type's output function gives, as a text Datum. */
extern Datum obs_cast_to_text(Oid type, Datum value);

/* An object with a member for each column of "row", which must have been blessed. */
extern Datum obs_cast_row_to_jsonb(TupleDesc row, Datum *values, bool *isnull);

#endif
