/*
 * encode_counted.c
 *		Writes the fields of a record that has arrays, or fields that count others.
 *
 * The phases for one row are:
 *
 * 1. Each value is written at its declared offset, as if every array were full. That also shows
 *	  what each count needs to be.
 * 2. Each count is written: the row's own, or if that is NULL or left out, the one that is needed.
 * 3. The record is placed, by the code that a reader uses. Every array must then have just the
 *	  elements that the row gave it. Those that are NULL are written now.
 * 4. The fields are copied to where the placement says, which closes the gaps.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "core/codec/text_encode.h"
#include "pg/record/encode_counted.h"
#include "pg/record/extent.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"
#include "pg/value/inspect_datum.h"

#define NOT_NEEDED (-1)

typedef struct ObsEncoder ObsEncoder;

static int
most_elements(const ObsField *field)
{
	int count = 1;

	for (int d = 0; d < field->ndims; d++)
		count *= field->dims[d].count;
	return count;
}

void
obs_encode_prepare_counter(ObsWrittenField *counter)
{
	if (counter->needed == NULL)
		counter->needed = palloc(most_elements(counter->field) * sizeof(int));
}

/* Splits the number of an element, in an array of this shape, into its index in each dimension. */
static void
split_element(const int *shape, int ndims, int number, int element[MAXDIM])
{
	for (int d = ndims - 1; d >= 0 && shape[d] > 0; number /= shape[d--])
		element[d] = number % shape[d];
}

/* What the counter needs to be for an element of it, or for one that lies within that. */
static int *
needed_at(const ObsWrittenField *counter, const int *element)
{
	int number = 0;

	for (int d = 0; d < counter->field->ndims; d++)
		number = number * counter->field->dims[d].count + element[d];
	return &counter->needed[number];
}

static uint8 *
declared_bytes(const ObsEncoder *encoder, const ObsField *field, const int *element)
{
	int offset = field->offset;

	for (int d = 0; d < field->ndims; d++)
		offset += element[d] * field->dims[d].stride;
	return encoder->declared + offset;
}

/* The row's value for an element. False if that is NULL, or past the end of the row's array. */
static bool
supplied_at(const ObsWrittenField *written, const int *element, Datum *datum)
{
	int number = 0;

	if (written->isnull || written->nelements == 0)
		return false;
	for (int d = 0; d < written->field->ndims; d++)
	{
		if (element[d] >= written->shape[d])
			return false;
		number = number * written->shape[d] + element[d];
	}
	*datum = written->elements[number];
	return !written->nulls[number];
}

static void
require(const ObsEncoder *encoder, const ObsWrittenField *written, ObsRefusal refusal)
{
	if (refusal != OBS_WRITTEN)
		obs_encoding_refuse(encoder, written, refusal);
}

static void
take_array(const ObsEncoder *encoder, ObsWrittenField *written)
{
	const ObsField *field = written->field;
	const ObsType *type = &written->encoder.source;
	ArrayType *array = DatumGetArrayTypeP(encoder->values[written->place]);
	bool fits = ARR_NDIM(array) == 0 || ARR_NDIM(array) == field->ndims;
	Datum *elements;
	bool *nulls;

	for (int d = 0; fits && d < ARR_NDIM(array); d++)
	{
		written->shape[d] = ARR_DIMS(array)[d];
		fits = ARR_LBOUND(array)[d] == 1 && written->shape[d] <= field->dims[d].count;
	}
	require(encoder, written, fits ? OBS_WRITTEN : OBS_REFUSE_WRONG_SHAPE);
	deconstruct_array(array, ARR_ELEMTYPE(array), type->length, type->by_value, type->align,
					  &elements, &nulls, &written->nelements);
	written->elements = elements;
	written->nulls = nulls;
}

static void
take_value(const ObsEncoder *encoder, ObsWrittenField *written)
{
	const ObsField *field = written->field;

	written->isnull = written->place < 0 || encoder->isnull[written->place];
	written->nelements = !written->isnull;
	memset(written->shape, 0, sizeof(written->shape));
	for (int i = 0; written->needed && i < most_elements(field); i++)
		written->needed[i] = NOT_NEEDED;

	if (field->array && written->place >= 0 && !(written->isnull && written->needed) &&
		((written->isnull && field->not_null) ||
		 obs_type_check(field->array, encoder->values[written->place], written->isnull) != OBS_OK))
		obs_encoding_refuse(encoder, written,
							written->isnull ? OBS_REFUSE_NOT_NULL : OBS_REFUSE_COLUMN_TYPE);
	if (written->isnull)
		return;
	written->elements = &encoder->values[written->place];
	written->nulls = &encoder->isnull[written->place];
	if (field->array)
		take_array(encoder, written);
}

/* The outermost count is the array's length. An inner one need only reach the row's last value. */
static void
note_counts(const ObsWrittenField *written, const int *element, bool has_value)
{
	for (int d = 0; d < written->field->ndims; d++)
		if (written->counters[d] != NULL)
		{
			int *needed = needed_at(written->counters[d], element);

			*needed = Max(*needed, d == 0 ? written->shape[0] : has_value ? element[d] + 1 : 0);
		}
}

