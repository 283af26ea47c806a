/*
 * definition.c
 *		An imported table's name and options, and the messages about it.
 *
 * A draft is made in two steps. The first only names the table, so that one which LIMIT TO or
 *EXCEPT leaves out costs nothing more. The second adds the table's options, then its columns, which
 *depend on them, and then the advice about those columns. Nothing is reported from here: messages
 *and the first problem are kept in the draft, each with the layout's name and line before it.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"

#include "pg/import/definition.h"
#include "pg/value/charset.h"

char *
obs_draft_text(const char *utf8)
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
obs_draft_path_text(const char *path)
{
	return pg_verifymbstr(path, (int) strlen(path), true) ? path : obs_draft_text(path);
}

/* Puts the layout's path, the table's name and the place in the layout before a message. */
static char *
locate(const ObsDraft *draft, const char *member, int line, const char *text)
{
	StringInfoData result;

	initStringInfo(&result);
	appendStringInfoString(&result,
						   draft->path != NULL ? obs_draft_path_text(draft->path) : "layout");
	if (draft->name != NULL)
		appendStringInfo(&result, " (table %s)", draft->name);
	if (line > 0)
		appendStringInfo(&result, ", line %d", line);
	if (member != NULL)
		appendStringInfo(&result, "%s %s", line > 0 ? " of" : ", in", obs_draft_text(member));
	appendStringInfo(&result, ": %s", text);
	return result.data;
}

static char *
locate_note(const ObsDraft *draft, const ObsImportNote *note)
{
	return locate(draft, note->member, note->line, obs_draft_text(note->text));
}

void
obs_draft_fail(ObsDraft *draft, int line, const char *text)
{
	if (draft->problem == NULL)
		draft->problem = locate(draft, NULL, line, text);
}

static void
add_message(ObsDraft *draft, int level, const char *text)
{
	ObsDraftMessage *message = palloc(sizeof(ObsDraftMessage));

	*message = (ObsDraftMessage){level, text};
	draft->messages = lappend(draft->messages, message);
}

void
obs_draft_tell(ObsDraft *draft, int level, int line, const char *text)
{
	add_message(draft, level, locate(draft, NULL, line, text));
}

static const char *
layout_file_name(const ObsDraft *draft)
{
	return obs_draft_path_text(last_dir_separator(draft->path) + 1);
}

ObsDraft *
obs_draft_begin(const ObsImportRequest *request, const char *path, const ObsImportTable *table)
{
	ObsDraft *draft = palloc0(sizeof(ObsDraft));

	*draft = (ObsDraft){request, path, table, .ccsid = request->options.ccsid};
	if (table->name != NULL)
		draft->own_name = obs_draft_text(table->name);
	else if (path != NULL)
	{
		const char *file = layout_file_name(draft);
		size_t length = strcspn(file, request->kind->name_ends_at);

		draft->own_name = length > 0 ? pnstrdup(file, length) : NULL;
	}

	draft->spelt = request->table != NULL ? request->table : draft->own_name;
	if (draft->spelt == NULL && table->problem == NULL && table->record_name != NULL)
		draft->spelt = obs_draft_text(table->record_name);
	if (draft->spelt != NULL)
		draft->name = obs_draft_fold_name(draft->spelt);

	if (table->problem != NULL)
		draft->problem = locate_note(draft, table->problem);
	else if (draft->name == NULL)
		obs_draft_fail(draft, 0, "The layout does not name its table. Set the option table.");
	return draft;
}

/* The layout file's name without its ending, or NULL. */
static const char *
layout_stem(const ObsDraft *draft)
{
	if (draft->path == NULL)
		return NULL;

	const char *file = layout_file_name(draft);
	const char *point = strrchr(file, '.');

	return point != NULL ? pnstrdup(file, point - file) : file;
}

