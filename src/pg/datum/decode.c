/*
 * decode.c
 *		One stored field's bytes as a value: the complete rules, a field at a time.
 *
 * The batch decoders of pg/kernel take only the cases that they are sure of, and leave the rest
 * to this file.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "core/codec/float.h"
#include "pg/datum/decode.h"
#include "pg/value/charset.h"
#include "pg/value/inspect_datum.h"

static int64
length_prefix(const ObsField *field, const uint8 *bytes)
{
	return (int64) obs_load_unsigned(bytes, obs_syntax_prefix(field->syntax),
									 field->form.little_endian);
}

ObsStatus
obs_field_content(const ObsField *field, const uint8 *bytes, const uint8 **content, int *length)
{
	ObsExtent extent = field->syntax->extent;
	int prefix = obs_syntax_prefix(field->syntax);
	int64 count = field->length;

	if (field->used >= 0)
		count = field->used;
	else if (extent == OBS_EXTENT_BLANK_PADDED || extent == OBS_EXTENT_ZERO_PADDED)
		count =
			obs_text_trim(field->charset, bytes, field->length, extent == OBS_EXTENT_BLANK_PADDED);
	else if (extent == OBS_EXTENT_SELF_COUNT)
		count = length_prefix(field, bytes) - prefix;
	else if (extent != OBS_EXTENT_WHOLE)
		count = length_prefix(field, bytes) * (extent == OBS_EXTENT_UNIT_COUNT ? 2 : 1);

	*content = bytes + prefix;
	*length = (int) count;
	return count < 0 || count > field->length - prefix ? OBS_BAD_LENGTH_PREFIX : OBS_OK;
}

bool
obs_field_is_all_blanks(const ObsField *field, const uint8 *bytes)
{
	for (int i = 0; i < field->length; i++)
		if (bytes[i] != field->charset->blank[i % 2])
			return false;
	return true;
}

bool
obs_field_is_blank(const ObsField *field, const uint8 *bytes)
{
	return obs_field_is_all_blanks(field, bytes) ||
		   (bytes[0] == 0 && memcmp(bytes, bytes + 1, field->length - 1) == 0);
}

ObsStatus
obs_field_text(const ObsField *field, const uint8 *bytes, char **text, int *length)
{
	const uint8 *content;
	ObsStatus status = obs_field_content(field, bytes, &content, length);

	if (status != OBS_OK)
		return status;
	return (field->visual_order ? obs_charset_visual_to_server : obs_charset_to_server)(
		field->charset, content, *length, field->replace_invalid_text, text, length);
}

static bool
is_blank_text(const char *text)
{
	return text[strspn(text, " ")] == '\0';
}

static void
read_float(const ObsField *field, const uint8 *bytes, ObsFloat *value)
{
	if (field->ieee)
		obs_ieee_float_decode(bytes, field->length, field->form.little_endian, value);
	else
		obs_hex_float_decode(bytes, field->length, value);
}

static ObsStatus
read_whole_number(const ObsField *field, const uint8 *bytes, ObsDecimal *value, bool *isnull)
{
	ObsStatus status = field->syntax->number->decode(bytes, field->length, &field->form, value);

	if (field->blank_binary == OBS_BLANK_BINARY_ERROR && obs_field_is_all_blanks(field, bytes))
		return OBS_BLANK_BINARY;

	/* No valid packed or zoned field is blank, so only a fault needs this look. */
	if (status != OBS_OK && field->blank_decimal != OBS_BLANK_ERROR &&
		obs_field_is_blank(field, bytes))
	{
		obs_decimal_clear(value);
		*isnull = field->blank_decimal == OBS_BLANK_NULL;
		status = OBS_OK;
	}
	value->scale = field->decimals;
	return status;
}

