/*
 * encoder.c
 *		Rows as the records of a layout.
 *
 * Most layouts have single fields at fixed places, and each value is written straight into one
 * record that is used again for every row. Those with arrays or counts go through encode_counted.c.
 * Either way, the rules that concern the whole record are then tested by the reader's own code.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "core/codec/ccsid.h"
#include "core/codec/text_encode.h"
#include "pg/record/encode_counted.h"
#include "pg/record/encoder.h"
#include "pg/record/judge.h"
#include "pg/record/locate.h"
#include "pg/record/writable.h"
#include "pg/storage/decompress.h"
#include "pg/value/charset.h"
#include "pg/value/inspect_datum.h"

/* Filler after the last field is written where a reader will expect it. */
static int
longest_record(const ObsLayout *layout)
{
	bool has_filler = layout->framing.format == OBS_FIXED ||
					  layout->framing.format == OBS_COMPUTED || !obs_layout_is_flat(layout);

	return has_filler ? layout->framing.record_length
					  : Max(layout->end, layout->framing.measure_length);
}

void
obs_layout_output_format(const ObsLayout *layout, const char *name, ObsOutputFormat *format)
{
	const char *why = obs_layout_why_read_only(layout, longest_record(layout));

	if (why != NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot write by the layout of \"%s\"", layout->name),
						errdetail_internal("%s", why)));

	*format = (ObsOutputFormat){.framing = layout->framing};
	format->framing.record_length = longest_record(layout);
	format->compression = obs_compression_resolve(layout->options.compression, name);
}

/* The place of the row's column of this name, or -1. */
static int
find_place(TupleDesc row, const char *name)
{
	int found = -1;

	for (int i = 0; i < row->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(row, i);

		if (attribute->attisdropped || strcmp(NameStr(attribute->attname), name) != 0)
			continue;
		if (found >= 0)
			ereport(ERROR, (errcode(ERRCODE_AMBIGUOUS_COLUMN),
							errmsg("more than one column is named \"%s\"", name)));
		found = i;
	}
	return found;
}

/* An array's elements are encoded as a single field would be. */
static void
init_field_encoder(const ObsEncoder *encoder, ObsWrittenField *written, Oid typid, int32 typmod)
{
	const ObsField *field = written->field;

	if (field->array)
	{
		ObsField *element = memcpy(palloc(sizeof(ObsField)), field, sizeof(ObsField));

		if (written->place >= 0 &&
			!OidIsValid(typid = get_element_type(getBaseTypeAndTypmod(typid, &typmod))))
			obs_field_refuse(
				field, "The field has occurs, and the column that supplies it is no array.", NULL);
		element->array = NULL;
		element->options.occurs = NULL;
		element->not_null = false;
		field = element;
	}
	obs_field_encoder_init(&written->encoder, field, encoder->layout->options.format, typid,
						   typmod);
}

static ObsWrittenField *
add_stored(ObsEncoder *encoder, const ObsField *field, TupleDesc row)
{
	ObsWrittenField *written = &encoder->fields[encoder->nstored++];

	written->field = field;
	written->place = field->column >= 0 ? find_place(row, field->name) : -1;
	encoder->has_counts |= field->array != NULL;
	encoder->has_rules |= field->only_if != NULL;
	if (written->place < 0)
	{
		init_field_encoder(encoder, written, field->type.base, field->type.typmod);
		return written;
	}

	Form_pg_attribute attribute = TupleDescAttr(row, written->place);

	if (attribute->attgenerated && attribute->attgenerated != ATTRIBUTE_GENERATED_STORED)
		obs_field_refuse(field, "A virtual generated column has no value to write.",
						 "Make it STORED.");
	init_field_encoder(encoder, written, attribute->atttypid, attribute->atttypmod);
	return written;
}

