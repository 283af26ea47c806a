/*
 * encoder.c
 *		Rows as the records of a layout.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "core/codec/ccsid.h"
#include "pg/datum/decode.h"
#include "pg/datum/encode_field.h"
#include "pg/record/encoder.h"
#include "pg/record/encoder_problem.h"
#include "pg/record/judge.h"
#include "pg/record/locate.h"
#include "pg/value/charset.h"
#include "pg/value/inspect_datum.h"

typedef struct Column
{
	int place;					  /* in the row; -1 for a length that the row leaves to us */
	struct Column *length_column; /* the one that length_from names */
	bool is_length;				  /* of another column */
	int measured;				  /* for such a one: the length in this row, or NO_LENGTH */
	uint8 *bytes;				  /* in the record; NULL for a constant */
	int length;
	ObsFieldEncoder encoder; /* for a constant, only "declared" and "source" are set */
} Column;

#define NO_LENGTH (-1)

struct ObsEncoder
{
	const ObsLayout *layout;
	const ObsCharset *charset; /* whose blanks fill the gaps */
	int nstored;
	int ncolumns; /* the stored ones, then the constants */
	Column *columns;
	bool has_lengths; /* some column has length_from */
	bool has_rules;	  /* that concern the record as a whole */

	uint8 *record;
	int length;
	int64 rows;
	const Datum *values;
	const bool *isnull;
};

static int
record_length(const ObsLayout *layout)
{
	return layout->framing.format == OBS_FIXED ? layout->framing.record_length : layout->end;
}

static int
compare_offsets(const ListCell *a, const ListCell *b)
{
	return ((const ObsField *) lfirst(a))->offset - ((const ObsField *) lfirst(b))->offset;
}

/* A sentence that says why the layout is read-only, or NULL. */
static const char *
why_read_only(const ObsLayout *layout)
{
	List *stored = NIL;

	if (obs_layout_is_journal(layout))
		return "Journals are read-only.";
	if (layout->framing.header_bytes != 0 || layout->framing.trailer_bytes != 0)
		return "Files with header_bytes or trailer_bytes are read-only.";
	if (record_length(layout) > obs_frame_writer_limit(&layout->framing))
		return psprintf("A little-endian RDW allows records of at most %d bytes here.",
						obs_frame_writer_limit(&layout->framing));

	for (ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		if (field->array != NULL)
			return psprintf("Column \"%s\" is an array, and arrays are read-only.", field->name);
		if (obs_field_is_stored(field))
			stored = lappend(stored, field);
	}
	if (stored == NIL)
		return "It has no column with a syntax.";

	list_sort(stored, compare_offsets);
	for (int i = 1; i < list_length(stored); i++)
	{
		const ObsField *before = list_nth(stored, i - 1);
		const ObsField *field = list_nth(stored, i);

		if (field->offset < before->end)
			return psprintf("Columns \"%s\" and \"%s\" overlap, and such fields are read-only.",
							before->name, field->name);
	}
	return NULL;
}

void
obs_layout_output_format(const ObsLayout *layout, const char *name, ObsOutputFormat *format)
{
	const char *why = why_read_only(layout);

	if (why != NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot write by the layout of \"%s\"", layout->name),
						errdetail_internal("%s", why)));
	*format = (ObsOutputFormat){.framing = layout->framing};
	format->framing.record_length = record_length(layout);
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

static bool
is_length_of_another(const ObsLayout *layout, const ObsField *field)
{
	for (const ObsField *other = layout->fields; other < layout->fields + layout->nfields; other++)
		if (other->length_from && other->length_from->column == field->column)
			return true;
	return false;
}

