/*
 * columns.c
 *		An imported table's columns: their types and options.
 *
 * Columns are made in three passes. The first lists them with their types: a journal's header
 * fields, one for each field of the layout, and the number of the record where other tables refer
 * to it. The second names them (identifiers.c). The third writes their options, which has to come
 * last because depending_on and length_from name other columns.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"

#include "core/journal/header.h"
#include "pg/import/column_type.h"
#include "pg/import/columns.h"
#include "pg/import/constant.h"
#include "pg/import/identifiers.h"
#include "pg/storage/file.h"
#include "pg/value/charset.h"

static ObsDefinitionColumn *
add_source(ObsDefinition *definition, const char *source, const char *type, const char *comment)
{
	return obs_definition_add_column(
		definition, (ObsDefinitionColumn){.source = source, .type = type, .comment = comment});
}

static void
add_record_key(ObsDefinition *definition)
{
	const char *filename = obs_import_get_option(definition->options, "filename");

	definition->record_key = list_make1(add_source(definition, "record_number", "bigint", NULL));
	if (filename != NULL && obs_file_is_pattern(filename))
		definition->record_key =
			lcons(add_source(definition, "file_name", "text", NULL), definition->record_key);
}

static void
add_header_columns(ObsDefinition *definition)
{
	const ObsOptions *options = &definition->request->options;
	int type = options->outfilfmt;
	bool dates_unknown = type <= 2 && options->job_date_format == OBS_UNSET;
	ObsHeaderField header;

	for (int i = 0; obs_journal_header_field(type, i, &header); i++)
	{
		/*
		 * Without job_date_format a date cannot be read, and SELECT * would fail. So the date is
		 * given as text, and the timestamp that is made from it is left out.
		 */
		if (dates_unknown && header.kind == OBS_HEADER_DATE)
			header.sql_type = "text";
		if (!dates_unknown || header.kind != OBS_HEADER_TIMESTAMP)
			add_source(definition, header.name, header.sql_type, header.description);
	}
	if (type > 2)
		add_source(definition, "jonvi", "text", "Null indicators");
	add_source(definition, "joesd", "bytea", "Data of the entry");
	add_source(definition, "entry_description", "text", "What the code and type mean");
	if (type > 2)
		add_source(definition, "omitted_columns", "text[]",
				   "Columns that a minimized image left out");
}

static ObsDefinitionColumn
column_for(const ObsDefinition *definition, const ObsImportField *field)
{
	return (ObsDefinitionColumn){
		.field = field,
		.type = obs_definition_field_type(definition, field),
		.dimensions = field->repeat != NULL ? field->repeat->dimensions : 0,
		.comment = field->description ? obs_definition_text(field->description) : NULL,
		.hidden = field->hidden};
}

static void
set_text(ObsDefinitionColumn *column, const char *option, const char *value)
{
	if (value != NULL)
		obs_import_add_option(&column->options, option, value);
}

static void
set_numbers(ObsDefinitionColumn *column, const char *option, const int *numbers, int count)
{
	StringInfoData list;

	if (count == 0)
		return;
	initStringInfo(&list);
	for (int i = 0; i < count; i++)
		appendStringInfo(&list, "%s%d", i > 0 ? "," : "", numbers[i]);
	set_text(column, option, list.data);
}

static void
set_number(ObsDefinitionColumn *column, const char *option, int number)
{
	set_numbers(column, option, &number, 1);
}