/* A hidden count is written through the column that has its bytes, or by itself if none has. */
static ObsWrittenField *
find_counter(ObsEncoder *encoder, const ObsField *counter, TupleDesc row, bool exact)
{
	ObsWrittenField *written = encoder->fields;

	while (written < encoder->fields + encoder->nstored &&
		   written->field->offset != counter->offset)
		written++;
	if (written == encoder->fields + encoder->nstored)
		written = add_stored(encoder, counter, row);
	if (written->field->length != counter->length || written->field->ndims != counter->ndims ||
		!obs_type_is_number(&written->encoder.source))
		obs_field_refuse(written->field, "It counts something, so it must be supplied as a number.",
						 NULL);

	obs_encode_prepare_counter(written);
	written->exact |= exact;
	encoder->has_counts = true;
	return written;
}

/* The list of fields grows as hidden counts are found, and those can have counts of their own. */
static void
link_counters(ObsEncoder *encoder, TupleDesc row)
{
	if (encoder->layout->length_column)
		(void) find_counter(encoder, encoder->layout->length_column, row, true);
	for (ObsWrittenField *written = encoder->fields; written < encoder->fields + encoder->nstored;
		 written++)
	{
		const ObsField *field = written->field;

		if (field->length_from)
			written->length_field = find_counter(encoder, field->length_from, row, true);
		for (int d = 0; d < field->ndims && field->dims[d].repeat; d++)
			if (field->dims[d].repeat->counter)
				written->counters[d] =
					find_counter(encoder, field->dims[d].repeat->counter, row, false);
	}

	for (ObsWrittenField *written = encoder->fields; written < encoder->fields + encoder->nstored;
		 written++)
		if (written->place < 0 && written->needed == NULL)
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_COLUMN),
					 errmsg("no column supplies field \"%s\" of layout \"%s\"",
							written->field->name, encoder->layout->name),
					 errhint("Columns are matched by name. A query can rename one with AS.")));
}

static void
add_constant(ObsEncoder *encoder, const ObsField *field, TupleDesc row)
{
	int place = find_place(row, field->name);

	if (place < 0)
		return;

	ObsWrittenField *written = &encoder->fields[encoder->nfields++];

	written->place = place;
	written->field = written->encoder.declared = field;
	obs_type_init(&written->encoder.source, TupleDescAttr(row, place)->atttypid,
				  TupleDescAttr(row, place)->atttypmod);
	encoder->has_rules = true;
}

static uint8 *
new_record(const ObsEncoder *encoder)
{
	uint8 *record =
		(uint8 *) palloc0(encoder->full_length + 2 * OBS_RECORD_MARGIN) + OBS_RECORD_MARGIN;

	obs_text_fill_blanks(encoder->charset, record, encoder->full_length);
	return record;
}

ObsEncoder *
obs_encoder_create(const ObsLayout *layout, TupleDesc row)
{
	ObsEncoder *encoder = palloc0(sizeof(ObsEncoder));
	const ObsField *end = layout->fields + layout->nfields;

	obs_warnings_give(layout->warnings);
	encoder->layout = layout;
	encoder->charset = obs_charset_get(layout->options.ccsid, layout->options.little_endian, false);
	encoder->fields = palloc0(layout->nall * sizeof(ObsWrittenField));
	encoder->has_rules = layout->matches != NIL || layout->framing.format == OBS_LINES;
	encoder->has_counts = layout->framing.format == OBS_COMPUTED;
	encoder->full_length = Max(longest_record(layout), layout->end);
	encoder->declared = new_record(encoder);

	for (const ObsField *field = layout->fields; field < end; field++)
		if (obs_field_is_stored(field))
			(void) add_stored(encoder, field, row);
	link_counters(encoder, row);
	if (encoder->has_counts)
		encoder->closed = new_record(encoder);

	encoder->nfields = encoder->nstored;
	for (const ObsField *field = layout->fields; field < end; field++)
		if (field->origin == OBS_FROM_CONSTANT)
			add_constant(encoder, field, row);
	return encoder;
}

/* Refuses the value of the field that has this byte of the record, as far as offsets tell. */
static void
refuse_at(const ObsEncoder *encoder, int offset, ObsRefusal refusal)
{
	const ObsWrittenField *found = encoder->fields;

	for (int i = 0; i < encoder->nstored; i++)
		if (encoder->fields[i].field->offset <= offset && encoder->fields[i].field->end > offset)
			found = &encoder->fields[i];
	obs_encoding_refuse(encoder, found, refusal);
}

