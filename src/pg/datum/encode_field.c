/*
 * encode_field.c
 *		One value as a stored field's bytes: the complete rules.
 *
 * A value is encoded by its family's rules, and the bytes are then decoded as a scan would decode
 * them. Unless that gives the same value, the write is refused. So the decoders are the one
 * authority on what bytes mean, and a character that the CCSID lacks or a value that equals a
 * null-equivalent needs no rule here.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

#include "core/codec/ccsid.h"
#include "core/codec/datetime_encode.h"
#include "core/codec/float_encode.h"
#include "pg/datum/decode.h"
#include "pg/datum/encode_field.h"
#include "pg/layout/resolve.h"
#include "pg/value/charset.h"
#include "pg/value/inspect_datum.h"

static int
capacity(const ObsField *field)
{
	return field->length - obs_syntax_prefix(field->syntax);
}

/*
 * Lays out text or bytes with their length prefix and padding. In the copy of a field that
 * obs_field_encode_counted has made, it notes the length instead, for the value to be read back by.
 */
static ObsRefusal
put_content(const ObsField *field, const uint8 *content, int length, uint8 *bytes)
{
	ObsExtent extent = field->syntax->extent;
	int prefix = obs_syntax_prefix(field->syntax);
	int room = capacity(field) - length;

	if (room < 0)
		return OBS_REFUSE_TOO_LONG;
	if (field->length_from != NULL && field->used >= 0)
		unconstify(ObsField *, field)->used = length;
	else if (room > 0 && extent == OBS_EXTENT_WHOLE)
		return OBS_REFUSE_TOO_SHORT;

	obs_store_unsigned(extent == OBS_EXTENT_SELF_COUNT	 ? length + prefix
					   : extent == OBS_EXTENT_UNIT_COUNT ? length / 2
														 : length,
					   field->form.little_endian, bytes, prefix);
	memcpy(bytes + prefix, content, length);
	if (extent == OBS_EXTENT_BLANK_PADDED)
		obs_text_fill_blanks(field->charset, bytes + length, room);
	else
		memset(bytes + prefix + length, 0, room);
	return OBS_WRITTEN;
}

/* The text is in the database's encoding. */
static ObsRefusal
put_text(const ObsFieldEncoder *encoder, const char *text, int length, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	int utf8_length = length;
	const char *utf8 =
		obs_charset_from_server(field->charset, text, &utf8_length, field->visual_order);
	int room = capacity(field);
	uint8 *content = palloc(room + OBS_TEXT_ENCODE_SLACK);
	int size = obs_byte_map_encode(encoder->map, utf8, utf8_length, content, room);
	ObsRefusal refusal = OBS_WRITTEN;

	if (size < 0)
		refusal = obs_text_encode(field->charset, utf8, utf8_length, content, room, &size);
	if (refusal != OBS_WRITTEN)
		return refusal;
	if (field->syntax->extent == OBS_EXTENT_BLANK_PADDED && field->length_from == NULL &&
		obs_text_trim(field->charset, content, size, true) < size)
		return OBS_REFUSE_TRAILING_BLANK;
	return put_content(field, content, size, bytes);
}

/* Drops zeros after the point until the text fits, or there are none. */
static void
shorten_fraction(ObsDecimal *value, int excess)
{
	for (; excess > 0 && value->scale > 0; excess--, value->scale--)
	{
		if (value->ndigits > 0 && value->digits[value->ndigits - 1] != 0)
			break;
		value->ndigits -= value->ndigits > 0;
	}
}

