/*
 * rules.c
 *		The import option columns: definitions that change imported columns, or add new ones.
 *
 * A column takes the rule that names it, or else the first pattern that it fits. A rule that names
 * a column is trusted, and complete.c refuses the table if a scan would. A pattern is tried first,
 * with the code that a scan uses, and must also agree with the width that the layout declares.
 *
 * Only the parse tree of the option is used. Types and collations are written by their OIDs' names.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/import/rules.h"
#include "pg/layout/build.h"
#include "pg/layout/source.h"
#include "pg/value/guard.h"

/* IBM i's longest timestamp has so many digits of a second. */
#define MOST_FRACTION_DIGITS 12

static ObsImportRule *
make_rule(const ObsImportRequest *request, const ObsColumnDefinition *column)
{
	ObsImportRule *rule = palloc0(sizeof(ObsImportRule));
	ObsField trial = {.options = request->options};
	const ObsOptions *options = &trial.options;

	obs_options_apply(&trial.options, column->options, AttributeRelationId);
	rule->column = column;
	rule->folded = obs_definition_fold(column->name);
	rule->is_pattern = strpbrk(column->name, "*?") != NULL;
	rule->can_add =
		options->source || options->constant ||
		(options->syntax ? options->offset != OBS_UNSET : obs_source_find(&trial, column->name));
	return rule;
}

List *
obs_rules_parse(const ObsImportRequest *request, const char *text)
{
	List *rules = NIL;
	ListCell *cell;
	ListCell *earlier;

	foreach(cell, obs_column_list_parse("columns", text))
	{
		ObsImportRule *rule = make_rule(request, lfirst(cell));

		CHECK_FOR_INTERRUPTS();
		foreach(earlier, rule->is_pattern ? NIL : rules)
			if (strcmp(((ObsImportRule *) lfirst(earlier))->folded, rule->folded) == 0)
				ereport(ERROR, (errcode(ERRCODE_DUPLICATE_COLUMN),
								errmsg("the option \"columns\" defines \"%s\" more than once",
									   rule->column->name)));
		rules = lappend(rules, rule);
	}
	return rules;
}

static ObsImportRule *
find_rule(const ObsImportRequest *request, const char *name)
{
	ListCell *cell;

	foreach(cell, request->rules)
	{
		ObsImportRule *rule = lfirst(cell);

		if (!rule->is_pattern && strcmp(rule->folded, name) == 0)
			return rule;
	}
	return NULL;
}

/* By the item's name without its prefix, or else by all of it. */
static ObsImportRule *
find_item_rule(const ObsImportRequest *request, const char *utf8)
{
	if (request->rules == NIL || utf8 == NULL)
		return NULL;

	ObsImportRule *rule =
		find_rule(request, obs_definition_cut_name(obs_definition_item_name(request, utf8), ""));

	return rule ? rule : find_rule(request, obs_definition_fold_name(obs_definition_text(utf8)));
}

bool
obs_rules_name_item(const ObsImportRequest *request, const char *utf8)
{
	return find_item_rule(request, utf8) != NULL;
}

/* A rule may have the layout's spelling, unless that is the name of another column. */
static ObsImportRule *
find_named_rule(const ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	const ObsImportRequest *request = definition->request;
	ObsImportRule *rule = find_rule(request, column->name);

	if (rule != NULL || column->field == NULL)
		return rule;
	rule = find_item_rule(request, column->field->name);
	if (rule == NULL)
		rule = find_item_rule(request, column->field->short_name);
	return rule && obs_definition_column(definition, rule->folded) == NULL ? rule : NULL;
}

static bool
matches(const char *pattern, const char *name)
{
	const char *after_star = NULL;
	const char *retry = NULL;

	while (*name != '\0')
	{
		int length = pg_mblen(name);

		if (*pattern == '*')
		{
			after_star = ++pattern;
			retry = name;
		}
		else if (*pattern == '?' || strncmp(pattern, name, length) == 0)
		{
			pattern += *pattern == '?' ? 1 : length;
			name += length;
		}
		else if (after_star == NULL)
			return false;
		else
		{
			pattern = after_star;
			name = retry += pg_mblen(retry);
		}
	}
	return pattern[strspn(pattern, "*")] == '\0';
}

static void
apply_rule(ObsDefinitionColumn *column, const ObsColumnDefinition *rule)
{
	Oid element = column->dimensions > 0 ? get_element_type(rule->typid) : InvalidOid;
	Oid typid = OidIsValid(element) ? element : rule->typid;
	const char *type = format_type_with_typemod(typid, rule->typmod);
	ObsType resolved;
	ListCell *cell;

	obs_type_init(&resolved, typid, rule->typmod);
	column->has_own_type =
		column->type == NULL ||
		typid != obs_definition_resolve_column(&(ObsDefinitionColumn){.type = column->type})->typid;
	column->type = type;
	column->not_null = rule->not_null;
	if (OidIsValid(rule->collation))
		column->collation = generate_collation_name(rule->collation);

	if (obs_import_get_option(rule->options, "source") ||
		obs_import_get_option(rule->options, "constant"))
	{
		column->options = NIL;
		column->dimensions = 0;
	}
	if (!obs_type_is_datetime(&resolved))
		obs_import_set_option(&column->options, "datetime_format", NULL);
	if (column->field && column->field->is_group && resolved.class == OBS_TYPE_BYTEA &&
		column->options != NIL)
		obs_import_set_option(&column->options, "syntax", "bytes");
	foreach(cell, rule->options)
		obs_import_set_option(&column->options, lfirst_node(DefElem, cell)->defname,
							  defGetString(lfirst(cell)));
}