/* A number is parsed in UTF-8, so a currency sign need not be in the database's encoding. */
static ObsStatus
read_written_number(const ObsField *field, const uint8 *bytes, ObsDecimal *value, bool *isnull)
{
	const uint8 *content;
	int length;
	ObsStatus status = obs_field_content(field, bytes, &content, &length);

	if (status != OBS_OK)
		return status;

	char *text = palloc(OBS_UTF8_SIZE(length));

	status = obs_text_decode(field->charset, content, length, field->replace_invalid_text, text,
							 &length);
	if (status != OBS_OK)
		return status;
	text[length] = '\0';
	*isnull = is_blank_text(text);
	return *isnull
			   ? OBS_OK
			   : obs_decimal_parse_with(text, length, field->decimal_point, field->decimals, value);
}

/* The field as a number, whatever its null-equivalents are. */
static ObsStatus
read_number(const ObsField *field, const uint8 *bytes, ObsDecimal *value, bool *isnull)
{
	*isnull = false;
	if (field->syntax->family == OBS_FAMILY_NUMBER)
		return read_whole_number(field, bytes, value, isnull);
	if (field->syntax->family == OBS_FAMILY_DECFLOAT)
		return field->syntax->number->decode(bytes, field->length, &field->form, value);
	if (field->syntax->family == OBS_FAMILY_FLOAT)
	{
		ObsFloat number;

		read_float(field, bytes, &number);
		obs_float_to_decimal(&number, value);
		return OBS_OK;
	}

	return read_written_number(field, bytes, value, isnull);
}

static ObsStatus
number_to_datetime(const ObsField *field, const ObsDecimal *number, Datum *datum)
{
	ObsDatetime value = {0};
	ObsStatus status;

	if (field->datetime)
	{
		int digits = obs_syntax_has_character_digits(field->syntax)
						 ? obs_syntax_digits(field->syntax, field->length, field->form.sign)
						 : 0;

		status = obs_datetime_from_number(field->datetime, number, digits, &value);
	}
	else
	{
		int64 days = 0;

		status = obs_decimal_to_int64(number, 0, &days);
		days += OBS_OSB_EPOCH;
		if (days < OBS_FIRST_DAY || days > OBS_LAST_DAY)
			return OBS_BAD_DATETIME_VALUE;
		value.days = (int32) days;
	}
	return status != OBS_OK ? status : obs_type_from_datetime(&field->type, &value, datum);
}

static ObsStatus
decode_number(const ObsField *field, const uint8 *bytes, Datum *datum, bool *isnull)
{
	ObsDecimal number;
	ObsStatus status = read_number(field, bytes, &number, isnull);

	if (status != OBS_OK || *isnull)
		return status;
	if (obs_type_is_datetime(&field->type))
		return number_to_datetime(field, &number, datum);
	return obs_type_from_decimal(&field->type, &number, datum);
}

static ObsStatus
decode_float(const ObsField *field, const uint8 *bytes, Datum *datum)
{
	ObsFloat number;
	double nearest = 0;

	read_float(field, bytes, &number);

	ObsStatus status = obs_float_nearest(&number, field->type.length == sizeof(float4), &nearest);

	*datum = obs_type_float_datum(&field->type, nearest);
	return status;
}

static ObsStatus
text_to_boolean(const char *text, Datum *datum)
{
	text += strspn(text, " ");
	*datum = BoolGetDatum(strchr("YyTt1", *text) != NULL);
	return strchr("YyTt1NnFf0", *text) && is_blank_text(text + 1) ? OBS_OK : OBS_BAD_BOOLEAN;
}

static ObsStatus
decode_text(const ObsField *field, const uint8 *bytes, Datum *datum, bool *isnull)
{
	const ObsType *type = &field->type;
	ObsDatetime moment;
	char *text;
	int length;
	ObsStatus status = obs_field_text(field, bytes, &text, &length);

	if (status != OBS_OK)
		return status;
	if (type->class == OBS_TYPE_TEXT || type->class == OBS_TYPE_OTHER)
		return obs_type_from_text(type, text, length, datum);

	*isnull = is_blank_text(text);
	if (*isnull)
		return OBS_OK;
	if (type->class == OBS_TYPE_BOOLEAN)
		return text_to_boolean(text, datum);
	status = obs_datetime_from_text(field->datetime, text, length, &moment);
	return status != OBS_OK ? status : obs_type_from_datetime(type, &moment, datum);
}

