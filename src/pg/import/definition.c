/*
 * definition.c
 *		An imported table's name, and the messages about it.
 *
 * A definition is made in two steps. The first only names the table, so that one which LIMIT TO or
 * EXCEPT leaves out costs nothing more. The second, in complete.c, adds all else. Nothing is
 * reported from here: messages and the first problem are kept in the definition, each with the
 * layout's name and line before it.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "parser/scansup.h"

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

char *
obs_definition_fold(const char *name)
{
	char *folded = downcase_identifier(name, (int) strlen(name), false, false);

	for (char *dash = folded; (dash = strchr(dash, '-')) != NULL;)
		*dash = '_';
	return folded;
}

char *
obs_definition_cut_name(const char *name, const char *suffix)
{
	int room = NAMEDATALEN - 1 - (int) strlen(suffix);

	return psprintf("%s%s", pnstrdup(name, pg_mbcliplen(name, (int) strlen(name), room)), suffix);
}

char *
obs_definition_fold_name(const char *name)
{
	return obs_definition_cut_name(obs_definition_fold(name), "");
}

const char *
obs_definition_item_name(const ObsImportRequest *request, const char *utf8)
{
	const char *name = obs_definition_fold(obs_definition_text(utf8));
	const char *shortest = name;
	ListCell *cell;

	foreach(cell, request->prefixes)
	{
		const char *prefix = obs_definition_fold(lfirst(cell));
		size_t length = strlen(prefix);

		if (strncmp(name, prefix, length) != 0)
			continue;

		const char *rest = name + length + (name[length] == '_');

		if (*rest != '\0' && rest > shortest)
			shortest = rest;
	}
	return shortest;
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

char *
obs_definition_locate(const ObsDefinition *definition, const ObsImportNote *note)
{
	return locate(definition, note->member, note->line, obs_definition_text(note->text));
}

void
obs_definition_fail(ObsDefinition *definition, int line, const char *text)
{
	if (definition->problem == NULL)
		definition->problem = locate(definition, NULL, line, text);
}

void
obs_definition_add_message(ObsDefinition *definition, int level, const char *text)
{
	ObsDefinitionMessage *message = palloc(sizeof(ObsDefinitionMessage));

	*message = (ObsDefinitionMessage){level, text};
	definition->messages = lappend(definition->messages, message);
}

void
obs_definition_tell(ObsDefinition *definition, int level, int line, const char *text)
{
	obs_definition_add_message(definition, level, locate(definition, NULL, line, text));
}

const char *
obs_definition_file_name(const ObsDefinition *definition)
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
		const char *file = obs_definition_file_name(definition);
		size_t length = strcspn(file, request->kind->name_ends_at);

		definition->own_name = length > 0 ? pnstrdup(file, length) : NULL;
	}

	definition->spelt = request->table != NULL ? request->table : definition->own_name;
	if (definition->spelt == NULL && table->problem == NULL && table->record_name != NULL &&
		table->type_name == NULL)
		definition->spelt = obs_definition_text(table->record_name);
	if (definition->spelt != NULL)
		definition->name = obs_definition_fold_name(definition->spelt);

	if (definition->name != NULL && table->type_name != NULL)
		definition->name =
			obs_definition_cut_name(psprintf("%s_%s", definition->name,
											 obs_definition_item_name(request, table->type_name)),
									"");

	if (table->problem != NULL)
		definition->problem = obs_definition_locate(definition, table->problem);
	else if (definition->name == NULL)
		obs_definition_fail(definition, 0,
							"The layout does not name its table. Set the option table.");
	return definition;
}

void
obs_definition_leave_out(ObsDefinition *definition)
{
	Assert(definition->problem != NULL && definition->table->file_type != OBS_IMPORT_PHYSICAL);
	definition->messages = NIL;
	obs_definition_add_message(
		definition, NOTICE,
		psprintf("%s This %s file is left out.", definition->problem,
				 definition->table->file_type == OBS_IMPORT_LOGICAL ? "logical" : "device"));
}
