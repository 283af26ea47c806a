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

/* The index of the stored, single field that an option of "field" names. */
static int
find_other(const ObsLayout *layout, const ObsField *field, const char *option,
		   const ObsListItem *name)
{
	const ObsField *other = obs_layout_find_named(layout, name);

	if (other == NULL)
		obs_field_refuse(
			field,
			psprintf("Its %s names column \"%s\", which does not exist.", option, name->text),
			NULL);
	if (other == field || !obs_field_is_stored(other) || other->array)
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

static bool
occur_alike(const ObsField *a, const ObsField *b)
{
	for (int d = 0; d < a->ndims; d++)
		if (a->dims[d].count != b->dims[d].count)
			return false;
	return a->ndims == b->ndims;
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
		!occur_alike(field, counter))
		obs_field_refuse(
			field, "Its length_from must name another field of the record, with the same occurs.",
			NULL);
	require_whole_number(field, counter);
	field->length_from = &declared[counter - layout->fields];
}

static ObsCondition *
make_condition(const ObsField *field, const ObsField *declared, const char *option, List *items)
{
	ObsCondition *condition = palloc(sizeof(ObsCondition));

	condition->field = declared;
	condition->values = obs_resolve_values(field, option, items);
	condition->negated = strcmp(option, "match_not") == 0;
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
	if (field->array)
		obs_field_refuse(field, psprintf("An array cannot have %s.", option), NULL);
	layout->matches = lappend(
		layout->matches, make_condition(field, declared, option, obs_list_parse(option, value)));
}

static void
resolve_only_if(const ObsLayout *layout, ObsField *field, const ObsField *declared)
{
	ObsListItem name;
	List *items = obs_list_parse_condition("only_if", field->options.only_if, &name);
	int other = find_other(layout, field, "only_if", &name);

	field->only_if = make_condition(&layout->fields[other], &declared[other], "only_if", items);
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
	ObsField *declared = palloc(layout->nfields * sizeof(ObsField));

	for (int i = 0; i < layout->nfields; i++)
	{
		ObsField *field = &layout->fields[i];

		add_match(layout, field, &declared[i], "match", field->options.match);
		add_match(layout, field, &declared[i], "match_not", field->options.match_not);
		if (field->options.only_if)
			resolve_only_if(layout, field, declared);
		if (field->options.length_from)
			resolve_length_from(layout, field, declared);
	}
	obs_tree_build(layout, declared);

	memcpy(declared, layout->fields, layout->nfields * sizeof(ObsField));
	for (int i = 0; i < layout->nfields; i++)
	{
		int steps = 0;

		check_nesting(&declared[i], &declared[i], &steps);
	}
	obs_tree_check_branches(layout);
}
