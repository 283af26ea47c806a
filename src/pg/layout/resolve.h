/*
 * resolve.h
 *		Turns one column's options and type into an ObsField, and checks that they go together.
 */
#ifndef OBS_LAYOUT_RESOLVE_H
#define OBS_LAYOUT_RESOLVE_H

#include "pg/layout/field.h"

/* Resolves all of a field but its place, from its origin, its options and the column's type. */
extern void obs_field_resolve(ObsField *field, ObsFormat format, Oid typid, int32 typmod);

/*
 * Gives a resolved field another type, keeping its decimals: COPY and a replay fill or drain
 * columns that are not the layout's own. Raises an error if the field cannot fill that type.
 */
extern void obs_field_retype(ObsField *field, ObsFormat format, Oid typid, int32 typmod,
							 bool not_null);

#endif
