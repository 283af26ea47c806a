/*
 * options.c
 *		The options of servers, tables and columns: one table drives validation, defaults and hints.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "core/codec/ccsid.h"
#include "core/codec/datetime.h"
#include "core/frame/compression.h"
#include "pg/layout/option_list.h"
#include "pg/layout/options.h"
#include "pg/layout/span.h"
#include "pg/layout/syntax.h"
#include "pg/value/charset.h"

/* Where an option may be set */
#define SERVER 1
#define TABLE 2
#define COLUMN 4

/* The parsers of keywords and numbers store an int, whichever enum the member has. */
StaticAssertDecl(sizeof(ObsFormat) == sizeof(int), "enums are as wide as int");

typedef struct Option Option;
typedef void (*OptionParser)(const Option *option, const char *value, void *member);

struct Option
{
	const char *name;
	int levels;
	size_t member; /* in ObsOptions */
	OptionParser parse;
	int initial; /* of an int member */
	int min;
	int max;
	const char *keywords[7]; /* "a|b" is the keyword a with the alias b */
};

static void
parse_keyword(const Option *option, const char *value, void *member)
{
	StringInfoData valid;

	initStringInfo(&valid);
	for (int i = 0; option->keywords[i]; i++)
	{
		const char *alias = strchr(option->keywords[i], '|');
		char *keyword = pnstrdup(option->keywords[i], strcspn(option->keywords[i], "|"));

		if (obs_keyword_is(value, keyword) || (alias && obs_keyword_is(value, alias + 1)))
		{
			*(int *) member = option->min + i;
			return;
		}
		appendStringInfo(&valid, "%s%s", i > 0 ? ", " : "", keyword);
	}
	obs_refuse_option_value(option->name, value, psprintf("Valid values are: %s.", valid.data));
}

static void
parse_integer(const Option *option, const char *value, void *member)
{
	*(int *) member = obs_parse_integer(option->name, value, option->min, option->max);
}

static void
parse_boolean(const Option *option, const char *value, void *member)
{
	char *word = obs_trimmed(value);
	bool result;

	if (!parse_bool(word + (*word == '*'), &result))
		obs_refuse_option_value(option->name, value, "Valid values are: true, false.");
	*(int *) member = result;
}

static void
parse_string(const Option *option, const char *value, void *member)
{
	*(const char **) member = value;
}

static void
parse_path(const Option *option, const char *value, void *member)
{
	if (!is_absolute_path(value))
		obs_refuse_option_value(option->name, value, "It must be an absolute path on the server.");
	if (strlen(value) >= MAXPGPATH)
		obs_refuse_option_value(option->name, value, "The path is too long.");
	parse_string(option, value, member);
}

int
obs_parse_ccsid(const char *option, const char *text)
{
	static const char *const prefixes[] = {"cp", "ibm-", "ibm", "windows-"};
	const char *digits = obs_trimmed(text);
	bool windows = pg_ascii_tolower(*digits) == 'w';

	for (size_t i = 0; i < lengthof(prefixes); i++)
		if (pg_strncasecmp(digits, prefixes[i], strlen(prefixes[i])) == 0)
		{
			digits += strlen(prefixes[i]);
			break;
		}
	if (*digits == '\0' || digits[strspn(digits, "0123456789")] != '\0')
		obs_refuse_option_value(option, text,
								"A CCSID is a number, such as 37 (EBCDIC), 819 (Latin-1) or 1208 "
								"(UTF-8).");

	int ccsid = obs_parse_integer(option, digits, 1, 65535);

	if (windows && (ccsid = obs_ccsid_of_windows_page(ccsid)) == 0)
		obs_refuse_option_value(option, text,
								"The Windows pages are 874, 932, 936, 949, 950, and 1250 to 1258.");
	return obs_charset_get(ccsid, false, false)->ccsid;
}

static void
parse_ccsid(const Option *option, const char *value, void *member)
{
	ObsOptions *options = (ObsOptions *) ((char *) member - option->member);

	options->ccsid = obs_parse_ccsid(option->name, value);
	options->ccsid_may_mean_windows = pg_strncasecmp(obs_trimmed(value), "cp", 2) == 0 &&
									  obs_ccsid_of_windows_page(options->ccsid) > OBS_WINDOWS_PAGE;
}

static void
parse_syntax(const Option *option, const char *value, void *member)
{
	StringInfoData valid;

	initStringInfo(&valid);
	for (int i = 0; i < OBS_SYNTAX_COUNT; i++)
	{
		const ObsSyntax *syntax = &obs_syntaxes[i];

		if (obs_keyword_is(value, syntax->name) ||
			(syntax->alias && obs_keyword_is(value, syntax->alias)))
		{
			*(const ObsSyntax **) member = syntax;
			return;
		}
		appendStringInfo(&valid, "%s%s", i > 0 ? ", " : "", syntax->name);
	}
	obs_refuse_option_value(option->name, value, psprintf("Valid values are: %s.", valid.data));
}

