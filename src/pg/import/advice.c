/*
 * advice.c
 *		What the user must be told about an imported table's columns.
 *
 * The parsers warn of what a layout leaves in doubt. The messages here also depend on the import's
 * options or on a column's SQL type, which the parsers do not know. Each has a test for the fields
 * that it concerns, and comes once for a table, with a list of those columns.
 */
#include "postgres.h"

#include "pg/import/advice.h"
#include "pg/value/charset.h"

#define MOST_NAMES_LISTED 10
#define MICROSECOND_TIMESTAMP_LENGTH 26

typedef bool (*FieldTest)(const ObsDefinition *definition, const ObsDefinitionColumn *column);

/* The names of the columns whose fields pass the test, as a phrase; NULL if there are none. */
static const char *
list_columns(const ObsDefinition *definition, FieldTest test)
{
	StringInfoData names;
	int count = 0;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, definition->columns)
	{
		const ObsDefinitionColumn *column = lfirst(cell);

		if (column->field != NULL && column->field->syntax != NULL && !column->hidden &&
			test(definition, column) && ++count <= MOST_NAMES_LISTED)
			appendStringInfo(&names, "%s%s", count > 1 ? ", " : "", column->name);
	}
	if (count > MOST_NAMES_LISTED)
		appendStringInfo(&names, " and %d more", count - MOST_NAMES_LISTED);
	return count > 0 ? names.data : NULL;
}

static bool
is_nullable(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return column->field->nullable;
}

static void
warn_of_nulls(ObsDefinition *definition)
{
	const ObsOptions *options = &definition->request->options;
	bool journal = options->format == OBS_FORMAT_JOURNAL;
	const char *names = list_columns(definition, is_nullable);

	if (names != NULL && !(journal && options->outfilfmt > 2))
		obs_definition_tell(definition, WARNING, 0,
							psprintf("%s cannot show its nulls: a null in %s reads as whatever its "
									 "bytes hold.",
									 journal ? "A *TYPE1 or *TYPE2 journal" : "An extract", names));
}

static bool
may_be_double_byte(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return column->field->maybe_double_byte;
}

/* Only a CCSID with double-byte characters of its own gives PIC N a second reading. */
static void
warn_of_national(ObsDefinition *definition)
{
	const ObsCharset *charset = obs_charset_get(definition->ccsid, false, false);
	const char *names = list_columns(definition, may_be_double_byte);

	if (names == NULL || charset->kind == OBS_CHARSET_SINGLE ||
		charset->kind == OBS_CHARSET_UTF16 || definition->ccsid == OBS_CCSID_UTF8)
		return;
	obs_definition_tell(
		definition, WARNING, 0,
		psprintf("PIC N is read as UTF-16 in %s. If the program was compiled with "
				 "NSYMBOL(DBCS), it is double-byte text in CCSID %s: %s. If not, add "
				 "USAGE NATIONAL.",
				 names, charset->name,
				 charset->ebcdic ? "add USAGE DISPLAY-1 to the item, or give its column that ccsid"
								 : "make the item PIC X, of twice the length"));
}

static bool
is_long_float(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return column->field->value == OBS_IMPORT_FLOAT && column->field->length == 8 &&
		   !column->has_own_type;
}

static bool
is_past_microseconds(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return column->field->value == OBS_IMPORT_TIMESTAMP &&
		   column->field->length > MICROSECOND_TIMESTAMP_LENGTH && !column->has_own_type;
}

/* These are the only fields whose column's type cannot hold all that they can. */
static void
warn_of_precision(ObsDefinition *definition)
{
	const char *floats = list_columns(definition, is_long_float);
	const char *timestamps = list_columns(definition, is_past_microseconds);

	if (floats != NULL && !obs_options_have_ieee_floats(&definition->request->options))
		obs_definition_tell(
			definition, WARNING, 0,
			psprintf("An 8-byte hexadecimal float has 56 bits and double precision has "
					 "53, so 3 bits can be lost in %s. To keep them, change the type to "
					 "numeric.",
					 floats));
	if (timestamps != NULL)
		obs_definition_tell(
			definition, WARNING, 0,
			psprintf("A timestamp keeps 6 digits of a second, so the rest are lost in "
					 "%s. To keep them, change the type to text.",
					 timestamps));
}

static bool
is_day_count(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return column->field->value == OBS_IMPORT_DATE && !column->has_own_type &&
		   !obs_import_get_option(column->options, "datetime_format");
}