/* Right-justified in a blank-padded column of numbers; with no point if the places are implied. */
static ObsRefusal
put_number_text(const ObsFieldEncoder *encoder, const ObsDecimal *number, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	int room = capacity(field) / field->charset->unit;
	ObsDecimal value = *number;

	if (value.kind != OBS_FINITE)
		return OBS_REFUSE_NOT_FINITE;
	if (field->decimals != 0)
	{
		value.scale -= field->decimals;
		shorten_fraction(&value, PG_INT32_MAX);
		if (value.scale > 0)
			return OBS_REFUSE_ROUNDING;
	}

	char *text = (char *) palloc(room + obs_decimal_text_size(&value)) + room;
	int length = obs_decimal_format(&value, text);

	if (length > room)
	{
		shorten_fraction(&value, length - room);
		length = obs_decimal_format(&value, text);
	}
	if (length > room)
		return OBS_REFUSE_RANGE;

	char *point = memchr(text, '.', length);

	if (point != NULL)
		*point = field->decimal_point;
	if (field->syntax->extent == OBS_EXTENT_BLANK_PADDED &&
		encoder->declared->type.class != OBS_TYPE_TEXT)
		for (; length < room; length++)
			*--text = ' ';
	return put_text(encoder, text, length, bytes);
}

static ObsRefusal
put_float(const ObsField *field, const ObsFloat *value, uint8 *bytes)
{
	if (field->ieee)
		return obs_ieee_float_encode(value, field->form.little_endian, bytes, field->length);
	return obs_hex_float_encode(value, bytes, field->length);
}

static ObsRefusal
put_number(const ObsFieldEncoder *encoder, const ObsDecimal *value, uint8 *bytes)
{
	const ObsField *field = encoder->field;

	if (encoder->number != NULL)
		return encoder->number(value, field->decimals, &field->form, bytes, field->length);
	if (field->syntax->family == OBS_FAMILY_TEXT)
		return put_number_text(encoder, value, bytes);

	ObsFloat binary;
	ObsRefusal refusal = obs_float_from_decimal(value, &binary);

	return refusal != OBS_WRITTEN ? refusal : put_float(field, &binary, bytes);
}

static ObsRefusal
put_datetime(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	ObsDatetime value;
	ObsDecimal number;
	char text[OBS_DATETIME_TEXT_SIZE];
	int length = 0;
	ObsRefusal refusal = obs_value_datetime(&encoder->field->type, datum, &value);

	if (refusal == OBS_WRITTEN && encoder->pattern != NULL)
		refusal = obs_datetime_encode(encoder->pattern, &value, text, &length);
	if (refusal != OBS_WRITTEN)
		return refusal;
	if (encoder->field->syntax->family == OBS_FAMILY_TEXT)
		return put_text(encoder, text, length, bytes);

	obs_decimal_from_int64(&number, encoder->pattern ? 0 : value.days - OBS_OSB_EPOCH);
	for (int i = 0; i < length; i++)
		obs_decimal_push(&number, text[i] - '0');
	return put_number(encoder, &number, bytes);
}

static ObsRefusal
put_value(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	const ObsType *type = &field->type;
	ObsFamily family = field->syntax->family;

	if (obs_type_is_datetime(type))
		return put_datetime(encoder, datum, bytes);
	if (type->class == OBS_TYPE_BOOLEAN)
		return put_text(encoder, DatumGetBool(datum) ? "Y" : "N", 1, bytes);
	if (type->class == OBS_TYPE_FLOAT && field->syntax->family == OBS_FAMILY_FLOAT)
	{
		ObsFloat value;

		obs_float_from_any_double(obs_value_float(type, datum), &value);
		return put_float(field, &value, bytes);
	}
	if (obs_type_is_number(type) || (family != OBS_FAMILY_TEXT && family != OBS_FAMILY_BYTES))
	{
		ObsDecimal value;
		ObsRefusal refusal = obs_value_decimal(type, datum, false, &value);

		return refusal != OBS_WRITTEN ? refusal : put_number(encoder, &value, bytes);
	}

	int length;
	const char *content = obs_value_text(type, datum, &length);

	if (family == OBS_FAMILY_BYTES)
		return put_content(field, (const uint8 *) content, length, bytes);
	return put_text(encoder, content, length, bytes);
}