static void
parse_journal_length(const Option *option, const char *value, void *member)
{
	const char *problem = option->member == offsetof(ObsOptions, entdtalen)
							  ? obs_journal_parse_entdtalen(value, member)
							  : obs_journal_parse_nullindlen(value, member);

	if (problem)
		obs_refuse_option_value(option->name, value, problem);
}

/* The rest can only be resolved with the whole column in view, so here their form is checked. */

static void
parse_list(const Option *option, const char *value, void *member)
{
	(void) obs_list_parse(option->name, value);
	parse_string(option, value, member);
}

static void
parse_time(const Option *option, const char *value, void *member)
{
	(void) obs_parse_span_time(option->name, value);
	parse_string(option, value, member);
}

static void
parse_entry(const Option *option, const char *value, void *member)
{
	char kind[4];

	obs_parse_entry_kind(value, kind);
	parse_string(option, value, member);
}

static void
parse_null_equivalent(const Option *option, const char *value, void *member)
{
	List *items = obs_list_parse(option->name, value);
	ListCell *cell;

	foreach(cell, items)
	{
		const ObsListItem *item = lfirst(cell);
		const char *text = item->text;
		ObsDecimal number;

		if (item->quoted)
			continue;
		if (obs_keyword_is(text, "novalue") && list_length(items) > 1)
			obs_refuse_option_value(option->name, value, "The item novalue must stand alone.");
		if (!obs_keyword_is(text, "novalue") && !obs_keyword_is(text, "lowest") &&
			!obs_item_is_highest(text) && !obs_keyword_is(text, "blanks") &&
			!obs_item_is_hex(text) && obs_decimal_parse(text, strlen(text), 0, &number) != OBS_OK)
			obs_refuse_option_value(option->name, value,
									"Valid items are: lowest, highest, novalue, blanks, a number, "
									"bytes such as 0xFF, and text in double quotes.");
	}
	parse_string(option, value, member);
}

/* An empty list, which a table can use to overrule its server's, is kept as NULL. */
static void
parse_null_fill(const Option *option, const char *value, void *member)
{
	bool nothing = *obs_trimmed(value) == '\0' || obs_keyword_is(value, "none");
	ListCell *cell;

	foreach(cell, nothing ? NIL : obs_list_parse(option->name, value))
	{
		const char *item = ((ObsListItem *) lfirst(cell))->text;

		if (!obs_keyword_is(item, "blanks") && !obs_keyword_is(item, "0x00") &&
			!obs_keyword_is(item, "0xFF"))
			obs_refuse_option_value(option->name, value, "Valid items are: blanks, 0x00, 0xFF.");
	}
	parse_string(option, nothing ? NULL : value, member);
}

static void
parse_condition(const Option *option, const char *value, void *member)
{
	ObsListItem column;

	(void) obs_list_parse_condition(option->name, value, &column);
	parse_string(option, value, member);
}

static void
parse_counts(const Option *option, const char *value, void *member)
{
	int counts[MAXDIM];

	(void) obs_list_parse_counts(option->name, value, counts, MAXDIM);
	parse_string(option, value, member);
}

static void
parse_datetime_format(const Option *option, const char *value, void *member)
{
	ObsDatetimeFormat format;
	const char *problem = obs_datetime_compile(value, OBS_TIMESTAMP, &format);

	if (problem && obs_datetime_compile(value, OBS_TIME, &format))
		obs_refuse_option_value(option->name, value, problem);
	parse_string(option, value, member);
}

#define MIB OBS_MAX_RECORD_LENGTH
#define SHARED (SERVER | TABLE)
#define ANYWHERE (SERVER | TABLE | COLUMN)

static const Option known_options[] = {
#define OPTION(name, levels, type, member, ...)                                                    \
	{name, levels, offsetof(ObsOptions, member), __VA_ARGS__},
#include "pg/layout/option_table.h"
#undef OPTION
};

/* A keyword's member is its index in the list, so the lists follow these enums. */
StaticAssertDecl(OBS_FORMAT_OSB == 0 && OBS_FORMAT_PLAIN == 1 && OBS_FORMAT_JOURNAL == 2, "format");
StaticAssertDecl(OBS_FIXED == 0 && OBS_RDW == 1 && OBS_BDW == 2 && OBS_LINES == 3 &&
					 OBS_COMPUTED == 4 && OBS_LENGTH_FIELD == 5,
				 "record_format");
StaticAssertDecl(OBS_COMPRESSION_NONE == 1 && OBS_COMPRESSION_GZIP == 2 &&
					 OBS_COMPRESSION_ZSTD == 3,
				 "compression");
