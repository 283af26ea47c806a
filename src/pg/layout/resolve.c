/*
 * resolve.c
 *		Turns one column's options and type into an ObsField.
 *
 * There are two steps. The first settles how the field is stored, which the options alone decide.
 * The second binds it to a type, and can be done again for another one.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/codec/ccsid.h"
#include "core/codec/number.h"
#include "pg/layout/compared_values.h"
#include "pg/layout/literal.h"
#include "pg/layout/option_list.h"
#include "pg/layout/resolve.h"
#include "pg/layout/source.h"
#include "pg/value/charset.h"

#define CCSID_UTF16 1200

static void
refuse_type(const ObsField *field, const char *what, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
					errmsg("%s cannot fill column \"%s\" of type %s", what, field->name,
						   format_type_with_typemod(field->type.base, field->type.typmod)),
					hint ? errhint("%s", hint) : 0));
}

static void
resolve_length(ObsField *field)
{
	const ObsSyntax *syntax = field->syntax;
	int length = field->length = field->options.length;
	int min = syntax->min_length + obs_sign_is_separate(field->form.sign);
	int max = syntax->family == OBS_FAMILY_FLOAT && field->ieee ? 8 : syntax->max_length;

	if (length == OBS_UNSET)
		obs_field_refuse(field, "A column with a syntax needs a length.", NULL);
	if ((syntax->family == OBS_FAMILY_FLOAT || syntax->family == OBS_FAMILY_DECFLOAT) &&
		(length < min || length > max || (length & (length - 1)) != 0))
		obs_field_refuse(field,
						 syntax->family == OBS_FAMILY_DECFLOAT ? "A decfloat has 8 or 16 bytes."
						 : field->ieee						   ? "An IEEE float has 4 or 8 bytes."
									   : "A hex float has 4, 8 or 16 bytes.",
						 NULL);
	if (length < min || length > max)
		obs_field_refuse(field,
						 psprintf("A field of syntax %s has from %d to %d bytes, not %d.",
								  syntax->name, min, max, length),
						 "The length counts bytes, with any length prefix or separate sign.");
	if (syntax->family == OBS_FAMILY_TEXT && length % field->charset->unit != 0)
		obs_field_refuse(field, "Double-byte text needs an even length.", NULL);
}

static void
resolve_charset(ObsField *field)
{
	const ObsOptions *options = &field->options;
	bool double_byte = field->syntax->unit != OBS_UNIT_BYTE;
	int ccsid = double_byte && !obs_option_given(options, "ccsid") ? CCSID_UTF16 : options->ccsid;
	const ObsCharset *charset = obs_charset_get(ccsid, options->little_endian, double_byte);

	if (field->syntax->unit == OBS_UNIT_UTF16 && charset->kind != OBS_CHARSET_UTF16)
		obs_field_refuse(
			field, psprintf("Syntax UN is UTF-16, which CCSID %s is not.", charset->name), NULL);
	if (double_byte && charset->unit != 2)
		obs_field_refuse(field, psprintf("CCSID %s has no double-byte characters.", charset->name),
						 NULL);
	if (obs_syntax_has_character_digits(field->syntax) && charset->unit != 1)
		obs_field_refuse(field, psprintf("CCSID %d has no zoned digits.", ccsid),
						 "Give the column a ccsid of its own, such as 37.");
	field->charset = charset;
	field->form.ebcdic = charset->ebcdic;
}

/* Notes the ways in which a text field's CCSID is often misunderstood. */
static void
doubt_charset(const ObsField *field)
{
	int ccsid = field->charset->ccsid;

	if (field->syntax->family != OBS_FAMILY_TEXT || field->origin == OBS_FROM_HEADER)
		return;
	if (obs_ccsid_is_visual(ccsid) && field->options.visual_order == OBS_UNSET)
		obs_warnings_add(
			field->warnings,
			psprintf("text in CCSID %d is usually stored in visual order, so Hebrew and "
					 "Arabic may be backwards",
					 ccsid),
			"Set text_order to 'visual' for logical order, or to 'stored' to take the text as it "
			"is.");
	if (ccsid == field->options.ccsid)
		obs_warnings_doubt_ccsid_spelling(field->warnings, &field->options);
}