/* Fills in {table} and {layout}. A name from a layout must not be able to lead to another file. */
static char *
substitute_names(ObsDraft *draft, const char *filename)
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
		const char *name = is_table ? draft->spelt : layout_stem(draft);
		const char *why = name != NULL ? obs_import_check_name(name) : "the layout is no file";

		if (why != NULL)
			obs_draft_fail(draft, 0, psprintf("Cannot fill in %s in filename: %s.", mark, why));
		else
			appendStringInfoString(&result, name);
		filename += strlen(mark);
	}
	return result.data;
}

/* Takes the CCSID that the cards' character set suggests, unless the user has set one. */
static void
choose_ccsid(ObsDraft *draft)
{
	const ObsImportTable *table = draft->table;

	if (table->character_set == NULL || obs_import_is_told(draft->request, "ccsid"))
		return;

	const char *name = obs_draft_text(table->character_set);

	if (table->suggested_ccsid == 0)
	{
		obs_draft_tell(draft, WARNING, 0,
					   psprintf("Character set %s is not known, so text is read as CCSID %d. If "
								"that is wrong, set the option ccsid.",
								name, draft->ccsid));
		return;
	}
	draft->ccsid = table->suggested_ccsid;
	obs_import_add_option(&draft->options, "ccsid", psprintf("%d", draft->ccsid));
	obs_draft_tell(draft, NOTICE, 0,
				   psprintf("Character set %s is taken as CCSID %d.", name, draft->ccsid));
}

static void
add_options(ObsDraft *draft)
{
	const ObsImportRequest *request = draft->request;
	const char *filename = NULL;
	ListCell *cell;

	foreach(cell, request->table_options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const char *value = defGetString(option);

		if (strcmp(option->defname, "filename") == 0)
			value = filename = substitute_names(draft, value);
		obs_import_add_option(&draft->options, option->defname, value);
	}
	choose_ccsid(draft);
	if (draft->table->decimal_comma && !obs_import_is_given(request, "decimal_point"))
		obs_import_add_option(&draft->options, "decimal_point", "comma");
	if (request->options.format == OBS_FORMAT_JOURNAL)
	{
		obs_draft_add_journal_options(draft);
		return;
	}
	if (!obs_import_is_told(request, "record_length"))
		obs_import_add_option(&draft->options, "record_length",
							  psprintf("%d", draft->table->record_length));
	if (request->kind->format == OBS_FORMAT_OSB && draft->table->framing != OBS_IMPORT_FIXED &&
		!obs_import_is_told(request, "record_format") && draft->problem == NULL)
		obs_draft_find_framing(draft, filename);

	/* Cards that say "fixed" overrule a server's default, but not the import's own option. */
	if (draft->table->framing == OBS_IMPORT_FIXED && request->options.record_format != OBS_UNSET &&
		request->options.record_format != OBS_FIXED &&
		!obs_option_given(&request->options, "record_format"))
		obs_import_add_option(&draft->options, "record_format", "fixed");
}

void
obs_draft_complete(ObsDraft *draft)
{
	int unlisted = draft->table->warning_count;

	if (draft->problem != NULL)
		return;
	for (const ObsImportNote *note = draft->table->warnings; note != NULL; note = note->next)
	{
		add_message(draft, WARNING, locate_note(draft, note));
		unlisted--;
	}
	if (unlisted > 0)
		obs_draft_tell(draft, WARNING, 0, psprintf("Warnings not shown: %d.", unlisted));
	add_options(draft);
	obs_draft_add_columns(draft);
	if (draft->problem == NULL)
		obs_draft_advise(draft);
}

void
obs_draft_leave_out(ObsDraft *draft)
{
	Assert(draft->problem != NULL && draft->table->file_type != OBS_IMPORT_PHYSICAL);
	draft->messages = NIL;
	add_message(draft, NOTICE,
				psprintf("%s This %s file is left out.", draft->problem,
						 draft->table->file_type == OBS_IMPORT_LOGICAL ? "logical" : "device"));
}
