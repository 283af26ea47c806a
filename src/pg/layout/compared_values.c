/*
 * compared_values.c
 *		The items of null_equivalent, match and only_if, resolved for a field.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/codec/float.h"
#include "core/codec/text_encode.h"
#include "pg/layout/compared_values.h"
#include "pg/layout/literal.h"
#include "pg/layout/option_list.h"
#include "pg/value/charset.h"

/* NULL if the text is no number. */
static ObsDecimal *
parse_number(const char *text)
{
	ObsDecimal *number = palloc(sizeof(ObsDecimal));

	return obs_decimal_parse(text, strlen(text), 0, number) == OBS_OK ? number : NULL;
}

/* The field's bytes for "blanks" or "0x..", else NULL. */
static uint8 *
spelt_bytes(const ObsField *field, const char *text)
{
	bool blanks = obs_keyword_is(text, "blanks");

	if (!blanks && !obs_item_is_hex(text))
		return NULL;

	uint8 *bytes = palloc(field->length);
	int count = (int) strlen(text) / 2 - 1;

	if (blanks)
	{
		for (int i = 0; i < field->length; i++)
			bytes[i] = field->charset->blank[i % 2];
		return bytes;
	}
	if (count != 1 && count != field->length)
		obs_field_refuse(field,
						 psprintf("The value %s has %d bytes, but the field has %d.", text, count,
								  field->length),
						 "Give one byte, which is repeated, or all of them.");
	hex_decode(text + 2, 2 * (size_t) count, (char *) bytes);
	if (count == 1)
		memset(bytes, bytes[0], field->length);
	return bytes;
}

static uint8 *
extreme_bytes(const ObsField *field, bool highest)
{
	const ObsNumberSyntax *number = field->syntax->number;
	uint8 *bytes = palloc(field->length);

	if (number == NULL || number->put_extreme == NULL)
		obs_field_refuse(field, "Only syntaxes B and P have a lowest and a highest value.",
						 "For COBOL's LOW-VALUES and HIGH-VALUES, use 0x00 and 0xFF.");
	number->put_extreme(highest, field->form.little_endian, bytes, field->length);
	return bytes;
}

/* A field can hold a number if its encoder can write it. */
static bool
whole_field_holds(const ObsField *field, const ObsDecimal *number)
{
	return field->syntax->number->encode(number, field->decimals, &field->form,
										 palloc(field->length), field->length) == OBS_WRITTEN;
}

/* An IEEE field holds the float nearest to a number; nothing says how a hex float was rounded. */
static bool
round_to_float_field(const ObsField *field, ObsDecimal *number)
{
	ObsDecimal asked = *number;
	ObsFloat stored;
	double nearest;

	if (obs_decimal_to_float(number, field->length == 4, &nearest) != OBS_OK)
		return false;
	obs_float_from_double(nearest, &stored);
	obs_float_to_decimal(&stored, number);
	return field->ieee || obs_decimal_equal(number, &asked);
}

/* A value that the field cannot hold would never be met, which is surely a mistake. */
static ObsValue
number_value(const ObsField *field, const char *option, const char *text)
{
	ObsDecimal *number = parse_number(text);
	bool holds = number != NULL && field->syntax->family != OBS_FAMILY_BYTES;

	if (holds && field->syntax->family == OBS_FAMILY_NUMBER)
		holds = whole_field_holds(field, number);
	else if (holds && field->syntax->family == OBS_FAMILY_FLOAT)
		holds = round_to_float_field(field, number);
	if (!holds)
		obs_field_refuse(
			field, psprintf("The field cannot hold \"%s\", a value of %s.", text, option),
			"A number is written with its decimal places. Bytes are written as 0x....");
	return (ObsValue){.kind = OBS_VALUE_NUMBER, .spelling = text, .number = number};
}