StaticAssertDecl(OBS_ON_ERROR_STOP == 0 && OBS_ON_ERROR_IGNORE == 1 && OBS_ON_ERROR_SET_NULL == 2,
				 "on_error");
StaticAssertDecl(OBS_LOG_DEFAULT == 0 && OBS_LOG_VERBOSE == 1 && OBS_LOG_SILENT == 2,
				 "log_verbosity");
StaticAssertDecl(OBS_LINE_END_ANY == 0 && OBS_LINE_END_LF == 1 && OBS_LINE_END_CRLF == 2 &&
					 OBS_LINE_END_NL == 3,
				 "line_end");
StaticAssertDecl(OBS_BLANK_ERROR == 0 && OBS_BLANK_NULL == 1 && OBS_BLANK_ZERO == 2,
				 "blank_decimal");
StaticAssertDecl(OBS_BLANK_BINARY_VALUE == 0 && OBS_BLANK_BINARY_WARN == 1 &&
					 OBS_BLANK_BINARY_NULL == 2 && OBS_BLANK_BINARY_ERROR == 3,
				 "blank_binary");
StaticAssertDecl(OBS_SIGN_TRAILING == 0 && OBS_SIGN_LEADING == 1 &&
					 OBS_SIGN_TRAILING_SEPARATE == 2 && OBS_SIGN_LEADING_SEPARATE == 3 &&
					 OBS_SIGN_UNSIGNED == 4,
				 "sign");

void
obs_options_init(ObsOptions *options)
{
	memset(options, 0, sizeof(*options));
	for (size_t i = 0; i < lengthof(known_options); i++)
		if (known_options[i].initial != 0)
			*(int *) ((char *) options + known_options[i].member) = known_options[i].initial;
}

static const Option *
find_option(const char *name)
{
	for (size_t i = 0; i < lengthof(known_options); i++)
		if (strcmp(name, known_options[i].name) == 0)
			return &known_options[i];
	return NULL;
}

static const char *
misplaced_option_hint(const char *name, int level)
{
	const Option *nearest = find_option(name);
	int least = PG_INT32_MAX;

	if (nearest)
		return psprintf("It is an option of %s.", nearest->levels & TABLE ? "a table" : "a column");
	for (size_t i = 0; i < lengthof(known_options); i++)
	{
		const Option *option = &known_options[i];
		int distance = varstr_levenshtein(name, (int) strlen(name), option->name,
										  (int) strlen(option->name), 1, 1, 1, true);

		if ((option->levels & level) && distance < least)
		{
			nearest = option;
			least = distance;
		}
	}
	return nearest ? psprintf("Perhaps you meant the option \"%s\".", nearest->name)
				   : "There are no valid options in this context.";
}

void
obs_options_apply(ObsOptions *options, List *given, Oid catalog)
{
	int level = catalog == ForeignServerRelationId	? SERVER
				: catalog == ForeignTableRelationId ? TABLE
				: catalog == AttributeRelationId	? COLUMN
													: 0;
	ListCell *cell;

	foreach(cell, given)
	{
		DefElem *element = lfirst_node(DefElem, cell);
		const Option *option = find_option(element->defname);

		if (option == NULL || !(option->levels & level))
			ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
							errmsg("invalid option \"%s\"", element->defname),
							errhint("%s", misplaced_option_hint(element->defname, level))));
		option->parse(option, defGetString(element), (char *) options + option->member);
	}
	options->given = given;
}

extern PGDLLEXPORT Datum obs_fdw_handler(PG_FUNCTION_ARGS);

bool
obs_is_obs_table(Oid relid)
{
	FmgrInfo handler;

	if (get_rel_relkind(relid) != RELKIND_FOREIGN_TABLE)
		return false;

	ForeignServer *server = GetForeignServer(GetForeignTable(relid)->serverid);
	Oid function = GetForeignDataWrapper(server->fdwid)->fdwhandler;

	if (!OidIsValid(function))
		return false;
	fmgr_info(function, &handler);
	return handler.fn_addr == obs_fdw_handler;
}

void
obs_options_of_table(ObsOptions *options, Oid relid, List *overrides)
{
	if (!obs_is_obs_table(relid))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a foreign table of obs_fdw", get_rel_name(relid))));

	ForeignTable *table = GetForeignTable(relid);

	obs_options_init(options);
	obs_options_apply(options, GetForeignServer(table->serverid)->options, ForeignServerRelationId);
	obs_options_apply(options, list_concat_copy(table->options, overrides), ForeignTableRelationId);
}

bool
obs_option_given(const ObsOptions *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options->given)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return true;
	return false;
}

bool
obs_is_table_option(const char *name)
{
	const Option *option = find_option(name);

	return option && (option->levels & TABLE);
}