/* Has the format as many digits, or characters, as the layout declares? */
static bool
has_declared_width(const ObsField *field, const ObsImportField *declared)
{
	const ObsDatetimeFormat *format = field->datetime;
	bool is_text = field->syntax->family == OBS_FAMILY_TEXT;
	int width = is_text ? (field->length - obs_syntax_prefix(field->syntax)) / field->charset->unit
						: declared->digits;
	int digits = 0;
	int separators = 0;
	int fraction = 0;

	for (const ObsDatetimePart *part = format->parts; part < format->parts + format->nparts; part++)
		if (part->kind == OBS_PART_FF)
			fraction = MOST_FRACTION_DIGITS;
		else if (part->kind != OBS_PART_SEPARATOR)
			digits += part->width;
		else
			separators += is_text;

	/* A fraction may have any length, and may be left out together with its separator. */
	if (fraction > 0)
		return width >= digits + (format->loose ? 0 : Max(separators - 1, 0)) &&
			   width <= digits + separators + fraction;
	return width == digits + separators || (format->loose && width == digits);
}

typedef struct Trial
{
	const ObsOptions *options;
	const ObsColumnDefinition *column;
	const ObsField *field;
} Trial;

static void
run_trial(void *argument)
{
	Trial *trial = argument;

	trial->field = obs_layout_lone_field(trial->options, trial->column);
}

static bool
fits(const ObsOptions *options, ObsDefinitionColumn column, const ObsImportRule *rule)
{
	const char *own_format = column.field->datetime_format;

	apply_rule(&column, rule->column);

	Trial trial = {options, obs_definition_resolve_column(&column)};

	if (obs_guard_call(run_trial, &trial, true) != NULL)
		return false;
	if (trial.field->datetime == NULL)
		return true;

	/* Where the layout itself says that the field is a date, it also knows the format best. */
	if (column.field->value == OBS_IMPORT_DATE || column.field->value == OBS_IMPORT_TIME ||
		column.field->value == OBS_IMPORT_TIMESTAMP)
	{
		const char *format = trial.field->options.datetime_format;

		return own_format && format ? obs_keyword_is(format, own_format)
									: own_format == NULL && format == NULL;
	}
	return has_declared_width(trial.field, column.field);
}

static ObsImportRule *
find_pattern(ObsDefinition *definition, const ObsOptions *options,
			 const ObsDefinitionColumn *column)
{
	bool has_matched = false;
	ListCell *cell;

	foreach(cell, definition->request->rules)
	{
		ObsImportRule *rule = lfirst(cell);

		if (!rule->is_pattern || !matches(rule->folded, column->name))
			continue;
		if (fits(options, *column, rule))
			return rule;
		has_matched = true;
	}
	if (has_matched)
		definition->unfit = lappend(definition->unfit, pstrdup(column->name));
	return NULL;
}

static void
take_rule(ObsDefinition *definition, ObsDefinitionColumn *column, ObsImportRule *rule)
{
	if (rule == NULL)
		return;
	apply_rule(column, rule->column);
	rule->is_used = definition->needs_checking = true;
}

void
obs_rules_apply_by_name(ObsDefinition *definition, ObsDefinitionColumn *column)
{
	take_rule(definition, column, find_rule(definition->request, column->name));
}

static bool
names_a_column(const ObsImportRule *rule, List *family)
{
	ListCell *member;
	ListCell *cell;

	foreach(member, family)
		foreach(cell, obs_definition_find_columns(lfirst(member), rule->folded))
			if (((ObsDefinitionColumn *) lfirst(cell))->field != NULL)
				return true;
	return false;
}

void
obs_rules_apply(ObsDefinition *definition, List *family)
{
	if (definition->request->rules == NIL)
		return;

	ObsOptions options = obs_definition_options(definition);
	ListCell *cell;

	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);
		ObsImportRule *rule = column->hidden ? NULL : find_named_rule(definition, column);

		CHECK_FOR_INTERRUPTS();
		if (rule == NULL && column->field != NULL && !column->hidden)
			rule = find_pattern(definition, &options, column);
		take_rule(definition, column, rule);
	}

	foreach(cell, definition->request->rules)
	{
		ObsImportRule *rule = lfirst(cell);

		if (rule->is_pattern || !rule->can_add || obs_definition_column(definition, rule->folded) ||
			names_a_column(rule, family))
			continue;
		take_rule(
			definition,
			obs_definition_add_column(
				definition, (ObsDefinitionColumn){.name = rule->column->name, .is_added = true}),
			rule);
	}
}