static void
write_with_length(const ObsEncoder *encoder, const ObsWrittenField *written, const int *element,
				  Datum datum)
{
	int *needed = needed_at(written->length_field, element);
	int count = 0;

	require(encoder, written,
			obs_field_encode_counted(&written->encoder, datum,
									 declared_bytes(encoder, written->field, element), &count));

	/* Two fields may share a length. */
	if (*needed != NOT_NEEDED && *needed != count)
		obs_encoding_refuse(encoder, written->length_field, OBS_REFUSE_WRONG_LENGTH);
	*needed = count;
}

/* Phase 1 for one field */
static void
write_values(const ObsEncoder *encoder, const ObsWrittenField *written)
{
	const ObsField *field = written->field;
	int element[MAXDIM] = {0};

	if (!written->isnull && field->array && written->nelements == 0 && written->counters[0])
		note_counts(written, element, false);
	for (int i = 0; i < written->nelements; i++)
	{
		CHECK_FOR_INTERRUPTS();
		split_element(written->shape, field->ndims, i, element);
		note_counts(written, element, !written->nulls[i]);
		if (written->nulls[i] || written->needed)
			continue;
		if (written->length_field)
			write_with_length(encoder, written, element, written->elements[i]);
		else
			require(encoder, written,
					obs_encode_value(written, written->elements[i],
									 declared_bytes(encoder, field, element)));
	}
}

static void
write_count(const ObsEncoder *encoder, const ObsWrittenField *counter, const int *element,
			int needed)
{
	static const ObsType integer = {INT4OID,		  INT4OID,		 -1,
									OBS_TYPE_INTEGER, sizeof(int32), true,
									TYPALIGN_INT,	  PG_INT32_MIN,	 PG_INT32_MAX};
	const ObsType *source = &counter->encoder.source;
	uint8 *bytes = declared_bytes(encoder, counter->field, element);
	Datum count = Int32GetDatum(Max(needed, 0));
	Datum given;

	if (supplied_at(counter, element, &given))
	{
		if (counter->exact && needed != NOT_NEEDED &&
			!obs_values_equal(&integer, count, source, given))
			obs_encoding_refuse(encoder, counter, OBS_REFUSE_WRONG_LENGTH);
		count = given;
	}
	else if (needed == NOT_NEEDED && counter->field->array == NULL &&
			 counter->encoder.null_bytes != NULL &&
			 obs_encode_null(encoder, counter, bytes) == OBS_WRITTEN)
		return;
	else if (obs_value_convert_number(&integer, source, false, &count) != OBS_WRITTEN)
		obs_encoding_refuse(encoder, counter, OBS_REFUSE_RANGE);
	require(encoder, counter, obs_encode_value(counter, count, bytes));
}

/* Phase 2 for one field. Those of its elements that turn out not to exist are never copied. */
static void
write_counts(const ObsEncoder *encoder, const ObsWrittenField *counter)
{
	const ObsField *field = counter->field;
	int element[MAXDIM] = {0};
	int most[MAXDIM] = {0};

	for (int d = 0; d < field->ndims; d++)
		most[d] = field->dims[d].count;
	for (int i = 0; i < most_elements(field); i++)
	{
		split_element(most, field->ndims, i, element);
		write_count(encoder, counter, element, counter->needed[i]);
	}
}

/* A NULL length makes its field NULL, so that field needs no null-equivalent of its own. */
static void
write_null(const ObsEncoder *encoder, const ObsWrittenField *written, const ObsRecord *record)
{
	const ObsField *field = written->field;
	bool absent;

	if (field->length_from && !written->encoder.declared->not_null &&
		obs_record_count(encoder->layout, record, field->length_from, field->length, &absent) ==
			OBS_NO_COUNT)
		return;
	require(encoder, written,
			field->unpadded ? OBS_REFUSE_NO_NULL
							: obs_encode_null(encoder, written,
											  declared_bytes(encoder, field, record->element)));
}

static bool
element_exists(const ObsRecord *record, const ObsField *field)
{
	int offset;

	return obs_record_offset(record, field, &offset) == OBS_OK && offset != OBS_ABSENT;
}