static bool
lacks_field_number(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return !obs_import_get_option(column->options, "field_number");
}

/* In these cases only the user knows the rest, and can add it with ALTER FOREIGN TABLE. */
static void
warn_of_missing_options(ObsDefinition *definition)
{
	const ObsOptions *options = &definition->request->options;
	const char *dates = list_columns(definition, is_day_count);
	const char *after_gap = list_columns(definition, lacks_field_number);

	if (dates != NULL && options->format != OBS_FORMAT_OSB)
		obs_definition_tell(
			definition, WARNING, 0,
			psprintf("The table cannot be read yet: only in format 'osb' is a date a "
					 "count of days. Set datetime_format, or the type integer, on %s.",
					 dates));
	if (after_gap != NULL && definition->request->kind->ibmi &&
		options->format == OBS_FORMAT_JOURNAL && options->outfilfmt > 2)
		obs_definition_tell(
			definition, WARNING, 0,
			psprintf("The table cannot be read yet: after a gap, it is not known which "
					 "null indicator is a field's. Set field_number on %s.",
					 after_gap));
}

static bool
has_other_ccsid(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	const ObsImportField *field = column->field;

	return field->unconverted || (field->ccsid != 0 && field->ccsid != definition->ccsid);
}

static void
tell_of_ccsids(ObsDefinition *definition)
{
	const char *names = list_columns(definition, has_other_ccsid);

	if (names != NULL && obs_import_is_told(definition->request, "ccsid"))
		obs_definition_tell(
			definition, NOTICE, 0,
			psprintf("The option ccsid does not apply to fields that keep their own "
					 "CCSID from the layout: %s. To overrule one, change the options of "
					 "its column.",
					 names));
}

static bool
has_cut_name(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	return column->field->name_is_cut;
}

static void
tell_of_long_names(ObsDefinition *definition)
{
	const char *names = list_columns(definition, has_cut_name);

	if (names != NULL)
		obs_definition_tell(definition, NOTICE, 0,
							psprintf("WHALI2 has longer names for %s. To take them, set the option "
									 "long_names to 'true'.",
									 names));
}

/* A logical or device file whose fields lie as a physical file's do is imported like one. */
static void
tell_of_file_type(ObsDefinition *definition)
{
	const ObsImportRequest *request = definition->request;

	if (definition->table->file_type == OBS_IMPORT_DEVICE)
		obs_definition_tell(
			definition, NOTICE, 0,
			"This is a device file, which stores no records. To leave it out, list it "
			"in EXCEPT.");
	else if (definition->table->file_type == OBS_IMPORT_LOGICAL &&
			 request->options.format == OBS_FORMAT_JOURNAL &&
			 !obs_import_is_told(request, "object"))
		obs_definition_tell(
			definition, WARNING, 0,
			"This is a logical file, and a journal has changes only under the name of "
			"the physical file. Use that file's table.");
}

/* Files of such records come in several framings, and the copybook does not say which. */
static void
warn_of_framing(ObsDefinition *definition)
{
	const ObsImportRequest *request = definition->request;
	const ObsImportRepeat *repeat = definition->table->repeats;

	while (repeat != NULL && repeat->counter == NULL)
		repeat = repeat->next;
	if (repeat == NULL || request->options.format == OBS_FORMAT_JOURNAL ||
		obs_import_is_told(request, "record_format") ||
		obs_import_is_told(request, "record_length") || obs_import_is_told(request, "odo"))
		return;
	obs_definition_tell(
		definition, WARNING, 0,
		psprintf("%s has DEPENDING ON, and every record is taken to be padded to %d bytes. Set "
				 "record_format to 'fixed' if that is so, to 'rdw' or 'bdw' if records have "
				 "descriptors, or to 'computed' if each ends where its last field does. If later "
				 "fields do not move, set odo to 'fixed'.",
				 obs_definition_text(repeat->name), definition->table->record_length));
}

void
obs_definition_advise(ObsDefinition *definition)
{
	Assert(definition->problem == NULL);
	for (const ObsImportField *field = definition->table->fields; field != NULL;
		 field = field->next)
		if (field->warning != NULL)
			obs_definition_tell(definition, WARNING, field->line,
								obs_definition_text(field->warning));
	warn_of_framing(definition);
	warn_of_nulls(definition);
	warn_of_national(definition);
	warn_of_precision(definition);
	warn_of_missing_options(definition);
	tell_of_ccsids(definition);
	tell_of_long_names(definition);
	tell_of_file_type(definition);
}
