/*
 * complete.c
 *		The steps that take a named table to its whole definition.
 *
 * The table's options come first, then the layout's columns, which depend on them, and then the
 * user's rules for those. Tables of record types are then tied to each other, and arrays are split
 * off as child rows. Last, a table that the user's options have shaped is resolved as a scan would
 * resolve it, so that a mistake fails the import and not the first query.
 *
 * Each step keeps its messages and the first problem in the definition.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/defrem.h"

#include "pg/import/advice.h"
#include "pg/import/child_rows.h"
#include "pg/import/columns.h"
#include "pg/import/complete.h"
#include "pg/import/find_framing.h"
#include "pg/import/journal_table.h"
#include "pg/import/key.h"
#include "pg/import/loan.h"
#include "pg/import/record_types.h"
#include "pg/import/rules.h"
#include "pg/import/sql.h"
#include "pg/layout/build.h"
#include "pg/value/guard.h"

/* The layout file's name without its ending, or NULL. */
static const char *
layout_stem(const ObsDefinition *definition)
{
	if (definition->path == NULL)
		return NULL;

	const char *file = obs_definition_file_name(definition);
	const char *point = strrchr(file, '.');

	return point != NULL ? pnstrdup(file, point - file) : file;
}

/* Fills in {table} and {layout}. A name from a layout must not be able to lead to another file. */
static char *
substitute_names(ObsDefinition *definition, const char *filename)
{
	StringInfoData result;

	initStringInfo(&result);
	while (*filename != '\0')
	{
		bool is_table = strncmp(filename, "{table}", strlen("{table}")) == 0;

		if (!is_table && strncmp(filename, "{layout}", strlen("{layout}")) != 0)
		{
			appendStringInfoChar(&result, *filename++);
			continue;
		}

		const char *mark = is_table ? "{table}" : "{layout}";
		const char *name = is_table ? definition->spelt : layout_stem(definition);
		const char *why = name != NULL ? obs_import_check_name(name) : "the layout is no file";

		if (why != NULL)
			obs_definition_fail(definition, 0,
								psprintf("Cannot fill in %s in filename: %s.", mark, why));
		else
			appendStringInfoString(&result, name);
		filename += strlen(mark);
	}
	return result.data;
}

/* Takes the CCSID that the cards' character set suggests, unless the user has set one. */
static void
choose_ccsid(ObsDefinition *definition)
{
	const ObsImportTable *table = definition->table;

	if (table->character_set == NULL || obs_import_is_told(definition->request, "ccsid"))
		return;

	const char *name = obs_definition_text(table->character_set);

	if (table->suggested_ccsid == 0)
	{
		obs_definition_tell(
			definition, WARNING, 0,
			psprintf("Character set %s is not known, so text is read as CCSID %d. If "
					 "that is wrong, set the option ccsid.",
					 name, definition->ccsid));
		return;
	}
	definition->ccsid = table->suggested_ccsid;
	obs_import_add_option(&definition->options, "ccsid", psprintf("%d", definition->ccsid));
	obs_definition_tell(
		definition, NOTICE, 0,
		psprintf("Character set %s is taken as CCSID %d.", name, definition->ccsid));
}

static void
add_options(ObsDefinition *definition)
{
	const ObsImportRequest *request = definition->request;
	const char *filename = NULL;
	ListCell *cell;

	foreach(cell, request->table_options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const char *value = defGetString(option);

		if (strcmp(option->defname, "filename") == 0)
			value = filename = substitute_names(definition, value);
		obs_import_add_option(&definition->options, option->defname, value);
	}
	choose_ccsid(definition);
	if (definition->table->decimal_comma && !obs_import_is_given(request, "decimal_point"))
		obs_import_add_option(&definition->options, "decimal_point", "comma");
	if (request->options.format == OBS_FORMAT_JOURNAL)
	{
		obs_definition_add_journal_options(definition);
		return;
	}

	/* Without a record_length, a computed record ends with the fields of its own type. */
	if (!obs_import_is_told(request, "record_length") &&
		!(request->options.record_format == OBS_COMPUTED && request->record_types != NIL))
		obs_import_add_option(&definition->options, "record_length",
							  psprintf("%d", definition->table->record_length));
	if (request->kind->format == OBS_FORMAT_OSB && definition->table->framing != OBS_IMPORT_FIXED &&
		!obs_import_is_told(request, "record_format") && definition->problem == NULL)
		obs_definition_find_framing(definition, filename);

	/* Cards that say "fixed" overrule a server's default, but not the import's own option. */
	if (definition->table->framing == OBS_IMPORT_FIXED &&
		request->options.record_format != OBS_UNSET &&
		request->options.record_format != OBS_FIXED &&
		!obs_option_given(&request->options, "record_format"))
		obs_import_add_option(&definition->options, "record_format", "fixed");
}

