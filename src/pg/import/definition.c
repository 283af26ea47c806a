/*
 * definition.c
 *		An imported table's name and options, and the messages about it.
 *
 * A definition is made in two steps. The first only names the table, so that one which LIMIT TO or
 *EXCEPT leaves out costs nothing more. The second adds the table's options, then its columns, which
 *depend on them, and then the advice about those columns. Nothing is reported from here: messages
 *and the first problem are kept in the definition, each with the layout's name and line before it.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"

#include "pg/import/definition.h"
#include "pg/value/charset.h"

char *
obs_definition_text(const char *utf8)
{
	char *text;
	int length;

	if (obs_charset_to_server(obs_charset_get(OBS_CCSID_UTF8, false, false), (const uint8 *) utf8,
							  (int) strlen(utf8), true, &text, &length) != OBS_OK)
		ereport(ERROR, (errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
						errmsg("the layout's text cannot be converted to the encoding \"%s\"",
							   GetDatabaseEncodingName())));
	return text;
}

const char *
obs_definition_path_text(const char *path)
{
	return pg_verifymbstr(path, (int) strlen(path), true) ? path : obs_definition_text(path);
}

/* Puts the layout's path, the table's name and the place in the layout before a message. */
static char *
locate(const ObsDefinition *definition, const char *member, int line, const char *text)
{
	StringInfoData result;

	initStringInfo(&result);
	appendStringInfoString(
		&result, definition->path != NULL ? obs_definition_path_text(definition->path) : "layout");
	if (definition->name != NULL)
		appendStringInfo(&result, " (table %s)", definition->name);
	if (line > 0)
		appendStringInfo(&result, ", line %d", line);
	if (member != NULL)
		appendStringInfo(&result, "%s %s", line > 0 ? " of" : ", in", obs_definition_text(member));
	appendStringInfo(&result, ": %s", text);
	return result.data;
}

static char *
locate_note(const ObsDefinition *definition, const ObsImportNote *note)
{
	return locate(definition, note->member, note->line, obs_definition_text(note->text));
}

void
obs_definition_fail(ObsDefinition *definition, int line, const char *text)
{
	if (definition->problem == NULL)
		definition->problem = locate(definition, NULL, line, text);
}

static void
add_message(ObsDefinition *definition, int level, const char *text)
{
	ObsDefinitionMessage *message = palloc(sizeof(ObsDefinitionMessage));

	*message = (ObsDefinitionMessage){level, text};
	definition->messages = lappend(definition->messages, message);
}

void
obs_definition_tell(ObsDefinition *definition, int level, int line, const char *text)
{
	add_message(definition, level, locate(definition, NULL, line, text));
}

static const char *
layout_file_name(const ObsDefinition *definition)
{
	return obs_definition_path_text(last_dir_separator(definition->path) + 1);
}

ObsDefinition *
obs_definition_begin(const ObsImportRequest *request, const char *path, const ObsImportTable *table)
{
	ObsDefinition *definition = palloc0(sizeof(ObsDefinition));

	*definition = (ObsDefinition){request, path, table, .ccsid = request->options.ccsid};
	if (table->name != NULL)
		definition->own_name = obs_definition_text(table->name);
	else if (path != NULL)
	{
		const char *file = layout_file_name(definition);
		size_t length = strcspn(file, request->kind->name_ends_at);

		definition->own_name = length > 0 ? pnstrdup(file, length) : NULL;
	}

	definition->spelt = request->table != NULL ? request->table : definition->own_name;
	if (definition->spelt == NULL && table->problem == NULL && table->record_name != NULL)
		definition->spelt = obs_definition_text(table->record_name);
	if (definition->spelt != NULL)
		definition->name = obs_definition_fold_name(definition->spelt);

	if (table->problem != NULL)
		definition->problem = locate_note(definition, table->problem);
	else if (definition->name == NULL)
		obs_definition_fail(definition, 0,
							"The layout does not name its table. Set the option table.");
	return definition;
}

/* The layout file's name without its ending, or NULL. */
static const char *
layout_stem(const ObsDefinition *definition)
{
	if (definition->path == NULL)
		return NULL;

	const char *file = layout_file_name(definition);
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
		add_message(definition, WARNING, locate_note(definition, note));
		unlisted--;
	}
	if (unlisted > 0)
		obs_definition_tell(definition, WARNING, 0, psprintf("Warnings not shown: %d.", unlisted));
	add_options(definition);
	obs_definition_add_columns(definition);
	if (definition->problem == NULL)
		obs_definition_advise(definition);
}

void
obs_definition_leave_out(ObsDefinition *definition)
{
	Assert(definition->problem != NULL && definition->table->file_type != OBS_IMPORT_PHYSICAL);
	definition->messages = NIL;
	add_message(
		definition, NOTICE,
		psprintf("%s This %s file is left out.", definition->problem,
				 definition->table->file_type == OBS_IMPORT_LOGICAL ? "logical" : "device"));
}
