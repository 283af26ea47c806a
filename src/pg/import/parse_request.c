/*
 * parse_request.c
 *		Checks an import's kind of layout and its options, and makes its request of them.
 *
 * An option is either the import's own, such as layout, or a table option. Table options are
 * checked by the same code as in CREATE FOREIGN TABLE, over the server's defaults, and kept to be
 * written on every table. Those that the kind of layout implies are added to them.
 */
#include "postgres.h"

#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/varlena.h"

#include "pg/import/parse_request.h"
#include "pg/import/request_lists.h"
#include "pg/import/rules.h"
#include "pg/layout/option_list.h"

/* A macro, and not plain initializers, so that leaving out a property does not compile. */
#define KIND(name, parse, format, ibmi, names_tables, name_ends_at, endings, is_cobol, long_names) \
	{                                                                                              \
		name, parse, OBS_FORMAT_##format, ibmi, names_tables, name_ends_at, endings, is_cobol,     \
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

/* Suggests one of the import's own options, which the check of table options does not know. */
static void
refuse_misspelling(const char *name)
{
	static const char *const own[] = {"layout",	   "layout_ccsid", "layout_path",	"table",
									  "redefines", "replacing",	   "match",			"long_names",
									  "columns",   "strip_prefix", "record_prefix", "fillers",
									  "occurs_as", "type_field",   "record_types",	"parents"};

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

/* False for the first keyword, and true for the second. */
static bool
parse_choice(const char *name, const char *value, const char *first, const char *second)
{
	if (!obs_keyword_is(value, first) && !obs_keyword_is(value, second))
		obs_refuse_option_value(name, value, psprintf("Valid values are: %s, %s.", first, second));
	return obs_keyword_is(value, second);
}

static const char *
require_absolute(const char *name, const char *path)
{
	if (!is_absolute_path(path))
		obs_refuse_option_value(name, path, "It must be an absolute path on the server.");
	return path;
}

/* The options that only a copybook has. Those of record types are read once all are known. */
static bool
apply_cobol_option(ObsImportRequest *request, const char *name, const char *value)
{
	if (strcmp(name, "redefines") == 0)
		request->redefines = value;
	else if (strcmp(name, "replacing") == 0)
		request->replacing = value;
	else if (strcmp(name, "type_field") == 0)
		request->type_field = obs_trimmed(value);
	else if (strcmp(name, "record_types") != 0 && strcmp(name, "parents") != 0)
		return false;

	if (!request->kind->is_cobol)
		obs_refuse_option_value(name, value,
								strcmp(name, "replacing") == 0 ? "Only copybooks have REPLACING."
															   : "Only copybooks have REDEFINES.");
	return true;
}

/* False if the option is not one of the import's own. */
static bool
apply_own_option(ObsImportRequest *request, const char *name, const char *value)
{
	ListCell *cell;

	if (strcmp(name, "layout") == 0)
		request->layout = require_absolute(name, value);
	else if (strcmp(name, "layout_path") == 0)
		foreach(cell, obs_list_parse(name, value))
			request->layout_path = lappend(
				request->layout_path,
				psprintf("%s/", require_absolute(name, ((ObsListItem *) lfirst(cell))->text)));
	else if (strcmp(name, "table") == 0)
	{
		request->table = obs_trimmed(value);
		if (request->table[0] == '\0')
			obs_refuse_option_value(name, value, "A table needs a name.");
	}
	else if (strcmp(name, "strip_prefix") == 0)
		foreach(cell, obs_list_parse(name, value))
			request->prefixes =
				lappend(request->prefixes, pstrdup(((ObsListItem *) lfirst(cell))->text));
	else if (strcmp(name, "layout_ccsid") == 0)
		request->layout_ccsid = obs_parse_ccsid(name, value);
	else if (strcmp(name, "long_names") == 0)
		request->long_names = parse_long_names(request, value);
	else if (strcmp(name, "match") == 0)
		request->matches = obs_import_parse_matches(name, value);
	else if (strcmp(name, "record_prefix") == 0)
		request->record_prefix = obs_parse_integer(name, value, 0, OBS_IMPORT_MAX_RECORD - 1);
	else if (strcmp(name, "fillers") == 0)
		request->keep_fillers = parse_choice(name, value, "skip", "keep");
	else if (strcmp(name, "occurs_as") == 0)
		request->occurs_as_rows = parse_choice(name, value, "arrays", "rows");
	else
		return strcmp(name, "columns") == 0 || apply_cobol_option(request, name, value);
	return true;
}

static void
apply_option(ObsImportRequest *request, DefElem *option)
{
	if (apply_own_option(request, option->defname, defGetString(option)))
		return;
	if (!obs_is_table_option(option->defname))
		refuse_misspelling(option->defname);
	request->table_options = lappend(request->table_options, option);
}

static void
read_record_types(ObsImportRequest *request, List *given)
{
	const char *types = obs_import_get_option(given, "record_types");
	const char *parents = obs_import_get_option(given, "parents");

	if (types == NULL && parents == NULL && request->type_field == NULL)
		return;
	if (types == NULL || request->type_field == NULL)
		ereport(ERROR, (errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
						errmsg("an import of several record types needs the option \"%s\"",
							   types == NULL ? "record_types" : "type_field"),
						errhint("Give type_field 'REC-TYPE' and record_types 'HEADER=H; DETAIL=D', "
								"with the copybook's names.")));
	request->record_types = obs_import_parse_types(types, parents);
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

	if (obs_import_get_option(*options, "format") == NULL && format != OBS_FORMAT_JOURNAL)
	{
		if (request->kind->format == OBS_FORMAT_PLAIN)
			obs_import_add_option(options, "format", "plain");
		else if (format != OBS_FORMAT_OSB)
			obs_import_add_option(options, "format", "osb");
	}
	if (request->kind->ibmi && obs_import_get_option(*options, "float_format") == NULL)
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

		if (obs_import_get_option(seen, option->defname) != NULL)
			ereport(ERROR, (errcode(ERRCODE_DUPLICATE_OBJECT),
							errmsg("option \"%s\" is given more than once", option->defname)));
		seen = lappend(seen, option);
		apply_option(request, option);
		obs_options_apply(&request->options, request->table_options, ForeignTableRelationId);
	}
	add_implied_options(request);
	obs_options_apply(&request->options, request->table_options, ForeignTableRelationId);
	check_journal_options(&request->options);
	read_record_types(request, given);
	if (obs_import_get_option(given, "columns") != NULL)
		request->rules = obs_rules_parse(request, obs_import_get_option(given, "columns"));
	return request;
}
