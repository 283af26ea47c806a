/*
 * ints.c
 *		Chooses the batch decoder for a field that fits 64 bits, and applies its null-equivalents.
 */
#include "postgres.h"

#include "core/codec/decimal.h"
#include "pg/datum/decode.h"
#include "pg/kernel/ints.h"
#include "pg/value/numeric.h"

#define NOT_SEEN 0xFF

/* A field of one byte has few values, so the complete rules are asked once for each. */
static void
load_by_byte(const ObsIntLoader *loader, const uint8 *const *records, int count, int64 *ints,
			 uint8 *cells)
{
	const ObsField *field = loader->field;
	int offset = field->offset;
	uint8 *table = loader->table;
	Datum *datums = loader->datums;

	for (int i = 0; i < count; i++)
	{
		uint8 byte = records[i][offset];

		if (unlikely(table[byte] == NOT_SEEN))
		{
			MemoryContext caller = MemoryContextSwitchTo(loader->context);
			bool isnull;

			if (obs_field_decode(field, &records[i][offset], &datums[byte], &isnull) != OBS_OK)
				table[byte] = OBS_CELL_UNSURE;
			else
				table[byte] = isnull ? obs_null_cell(field) : OBS_CELL_VALUE;
			MemoryContextSwitchTo(caller);
		}
		ints[i] = (int64) datums[byte];
		cells[i] = table[byte];
	}
}

/* Sets the range of numbers that the column takes. False if they need more than a check. */
static bool
set_range(ObsIntLoader *loader)
{
	const ObsField *field = loader->field;
	const ObsType *type = &field->type;
	int64 max = PG_INT64_MAX;

	if (type->class == OBS_TYPE_INTEGER && field->decimals == 0)
	{
		loader->min = type->min;
		max = type->max;
	}
	else if (type->class == OBS_TYPE_DATE && field->datetime == NULL)
	{
		loader->bias = OBS_OSB_EPOCH;
		loader->min = OBS_FIRST_DAY;
		max = OBS_LAST_DAY;
	}
	else if (type->class == OBS_TYPE_NUMERIC &&
			 abs(field->decimals) <= OBS_SMALL_NUMERIC_MAX_SCALE &&
			 type->scale <= OBS_SMALL_NUMERIC_MAX_SCALE)
	{
		int digits = type->precision - type->scale + field->decimals;

		if (type->precision > 0 && digits <= 18)
			for (max = 0; digits > 0; digits--)
				max = max * 10 + 9;
		loader->min = -max;
	}
	else
		return false;
	loader->span = (uint64) max - (uint64) loader->min;
	return true;
}

ObsIntLoader *
obs_int_loader_create(const ObsField *field, bool only_verdicts)
{
	const ObsType *type = &field->type;

	if (!obs_field_suits_kernels(field))
		return NULL;

	ObsIntLoader *loader = palloc0(sizeof(ObsIntLoader));

	loader->field = field;
	loader->context = CurrentMemoryContext;

	/* Where NULL is a fault, it can take the number to find one. */
	loader->only_verdicts = only_verdicts && !field->not_null;
	if (field->length == 1 && field->blank_binary != OBS_BLANK_BINARY_WARN &&
		(type->class == OBS_TYPE_BOOLEAN || (type->class == OBS_TYPE_TEXT && type->max_chars < 64)))
	{
		loader->kernel = load_by_byte;
		loader->table = memset(palloc(256), NOT_SEEN, 256);
		loader->datums = palloc0(256 * sizeof(Datum));
		loader->nulls_known = field->nulls.count;
	}
	else if (field->syntax->family == OBS_FAMILY_NUMBER && set_range(loader))
		obs_choose_number_kernel(loader);
	else if (obs_type_is_datetime(type) && !obs_field_has_number_null(field))
		obs_choose_datetime_kernel(loader);

	/* An unsigned field needs a type with a bit to spare for the sign. */
	loader->takes_any_bytes =
		obs_syntax_is_binary(field->syntax) && type->class == OBS_TYPE_INTEGER &&
		field->decimals == 0 && !field->not_null && field->blank_binary == OBS_BLANK_BINARY_VALUE &&
		field->length + (field->form.sign == OBS_SIGN_UNSIGNED) <= type->length;
	return loader->kernel ? loader : NULL;
}

/* A date that equals a null-equivalent's may be spelt differently, so the complete rules decide. */
static void
doubt_null_text(const ObsField *field, const char *text, const int64 *ints, int count, uint8 *cells)
{
	ObsDatetime moment;
	Datum null;

	if (obs_datetime_from_text(field->datetime, text, strlen(text), &moment) != OBS_OK ||
		obs_type_from_datetime(&field->type, &moment, &null) != OBS_OK)
		return;
	for (int i = 0; i < count; i++)
		if (ints[i] == (int64) null)
			cells[i] = OBS_CELL_UNSURE;
}

void
obs_int_loader_run(const ObsIntLoader *loader, const uint8 *const *records, int count, int64 *ints,
				   uint8 *cells)
{
	const ObsField *field = loader->field;
	int done = loader->lanes_kernel ? count - count % OBS_LANES : 0;

	if (done > 0)
		loader->lanes_kernel(loader, records, done, ints, cells);
	if (done < count)
		loader->kernel(loader, records + done, count - done, ints + done, cells + done);
	if (field->blank_binary != OBS_BLANK_BINARY_VALUE)
		for (int i = 0; i < count; i++)
			if (obs_field_is_all_blanks(field, records[i] + field->offset))
				cells[i] = OBS_CELL_UNSURE;
	if (loader->nulls_known == field->nulls.count)
		return;

	obs_mark_null_bytes(field, loader->nulls_known, records, count, cells);
	for (int item = 0; item < field->nulls.count; item++)
	{
		const ObsDecimal *number = field->nulls.items[item].number;
		int64 null;

		if (field->nulls.items[item].kind == OBS_VALUE_TEXT)
			doubt_null_text(field, field->nulls.items[item].text, ints, count, cells);

		/* A number beyond 64 bits is in no cell that the kernel was sure of. */
		if (number == NULL || obs_decimal_to_int64(number, field->decimals, &null) != OBS_OK)
			continue;
		for (int i = 0; i < count; i++)
			if (cells[i] == OBS_CELL_VALUE && ints[i] - loader->bias == null)
				cells[i] = obs_null_cell(field);
	}
}
