/*
 * Turns a field as IBM i describes it, by a type letter, bytes, digits and
 * decimals, into a syntax and a kind of value. DDS and DSPFFD both come here, so
 * that one file gives the same table from either. A field whose numbers
 * contradict each other is refused, since one of them must have been misread.
 */
#include <string.h>

#include "core/import/ibmi/ibmi_field.h"

#define CCSID_UNCONVERTED 65535
#define MAX_DIGITS 63
#define PREFIX_BYTES 2

static const struct
{
	const char *name;
	int date_bytes; /* 0 if it is not for dates */
	int time_bytes;
} forms[] = {
	{"*ISO", 10, 8}, {"*USA", 10, 8}, {"*EUR", 10, 8}, {"*JIS", 10, 8}, {"*MDY", 8, 0},
	{"*DMY", 8, 0},	 {"*YMD", 8, 0},  {"*JUL", 6, 0},  {"*HMS", 0, 8},
};

#define FORM_COUNT (sizeof(forms) / sizeof(forms[0]))

int
obs_ibmi_form_bytes(char type, const char *form)
{
	for (size_t i = 0; i < FORM_COUNT; i++)
		if (strcmp(forms[i].name, form != NULL ? form : "*ISO") == 0)
			return type == 'L' ? forms[i].date_bytes : forms[i].time_bytes;
	return 0;
}

const char *
obs_ibmi_form(char type, ObsSlice name)
{
	if (obs_slice_starts(name, "*"))
		name = obs_slice_skip(name, 1);
	for (size_t i = 0; i < FORM_COUNT; i++)
		if (obs_slice_is(name, forms[i].name + 1) && obs_ibmi_form_bytes(type, forms[i].name) > 0)
			return forms[i].name;
	return NULL;
}

static void
describe_bytes(const ObsIbmiField *source, ObsImportField *field)
{
	field->value = OBS_IMPORT_BYTES;
	field->syntax = source->varying ? "varbytes" : "bytes";
}

/* Each describe function returns whether the field's length suits its type. */
static bool
describe_string(ObsImport *import, const ObsIbmiField *source, ObsImportField *field)
{
	int data_bytes = source->bytes - (source->varying ? PREFIX_BYTES : 0);

	if (source->type == 'H' || source->type == '5')
		describe_bytes(source, field);
	else if (source->ccsid == CCSID_UNCONVERTED)
	{
		describe_bytes(source, field);
		field->unconverted = true;
		obs_import_warn(import, source->place,
						"%.*s has CCSID 65535, which means unconverted bytes, so it is bytea.",
						OBS_QUOTED(obs_slice(source->name)));
		/* A graphic field's prefix counts pairs of bytes, which no byte syntax does. */
		if (source->type == 'G')
			field->syntax = "bytes";
	}
	else
	{
		field->ccsid = source->ccsid;
		field->double_byte = source->type == 'G' && source->ccsid == 0;
		field->mixed = strchr("JOE", source->type) != NULL && source->ccsid == 0;
		if (source->type == 'G')
			field->syntax = source->varying ? "vargraphic" : "graphic";
		else
			field->syntax = source->varying ? "varchar" : "C";
	}
	return data_bytes > 0 && (source->type != 'G' || data_bytes % 2 == 0);
}

static bool
describe_number(const ObsIbmiField *source, ObsImportField *field)
{
	field->digits = source->digits;
	field->decimals = source->decimals;
	if (source->digits < 1 || source->digits > MAX_DIGITS || source->decimals > source->digits)
		return false;
	if (source->type == 'B')
	{
		field->value = OBS_IMPORT_BINARY;
		field->syntax = "B";
		field->range = source->digits_are_declared ? OBS_IMPORT_DIGITS_USUAL : OBS_IMPORT_ANY_VALUE;
		return source->digits <= 19 &&
			   (source->bytes == 2 || source->bytes == 4 || source->bytes == 8);
	}
	field->value = OBS_IMPORT_DECIMAL;
	field->syntax = source->type == 'P' ? "P" : "zoned";
	return source->bytes == (source->type == 'P' ? source->digits / 2 + 1 : source->digits);
}

static bool
describe_fixed(const ObsIbmiField *source, ObsImportField *field)
{
	field->syntax = "C";
	switch (source->type)
	{
		case 'F':
			field->value = OBS_IMPORT_FLOAT;
			field->syntax = "F";
			return source->bytes == 4 || source->bytes == 8;
		case '6':
			field->value = OBS_IMPORT_DECFLOAT;
			field->syntax = "decfloat";
			return source->bytes == 8 || source->bytes == 16;
		case '8':
			field->value = OBS_IMPORT_BOOLEAN;
			return source->bytes == 1;
		case 'L':
		case 'T':
			field->value = source->type == 'L' ? OBS_IMPORT_DATE : OBS_IMPORT_TIME;
			field->datetime_format = source->form != NULL ? source->form : "*ISO";
			return source->bytes == obs_ibmi_form_bytes(source->type, source->form);
		case 'Z':
			field->value = OBS_IMPORT_TIMESTAMP;
			return source->bytes == 19 || (source->bytes > 20 && source->bytes <= 32);
		default:
			return describe_number(source, field);
	}
}

bool
obs_ibmi_add_field(ObsImport *import, const ObsIbmiField *source, int offset, int field_number)
{
	ObsSlice name = obs_slice(source->name);
	bool is_string = strchr("AOJEGH5", source->type) != NULL;
	ObsImportField field = {
		.name = source->alias != NULL ? source->alias : source->name,
		.short_name = source->name,
		.description = source->description,
		.nullable = source->nullable,
		.offset = offset,
		.length = source->bytes,
		.field_number = field_number,
	};

	if (!is_string && strchr("SPBFLTZ68", source->type) == NULL)
		return OBS_IMPORT_FAIL(import, source->place,
							   "%.*s has type \"%c\", which cannot be read. (The value of a LOB, "
							   "XML or DataLink field is not in the record.)",
							   OBS_QUOTED(name), source->type);
	if (source->varying && !is_string)
		return OBS_IMPORT_FAIL(import, source->place, "%.*s has type %c, which cannot be varying.",
							   OBS_QUOTED(name), source->type);
	if (!(is_string ? describe_string(import, source, &field) : describe_fixed(source, &field)))
		return OBS_IMPORT_FAIL(
			import, source->place,
			"%.*s cannot have type %c with %d bytes, %d digits and %d decimals%s%s.",
			OBS_QUOTED(name), source->type, source->bytes, source->digits, source->decimals,
			field.datetime_format != NULL ? " as " : "",
			field.datetime_format != NULL ? field.datetime_format : "");
	if (source->bytes > OBS_IBMI_MAX_RECORD - offset)
		return OBS_IMPORT_FAIL(import, source->place,
							   "%.*s ends past byte %d, the longest record that IBM i has. Check "
							   "the fields' lengths.",
							   OBS_QUOTED(name), OBS_IBMI_MAX_RECORD);
	return obs_import_add_field(import, source->place, &field) != NULL;
}