static void
add_layout(ObsDefinition *definition, List *family)
{
	const ObsImportTable *table = definition->table;
	int unlisted = table->warning_count;

	for (const ObsImportNote *note = table->warnings; note != NULL; note = note->next)
	{
		obs_definition_add_message(definition, WARNING, obs_definition_locate(definition, note));
		unlisted--;
	}
	if (unlisted > 0)
		obs_definition_tell(definition, WARNING, 0, psprintf("Warnings not shown: %d.", unlisted));
	add_options(definition);
	obs_definition_add_columns(definition);
	if (definition->problem == NULL && table->repeats != NULL && table->repeats->needs_marker)
		obs_loan_markers(&(ObsLoan){definition, definition}, PG_INT32_MAX);
}

static void
add_rules(ObsDefinition *definition, List *family)
{
	obs_rules_apply(definition, family);
	obs_definition_add_matches(definition);
	if (definition->problem == NULL)
		obs_definition_advise(definition);
}

/* The user may spell it as the layout does, and with record types it may be in another 01 level. */
static void
resolve_length_column(ObsDefinition *definition, List *family)
{
	const char *name = definition->request->options.length_column;
	const ObsDefinition *owner = definition;
	ListCell *cell;

	if (name == NULL)
		return;
	foreach(cell, family)
		if (obs_definition_find_columns(owner, name) == NIL &&
			obs_definition_find_columns(lfirst(cell), name) != NIL)
			owner = lfirst(cell);

	const ObsDefinitionColumn *column =
		obs_definition_require_column(definition, owner, "length_column", name);

	if (column != NULL && owner != definition)
		column = obs_loan_hide(&(ObsLoan){definition, owner}, column);
	if (column != NULL)
		obs_import_set_option(&definition->options, "length_column", column->name);
	definition->needs_checking = true;
}

static List *
visible_columns(const ObsDefinition *definition)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, definition->columns)
		if (!((ObsDefinitionColumn *) lfirst(cell))->hidden)
			columns = lappend(columns, lfirst(cell));
	return columns;
}

static void
resolve_layout(void *argument)
{
	const ObsDefinition *definition = argument;
	ObsOptions options = obs_definition_options(definition);
	List *columns = visible_columns(definition);
	ListCell *cell;

	foreach(cell, columns)
		lfirst(cell) = obs_definition_resolve_column(lfirst(cell));
	(void) obs_layout_from_definitions(definition->name, &options, columns);
}

static void
check_layout(ObsDefinition *definition)
{
	const ErrorData *error = obs_guard_call(resolve_layout, definition, true);

	if (error != NULL)
		obs_definition_fail(definition, 0,
							psprintf("%c%s.%s%s%s%s", pg_ascii_toupper(error->message[0]),
									 error->message + 1, error->detail ? " " : "",
									 error->detail ? error->detail : "", error->hint ? " " : "",
									 error->hint ? error->hint : ""));
}

static void
move_added_columns_last(ObsDefinition *definition)
{
	List *columns[2] = {NIL, NIL};
	ListCell *cell;

	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);

		columns[column->is_added] = lappend(columns[column->is_added], column);
	}
	definition->columns = list_concat(columns[false], columns[true]);
}

static void
finish(ObsDefinition *definition, List *family)
{
	const char *given = definition->request->options.hidden_columns;
	int count = list_length(visible_columns(definition));
	StringInfoData hidden;

	if (count > MaxHeapAttributeNumber)
		obs_definition_fail(definition, 0,
							psprintf("There are %d columns, and a table can have %d.", count,
									 MaxHeapAttributeNumber));
	move_added_columns_last(definition);
	obs_definition_choose_key(definition);

	initStringInfo(&hidden);
	obs_definition_write_hidden(definition, &hidden);
	if (hidden.len > 0)
		obs_import_set_option(&definition->options, "hidden_columns",
							  given ? psprintf("%s\n,%s", given, hidden.data) : hidden.data);
	if (definition->needs_checking || definition->request->record_prefix > 0 ||
		definition->request->options.record_format == OBS_COMPUTED)
		check_layout(definition);
}

static bool
have_no_problem(List *family)
{
	ListCell *cell;

	foreach(cell, family)
		if (((ObsDefinition *) lfirst(cell))->problem != NULL)
			return false;
	return true;
}

/* Takes the step for each table, unless one has failed before. */
static void
take_step(void (*step)(ObsDefinition *definition, List *family), List *family)
{
	ListCell *cell;

	if (have_no_problem(family))
		foreach(cell, family)
			step(lfirst(cell), family);
}

List *
obs_definitions_complete(List *family)
{
	const ObsImportRequest *request = ((ObsDefinition *) linitial(family))->request;
	int count = list_length(family);

	take_step(add_layout, family);
	take_step(add_rules, family);
	take_step(resolve_length_column, family);
	if (request->record_types != NIL && have_no_problem(family))
		obs_record_types_relate(family);
	if (request->occurs_as_rows && have_no_problem(family))
		for (int i = 0; i < count; i++)
			family = obs_child_rows_split(list_nth(family, i), family);
	take_step(finish, family);
	return family;
}
