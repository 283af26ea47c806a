/*
 * relations.c
 *		What ties a layout's fields to each other: match, only_if and depending_on.
 */
#include "postgres.h"

#include "parser/scansup.h"

#include "pg/layout/compared_values.h"
#include "pg/layout/option_list.h"
#include "pg/layout/relations.h"
#include "pg/layout/tree.h"

/* How deep only_if may lean on another only_if: COBOL's 49 levels, and an end to any circle */
#define MAX_NESTING 49

/* Each rule keeps copies of a record, also in the shared memory of a parallel scan. */
#define MAX_PARENT_RULES 16

/*
 * The index of the stored, single field that an option of "field" names, in the record of "rule".
 */
static int
find_other(const ObsLayout *layout, const ObsField *field, const char *option,
		   const ObsListItem *name, const ObsParentRule *rule)
{
	const ObsField *other = obs_layout_find_named(layout, name);

	if (other == NULL)
		obs_field_refuse(
			field,
			psprintf("Its %s names column \"%s\", which does not exist.", option, name->text),
			NULL);
	if (other == field || !obs_field_is_stored(other) || other->array || other->parent_rule != rule)
		obs_field_refuse(
			field, psprintf("Its %s must name another field of the record, and no array.", option),
			NULL);
	return (int) (other - layout->fields);
}

static void
require_whole_number(const ObsField *field, const ObsField *counter)
{
	if (!obs_type_is_number(&counter->type) || counter->decimals > 0)
		obs_field_refuse(field, psprintf("Its count, \"%s\", is no whole number.", counter->name),
						 NULL);
}

/* True if the counter's dimensions, if it has any, are the field's outer ones. */
static bool
occur_alike(const ObsField *field, const ObsField *counter)
{
	for (int d = 0; d < counter->ndims; d++)
		if (d >= field->ndims || field->dims[d].count != counter->dims[d].count)
			return false;
	return true;
}

/* The importer writes length_from, so the loss of its column must not make the table unusable. */
static void
resolve_length_from(const ObsLayout *layout, ObsField *field, const ObsField *declared)
{
	ObsListItem name = obs_layout_single_name(layout, "length_from", field->options.length_from);
	const ObsField *counter = obs_layout_find_named(layout, &name);
	ObsFamily family = field->syntax->family;

	if ((family != OBS_FAMILY_TEXT && family != OBS_FAMILY_BYTES) ||
		obs_syntax_prefix(field->syntax) > 0)
		obs_field_refuse(field, "Only text and bytes with no length prefix can have length_from.",
						 NULL);
	if (counter == NULL && field->unpadded)
		obs_field_refuse(
			field,
			psprintf("Its length_from names column \"%s\", which does not exist.", name.text),
			NULL);
	if (counter == NULL)
	{
		obs_warnings_add(
			layout->warnings,
			psprintf("column \"%s\" is read at its full width, since its length_from names "
					 "\"%s\", which does not exist",
					 field->name, name.text),
			"Set length_from to the column that holds the length, or drop the option.");
		return;
	}
	if (!obs_field_is_stored(counter) || counter->options.length_from ||
		counter->parent_rule != field->parent_rule || !occur_alike(field, counter))
		obs_field_refuse(
			field, "Its length_from must name another field of the record, with the same occurs.",
			NULL);
	require_whole_number(field, counter);
	field->length_from = &declared[counter - layout->fields];
}

static ObsCondition *
make_condition(const ObsField *field, const ObsField *declared, const char *option, List *items,
			   bool negated)
{
	ObsCondition *condition = palloc(sizeof(ObsCondition));

	condition->field = declared;
	condition->values = obs_resolve_values(field, option, items);
	condition->negated = negated;
	condition->memo = field->length <= (int) sizeof(uint64) && !field->options.length_from
						  ? palloc0(sizeof(ObsConditionMemo))
						  : NULL;
	return condition;
}

static void
add_match(ObsLayout *layout, const ObsField *field, const ObsField *declared, const char *option,
		  const char *value)
{
	if (value == NULL)
		return;
	if (field->ndims > 0)
		obs_field_refuse(field, psprintf("An array cannot have %s.", option), NULL);
	layout->matches = lappend(layout->matches,
							  make_condition(field, declared, option, obs_list_parse(option, value),
											 strcmp(option, "match_not") == 0));
}

/* Reads "column=value,..." or "column!=value,...", and returns the values. */
static List *
parse_test(const ObsLayout *layout, const char *option, const char *value, ObsListItem *name,
		   bool *negated)
{
	List *items = obs_list_parse_condition(option, value, name);

	*negated = name->negated;
	if (!name->quoted && *name->text && name->text[strlen(name->text) - 1] == '!' &&
		obs_layout_find_named(layout, name) == NULL)
	{
		name->text = obs_trimmed(pnstrdup(name->text, strlen(name->text) - 1));
		*negated = true;
	}
	return items;
}

static void
resolve_only_if(const ObsLayout *layout, ObsField *field, const ObsField *declared)
{
	ObsListItem name;
	bool negated;
	List *items = parse_test(layout, "only_if", field->options.only_if, &name, &negated);
	int other = find_other(layout, field, "only_if", &name, field->parent_rule);

	field->only_if =
		make_condition(&layout->fields[other], &declared[other], "only_if", items, negated);
}