static ObsStatus
decode_bytes(const ObsField *field, const uint8 *bytes, Datum *datum)
{
	const uint8 *content;
	int length;
	ObsStatus status = obs_field_content(field, bytes, &content, &length);

	if (status == OBS_OK)
		*datum = obs_bytea_datum(content, length);
	return status;
}

/* The field's value, whatever its null-equivalents are. */
static ObsStatus
decode_value(const ObsField *field, const uint8 *bytes, Datum *datum, bool *isnull)
{
	*isnull = false;
	if (field->syntax->family == OBS_FAMILY_BYTES)
		return decode_bytes(field, bytes, datum);
	if (field->syntax->family == OBS_FAMILY_TEXT && !obs_type_is_number(&field->type))
		return decode_text(field, bytes, datum, isnull);
	if (field->syntax->family == OBS_FAMILY_FLOAT && field->type.class == OBS_TYPE_FLOAT)
		return decode_float(field, bytes, datum);
	return decode_number(field, bytes, datum, isnull);
}

/* The field in each of the forms that values come in, decoded at most once for a whole list */
typedef struct Decoded
{
	unsigned tried; /* a bit for each ObsValueKind */
	unsigned valid;
	ObsDecimal number;
	char *text;
	Datum datum;
} Decoded;

static bool
decodes_as(const ObsField *field, const uint8 *bytes, ObsValueKind kind, Decoded *decoded)
{
	if (!(decoded->tried & 1u << kind))
	{
		bool isnull = false;
		int length;
		ObsStatus status =
			kind == OBS_VALUE_NUMBER ? read_number(field, bytes, &decoded->number, &isnull)
			: kind == OBS_VALUE_TEXT ? obs_field_text(field, bytes, &decoded->text, &length)
									 : decode_value(field, bytes, &decoded->datum, &isnull);

		decoded->tried |= 1u << kind;
		decoded->valid |= (unsigned) (status == OBS_OK && !isnull) << kind;
	}
	return decoded->valid & 1u << kind;
}

static bool
lies_in_range(const ObsField *field, const uint8 *bytes, const ObsValue *range, Decoded *decoded)
{
	const ObsValue *low = range->low;
	const ObsValue *high = range->high;

	if (low->kind == OBS_VALUE_BYTES)
		return memcmp(low->bytes, bytes, field->length) <= 0 &&
			   memcmp(bytes, high->bytes, field->length) <= 0;
	if (!decodes_as(field, bytes, low->kind, decoded))
		return false;
	if (low->kind == OBS_VALUE_DATUM)
		return (int64) low->datum <= (int64) decoded->datum &&
			   (int64) decoded->datum <= (int64) high->datum;
	return decoded->number.kind == OBS_FINITE &&
		   obs_decimal_compare(low->number, &decoded->number) <= 0 &&
		   obs_decimal_compare(&decoded->number, high->number) <= 0;
}

static bool
equals_value(const ObsField *field, const uint8 *bytes, const ObsValue *value, Decoded *decoded)
{
	if (value->kind == OBS_VALUE_BYTES)
		return memcmp(bytes, value->bytes, field->length) == 0;
	if (value->kind == OBS_VALUE_RANGE)
		return lies_in_range(field, bytes, value, decoded);
	if (value->kind == OBS_VALUE_EMPTY)
		return length_prefix(field, bytes) == 0;
	if (!decodes_as(field, bytes, value->kind, decoded))
		return false;
	if (value->kind == OBS_VALUE_NUMBER)
		return obs_decimal_equal(&decoded->number, value->number);
	if (value->kind == OBS_VALUE_TEXT)
		return strcmp(decoded->text, value->text) == 0;
	return decoded->datum == value->datum;
}