static void
add_stored(ObsEncoder *encoder, const ObsField *field, TupleDesc row)
{
	Column *column = &encoder->columns[encoder->ncolumns++];

	column->place = find_place(row, field->name);
	column->bytes = encoder->record + field->offset;
	column->length = field->length;
	column->is_length = is_length_of_another(encoder->layout, field);
	encoder->has_lengths |= column->is_length;
	encoder->has_rules |= field->only_if != NULL;
	if (column->place < 0 && column->is_length)
	{
		obs_field_encoder_init(&column->encoder, field, encoder->layout->options.format, INT4OID,
							   -1);
		return;
	}
	if (column->place < 0)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("no column supplies field \"%s\" of layout \"%s\"", field->name,
							   encoder->layout->name),
						errhint("Columns are matched by name. A query can rename one with AS.")));

	Form_pg_attribute attribute = TupleDescAttr(row, column->place);

	if (attribute->attgenerated && attribute->attgenerated != ATTRIBUTE_GENERATED_STORED)
		obs_field_refuse(field, "A virtual generated column has no value to write.",
						 "Make it STORED.");
	obs_field_encoder_init(&column->encoder, field, encoder->layout->options.format,
						   attribute->atttypid, attribute->atttypmod);
}

static void
link_length_columns(ObsEncoder *encoder)
{
	Column *end = encoder->columns + encoder->nstored;

	for (Column *column = encoder->columns; column < end; column++)
		for (Column *other = encoder->columns; column->encoder.declared->length_from && other < end;
			 other++)
			if (other->encoder.declared->column == column->encoder.declared->length_from->column)
				column->length_column = other;
}

static void
add_constant(ObsEncoder *encoder, const ObsField *field, TupleDesc row)
{
	int place = find_place(row, field->name);

	if (place < 0)
		return;

	Column *column = &encoder->columns[encoder->ncolumns++];

	column->place = place;
	column->encoder.declared = field;
	obs_type_init(&column->encoder.source, TupleDescAttr(row, place)->atttypid,
				  TupleDescAttr(row, place)->atttypmod);
	encoder->has_rules = true;
}

ObsEncoder *
obs_encoder_create(const ObsLayout *layout, TupleDesc row)
{
	ObsEncoder *encoder = palloc0(sizeof(ObsEncoder));

	encoder->layout = layout;
	encoder->charset = obs_charset_get(layout->options.ccsid, layout->options.little_endian, false);
	encoder->columns = palloc0(layout->nfields * sizeof(Column));
	encoder->has_rules = layout->matches != NIL || layout->framing.format == OBS_LINES;
	encoder->length = record_length(layout);
	encoder->record =
		(uint8 *) palloc0(encoder->length + 2 * OBS_RECORD_MARGIN) + OBS_RECORD_MARGIN;
	obs_text_fill_blanks(encoder->charset, encoder->record, encoder->length);

	for (int i = 0; i < layout->nfields; i++)
		if (obs_field_is_stored(&layout->fields[i]))
			add_stored(encoder, &layout->fields[i], row);
	encoder->nstored = encoder->ncolumns;
	link_length_columns(encoder);
	obs_warnings_give(layout->warnings);
	for (int i = 0; i < layout->nfields; i++)
		if (layout->fields[i].origin == OBS_FROM_CONSTANT)
			add_constant(encoder, &layout->fields[i], row);
	return encoder;
}

static bool
is_null(const ObsEncoder *encoder, const Column *column)
{
	return column->place < 0 || encoder->isnull[column->place];
}

static void
refuse(const ObsEncoder *encoder, const Column *column, ObsRefusal refusal)
{
	ObsRefused refused = {.refusal = refusal,
						  .field = column->encoder.declared,
						  .row = encoder->rows,
						  .type = &column->encoder.source,
						  .datum =
							  is_null(encoder, column) ? (Datum) 0 : encoder->values[column->place],
						  .isnull = is_null(encoder, column)};

	obs_refusal_report(encoder->layout, &refused);
}

/* Refuses the value of the field that has this byte of the record. */
static void
refuse_at(const ObsEncoder *encoder, int offset, ObsRefusal refusal)
{
	const Column *found = encoder->columns;

	for (int i = 0; i < encoder->nstored; i++)
		if (encoder->columns[i].encoder.declared->offset <= offset &&
			encoder->columns[i].encoder.declared->end > offset)
			found = &encoder->columns[i];
	refuse(encoder, found, refusal);
}

