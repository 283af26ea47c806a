/*
 * encode_field.h
 *		One value as a stored field's bytes: the inverse of decode.h.
 *
 * The complete rules encode a value and then decode it again, so that nothing is written which the
 * layout would read as something else. Common fields also have a shortcut, exact by construction,
 * which hands every case that it is unsure of to the complete rules.
 */
#ifndef OBS_DATUM_ENCODE_FIELD_H
#define OBS_DATUM_ENCODE_FIELD_H

#include "core/codec/number_encode.h"
#include "core/codec/text_encode.h"
#include "pg/layout/field.h"

typedef struct ObsFieldEncoder ObsFieldEncoder;

/* True if it has written the value. The bytes may yet be those of the null-equivalent. */
typedef bool (*ObsShortcut)(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes);

struct ObsFieldEncoder
{
	ObsShortcut shortcut;	 /* or NULL */
	const ObsField *field;	 /* "declared", or a copy with the type of the values */
	const uint8 *null_bytes; /* NULL if the field has no null-equivalent */
	const ObsByteMap *map;	 /* for text */
	ObsNumberEncoder number; /* for numbers and decfloat */

	const ObsField *declared;
	ObsType source;				/* the type of the values */
	bool convert_number;		/* from that to the declared type */
	bool check_declared;		/* the declared type may refuse what "field" reads */
	ObsDatetimeFormat *pattern; /* fitted to the field */
};

/* For a stored field. Raises an error if it cannot hold values of this type. */
extern void obs_field_encoder_init(ObsFieldEncoder *encoder, const ObsField *field,
								   ObsFormat format, Oid typid, int32 typmod);

/* True of an empty string that the field stores as NULL. */
extern bool obs_is_osb_null_string(const ObsField *field, Datum datum);

/* NULL if there is none for this field. */
extern ObsShortcut obs_field_shortcut(const ObsFieldEncoder *encoder);

/* The complete rules. They fill the field's whole length, and leave garbage in memory. */
extern ObsRefusal obs_field_encode(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes);

/* The same for a field with length_from. Gives what its count must be. */
extern ObsRefusal obs_field_encode_counted(const ObsFieldEncoder *encoder, Datum datum,
										   uint8 *bytes, int *count);

#endif
