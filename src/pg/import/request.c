/*
 * request.c
 *		What an import asks for: the kind of layout, and its options, checked.
 *
 * An option is either the import's own, such as layout, or a table option. Table options are
 * checked by the same code as in CREATE FOREIGN TABLE, over the server's defaults, and kept to be
 * written on every table. Those that the kind of layout implies are added to them.
 */
#include "postgres.h"

#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/varlena.h"

#include "pg/import/request.h"
#include "pg/layout/option_list.h"

/* A macro, and not plain initializers, so that leaving out a property does not compile. */
#define KIND(name, parse, format, ibmi, names_tables, name_ends_at, endings, redefines,            \
			 long_names)                                                                           \
	{                                                                                              \
		name, parse, OBS_FORMAT_##format, ibmi, names_tables, name_ends_at, endings, redefines,    \
			long_names                                                                             \
	}

static const ObsImportKind kinds[] = {
	KIND("cards", obs_cards_parse, OSB, false, true, ".", NULL, false, false),
	KIND("dds", obs_dds_parse, PLAIN, true, false, ".-", "pf dds mbr txt", false, false),
	KIND("dspffd", obs_dspffd_parse, PLAIN, true, true, ".", NULL, false, true),
	KIND("copybook", obs_copybook_parse, PLAIN, false, false, ".", "cpy copy cob cbl txt", true,
		 false),
};

static const ObsImportKind *
find_kind(const char *name)
{
	StringInfoData names;

	initStringInfo(&names);
	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		if (obs_keyword_is(name, kinds[i].name))
			return &kinds[i];
		appendStringInfo(&names, "%s%s",
						 i == 0					   ? ""
						 : i + 1 < lengthof(kinds) ? ", "
												   : " and ",
						 kinds[i].name);
	}
	ereport(ERROR,
			(errcode(ERRCODE_FDW_SCHEMA_NOT_FOUND), errmsg("\"%s\" is not a kind of layout", name),
			 errhint("The kinds are %s.", names.data)));
}

static bool
has_option(List *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return true;
	return false;
}

bool
obs_import_is_given(const ObsImportRequest *request, const char *option)
{
	return has_option(request->table_options, option);
}

bool
obs_import_is_told(const ObsImportRequest *request, const char *option)
{
	return obs_import_is_given(request, option) || has_option(request->server->options, option);
}

void
obs_import_add_option(List **options, const char *name, const char *value)
{
	*options =
		lappend(*options, makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1));
}

/* How many bytes come before the first "mark" that is outside double quotes. */
static size_t
span_unquoted(const char *text, char mark)
{
	bool quoted = false;
	size_t length = 0;

	for (; text[length] != '\0' && (quoted || text[length] != mark); length++)
		quoted ^= text[length] == '"';
	return length;
}

/* Splits "field=value,...;field=..." into ObsImportMatches. */
static List *
parse_matches(const char *value)
{
	List *matches = NIL;

	do
	{
		size_t length = span_unquoted(value, ';');
		char *condition = pnstrdup(value, length);
		ObsImportMatch *match = palloc(sizeof(ObsImportMatch));
		ObsListItem field;

		(void) obs_list_parse_condition("match", condition, &field);
		match->field = field.text;
		/* The name's quotes, if it has any, come first; it may hold a "=" only within them. */
		match->values = obs_trimmed(field.quoted ? condition + span_unquoted(condition, '=') + 1
												 : strchr(condition, '=') + 1);
		matches = lappend(matches, match);
		value += length + (value[length] == ';');
	} while (value[strspn(value, " ")] != '\0');
	return matches;
}

/* Suggests one of the import's own options, which the check of table options does not know. */
static void
refuse_misspelling(const char *name)
{
	static const char *const own[] = {"layout",	   "layout_ccsid", "table",
									  "redefines", "match",		   "long_names"};

	for (size_t i = 0; i < lengthof(own); i++)
		if (varstr_levenshtein(name, (int) strlen(name), own[i], (int) strlen(own[i]), 1, 1, 1,
							   true) <= 2)
			ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
							errmsg("invalid option \"%s\"", name),
							errhint("Perhaps you meant the option \"%s\".", own[i])));
}