/* Writes the field's own CCSID, if it has one, and refuses one that a scan would refuse. */
static void
set_ccsid(ObsDefinition *definition, ObsDefinitionColumn *column)
{
	const ObsImportField *field = column->field;
	int ccsid = field->double_byte ? definition->ccsid : field->ccsid;
	bool graphic = strstr(field->syntax, "graphic") != NULL;
	ObsCharset charset;

	if (field->mixed && obs_charset_get(definition->ccsid, false, false)->kind != OBS_CHARSET_MIXED)
		obs_definition_tell(
			definition, WARNING, field->line,
			psprintf("%s can hold double-byte text, which CCSID %d would garble. Set "
					 "the option ccsid to the file's mixed CCSID, such as 930.",
					 obs_definition_text(field->name), definition->ccsid));
	if (ccsid == 0)
		return;
	set_number(column, "ccsid", ccsid);
	if (field->ccsid > PG_UINT16_MAX || !obs_charset_open(&charset, ccsid, false, graphic))
	{
		obs_definition_fail(
			definition, field->line,
			psprintf("%s has CCSID %d, which is not supported. Change it in the layout.",
					 obs_definition_text(field->name), ccsid));
		return;
	}

	int unit = charset.unit;

	obs_charset_close(&charset);
	if (field->length % unit != 0)
		obs_definition_fail(definition, field->line,
							psprintf("%s has an odd length, and CCSID %d has only double-byte "
									 "characters. Change one of them in the layout.",
									 obs_definition_text(field->name), ccsid));
	if (graphic && unit != 2)
		obs_definition_fail(
			definition, field->line,
			psprintf("%s is double-byte text, and CCSID %d has none. %s",
					 obs_definition_text(field->name), ccsid,
					 field->double_byte
						 ? "Set the option ccsid to the file's mixed CCSID, such as 930."
						 : "Change it in the layout."));
}

static const char *
column_name_of(const ObsDefinition *definition, const ObsImportField *field)
{
	ListCell *cell;

	foreach(cell, definition->columns)
		if (((ObsDefinitionColumn *) lfirst(cell))->field == field)
			return ((ObsDefinitionColumn *) lfirst(cell))->name;
	elog(ERROR, "a field's count is not among its table's fields");
}

void
obs_definition_set_dimensions(const ObsDefinition *definition, ObsDefinitionColumn *column,
							  const ObsImportRepeat *repeat)
{
	int dimensions = repeat != NULL ? repeat->dimensions : 0;
	int counts[OBS_IMPORT_MAX_DIMENSIONS];
	int strides[OBS_IMPORT_MAX_DIMENSIONS];
	const char *counters = NULL;

	Assert(dimensions <= OBS_IMPORT_MAX_DIMENSIONS);
	for (int d = dimensions - 1; d >= 0; d--, repeat = repeat->outer)
	{
		const char *name = repeat->counter ? column_name_of(definition, repeat->counter) : "";

		counts[d] = repeat->count;
		strides[d] = repeat->stride;

		/* The list ends at the last count, and a list of one needs no quotes. */
		if (counters != NULL)
			counters = psprintf("%s,%s", obs_list_quote(name), counters);
		else if (repeat->counter != NULL)
			counters = d > 0 ? obs_list_quote(name) : name;
	}
	set_numbers(column, "occurs", counts, dimensions);
	set_numbers(column, "stride", strides, dimensions);
	set_text(column, "depending_on", counters);
}

/* Would the field have more digits than it declares, if all its bytes were blanks? */
static bool
blanks_exceed_digits(const ObsDefinition *definition, const ObsImportField *field)
{
	const ObsCharset *charset = obs_charset_get(definition->ccsid, false, false);
	double value = 0;

	for (int i = 0; i < field->length; i++)
		value = value * 256 + charset->blank[i % 2];
	return value >= pow(10, field->digits);
}

/*
 * A binary field that was never set holds blanks, and they are a valid number, such as 16448. Where
 * the field's declared digits rule that number out, a scan warns of it. It reads as NULL only if
 * the user asked that for blank decimals, and no program could have stored the number.
 */
static const char *
choose_blank_binary(const ObsDefinition *definition, const ObsImportField *field)
{
	if (field->range == OBS_IMPORT_ANY_VALUE ||
		obs_import_is_told(definition->request, "blank_binary") ||
		!blanks_exceed_digits(definition, field))
		return NULL;
	Assert(field->value == OBS_IMPORT_BINARY);
	return field->range == OBS_IMPORT_DIGITS_ONLY &&
				   definition->request->options.blank_decimal == OBS_BLANK_NULL
			   ? "null"
			   : "warn";
}

static void
set_storage(ObsDefinition *definition, ObsDefinitionColumn *column)
{
	const ObsImportField *field = column->field;

	set_text(column, "syntax", field->syntax);
	set_number(column, "offset", field->offset);
	set_number(column, "length", field->length);
	if ((field->value == OBS_IMPORT_DECIMAL || field->value == OBS_IMPORT_BINARY) &&
		!field->point_is_written)
		set_number(column, "decimals", field->decimals);
	set_text(column, "sign", field->sign);
	set_text(column, "datetime_format", field->datetime_format);
	set_text(column, "null_equivalent", field->null_equivalent);
	set_text(column, "blank_decimal", field->blank_decimal);
	set_text(column, "blank_binary", choose_blank_binary(definition, field));
	set_ccsid(definition, column);
	obs_definition_set_dimensions(definition, column, field->repeat);
	if (field->length_from != NULL)
		set_text(column, "length_from", column_name_of(definition, field->length_from));
	if (definition->request->options.format == OBS_FORMAT_JOURNAL && field->field_number > 0)
		set_number(column, "field_number", field->field_number);
}