/* Whether a field is there is only known once the field that it depends on has been written. */
static void
apply_only_if(const ObsEncoder *encoder, const ObsWrittenField *written, const ObsRecord *record)
{
	bool isnull = written->place < 0 || encoder->isnull[written->place];
	bool present = false;

	if (obs_record_has_field(encoder->layout, record, written->field, &present) == OBS_OK &&
		present)
	{
		if (isnull && written->encoder.null_bytes == NULL && !written->needed &&
			!written->length_field)
			obs_encoding_refuse(encoder, written, OBS_REFUSE_NO_NULL);
	}
	else if (isnull)
		obs_text_fill_blanks(encoder->charset, encoder->declared + written->field->offset,
							 written->field->length);
	else
		obs_encoding_refuse(encoder, written, OBS_REFUSE_ABSENT);
}

static void
apply_rules(const ObsEncoder *encoder, const ObsRecord *record)
{
	ListCell *cell;

	for (int i = 0; i < encoder->nfields; i++)
	{
		const ObsWrittenField *written = &encoder->fields[i];
		const ObsField *field = written->field;

		if (field->only_if != NULL && field->array == NULL)
			apply_only_if(encoder, written, record);
		else if (i >= encoder->nstored && !encoder->isnull[written->place] &&
				 !obs_values_equal(&written->encoder.source, encoder->values[written->place],
								   &field->type, field->constant))
			obs_encoding_refuse(encoder, written, OBS_REFUSE_CONSTANT);
	}
	foreach(cell, encoder->layout->matches)
	{
		const ObsCondition *match = lfirst(cell);

		if (!obs_record_matches(encoder->layout, record, match))
			refuse_at(encoder, match->field->offset, OBS_REFUSE_MATCH);
	}
}

static inline void
write_single_fields(const ObsEncoder *encoder, const Datum *values, const bool *isnull)
{
	const ObsWrittenField *end = encoder->fields + encoder->nstored;

	for (const ObsWrittenField *written = encoder->fields; written < end; written++)
	{
		uint8 *bytes = encoder->declared + written->field->offset;
		ObsRefusal refusal = isnull[written->place]
								 ? obs_encode_null(encoder, written, bytes)
								 : obs_encode_value(written, values[written->place], bytes);

		if (unlikely(refusal != OBS_WRITTEN))
			obs_encoding_refuse(encoder, written, refusal);
	}
}

static pg_noinline const uint8 *
write_by_rules(ObsEncoder *encoder, int *length)
{
	ObsRecord record = {encoder->declared, encoder->full_length, .unshifted = true};
	const ObsFraming *framing = &encoder->layout->framing;

	if (encoder->has_counts)
		obs_encode_counted(encoder, &record);
	else
		write_single_fields(encoder, encoder->values, encoder->isnull);
	apply_rules(encoder, &record);

	const uint8 *bytes =
		encoder->has_counts ? obs_encode_close_gaps(encoder, &record, length) : encoder->declared;
	int line_break =
		framing->format == OBS_LINES ? obs_find_line_break(framing, bytes, *length) : -1;

	if (line_break >= 0)
		refuse_at(encoder, line_break, OBS_REFUSE_LINE_END);
	return bytes;
}

const uint8 *
obs_encoder_record(ObsEncoder *encoder, const Datum *values, const bool *isnull, int *length)
{
	encoder->rows++;
	encoder->values = values;
	encoder->isnull = isnull;
	*length = encoder->full_length;
	if (encoder->has_rules || encoder->has_counts)
		return write_by_rules(encoder, length);
	write_single_fields(encoder, values, isnull);
	return encoder->declared;
}

bool
obs_encoder_filled_in(const ObsEncoder *encoder)
{
	if (encoder->nstored < encoder->layout->nfields || encoder->has_counts)
		return true;
	for (const ObsWrittenField *written = encoder->fields;
		 written < encoder->fields + encoder->nstored; written++)
		if (!encoder->isnull[written->place] &&
			(obs_is_osb_null_string(written->encoder.field, encoder->values[written->place]) ||
			 obs_ccsid_is_japanese(written->field->charset->ccsid)))
			return true;
	return false;
}