static bool
parse_long_names(const ObsImportRequest *request, const char *value)
{
	const char *word = obs_trimmed(value);
	bool wanted;

	if (!parse_bool(word + (*word == '*'), &wanted))
		obs_refuse_option_value("long_names", value, "Valid values are: true, false.");
	if (wanted && !request->kind->has_long_names)
		obs_refuse_option_value("long_names", value, "Only DSPFFD has names that are cut short.");
	return wanted;
}

static void
apply_option(ObsImportRequest *request, DefElem *option)
{
	const char *name = option->defname;
	const char *value = defGetString(option);

	if (strcmp(name, "layout") == 0)
	{
		if (!is_absolute_path(value))
			obs_refuse_option_value(name, value, "It must be an absolute path on the server.");
		request->layout = value;
	}
	else if (strcmp(name, "table") == 0)
	{
		request->table = obs_trimmed(value);
		if (request->table[0] == '\0')
			obs_refuse_option_value(name, value, "A table needs a name.");
	}
	else if (strcmp(name, "redefines") == 0)
	{
		if (!request->kind->has_redefines)
			obs_refuse_option_value(name, value, "Only copybooks have REDEFINES.");
		request->redefines = pg_server_to_any(value, (int) strlen(value), PG_UTF8);
	}
	else if (strcmp(name, "layout_ccsid") == 0)
		request->layout_ccsid = obs_parse_ccsid(name, value);
	else if (strcmp(name, "long_names") == 0)
		request->long_names = parse_long_names(request, value);
	else if (strcmp(name, "match") == 0)
		request->matches = parse_matches(value);
	else
	{
		if (!obs_is_table_option(name))
			refuse_misspelling(name);
		request->table_options = lappend(request->table_options, option);
	}
}

/*
 * Adds the format and float_format that the kind of layout implies, unless the import gives them.
 * They overrule the server's defaults, which are meant for tables of any kind. The exception is a
 * server with format 'journal', since every kind of layout can describe a journal's images.
 */
static void
add_implied_options(ObsImportRequest *request)
{
	ObsFormat format = request->options.format;
	List **options = &request->table_options;

	if (!has_option(*options, "format") && format != OBS_FORMAT_JOURNAL)
	{
		if (request->kind->format == OBS_FORMAT_PLAIN)
			obs_import_add_option(options, "format", "plain");
		else if (format != OBS_FORMAT_OSB)
			obs_import_add_option(options, "format", "osb");
	}
	if (request->kind->ibmi && !has_option(*options, "float_format"))
		obs_import_add_option(options, "float_format", "ieee");
}

static void
check_journal_options(const ObsOptions *options)
{
	bool journal = options->format == OBS_FORMAT_JOURNAL;

	if (journal && options->outfilfmt == OBS_UNSET)
		ereport(ERROR,
				(errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
				 errmsg("a journal needs the option \"outfilfmt\""),
				 errhint("Give what was typed on DSPJRN, such as '*TYPE3', or ask obs_probe().")));
	if (!journal && options->outfilfmt != OBS_UNSET)
		ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
						errmsg("the option \"outfilfmt\" is for journals"),
						errhint("Set the option format to 'journal'.")));
}

ObsImportRequest *
obs_import_request(const char *kind, ForeignServer *server, List *given)
{
	ObsImportRequest *request = palloc0(sizeof(ObsImportRequest));
	List *seen = NIL;
	ListCell *cell;

	request->kind = find_kind(kind);
	request->server = server;
	request->layout_ccsid = OBS_CCSID_UTF8;
	obs_options_init(&request->options);
	obs_options_apply(&request->options, server->options, ForeignServerRelationId);
	foreach(cell, given)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (has_option(seen, option->defname))
			ereport(ERROR, (errcode(ERRCODE_DUPLICATE_OBJECT),
							errmsg("option \"%s\" is given more than once", option->defname)));
		seen = lappend(seen, option);
		apply_option(request, option);
		obs_options_apply(&request->options, request->table_options, ForeignTableRelationId);
	}
	add_implied_options(request);
	obs_options_apply(&request->options, request->table_options, ForeignTableRelationId);
	check_journal_options(&request->options);
	return request;
}