static ObsRefusal
encode_null(const ObsEncoder *encoder, const Column *column)
{
	const ObsField *field = column->encoder.declared;

	if (field->not_null ||
		(field->type.domain != NULL && obs_type_check(&field->type, 0, true) != OBS_OK))
		return OBS_REFUSE_NOT_NULL;
	if (column->encoder.null_bytes != NULL)
		memcpy(column->bytes, column->encoder.null_bytes, column->length);
	else if (field->only_if != NULL)
		obs_text_fill_blanks(encoder->charset, column->bytes, column->length);
	else
		return OBS_REFUSE_NO_NULL;
	return OBS_WRITTEN;
}

/* The record so far, for the rules that a reader would apply to it. */
static ObsRecord
written_record(const ObsEncoder *encoder)
{
	return (ObsRecord){encoder->record, encoder->length};
}

static bool
is_present(const ObsEncoder *encoder, const ObsField *field)
{
	ObsRecord record = written_record(encoder);
	bool present = false;

	return obs_record_has_field(encoder->layout, &record, field, &present) == OBS_OK && present;
}

/* Whether a field is there is only known once the field that it depends on has been written. */
static void
apply_only_if(const ObsEncoder *encoder, const Column *column)
{
	bool isnull = is_null(encoder, column) && !(column->is_length && column->measured != NO_LENGTH);

	if (is_present(encoder, column->encoder.declared))
	{
		if (isnull && column->encoder.null_bytes == NULL)
			refuse(encoder, column, OBS_REFUSE_NO_NULL);
	}
	else if (isnull)
		obs_text_fill_blanks(encoder->charset, column->bytes, column->length);
	else
		refuse(encoder, column, OBS_REFUSE_ABSENT);
}

static void
apply_rules(const ObsEncoder *encoder)
{
	const ObsLayout *layout = encoder->layout;
	ListCell *cell;

	for (int i = 0; i < encoder->ncolumns; i++)
	{
		const Column *column = &encoder->columns[i];
		const ObsField *field = column->encoder.declared;

		if (field->only_if != NULL)
			apply_only_if(encoder, column);
		else if (i >= encoder->nstored && !encoder->isnull[column->place] &&
				 !obs_values_equal(&column->encoder.source, encoder->values[column->place],
								   &field->type, field->constant))
			refuse(encoder, column, OBS_REFUSE_CONSTANT);
	}

	foreach(cell, layout->matches)
	{
		const ObsCondition *match = lfirst(cell);

		ObsRecord record = written_record(encoder);

		if (!obs_record_matches(layout, &record, match))
			refuse_at(encoder, match->field->offset, OBS_REFUSE_MATCH);
	}

	if (layout->framing.format == OBS_LINES)
	{
		int offset = obs_find_line_break(&layout->framing, encoder->record, encoder->length);

		if (offset >= 0)
			refuse_at(encoder, offset, OBS_REFUSE_LINE_END);
	}
}

static inline bool
took_shortcut(const Column *column, Datum datum)
{
	const ObsFieldEncoder *field = &column->encoder;
	const uint8 *null_bytes = field->null_bytes;

	return field->shortcut != NULL && field->shortcut(field, datum, column->bytes) &&
		   (null_bytes == NULL || null_bytes[0] != column->bytes[0] ||
			memcmp(null_bytes, column->bytes, column->length) != 0);
}

static ObsRefusal
encode_counted(const ObsEncoder *encoder, const Column *column)
{
	int *measured = &column->length_column->measured;
	int count = 0;
	ObsRefusal refusal = obs_field_encode_counted(&column->encoder, encoder->values[column->place],
												  column->bytes, &count);

	/* Two fields may share a count. */
	if (refusal == OBS_WRITTEN && *measured != NO_LENGTH && *measured != count)
		refuse(encoder, column->length_column, OBS_REFUSE_WRONG_LENGTH);
	*measured = count;
	return refusal;
}