/* True if two texts differ only as the CCSID spells a Japanese character. */
static bool
are_twins(const ObsField *field, Datum a, Datum b)
{
	int a_length;
	int b_length;
	const char *a_text = obs_value_text(&field->type, a, &a_length);
	const char *b_text = obs_value_text(&field->type, b, &b_length);

	a_text = obs_charset_from_server(field->charset, a_text, &a_length, false);
	b_text = obs_charset_from_server(field->charset, b_text, &b_length, false);
	return a_length == b_length && memcmp(a_text, b_text, a_length) == 0;
}

static ObsRefusal
read_back(const ObsField *field, Datum datum, const uint8 *bytes)
{
	Datum again = 0;
	bool isnull = false;
	bool decoded = obs_field_decode(field, bytes, &again, &isnull) == OBS_OK;

	if (decoded && isnull)
		return OBS_REFUSE_READS_AS_NULL;
	if (decoded && obs_values_equal(&field->type, datum, &field->type, again))
		return OBS_WRITTEN;
	if (field->syntax->family == OBS_FAMILY_TEXT && field->type.class == OBS_TYPE_TEXT)
	{
		if (decoded && obs_ccsid_is_japanese(field->charset->ccsid) &&
			are_twins(field, datum, again))
			return OBS_WRITTEN;
		return decoded && field->visual_order ? OBS_REFUSE_VISUAL_ORDER : OBS_REFUSE_CHARACTER;
	}
	return OBS_REFUSE_READS_DIFFERENTLY;
}

static bool
declared_type_reads(const ObsField *declared, int used, const uint8 *bytes)
{
	ObsField cut;
	Datum datum = 0;
	bool isnull = false;

	if (used >= 0)
		declared = obs_field_cut(declared, used, &cut);
	return obs_field_decode(declared, bytes, &datum, &isnull) == OBS_OK && !isnull &&
		   obs_type_check(&declared->type, datum, false) == OBS_OK;
}

bool
obs_is_osb_null_string(const ObsField *field, Datum datum)
{
	int length = -1;

	if (field->default_nulls && field->syntax->family == OBS_FAMILY_TEXT &&
		field->type.class == OBS_TYPE_TEXT)
		(void) obs_value_text(&field->type, datum, &length);
	return length == 0;
}

ObsRefusal
obs_field_encode(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	const ObsField *declared = encoder->declared;
	ObsRefusal refusal = OBS_WRITTEN;

	if (encoder->null_bytes != NULL && obs_is_osb_null_string(field, datum))
	{
		memcpy(bytes, encoder->null_bytes, field->length);
		return declared->not_null || obs_type_check(&declared->type, 0, true) != OBS_OK
				   ? OBS_REFUSE_NOT_NULL
				   : OBS_WRITTEN;
	}

	if (encoder->convert_number)
		refusal = obs_value_convert_number(&encoder->source, &field->type,
										   field->syntax->family == OBS_FAMILY_FLOAT, &datum);
	if (refusal == OBS_WRITTEN)
		refusal = put_value(encoder, datum, bytes);
	if (refusal == OBS_WRITTEN)
		refusal = read_back(field, datum, bytes);
	if (refusal == OBS_WRITTEN && encoder->check_declared &&
		!declared_type_reads(declared, field->used, bytes))
		refusal = OBS_REFUSE_COLUMN_TYPE;
	return refusal;
}

ObsRefusal
obs_field_encode_counted(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes, int *count)
{
	ObsFieldEncoder counting = *encoder;
	ObsField cut;

	counting.field = obs_field_cut(encoder->field, 0, &cut);

	ObsRefusal refusal = obs_field_encode(&counting, datum, bytes);

	*count = cut.used / obs_field_length_unit(&cut);
	return refusal;
}