/* Phase 3 for one array */
static void
finish_array(const ObsEncoder *encoder, const ObsWrittenField *written, ObsRecord record)
{
	const ObsField *field = written->field;
	bool is_derived = written->needed && written->isnull;
	ObsPlace place;
	Datum datum;

	if (obs_record_locate(encoder->layout, &record, field, &place) != OBS_OK)
		obs_encoding_refuse(encoder, written, OBS_REFUSE_WRONG_COUNT);
	if (is_derived || (written->isnull && place.offset == OBS_ABSENT))
		return;
	if (written->isnull || place.offset == OBS_ABSENT)
		obs_encoding_refuse(encoder, written,
							written->isnull	 ? OBS_REFUSE_NO_NULL
							: field->only_if ? OBS_REFUSE_ABSENT
											 : OBS_REFUSE_WRONG_COUNT);

	for (int d = 0; d < field->ndims && (place.nelements > 0 || written->nelements > 0); d++)
		if (written->shape[d] < place.shape[d] ||
			(written->shape[d] > place.shape[d] && (d == 0 || !written->counters[d])))
			obs_encoding_refuse(encoder, written,
								written->counters[d] ? OBS_REFUSE_WRONG_COUNT
													 : OBS_REFUSE_WRONG_SHAPE);

	for (int i = 0; i < written->nelements; i++)
	{
		split_element(written->shape, field->ndims, i, record.element);

		bool supplied = supplied_at(written, record.element, &datum);
		bool exists = element_exists(&record, field);

		if (supplied && !exists)
			obs_encoding_refuse(encoder, written, OBS_REFUSE_WRONG_COUNT);
		if (!supplied && exists && !written->needed)
			write_null(encoder, written, &record);
	}
}

void
obs_encode_counted(ObsEncoder *encoder, ObsRecord *record)
{
	ObsWrittenField *end = encoder->fields + encoder->nstored;
	ObsWrittenField *written;

	obs_text_fill_blanks(encoder->charset, encoder->declared, encoder->full_length);
	for (written = encoder->fields; written < end; written++)
		take_value(encoder, written);
	for (written = encoder->fields; written < end; written++)
		write_values(encoder, written);
	for (written = encoder->fields; written < end; written++)
		if (written->needed)
			write_counts(encoder, written);

	/*
	 * An only_if may look at a field that is NULL, so single fields are finished before the
	 * placing.
	 */
	for (written = encoder->fields; written < end; written++)
		if (written->isnull && !written->needed && !written->field->array && !written->length_field)
			require(encoder, written,
					obs_encode_null(encoder, written, encoder->declared + written->field->offset));

	obs_record_place(encoder->layout, record);
	for (written = encoder->fields; written < end; written++)
		if (written->field->array)
			finish_array(encoder, written, *record);
		else if (written->isnull && written->length_field)
			write_null(encoder, written, record);
}

/* Phase 4 for one field. Returns where its last byte has gone. */
static int
copy_field(const ObsEncoder *encoder, const ObsWrittenField *written, const ObsRecord *declared)
{
	const ObsField *field = written->field;
	ObsRecord closed = *declared;
	ObsPlace place;
	int end = 0;

	if (obs_record_locate(encoder->layout, declared, field, &place) != OBS_OK)
		obs_encoding_refuse(encoder, written, OBS_REFUSE_WRONG_COUNT);
	closed.unshifted = false;
	for (int i = 0; place.offset != OBS_ABSENT && i < place.nelements; i++)
	{
		int length = field->length;
		int offset;

		if (field->array)
			obs_record_choose_element(&closed, field, &place, i);
		if (obs_record_offset(&closed, field, &offset) != OBS_OK || offset == OBS_ABSENT)
			continue;
		if (field->unpadded)
			length = Max(*needed_at(written->length_field, closed.element), 0) *
					 obs_field_length_unit(field);
		memcpy(encoder->closed + offset, declared_bytes(encoder, field, closed.element), length);
		end = offset + length;
	}
	return end;
}

static int
closed_length(const ObsEncoder *encoder, const ObsRecord *record, int fields_end)
{
	const ObsLayout *layout = encoder->layout;

	if (layout->framing.format == OBS_COMPUTED)
		return obs_record_computed_length(layout, record);
	if (layout->framing.format == OBS_FIXED || obs_layout_is_flat(layout))
		return encoder->full_length;
	if (layout->options.record_length != OBS_UNSET)
		return Max(layout->options.record_length - obs_record_shift(layout, record), fields_end);
	return fields_end;
}

const uint8 *
obs_encode_close_gaps(ObsEncoder *encoder, const ObsRecord *record, int *length)
{
	const ObsField *length_column = encoder->layout->length_column;
	int end = 0;

	obs_text_fill_blanks(encoder->charset, encoder->closed, encoder->full_length);
	for (int i = 0; i < encoder->nstored; i++)
	{
		int field_end = copy_field(encoder, &encoder->fields[i], record);

		end = Max(end, field_end);
	}

	*length = closed_length(encoder, record, end);
	if (obs_record_shift(encoder->layout, record) == OBS_UNKNOWN || *length < end || *length == 0 ||
		*length > encoder->layout->framing.record_length)
		obs_encoding_refuse(encoder, &encoder->fields[encoder->nstored - 1],
							OBS_REFUSE_WRONG_COUNT);

	for (const ObsWrittenField *written = encoder->fields;
		 length_column && written < encoder->fields + encoder->nstored; written++)
		if (written->field->offset == length_column->offset)
		{
			if (*length < encoder->layout->options.length_adjust)
				obs_encoding_refuse(encoder, written, OBS_REFUSE_RANGE);
			write_count(encoder, written, record->element,
						*length - encoder->layout->options.length_adjust);
			memcpy(encoder->closed + length_column->offset,
				   encoder->declared + length_column->offset, length_column->length);
		}
	return encoder->closed;
}
