/*
 * sort_key.c
 *		obs_sort_key: a row's key as bytes that sort as OSB's loader wants the records.
 *
 * The key is taken from the record that the row would be written as. Text is its bytes there, and a
 * number is rewritten so that bytes compare as values do.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "lib/stringinfo.h"

#include "pg/datum/decode.h"
#include "pg/functions/row_layout.h"
#include "pg/record/encoder.h"

PG_FUNCTION_INFO_V1(obs_sort_key);

typedef struct Keyer
{
	ObsEncoder *encoder;
	List *fields;
} Keyer;

static Keyer *
create_keyer(const ObsRowLayout *table)
{
	const ObsLayout *layout = table->layout;
	Keyer *keyer = palloc0(sizeof(Keyer));
	ObsOutputFormat output;
	ListCell *cell;

	if (layout->options.key == NULL)
		ereport(ERROR, (errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
						errmsg("foreign table \"%s\" has no key", layout->name),
						errhint("Set its option key.")));
	foreach(cell, obs_layout_key_names(layout))
	{
		ObsField *field = obs_layout_find(layout, lfirst(cell));

		if (field->origin == OBS_FROM_CONSTANT)
			continue;
		if (!obs_field_is_stored(field) || field->array || !obs_field_has_fixed_place(field) ||
			(field->syntax->family != OBS_FAMILY_TEXT &&
			 field->syntax->family != OBS_FAMILY_NUMBER))
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("column \"%s\" cannot be in a sort key", field->name),
							errdetail("It must be text, or a binary or decimal number, at the same "
									  "place in every record.")));
		keyer->fields = lappend(keyer->fields, field);
	}
	obs_layout_output_format(layout, NULL, &output);
	keyer->encoder = obs_encoder_create(layout, table->descriptor);
	return keyer;
}

/*
 * A number with more digits lies further from zero, so their count comes first. For a negative one,
 * all is inverted. A null-equivalent that is no number sorts before every number.
 */
static void
append_number(StringInfo key, const ObsField *field, const uint8 *bytes)
{
	ObsDecimal number;

	if (field->syntax->number->decode(bytes, field->length, &field->form, &number) != OBS_OK)
	{
		appendStringInfoChar(key, '\0');
		return;
	}

	int sign = number.negative ? -1 : 1;

	appendStringInfoChar(key, (char) (0x80 + sign * number.ndigits));
	for (int i = 0; i < number.ndigits; i++)
		appendStringInfoChar(key,
							 (char) (number.negative ? 9 - number.digits[i] : number.digits[i]));
}

Datum
obs_sort_key(PG_FUNCTION_ARGS)
{
	ObsRowLayout *table =
		obs_row_layout(fcinfo->flinfo, "Give it a whole row, as in SELECT obs_sort_key(t) FROM t.");

	if (table->more == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(table->context);

		table->more = create_keyer(table);
		MemoryContextSwitchTo(caller);
	}

	const Keyer *keyer = table->more;
	HeapTupleHeader header = PG_GETARG_HEAPTUPLEHEADER(0);
	HeapTupleData row = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	Datum *values = palloc(table->descriptor->natts * sizeof(Datum));
	bool *isnull = palloc(table->descriptor->natts * sizeof(bool));
	StringInfoData key;
	ListCell *cell;
	int length;

	heap_deform_tuple(&row, table->descriptor, values, isnull);

	const uint8 *record = obs_encoder_record(keyer->encoder, values, isnull, &length);

	initStringInfo(&key);
	foreach(cell, keyer->fields)
	{
		const ObsField *field = lfirst(cell);
		int prefix = obs_syntax_prefix(field->syntax);

		if (field->syntax->family == OBS_FAMILY_NUMBER)
			append_number(&key, field, record + field->offset);
		else
			appendBinaryStringInfo(&key, (const char *) record + field->offset + prefix,
								   field->length - prefix);
	}
	return obs_bytea_datum((uint8 *) key.data, key.len);
}
