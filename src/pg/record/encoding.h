/*
 * encoding.h
 *		The state of an encoder, and the steps that encoder.c and encode_counted.c have in common.
 */
#ifndef OBS_RECORD_ENCODING_H
#define OBS_RECORD_ENCODING_H

#include "pg/datum/encode_field.h"
#include "pg/record/record.h"

/* One field to write, and the column of the row that supplies it */
typedef struct ObsWrittenField
{
	int place;			   /* in the row; -1 for a count that the row leaves to us */
	const ObsField *field; /* the layout's */

	/* For one value or element. For a constant, only "declared" and "source" are set. */
	ObsFieldEncoder encoder;

	/* The rest is for encode_counted.c. */
	struct ObsWrittenField *length_field;	  /* that its length_from names */
	struct ObsWrittenField *counters[MAXDIM]; /* of each dimension, or NULL */

	/* If it counts something: for each of its elements, what this row's values need, or -1 */
	int *needed;
	bool exact; /* a length, which may not be greater than that either */

	/* This row's value as an array, which for a single field has one element and no dimension */
	bool isnull;
	int shape[MAXDIM];
	int nelements;
	const Datum *elements;
	const bool *nulls;
} ObsWrittenField;

struct ObsEncoder
{
	const ObsLayout *layout;
	const ObsCharset *charset; /* whose blanks fill the gaps */
	int nstored;
	int nfields; /* the stored ones, then the constants */
	ObsWrittenField *fields;
	bool has_counts; /* or arrays, so that records are made by encode_counted.c */
	bool has_rules;	 /* that concern the record as a whole */

	/* The fields at their declared offsets; and with the gaps closed, if any can move */
	uint8 *declared;
	uint8 *closed;
	int full_length;

	int64 rows;
	const Datum *values;
	const bool *isnull;
};

/* Raises the error for a field's value in the current row. */
extern void obs_encoding_refuse(const struct ObsEncoder *encoder, const ObsWrittenField *written,
								ObsRefusal refusal) __attribute__((noreturn));

extern ObsRefusal obs_encode_null(const struct ObsEncoder *encoder, const ObsWrittenField *written,
								  uint8 *bytes);

/* Writes one value or element that is not NULL. */
static inline ObsRefusal
obs_encode_value(const ObsWrittenField *written, Datum datum, uint8 *bytes)
{
	const ObsFieldEncoder *field = &written->encoder;
	const uint8 *null_bytes = field->null_bytes;

	if (field->shortcut != NULL && field->shortcut(field, datum, bytes) &&
		(null_bytes == NULL || null_bytes[0] != bytes[0] ||
		 memcmp(null_bytes, bytes, written->field->length) != 0))
		return OBS_WRITTEN;
	return obs_field_encode(field, datum, bytes);
}

#endif