bool
obs_field_equals(const ObsField *field, const uint8 *bytes, const ObsValueList *values)
{
	Decoded decoded;

	decoded.tried = decoded.valid = 0;
	decoded.text = "";
	decoded.datum = (Datum) 0;
	for (int i = 0; i < values->count; i++)
		if (equals_value(field, bytes, &values->items[i], &decoded))
			return true;
	return false;
}

ObsStatus
obs_field_decode_number(const ObsField *field, const uint8 *bytes, ObsDecimal *value, bool *isnull)
{
	*isnull = obs_field_equals(field, bytes, &field->nulls);
	return *isnull ? OBS_OK : read_number(field, bytes, value, isnull);
}

/* True if a float shows the declared number: exactly, or as its shortest decimal. */
static bool
float_keeps(const ObsField *field, const ObsType *declared, Datum meant)
{

	if (declared->base == FLOAT4OID || declared->base == field->type.base)
		return true;
	if (declared->base == FLOAT8OID && (float4) DatumGetFloat8(meant) == DatumGetFloat8(meant))
		return true;
	return obs_value_convert_number(declared, &field->type, false, &meant) == OBS_WRITTEN;
}

/* True if an input function has made of a date's or time's text what it makes of the ISO form. */
static bool
input_agrees(const ObsField *field, const ObsType *declared, Datum meant, Datum datum)
{
	int length;
	const char *iso = obs_value_text(declared, meant, &length);
	Datum expected;

	return obs_type_from_text(&field->type, iso, length, &expected) == OBS_OK &&
		   obs_values_equal(&field->type, datum, &field->type, expected);
}

/*
 * COPY and a replay decode a field straight into another column's type. A user who declares a float
 * asks for the nearest one, but here the layout may have promised an exact number, or a time that
 * the other type's input function reads as something else.
 */
static ObsStatus
check_against_declared(const ObsField *field, const uint8 *bytes, Datum datum)
{
	ObsField declared = *field->declared;
	const ObsType *type = &declared.type;
	bool to_float = field->type.class == OBS_TYPE_FLOAT;
	Datum meant;
	bool isnull;

	declared.used = field->used;
	if (to_float && type->class == OBS_TYPE_TEXT)
		obs_type_init(&declared.type, NUMERICOID, -1);
	if (!(to_float ? obs_type_is_number(type) : obs_type_is_datetime(type)))
		return OBS_OK;

	/*
	 * Text that the declared type refuses, such as a time with a zone, is the other type's to read.
	 */
	if (decode_value(&declared, bytes, &meant, &isnull) != OBS_OK || isnull)
		return OBS_OK;
	if (to_float)
		return float_keeps(field, type, meant) ? OBS_OK : OBS_WOULD_ROUND;
	return input_agrees(field, type, meant, datum) ? OBS_OK : OBS_MISREAD_BY_TYPE;
}

ObsStatus
obs_field_decode(const ObsField *field, const uint8 *bytes, Datum *datum, bool *isnull)
{
	*datum = (Datum) 0;
	*isnull =
		obs_field_equals(field, bytes, &field->nulls) || (field->used == 0 && field->default_nulls);
	if (*isnull)
		return OBS_OK;

	ObsStatus status = decode_value(field, bytes, datum, isnull);

	if (field->declared && status == OBS_OK && !*isnull &&
		(field->type.class == OBS_TYPE_FLOAT || field->type.class == OBS_TYPE_OTHER))
		return check_against_declared(field, bytes, *datum);
	return status;
}

Datum
obs_bytea_datum(const uint8 *bytes, int length)
{
	/* bytea and text are stored alike, and this function does not look at the bytes. */
	return PointerGetDatum(cstring_to_text_with_len((const char *) bytes, length));
}
