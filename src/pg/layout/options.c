/*
 * options.c
 *		The options of servers, tables and columns: one table drives validation, defaults and hints.
 */
#include "postgres.h"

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
#include "pg/layout/compared_values.h"
#include "pg/layout/option_list.h"
#include "pg/layout/options.h"
#include "pg/value/charset.h"

/* Where an option may be set */
#define SERVER 1
#define TABLE 2
#define COLUMN 4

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
	const char *keywords[6]; /* the member is an index here, plus min; "a|b" is a with an alias */
};

bool
obs_keyword_is(const char *text, const char *keyword)
{
	char *word = obs_trimmed(text);
	bool same = pg_strcasecmp(word + (*word == '*'), keyword + (*keyword == '*')) == 0;

	pfree(word);
	return same;
}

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
parse_null_equivalent(const Option *option, const char *value, void *member)
{
	obs_check_null_equivalent(value);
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

#define AT(member) offsetof(ObsOptions, member)
#define MIB OBS_MAX_RECORD_LENGTH
#define ANYWHERE (SERVER | TABLE | COLUMN)

/* clang-format off */
static const Option known_options[] = {
	{"filename", TABLE, AT(filename), parse_path},
	{"format", SERVER | TABLE, AT(format), parse_keyword, .keywords = {"osb|obs", "plain", "journal"}},
	{"record_format", SERVER | TABLE, AT(record_format), parse_keyword, OBS_UNSET,
	 .keywords = {"fixed", "rdw", "bdw", "lines"}},
	{"record_length", TABLE, AT(record_length), parse_integer, OBS_UNSET, 1, MIB},
	{"rdw_byte_order", SERVER | TABLE, AT(rdw_little_endian), parse_keyword,
	 .keywords = {"big", "little"}},
	{"rdw_includes_self", SERVER | TABLE, AT(rdw_includes_self), parse_boolean, true},
	{"header_bytes", TABLE, AT(header_bytes), parse_integer, 0, 0, PG_INT32_MAX},
	{"trailer_bytes", TABLE, AT(trailer_bytes), parse_integer, 0, 0, MIB},
	{"short_records", SERVER | TABLE, AT(short_records_null), parse_keyword, OBS_UNSET,
	 .keywords = {"error", "null"}},
	{"compression", SERVER | TABLE, AT(compression), parse_keyword, 0, 1,
	 .keywords = {"none", "gzip", "zstd"}},
	{"on_error", SERVER | TABLE, AT(on_error), parse_keyword,
	 .keywords = {"stop", "ignore", "set_null"}},
	{"reject_limit", SERVER | TABLE, AT(reject_limit), parse_integer, OBS_UNSET, 0, PG_INT32_MAX},
	{"log_verbosity", SERVER | TABLE, AT(log_verbosity), parse_keyword,
	 .keywords = {"default", "verbose", "silent"}},
	{"writable", TABLE, AT(writable), parse_boolean},
	{"odo", TABLE, AT(odo_fixed), parse_keyword, .keywords = {"shift", "fixed"}},
	{"line_end", SERVER | TABLE, AT(line_end), parse_keyword, .keywords = {"any", "lf", "crlf", "nl"}},

	{"outfilfmt", TABLE, AT(outfilfmt), parse_keyword, OBS_UNSET, 1,
	 .keywords = {"*TYPE1", "*TYPE2", "*TYPE3", "*TYPE4", "*TYPE5"}},
	{"entdtalen", TABLE, AT(entdtalen), parse_journal_length},
	{"nullindlen", TABLE, AT(nullindlen), parse_journal_length},
	{"job_date_format", TABLE, AT(job_date_format), parse_keyword, OBS_UNSET,
	 .keywords = {"*MDY", "*DMY", "*YMD", "*JUL"}},
	{"object", TABLE, AT(object), parse_string},
	{"library", TABLE, AT(library), parse_string},
	{"member", TABLE, AT(member), parse_string},
	{"image_length", TABLE, AT(image_length), parse_integer, OBS_UNSET, 1, MIB},

	{"ccsid", ANYWHERE, AT(ccsid), parse_ccsid, 37},
	{"byte_order", ANYWHERE, AT(little_endian), parse_keyword, .keywords = {"big", "little"}},
	{"float_format", ANYWHERE, AT(ieee_floats), parse_keyword, OBS_UNSET,
	 .keywords = {"hex", "ieee"}},
	{"blank_decimal", ANYWHERE, AT(blank_decimal), parse_keyword,
	 .keywords = {"error", "null", "zero"}},
	{"strict_decimals", ANYWHERE, AT(strict_decimals), parse_boolean},
	{"invalid_text", ANYWHERE, AT(replace_invalid_text), parse_keyword,
	 .keywords = {"error", "replace"}},
	{"decimal_point", ANYWHERE, AT(decimal_comma), parse_keyword, .keywords = {"period", "comma"}},
	{"blank_binary", ANYWHERE, AT(blank_binary), parse_keyword,
	 .keywords = {"value", "warn", "null", "error"}},
	{"null_fill", ANYWHERE, AT(null_fill), parse_null_fill},
	{"first_year", ANYWHERE, AT(first_year), parse_integer, OBS_DEFAULT_FIRST_YEAR, 1000, 9900},
	{"text_order", ANYWHERE, AT(visual_order), parse_keyword, OBS_UNSET,
	 .keywords = {"stored", "visual"}},

	{"syntax", COLUMN, AT(syntax), parse_syntax},
	{"length", COLUMN, AT(length), parse_integer, OBS_UNSET, 1, MIB},
	{"offset", COLUMN, AT(offset), parse_integer, OBS_UNSET, 0, MIB - 1},
	{"decimals", COLUMN, AT(decimals), parse_integer, OBS_UNSET, -63, 63},
	{"null_equivalent", COLUMN, AT(null_equivalent), parse_null_equivalent},
	{"sign", COLUMN, AT(sign), parse_keyword,
	 .keywords = {"trailing", "leading", "trailing_separate", "leading_separate", "unsigned"}},
	{"datetime_format", COLUMN, AT(datetime_format), parse_datetime_format},
	{"match", COLUMN, AT(match), parse_list},
	{"match_not", COLUMN, AT(match_not), parse_list},
	{"only_if", COLUMN, AT(only_if), parse_condition},
	{"constant", COLUMN, AT(constant), parse_string},
	{"field_number", COLUMN, AT(field_number), parse_integer, OBS_UNSET, 1, 8000},
	{"source", COLUMN, AT(source), parse_string},
	{"occurs", COLUMN, AT(occurs), parse_counts},
	{"stride", COLUMN, AT(stride), parse_counts},
	{"depending_on", COLUMN, AT(depending_on), parse_string},
	{"length_from", COLUMN, AT(length_from), parse_string},
};
/* clang-format on */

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
