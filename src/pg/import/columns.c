/*
 * columns.c
 *		An imported table's columns: their types and options.
 *
 * Columns are made in three passes. The first lists them with their types: a journal's header
 * fields, and then one for each field of the layout. The second names them (identifiers.c). The
 * third writes their options, which has to come last because depending_on and length_from name
 * other columns.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "commands/defrem.h"

#include "core/journal/header.h"
#include "pg/import/columns.h"
#include "pg/import/constant.h"
#include "pg/import/identifiers.h"
#include "pg/value/charset.h"

static ObsDefinitionColumn *
add_column(ObsDefinition *definition, const ObsImportField *field, const char *type,
		   const char *comment)
{
	ObsDefinitionColumn *column = palloc0(sizeof(ObsDefinitionColumn));

	*column = (ObsDefinitionColumn){.field = field, .type = type, .comment = comment};
	definition->columns = lappend(definition->columns, column);
	return column;
}

static void
add_source(ObsDefinition *definition, const char *source, const char *type, const char *comment)
{
	add_column(definition, NULL, type, comment)->source = source;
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

/* The smallest type for so many digits. Negative decimals are zeros that are not stored. */
static const char *
decimal_type(int digits, int decimals)
{
	if (decimals > 0)
		return psprintf("numeric(%d,%d)", Max(digits, decimals), decimals);
	digits -= decimals;
	return digits <= 4	  ? "smallint"
		   : digits <= 9  ? "integer"
		   : digits <= 18 ? "bigint"
						  : psprintf("numeric(%d,0)", digits);
}

/* The smallest type for whatever the field's bytes can hold, however few digits it declares. */
static const char *
binary_type(const ObsImportField *field)
{
	int bits = 8 * field->length - (field->sign == NULL || strcmp(field->sign, "unsigned") != 0);

	if (field->decimals != 0 || bits >= 64)
		return decimal_type((int) ceil(bits * log10(2)), field->decimals);
	return bits < 16 ? "smallint" : bits < 32 ? "integer" : "bigint";
}

/*
 * A hexadecimal float of 4 bytes exceeds the range of real, and one of 16 bytes has twice the
 * digits of double precision.
 */
static const char *
float_type(const ObsDefinition *definition, const ObsImportField *field)
{
	if (field->length > 8)
		return "numeric";
	return obs_options_have_ieee_floats(&definition->request->options) && field->length == 4
			   ? "real"
			   : "double precision";
}

static const char *
element_type(const ObsDefinition *definition, const ObsImportField *field)
{
	switch (field->value)
	{
		case OBS_IMPORT_DECIMAL:
			return decimal_type(field->digits, field->decimals);
		case OBS_IMPORT_BINARY:
			return binary_type(field);
		case OBS_IMPORT_FLOAT:
			return float_type(definition, field);
		case OBS_IMPORT_DECFLOAT:
			return "numeric";
		case OBS_IMPORT_BYTES:
			return "bytea";
		case OBS_IMPORT_DATE:
			return "date";
		case OBS_IMPORT_TIME:
			return "time";
		case OBS_IMPORT_TIMESTAMP:
			return "timestamp";
		case OBS_IMPORT_BOOLEAN:
			return "boolean";
		case OBS_IMPORT_TEXT:
			break;
	}
	return "text";
}

static void
add_field_column(ObsDefinition *definition, const ObsImportField *field)
{
	const char *type = element_type(definition, field);

	for (int i = 0; i < field->dimensions; i++)
		type = psprintf("%s[]", type);
	add_column(definition, field, type,
			   field->description ? obs_definition_text(field->description) : NULL);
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
	set_numbers(column, "occurs", field->occurs, field->dimensions);
	set_numbers(column, "stride", field->stride, field->dimensions);
	if (field->depending_on != NULL)
		set_text(column, "depending_on", column_name_of(definition, field->depending_on));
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
	ListCell *cell;

	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);
		const ObsImportField *field = column->field;

		if (field == NULL || field->syntax == NULL)
			continue;
		if (field->offset != end || field->dimensions > 0)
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

static bool
is_spelt(const char *utf8, const char *name)
{
	return utf8 != NULL && strcmp(obs_definition_fold_name(obs_definition_text(utf8)), name) == 0;
}

/* The column that has this name in SQL, or else all those whose fields have it in the layout. */
static List *
find_columns(const ObsDefinition *definition, const char *name)
{
	List *found = NIL;
	ListCell *cell;

	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);
		const ObsImportField *field = column->field;

		if (strcmp(column->name, name) == 0)
			return list_make1(column);
		if (field != NULL && (is_spelt(field->name, name) || is_spelt(field->short_name, name)))
			found = lappend(found, column);
	}
	return found;
}

static void
add_match(ObsDefinition *definition, const ObsImportMatch *match)
{
	List *found = find_columns(definition, obs_definition_fold_name(match->field));
	ObsDefinitionColumn *column = found != NIL ? linitial(found) : NULL;
	const char *why = NULL;

	if (column == NULL)
		why = "is not among the fields imported";
	else if (list_length(found) > 1)
		why = psprintf("could be several columns. Name one, such as %s", column->name);
	else if (column->field && (column->field->syntax == NULL || column->field->dimensions > 0))
		why = "is a constant or an array";
	else if (column->options && strcmp(llast_node(DefElem, column->options)->defname, "match") == 0)
		why = "it has named before. List its values once, with commas";
	else
		set_text(column, "match", match->values);
	if (why != NULL)
		obs_definition_fail(definition, 0,
							psprintf("The option match names %s, which %s.", match->field, why));
}

void
obs_definition_add_columns(ObsDefinition *definition)
{
	ListCell *cell;

	if (definition->request->options.format == OBS_FORMAT_JOURNAL)
		add_header_columns(definition);
	for (const ObsImportField *field = definition->table->fields; field != NULL;
		 field = field->next)
		add_field_column(definition, field);
	if (list_length(definition->columns) > MaxHeapAttributeNumber)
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
	foreach(cell, definition->request->matches)
		add_match(definition, lfirst(cell));
}