/*
 * A journal has a null indicator for each field of the journaled file, and only IBM i's own layouts
 * say what those fields are. For cards and copybooks, each item is taken to be one field, except
 * that a level-49 count and its text are one VARCHAR.
 */
static void
number_items(ObsDefinition *definition)
{
	int number = 0;
	int end = 0;
	const char *entry = definition->request->options.entry;
	ListCell *cell;

	/* Only entries of code R have null indicators. */
	if (entry && pg_ascii_toupper(obs_trimmed(entry)[0]) != 'R')
		return;
	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);
		const ObsImportField *field = column->field;

		if (field == NULL || field->syntax == NULL)
			continue;
		if (field->offset != end || field->repeat != NULL)
			obs_definition_fail(
				definition, field->line,
				psprintf("%s is an array, or follows a gap or an overlap, so its null indicator is "
						 "not known. Import the journaled file's DDS or DSPFFD.",
						 obs_definition_text(field->name)));
		number += field->length_from == NULL;
		set_number(column, "field_number", number);
		end = field->offset + field->length;
	}
	obs_definition_tell(
		definition, WARNING, 0,
		"Each item is taken to be one field of the journaled file. If it is not, nulls "
		"go to the wrong columns: correct field_number.");
}

void
obs_definition_add_matches(ObsDefinition *definition)
{
	ListCell *cell;

	foreach(cell, definition->request->matches)
	{
		const ObsImportMatch *match = lfirst(cell);
		ObsDefinitionColumn *column =
			obs_definition_require_column(definition, definition, "match", match->field);
		const char *why = NULL;

		if (column == NULL)
			return;
		if (obs_import_get_option(column->options, "constant") || column->dimensions > 0)
			why = "is a constant or an array";
		else if (obs_import_get_option(column->options, "match"))
			why = "it has named before. List its values once, with commas";
		if (why != NULL)
			obs_definition_fail(
				definition, 0, psprintf("The option match names %s, which %s.", match->field, why));
		obs_import_set_option(&column->options, "match", match->values);
	}
}

ObsDefinitionColumn *
obs_definition_make_column(ObsDefinition *definition, const ObsImportField *field)
{
	ObsDefinitionColumn *column = palloc(sizeof(ObsDefinitionColumn));

	*column = column_for(definition, field);
	column->name = obs_definition_item_name(definition->request, field->name);
	set_storage(definition, column);
	return column;
}

void
obs_definition_add_columns(ObsDefinition *definition)
{
	ListCell *cell;

	if (definition->request->options.format == OBS_FORMAT_JOURNAL)
		add_header_columns(definition);
	for (const ObsImportField *field = definition->table->fields; field != NULL;
		 field = field->next)
		obs_definition_add_column(definition, column_for(definition, field));
	if (obs_import_makes_families(definition->request))
		add_record_key(definition);
	if (definition->request->options.format == OBS_FORMAT_JOURNAL &&
		list_length(definition->columns) > MaxHeapAttributeNumber)
		obs_definition_fail(
			definition, 0,
			psprintf("With the journal's header there are %d columns, and a table can "
					 "have %d. Take the statement from obs_ddl for format 'plain', and "
					 "add only the header columns that you need.",
					 list_length(definition->columns), MaxHeapAttributeNumber));
	if (definition->problem != NULL)
		return;

	obs_definition_name_columns(definition);
	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);

		if (column->field == NULL)
			set_text(column, "source",
					 strcmp(column->name, column->source) ? column->source : NULL);
		else if (column->field->syntax == NULL)
			obs_definition_set_constant(definition, column);
		else
			set_storage(definition, column);
	}
	if (definition->request->options.format == OBS_FORMAT_JOURNAL &&
		definition->request->options.outfilfmt > 2 && !definition->request->kind->ibmi)
		number_items(definition);
}