/* A length that is NULL is filled in, and any other is checked. */
static ObsRefusal
encode_length(const ObsEncoder *encoder, const Column *column)
{
	ObsType integer;
	Datum length = Int32GetDatum(Max(column->measured, 0));
	const ObsType *source = &column->encoder.source;

	obs_type_init(&integer, INT4OID, -1);
	if (is_null(encoder, column))
	{
		if (column->measured == NO_LENGTH && encode_null(encoder, column) == OBS_WRITTEN)
			return OBS_WRITTEN;
		if (obs_value_convert_number(&integer, source, false, &length) != OBS_WRITTEN)
			return OBS_REFUSE_RANGE;
	}
	else if (column->measured == NO_LENGTH ||
			 obs_values_equal(&integer, length, source, encoder->values[column->place]))
		length = encoder->values[column->place];
	else
		return OBS_REFUSE_WRONG_LENGTH;
	return obs_field_encode(&column->encoder, length, column->bytes);
}

/* A NULL length makes its field NULL, so that field needs no null-equivalent of its own. */
static bool
is_null_by_length(const ObsEncoder *encoder, const Column *column)
{
	const Column *length = column->length_column;

	return length != NULL && is_null(encoder, length) && length->encoder.null_bytes != NULL &&
		   !column->encoder.declared->not_null;
}

static void
encode_with_lengths(ObsEncoder *encoder)
{
	Column *end = encoder->columns + encoder->nstored;

	for (Column *column = encoder->columns; column < end; column++)
		column->measured = NO_LENGTH;
	for (int pass = 0; pass < 2; pass++)
		for (Column *column = encoder->columns; column < end; column++)
		{
			ObsRefusal refusal = OBS_WRITTEN;

			if (column->is_length != (pass == 1))
				continue;
			if (column->is_length)
				refusal = encode_length(encoder, column);
			else if (is_null(encoder, column) && is_null_by_length(encoder, column))
				obs_text_fill_blanks(encoder->charset, column->bytes, column->length);
			else if (is_null(encoder, column))
				refusal = encode_null(encoder, column);
			else if (column->length_column)
				refusal = encode_counted(encoder, column);
			else
				refusal = obs_field_encode(&column->encoder, encoder->values[column->place],
										   column->bytes);
			if (refusal != OBS_WRITTEN)
				refuse(encoder, column, refusal);
		}
}

const uint8 *
obs_encoder_record(ObsEncoder *encoder, const Datum *values, const bool *isnull)
{
	const Column *end = encoder->columns + encoder->nstored;

	encoder->rows++;
	encoder->values = values;
	encoder->isnull = isnull;
	if (encoder->has_lengths)
		encode_with_lengths(encoder);
	for (const Column *column = encoder->columns; !encoder->has_lengths && column < end; column++)
	{
		ObsRefusal refusal;

		if (isnull[column->place])
			refusal = encode_null(encoder, column);
		else if (took_shortcut(column, values[column->place]))
			continue;
		else
			refusal = obs_field_encode(&column->encoder, values[column->place], column->bytes);
		if (refusal != OBS_WRITTEN)
			refuse(encoder, column, refusal);
	}
	if (encoder->has_rules)
		apply_rules(encoder);
	return encoder->record;
}

bool
obs_encoder_filled_in(const ObsEncoder *encoder)
{
	if (encoder->nstored < encoder->layout->nfields || encoder->has_lengths)
		return true;
	for (const Column *column = encoder->columns; column < encoder->columns + encoder->nstored;
		 column++)
		if (!is_null(encoder, column) &&
			(obs_is_osb_null_string(column->encoder.field, encoder->values[column->place]) ||
			 obs_ccsid_is_japanese(column->encoder.field->charset->ccsid)))
			return true;
	return false;
}
