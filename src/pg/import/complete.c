/*
 * complete.c
 *		The steps that take a named table to its whole definition.
 *
 * The table's options come first, then its columns, which depend on them, and then the advice about
 * those columns. Each step keeps its messages and the first problem in the definition.
 */
#include "postgres.h"

#include "commands/defrem.h"

#include "pg/import/advice.h"
#include "pg/import/columns.h"
#include "pg/import/complete.h"
#include "pg/import/find_framing.h"
#include "pg/import/journal_table.h"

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
	if (!obs_import_is_told(request, "record_length"))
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

void
obs_definition_complete(ObsDefinition *definition)
{
	int unlisted = definition->table->warning_count;

	if (definition->problem != NULL)
		return;
	for (const ObsImportNote *note = definition->table->warnings; note != NULL; note = note->next)
	{
		obs_definition_add_message(definition, WARNING, obs_definition_locate(definition, note));
		unlisted--;
	}
	if (unlisted > 0)
		obs_definition_tell(definition, WARNING, 0, psprintf("Warnings not shown: %d.", unlisted));
	add_options(definition);
	obs_definition_add_columns(definition);
	if (definition->problem == NULL)
		obs_definition_advise(definition);
}