static void
check_sign(const ObsField *field)
{
	const ObsNumberSyntax *number = field->syntax->number;

	if (field->form.sign == OBS_SIGN_TRAILING || (number && number->sign_place == OBS_SIGN_IN_ZONE))
		return;
	if (field->form.sign != OBS_SIGN_UNSIGNED || field->syntax->family != OBS_FAMILY_NUMBER)
		obs_field_refuse(field,
						 psprintf("That sign does not go with syntax %s.", field->syntax->name),
						 "Zoned fields take any sign; packed and binary ones take 'unsigned'.");
}

/* Sets the field's dimensions, and the end of its last element from its start. */
static void
resolve_dimensions(ObsField *field)
{
	const ObsOptions *options = &field->options;
	int64 extent = field->length;
	int counts[MAXDIM];
	int strides[MAXDIM];

	field->ndims = obs_list_parse_counts("occurs", options->occurs, counts, MAXDIM);
	if (options->stride &&
		obs_list_parse_counts("stride", options->stride, strides, MAXDIM) != field->ndims)
		obs_field_refuse(field, "The options occurs and stride must list as many numbers.", NULL);

	for (int i = field->ndims - 1; i >= 0; i--)
	{
		int stride = options->stride ? strides[i] : (int) extent;

		if (stride < extent)
			obs_field_refuse(field,
							 psprintf("With a stride of %d, elements of %d bytes would overlap.",
									  stride, (int) extent),
							 NULL);
		field->dims[i] = (ObsDimension){counts[i], stride};
		extent += (int64) (counts[i] - 1) * stride;
		if (extent > OBS_MAX_RECORD_LENGTH)
			obs_field_refuse(field, "The array is longer than the longest record, 1 MiB.", NULL);
	}
	field->end = (int) extent;
}

static void
init_type(ObsField *field, Oid typid, int32 typmod)
{
	bool recoverable = field->options.on_error != OBS_ON_ERROR_STOP;

	obs_type_init(&field->type, typid, typmod);
	field->type.recoverable = recoverable;
	if (field->options.occurs == NULL)
		return;

	Oid element = get_element_type(field->type.base);
	ObsType *array = memcpy(palloc(sizeof(ObsType)), &field->type, sizeof(ObsType));

	if (!OidIsValid(element) || get_array_type(element) != field->type.base)
		refuse_type(field, "a field with occurs", "Declare the column as an array.");

	/* The array is built from its elements, so its input function is never called. */
	array->class = OBS_TYPE_ARRAY;
	field->array = array;
	obs_type_init(&field->type, element, array->typmod);
	field->type.recoverable = recoverable;
}

static void
check_decimals(const ObsField *field)
{
	const ObsType *type = &field->type;
	bool is_number = field->syntax->family == OBS_FAMILY_NUMBER ||
					 (field->syntax->family == OBS_FAMILY_TEXT && obs_type_is_number(type));

	if (field->decimals != 0 && (!is_number || obs_type_is_datetime(type)))
		obs_field_refuse(field, "This field can have no implied decimal places.", NULL);
	if (type->class != OBS_TYPE_INTEGER && type->precision == 0)
		return;
	if (is_number && field->decimals > type->scale &&
		(field->syntax->family == OBS_FAMILY_NUMBER || field->decimals != 0))
		obs_field_refuse(field,
						 psprintf("The field has %d decimal places, but type %s keeps %d.",
								  field->decimals,
								  format_type_with_typemod(type->base, type->typmod), type->scale),
						 NULL);
}

static void
resolve_datetime(ObsField *field, ObsFormat format)
{
	const char *pattern = field->options.datetime_format;

	field->datetime = NULL;
	if (!obs_type_is_datetime(&field->type))
		return;

	if (pattern == NULL && field->syntax->family == OBS_FAMILY_NUMBER)
	{
		if (format == OBS_FORMAT_OSB && field->type.class == OBS_TYPE_DATE &&
			field->syntax->id == OBS_SYNTAX_BINARY && (field->length == 2 || field->length == 4))
			return;
		refuse_type(field, psprintf("syntax %s with no datetime_format", field->syntax->name),
					"Give a pattern such as 'YYYYMMDD'. Only in format osb is a date of syntax B, "
					"in 2 or 4 bytes, a count of days.");
	}

	ObsDatetimeFormat *compiled = palloc(sizeof(ObsDatetimeFormat));
	const char *problem =
		obs_datetime_compile(pattern, obs_type_datetime_kind(&field->type), compiled);

	if (problem)
		obs_field_refuse(field, problem, "Correct its datetime_format or its type.");
	compiled->first_year = field->options.first_year;
	field->datetime = compiled;
}