static bool
same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Fields with the same from_record and across share a rule. Its conditions are resolved later. */
static void
join_parent_rule(ObsLayout *layout, ObsField *field)
{
	ObsParentRule *rule = NULL;

	if (field->options.from_record == NULL)
		obs_field_refuse(field, "The option across needs from_record.", NULL);
	if (field->origin == OBS_FROM_ELEMENT_NUMBER)
		obs_field_refuse(
			field, "The number of an element is the row's own, and cannot have from_record.", NULL);
	if (obs_layout_is_journal(layout))
		obs_field_refuse(field, "A journal's entries have no parents.", NULL);
	for (const ObsField *other = layout->fields; other < field; other++)
		if (same_text(other->options.from_record, field->options.from_record) &&
			same_text(other->options.across, field->options.across))
			rule = unconstify(ObsParentRule *, other->parent_rule);
	if (rule == NULL)
	{
		rule = palloc0(sizeof(ObsParentRule));
		rule->index = list_length(layout->parent_rules);
		layout->parent_rules = lappend(layout->parent_rules, rule);
	}
	if (list_length(layout->parent_rules) > MAX_PARENT_RULES)
		obs_layout_refuse(
			layout,
			psprintf("Its columns can have at most %d different parents.", MAX_PARENT_RULES), NULL);

	field->parent_rule = rule;
	rule->end =
		Max(rule->end, field->origin == OBS_FROM_RECORD_BYTES ? OBS_MAX_RECORD_LENGTH : field->end);

	/* A source is bad for no other reason than a missing parent. */
	if (field->column >= 0 && (rule->witness == NULL || !obs_field_is_stored(field)))
		rule->witness = field;
}

/* Every record of the file is tested for being a parent, so the field must need no placing. */
static const ObsCondition *
resolve_kinship(const ObsLayout *layout, const ObsField *field, const ObsField *declared,
				const char *option, const char *value)
{
	ObsListItem name;
	bool negated;
	List *items = parse_test(layout, option, value, &name, &negated);
	int other = find_other(layout, field, option, &name, NULL);
	const ObsField *selector = &layout->fields[other];

	if (!obs_field_has_fixed_place(selector) || selector->length_from)
		obs_field_refuse(
			field, psprintf("Its %s must name a field at the same place in every record.", option),
			NULL);
	return make_condition(selector, &declared[other], option, items, negated);
}

static void
resolve_parent_rule(const ObsLayout *layout, const ObsField *field, const ObsField *declared)
{
	ObsParentRule *rule = unconstify(ObsParentRule *, field->parent_rule);

	if (rule->is_parent != NULL)
		return;
	rule->is_parent =
		resolve_kinship(layout, field, declared, "from_record", field->options.from_record);
	if (field->options.across)
		rule->may_lie_between =
			resolve_kinship(layout, field, declared, "across", field->options.across);
}

static const ObsField *
find_rows_of(const ObsLayout *layout)
{
	ObsListItem name = obs_layout_single_name(layout, "rows_of", layout->options.rows_of);
	const ObsField *array = obs_layout_find_named(layout, &name);

	if (obs_layout_is_journal(layout))
		obs_layout_refuse(layout, "A journal has a row for each entry, so it cannot have rows_of.",
						  NULL);
	if (array == NULL || array->column >= 0 || array->array == NULL || array->parent_rule)
		obs_layout_refuse(
			layout,
			psprintf("Its rows_of names \"%s\", which is no array among its hidden_columns.",
					 name.text),
			NULL);
	return array;
}

/* Follows only_if and length_from, which must both be read before a field can be. */
static void
check_nesting(const ObsField *field, const ObsField *next, int *steps)
{
	if (++*steps > MAX_NESTING + 1)
		obs_field_refuse(field,
						 psprintf("Its only_if leads in a circle, or through more than %d "
								  "columns.",
								  MAX_NESTING),
						 NULL);
	if (next->only_if)
		check_nesting(field, next->only_if->field, steps);
	if (next->length_from)
		check_nesting(field, next->length_from, steps);
}

void
obs_layout_relate(ObsLayout *layout)
{
	ObsField *declared = palloc(layout->nall * sizeof(ObsField));
	ObsField *end = layout->fields + layout->nall;

	for (ObsField *field = layout->fields; field < end; field++)
		if (field->options.from_record || field->options.across)
			join_parent_rule(layout, field);
	for (ObsField *field = layout->fields; field < end; field++)
		if (field->options.only_if)
			resolve_only_if(layout, field, declared);

	if (layout->options.rows_of)
		layout->rows_of = find_rows_of(layout);
	obs_tree_build(layout, declared);

	for (ObsField *field = layout->fields; field < end; field++)
		if (field->options.length_from)
			resolve_length_from(layout, field, declared);
	for (ObsField *field = layout->fields; field < end; field++)
	{
		const ObsField *copy = &declared[field - layout->fields];

		add_match(layout, field, copy, "match", field->options.match);
		add_match(layout, field, copy, "match_not", field->options.match_not);
		if (field->parent_rule)
			resolve_parent_rule(layout, field, declared);
	}

	memcpy(declared, layout->fields, layout->nall * sizeof(ObsField));
	for (int i = 0; i < layout->nall; i++)
	{
		int steps = 0;

		check_nesting(&declared[i], &declared[i], &steps);
	}
	obs_tree_check_branches(layout);
}