static ObsDatetimeFormat *
fit_pattern(const ObsField *field)
{
	ObsDatetimeFormat *fitted = palloc(sizeof(ObsDatetimeFormat));

	if (field->syntax->family == OBS_FAMILY_TEXT)
		obs_datetime_fit_text(field->datetime, capacity(field) / field->charset->unit, fitted);
	else
		obs_datetime_fit_number(field->datetime,
								obs_syntax_digits(field->syntax, field->length, field->form.sign),
								obs_syntax_has_character_digits(field->syntax), fitted);
	return fitted;
}

static bool
reads_as_null(const ObsField *field, const uint8 *bytes)
{
	Datum datum;
	bool isnull = false;

	return obs_field_decode(field, bytes, &datum, &isnull) == OBS_OK && isnull;
}

/*
 * The bytes of the field's first null-equivalent. With none, blank text is NULL in a column of
 * numbers, booleans or dates, and so is a blank decimal under blank_decimal 'null'. NULL if the
 * field has no way to hold NULL.
 */
static const uint8 *
encode_null(const ObsFieldEncoder *encoder)
{
	const ObsField *field = encoder->declared;
	const ObsValue *first = field->nulls.count > 0 ? &field->nulls.items[0] : NULL;
	uint8 *bytes = palloc0(field->length);
	ObsRefusal refusal = OBS_WRITTEN;

	/* Trying blanks on an input function would raise an error. */
	if (first == NULL && field->type.class == OBS_TYPE_OTHER)
		return NULL;
	if (first == NULL && field->syntax->family == OBS_FAMILY_TEXT)
		refusal = put_text(encoder, "", 0, bytes);
	else if (first == NULL)
		obs_text_fill_blanks(field->charset, bytes, field->length);
	else if (first->kind == OBS_VALUE_BYTES)
		return first->bytes;
	else if (first->kind == OBS_VALUE_NUMBER)
		refusal = put_number(encoder, first->number, bytes);
	else if (first->kind == OBS_VALUE_TEXT)
		refusal = put_text(encoder, first->text, (int) strlen(first->text), bytes);
	return refusal == OBS_WRITTEN && reads_as_null(field, bytes) ? bytes : NULL;
}

/* Decides how values of the source's type become those of the field. */
static void
adapt_to_source(ObsFieldEncoder *encoder, ObsFormat format, Oid typid, int32 typmod)
{
	const ObsType *source = &encoder->source;
	const ObsType *own = &encoder->declared->type;
	bool other_domain = own->domain != NULL && own->declared != typid;

	if (source->base == own->base && (source->typmod == own->typmod || own->typmod < 0))
		encoder->check_declared = other_domain;
	else if (obs_type_is_number(source) && obs_type_is_number(own))
	{
		encoder->convert_number = true;
		encoder->check_declared = other_domain;
	}
	else
	{
		ObsField *retyped = palloc(sizeof(ObsField));

		*retyped = *encoder->declared;
		obs_field_retype(retyped, format, typid, typmod, retyped->not_null);
		encoder->field = retyped;
		encoder->check_declared =
			other_domain || source->class != OBS_TYPE_TEXT || own->base != TEXTOID;
	}
}

void
obs_field_encoder_init(ObsFieldEncoder *encoder, const ObsField *field, ObsFormat format, Oid typid,
					   int32 typmod)
{
	*encoder =
		(ObsFieldEncoder){.field = field,
						  .declared = field,
						  .number = field->syntax->number ? field->syntax->number->encode : NULL};
	obs_type_init(&encoder->source, typid, typmod);
	adapt_to_source(encoder, format, typid, typmod);

	if (field->syntax->family == OBS_FAMILY_TEXT)
	{
		ObsByteMap *map = palloc(sizeof(ObsByteMap));

		obs_byte_map_build(map, field->charset);
		encoder->map = map;
	}
	if (encoder->field->datetime != NULL)
		encoder->pattern = fit_pattern(encoder->field);
	encoder->null_bytes = encode_null(encoder);
	encoder->shortcut = obs_field_shortcut(encoder);
}