/* Checks the field against its type, and resolves what depends on that. */
static void
bind_type(ObsField *field, ObsFormat format)
{
	if (field->origin == OBS_FROM_CONSTANT)
	{
		field->constant = obs_literal_value(field, field->options.constant);
		return;
	}
	if (field->origin != OBS_FROM_RECORD && field->origin != OBS_FROM_IMAGE &&
		!obs_source_bind(field))
		refuse_type(field, psprintf("source %s", field->options.source), NULL);
	if (!obs_field_is_stored(field))
		return;

	if (!(field->syntax->fills & 1u << field->type.class))
		refuse_type(field, psprintf("syntax %s", field->syntax->name),
					type_is_array(field->type.base) ? "An array column needs the option occurs."
													: NULL);
	check_decimals(field);
	resolve_datetime(field, format);
}

static void
resolve_storage(ObsField *field)
{
	const ObsOptions *options = &field->options;

	field->syntax = options->syntax;
	field->form.sign = options->sign;
	field->form.strict = options->strict_decimals;
	field->form.little_endian = options->little_endian;
	field->ieee = obs_options_have_ieee_floats(options);
	field->blank_decimal = options->blank_decimal;
	field->replace_invalid_text = options->replace_invalid_text;
	field->visual_order = options->visual_order == true && field->origin != OBS_FROM_HEADER;
	field->decimal_point = options->decimal_comma ? ',' : '.';
	field->used = -1;
	if (obs_syntax_is_binary(field->syntax) && options->blank_binary != OBS_BLANK_BINARY_NULL)
		field->blank_binary = options->blank_binary;

	check_sign(field);
	resolve_charset(field);
	doubt_charset(field);
	resolve_length(field);
	field->end = field->length;
	if (options->occurs)
		resolve_dimensions(field);
	else if (options->stride || options->depending_on)
		obs_field_refuse(field, "The options stride and depending_on need occurs.", NULL);
}

void
obs_field_resolve(ObsField *field, ObsFormat format, Oid typid, int32 typmod)
{
	if (obs_field_is_stored(field))
		resolve_storage(field);
	init_type(field, typid, typmod);

	if (field->options.decimals != OBS_UNSET)
		field->decimals = field->options.decimals;
	else if (obs_field_is_stored(field) && field->syntax->family == OBS_FAMILY_NUMBER)
		field->decimals = field->type.scale;
	if (abs(field->decimals) > 63)
		obs_field_refuse(field, "A field has at most 63 implied decimal places.",
						 "Set the option decimals.");
	if (field->options.datetime_format && !obs_type_is_datetime(&field->type))
		obs_field_refuse(field, "Only date, time and timestamp columns have a datetime_format.",
						 NULL);

	bind_type(field, format);
	if (obs_field_is_stored(field))
		obs_resolve_nulls(field, format);
}

void
obs_field_retype(ObsField *field, ObsFormat format, Oid typid, int32 typmod, bool not_null)
{
	bool is_day_count = field->syntax && field->type.class == OBS_TYPE_DATE && !field->datetime;

	field->declared = memcpy(palloc(sizeof(ObsField)), field, sizeof(ObsField));
	field->not_null = not_null;
	init_type(field, typid, typmod);

	/* An input function would read the text by DateStyle, and a count of days means nothing. */
	if (is_day_count && field->type.class != OBS_TYPE_DATE)
		refuse_type(field, "a date that is a count of days", "Use the type date, and cast it.");
	if (field->options.datetime_format && field->type.class == OBS_TYPE_OTHER)
		refuse_type(field, "a field with a datetime_format",
					"Use date, time or timestamp. AT TIME ZONE converts to and from timestamptz.");
	bind_type(field, format);
}