static ObsValue
text_value(const ObsField *field, const char *option, const char *text)
{
	size_t length = strlen(text);

	while (field->syntax->extent == OBS_EXTENT_BLANK_PADDED && !field->options.length_from &&
		   length > 0 && text[length - 1] == ' ')
		length--;

	ObsValue value = {.kind = OBS_VALUE_TEXT, .spelling = text, .text = pnstrdup(text, length)};

	if (pg_mbstrlen(value.text) * field->charset->unit >
		field->length - obs_syntax_prefix(field->syntax))
		obs_field_refuse(
			field, psprintf("The field cannot hold \"%s\", a value of %s.", value.text, option),
			"Values are separated by commas, and may be in double quotes.");
	return value;
}

/* Quotes make an item text, but a number in a column of numbers is a number with them too. */
static ObsValue
null_value(const ObsField *field, const ObsListItem *item)
{
	const char *text = item->text;
	ObsValue value = {.kind = OBS_VALUE_BYTES, .spelling = text};

	if (item->high)
		obs_field_refuse(field, "A null_equivalent cannot be a range.", NULL);

	if (item->quoted && field->syntax->family == OBS_FAMILY_TEXT &&
		!(obs_type_is_number(&field->type) && parse_number(text)))
	{
		value = text_value(field, "null_equivalent", text);
		value.spelling = psprintf("\"%s\"", text);
		return value;
	}
	if (obs_keyword_is(text, "lowest") || obs_item_is_highest(text))
		value.bytes = extreme_bytes(field, obs_item_is_highest(text));
	else
		value.bytes = spelt_bytes(field, text);
	return value.bytes ? value : number_value(field, "null_equivalent", text);
}

/*
 * The fillings that null_fill and blank_binary add to a field's own null-equivalents. Blanks and
 * zeros are good digits in a bcd field, so only X'FF' can mean that it has no value.
 */
static List *
null_fillings(const ObsField *field)
{
	const ObsOptions *options = &field->options;
	const ObsNumberSyntax *number = field->syntax->number;
	List *fillings = NIL;
	ListCell *cell;

	if (obs_syntax_is_binary(field->syntax))
		return options->blank_binary == OBS_BLANK_BINARY_NULL ? list_make1("blanks") : NIL;
	if (options->null_fill == NULL || field->origin == OBS_FROM_HEADER ||
		(field->syntax->family != OBS_FAMILY_TEXT && field->syntax->family != OBS_FAMILY_NUMBER))
		return NIL;

	foreach(cell, obs_list_parse("null_fill", options->null_fill))
	{
		char *text = ((ObsListItem *) lfirst(cell))->text;

		if (number == NULL || number->sign_place != OBS_SIGN_NOWHERE ||
			obs_keyword_is(text, "0xFF"))
			fillings = lappend(fillings, text + (*text == '*'));
	}
	return fillings;
}

static void
add_null_filling(ObsField *field, const char *text)
{
	ObsValueList *nulls = &field->nulls;
	const uint8 *bytes = spelt_bytes(field, text);

	for (int i = 0; i < nulls->count; i++)
		if (nulls->items[i].bytes && memcmp(nulls->items[i].bytes, bytes, field->length) == 0)
			return;
	nulls->items[nulls->count++] =
		(ObsValue){.kind = OBS_VALUE_BYTES, .spelling = text, .bytes = bytes};
}

void
obs_resolve_nulls(ObsField *field, ObsFormat format)
{
	const char *text = field->options.null_equivalent;
	ObsValueList *nulls = &field->nulls;

	field->default_nulls = text == NULL && format == OBS_FORMAT_OSB &&
						   field->form.sign != OBS_SIGN_UNSIGNED && field->syntax->osb_null;
	if (field->default_nulls)
		text = field->syntax->osb_null;

	bool has_own =
		text != NULL && !obs_keyword_is(text, "novalue") && !obs_keyword_is(text, "\"novalue\"");
	List *items = has_own && *text ? obs_list_parse("null_equivalent", text) : NIL;
	List *fillings = null_fillings(field);
	ListCell *cell;

	nulls->items = palloc((1 + list_length(items) + list_length(fillings)) * sizeof(ObsValue));
	if (has_own && items == NIL)
		nulls->items[nulls->count++] = (ObsValue){.kind = OBS_VALUE_EMPTY, .spelling = "count 0"};
	foreach(cell, items)
		nulls->items[nulls->count++] = null_value(field, lfirst(cell));
	foreach(cell, fillings)
		add_null_filling(field, lfirst(cell));
}

