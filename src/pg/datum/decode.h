/*
 * decode.h
 *		One stored field's bytes as a value: the complete rules, a field at a time.
 *
 * "bytes" always has the field's whole length. Results are allocated in the current memory context.
 */
#ifndef OBS_DATUM_DECODE_H
#define OBS_DATUM_DECODE_H

#include "core/codec/decimal.h"
#include "pg/layout/field.h"

/* The value in field->type, or NULL. Domains and NOT NULL are left to the caller. */
extern ObsStatus obs_field_decode(const ObsField *field, const uint8 *bytes, Datum *datum,
								  bool *isnull);

/* As above for a field that holds a number, before it is fitted to any type. */
extern ObsStatus obs_field_decode_number(const ObsField *field, const uint8 *bytes,
										 ObsDecimal *value, bool *isnull);

/* The part of a text or bytes field that is its value: no prefix, no padding. */
extern ObsStatus obs_field_content(const ObsField *field, const uint8 *bytes, const uint8 **content,
								   int *length);

/* True if the field equals one of the values. Bytes that do not decode equal only bytes. */
extern bool obs_field_equals(const ObsField *field, const uint8 *bytes, const ObsValueList *values);

/* The text of a field, terminated, in the database's encoding and in logical order. */
extern ObsStatus obs_field_text(const ObsField *field, const uint8 *bytes, char **text,
								int *length);

extern bool obs_field_is_all_blanks(const ObsField *field, const uint8 *bytes);

/* True if the field is all blanks or all X'00'. */
extern bool obs_field_is_blank(const ObsField *field, const uint8 *bytes);

extern Datum obs_bytea_datum(const uint8 *bytes, int length);

#endif
