/*
 * source.c
 *		Columns that name a source: facts about the record, and the fields of a journal's header.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "core/journal/header.h"
#include "pg/layout/option_list.h"
#include "pg/layout/source.h"
#include "pg/value/charset.h"

/* The sources element_1 to element_6 begin so. */
#define ELEMENT "element_"

static const struct
{
	const char *name;
	ObsOrigin origin;
	int first_type; /* the first journal TYPE that has it; 0 for every format */
} sources[] = {
	{"record_number", OBS_FROM_RECORD_NUMBER, 0},
	{"record_offset", OBS_FROM_RECORD_OFFSET, 0},
	{"file_name", OBS_FROM_FILE_NAME, 0},
	{"record_bytes", OBS_FROM_RECORD_BYTES, 0},
	{"joesd", OBS_FROM_JOESD, 1},
	{"jonvi", OBS_FROM_JONVI, 3},
	{"entry_description", OBS_FROM_ENTRY_DESCRIPTION, 1},
	{"omitted_columns", OBS_FROM_OMITTED_COLUMNS, 1},
};

int
obs_header_ccsid(const ObsOptions *options)
{
	const ObsCharset *charset = obs_charset_get(options->ccsid, false, false);

	return charset->ebcdic && charset->unit == 1 ? options->ccsid : 37;
}

static void
declare_header_field(ObsField *field, const ObsHeaderField *header)
{
	ObsOptions *options = &field->options;
	bool digits = header->kind == OBS_HEADER_NUMBER || header->kind == OBS_HEADER_TIME;
	ObsSyntaxId syntax = header->kind == OBS_HEADER_BYTES ? OBS_SYNTAX_BYTES : OBS_SYNTAX_CHAR;

	field->origin = OBS_FROM_HEADER;
	field->binary_in_code_b =
		strcmp(header->name, "joobj") == 0 || strcmp(header->name, "jolib") == 0;
	options->source = header->name;
	options->syntax = &obs_syntaxes[digits ? OBS_SYNTAX_ZONED : syntax];
	options->offset = header->offset;
	options->length = header->length;
	options->decimals = 0;
	options->ccsid = obs_header_ccsid(options);
	options->strict_decimals = false;

	/* What the journal does not collect is blank or zero bytes. */
	options->blank_decimal = OBS_BLANK_NULL;
}

bool
obs_source_find(ObsField *field, const char *source)
{
	int type = field->options.format == OBS_FORMAT_JOURNAL ? field->options.outfilfmt : 0;
	char *name = obs_trimmed(source);
	ObsHeaderField header;

	name += *name == '*';
	for (char *letter = name; *letter; letter++)
		*letter = (char) pg_ascii_tolower((unsigned char) *letter);
	field->options.source = name;

	for (size_t i = 0; i < lengthof(sources); i++)
		if (strcmp(name, sources[i].name) == 0 && type >= sources[i].first_type)
		{
			field->origin = sources[i].origin;
			return true;
		}
	if (strncmp(name, ELEMENT, strlen(ELEMENT)) == 0 && strlen(name) == strlen(ELEMENT) + 1 &&
		field->options.rows_of)
	{
		field->origin = OBS_FROM_ELEMENT_NUMBER;
		field->level = name[strlen(ELEMENT)] - '1';
		return field->level >= 0 && field->level < MAXDIM;
	}
	if (type == 0 || !obs_journal_header_find(type, name, &header))
		return false;
	declare_header_field(field, &header);
	return true;
}

const char *
obs_job_date_format(const ObsOptions *options)
{
	static const char *const formats[] = {"*MDY", "*DMY", "*YMD", "*JUL"};

	return formats[options->job_date_format];
}

static bool
bind_header_field(ObsField *field)
{
	ObsOptions *options = &field->options;
	ObsHeaderField header;

	(void) obs_journal_header_find(options->outfilfmt, options->source, &header);

	bool from_jodate = header.kind == OBS_HEADER_DATE ||
					   (header.kind == OBS_HEADER_TIMESTAMP && options->outfilfmt <= 2);

	field->lacks_date_format = false;
	if (header.kind == OBS_HEADER_TIME)
		options->datetime_format = "*HMS";
	if (from_jodate && obs_type_is_datetime(&field->type))
	{
		field->lacks_date_format = options->job_date_format == OBS_UNSET;
		options->datetime_format = field->lacks_date_format ? NULL : obs_job_date_format(options);
	}

	/* The JOTSTP of TYPE1 and 2 is two fields side by side, which mean nothing as text. */
	return !from_jodate || header.kind == OBS_HEADER_DATE ||
		   field->type.class == OBS_TYPE_TIMESTAMP;
}

bool
obs_source_bind(ObsField *field)
{
	const ObsType *type = &field->type;

	switch (field->origin)
	{
		case OBS_FROM_HEADER:
			return bind_header_field(field);
		case OBS_FROM_RECORD_NUMBER:
		case OBS_FROM_RECORD_OFFSET:
		case OBS_FROM_ELEMENT_NUMBER:
			return obs_type_is_number(type) || type->class == OBS_TYPE_TEXT;
		case OBS_FROM_RECORD_BYTES:
		case OBS_FROM_JOESD:
			return type->class == OBS_TYPE_BYTEA;
		case OBS_FROM_OMITTED_COLUMNS:
			return type->base == TEXTARRAYOID;
		default:
			return type->class == OBS_TYPE_TEXT;
	}
}