static ObsValue
compared_value(const ObsField *field, const char *option, const ObsListItem *item)
{
	ObsValue value = {.kind = OBS_VALUE_BYTES, .spelling = item->text};

	value.bytes = item->quoted ? NULL : spelt_bytes(field, item->text);
	if (value.bytes)
		return value;

	if (obs_type_is_datetime(&field->type) || field->type.class == OBS_TYPE_BOOLEAN)
	{
		value.kind = OBS_VALUE_DATUM;
		value.datum = obs_literal_value(field, item->text);
		return value;
	}
	if (field->syntax->family != OBS_FAMILY_TEXT || obs_type_is_number(&field->type))
		return number_value(field, option, item->text);
	return text_value(field, option, item->text);
}

/* COBOL orders text by its bytes, so an end of a range of text is the field filled with it. */
static const ObsValue *
range_end(const ObsField *field, const char *option, const ObsListItem *item)
{
	ObsValue *value = palloc(sizeof(ObsValue));

	*value = compared_value(field, option, item);
	if (value->kind != OBS_VALUE_TEXT)
		return value;

	uint8 *bytes = palloc0(field->length + OBS_TEXT_ENCODE_SLACK);
	int length = (int) strlen(value->text);
	const char *utf8 = obs_charset_from_server(field->charset, value->text, &length, false);

	if (obs_syntax_prefix(field->syntax) > 0 || field->options.length_from ||
		obs_text_encode(field->charset, utf8, length, bytes, field->length, &length) != OBS_WRITTEN)
		obs_field_refuse(
			field, psprintf("\"%s\" cannot be an end of a range in its %s.", value->text, option),
			"The field must be of fixed length, and its CCSID must have the characters.");
	if (field->syntax->extent == OBS_EXTENT_BLANK_PADDED)
		obs_text_fill_blanks(field->charset, bytes + length, field->length - length);
	*value = (ObsValue){.kind = OBS_VALUE_BYTES, .spelling = item->text, .bytes = bytes};
	return value;
}

/* Without quotes around its first end, an item is a range only where it cannot be one text. */
static bool
split_range(const ObsField *field, const ObsListItem *item, ObsListItem *low,
			const ObsListItem **high)
{
	const char *thru = item->quoted ? NULL : strstr(item->text, " THRU ");
	bool is_text = field->syntax->family == OBS_FAMILY_TEXT &&
				   (field->type.class == OBS_TYPE_TEXT || field->type.class == OBS_TYPE_OTHER);

	*low = (ObsListItem){item->text, item->quoted};
	*high = item->high;
	if (thru == NULL ||
		(is_text && pg_mbstrlen(item->text) * field->charset->unit <= field->length))
		return *high != NULL;
	low->text = obs_trimmed(pnstrdup(item->text, thru - item->text));
	*high = linitial(obs_list_parse("match", thru + strlen(" THRU ")));
	return true;
}

static ObsValue
value_or_range(const ObsField *field, const char *option, const ObsListItem *item)
{
	ObsValue range = {.kind = OBS_VALUE_RANGE, .spelling = item->text};
	const ObsListItem *high;
	ObsListItem low;

	if (!split_range(field, item, &low, &high))
		return compared_value(field, option, item);
	range.low = range_end(field, option, &low);
	range.high = range_end(field, option, high);
	if (range.low->kind != range.high->kind)
		obs_field_refuse(
			field, psprintf("One end of a range in its %s is bytes, and the other is not.", option),
			NULL);
	return range;
}

ObsValueList
obs_resolve_values(const ObsField *field, const char *option, List *items)
{
	ObsValueList values = {list_length(items), palloc(list_length(items) * sizeof(ObsValue))};

	for (int i = 0; i < values.count; i++)
		values.items[i] = value_or_range(field, option, list_nth(items, i));
	return values;
}
