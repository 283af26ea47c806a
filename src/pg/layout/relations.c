/*
 * relations.c
 *		What ties a layout's fields to each other: match, only_if and depending_on.
 */
#include "postgres.h"

#include "parser/scansup.h"

#include "pg/layout/compared_values.h"
#include "pg/layout/option_list.h"
#include "pg/layout/relations.h"

/* How deep only_if may lean on another only_if: COBOL's 49 levels, and an end to any circle */
#define MAX_NESTING 49

/* NULL if there is no such column. A name that is not in quotes may be in any case. */
static const ObsField *
find_named(const ObsLayout *layout, const ObsListItem *name)
{
	const ObsField *found = obs_layout_find(layout, name->text);

	if (found == NULL && !name->quoted)
		found = obs_layout_find(
			layout, downcase_identifier(name->text, (int) strlen(name->text), false, false));
	return found;
}

/* An option that names one column may give its name as it is, whatever characters that has. */
static ObsListItem
single_name(const ObsLayout *layout, const char *option, const char *text)
{
	if (obs_layout_find(layout, text) != NULL)
		return (ObsListItem){unconstify(char *, text), true};
	return *(ObsListItem *) linitial(obs_list_parse(option, text));
}

/* The index of the stored, single field that an option of "field" names. */
static int
find_other(const ObsLayout *layout, const ObsField *field, const char *option,
		   const ObsListItem *name)
{
	const ObsField *other = find_named(layout, name);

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
occur_alike(const ObsArray *a, const ObsArray *b)
{
	return a && b
			   ? a->ndims == b->ndims && memcmp(a->counts, b->counts, a->ndims * sizeof(int)) == 0
			   : a == b;
}

/* The importer writes length_from, so the loss of its column must not make the table unusable. */
static void
resolve_length_from(const ObsLayout *layout, ObsField *field, const ObsField *declared)
{
	ObsListItem name = single_name(layout, "length_from", field->options.length_from);
	const ObsField *counter = find_named(layout, &name);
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
		!occur_alike(field->array, counter->array))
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

static int
compare_offsets(const ListCell *a, const ListCell *b)
{
	return ((ObsField *) lfirst(a))->offset - ((ObsField *) lfirst(b))->offset;
}

static const ObsField *
find_counter(const ObsLayout *layout, const ObsField *field, const ObsField *declared)
{
	ObsListItem name = single_name(layout, "depending_on", field->options.depending_on);
	int index = find_other(layout, field, "depending_on", &name);
	const ObsField *counter = &layout->fields[index];

	require_whole_number(field, counter);
	if (!layout->options.odo_fixed && counter->end > field->offset)
		obs_field_refuse(field, psprintf("Its count, \"%s\", must come before it.", counter->name),
						 "If later fields do not move, set the table's option odo to 'fixed'.");
	return &declared[index];
}

/* Arrays come in order of offset, so one can only belong to the last group that has its count. */
static int
join_group(ObsLayout *layout, const ObsField *field, const ObsField *counter)
{
	const ObsArray *array = field->array;
	int index = layout->ngroups - 1;

	while (index >= 0 && layout->groups[index].counter != counter)
		index--;

	if (index >= 0 && field->offset - layout->groups[index].start < layout->groups[index].stride)
	{
		ObsGroup *group = &layout->groups[index];

		if (array->counts[0] != group->max_count || array->strides[0] != group->stride)
			obs_field_refuse(
				field, "Arrays in one repeating group must have the same occurs and stride.", NULL);
		group->end = Max(group->end, field->end);
		return index;
	}

	if (!layout->options.odo_fixed && layout->ngroups > 0 &&
		field->offset < layout->groups[layout->ngroups - 1].end)
		obs_field_refuse(field,
						 "It overlaps an array with another count, so later fields have no "
						 "certain place.",
						 "If later fields do not move, set the table's option odo to 'fixed'.");
	layout->groups[layout->ngroups] =
		(ObsGroup){counter, array->counts[0], array->strides[0], field->offset, field->end};
	return layout->ngroups++;
}

/* In records of the other branch, the count would move later fields that have not moved. */
static void
check_branches(const ObsLayout *layout, const ObsField *field)
{
	const ObsGroup *group = &layout->groups[field->array->group];
	bool shared = false;
	bool followed = false;

	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *other = &layout->fields[i];
		bool is_member = other->array && other->array->group == field->array->group;

		if (is_member && !other->only_if)
			return;
		shared |=
			!is_member && other->only_if && other->offset < group->end && other->end > group->start;
		followed |= other->groups_before > field->array->group;
	}
	if (shared && followed && !group->counter->only_if)
		obs_field_refuse(field,
						 "Another branch shares its bytes, so later fields have no certain place.",
						 "Give its count the same only_if. If later fields do not move, set the "
						 "table's option odo to 'fixed'.");
}

static void
resolve_groups(ObsLayout *layout, const ObsField *declared)
{
	List *arrays = NIL;
	ListCell *cell;

	for (int i = 0; i < layout->nfields; i++)
		if (layout->fields[i].options.depending_on)
			arrays = lappend(arrays, &layout->fields[i]);
	list_sort(arrays, compare_offsets);

	layout->groups = palloc(list_length(arrays) * sizeof(ObsGroup));
	foreach(cell, arrays)
	{
		ObsField *field = lfirst(cell);

		unconstify(ObsArray *, field->array)->group =
			join_group(layout, field, find_counter(layout, field, declared));
	}

	for (int i = 0; i < layout->nfields && !layout->options.odo_fixed; i++)
	{
		ObsField *field = &layout->fields[i];

		while (obs_field_is_stored(field) && field->groups_before < layout->ngroups &&
			   layout->groups[field->groups_before].end <= field->offset)
			field->groups_before++;
	}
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
	resolve_groups(layout, declared);

	memcpy(declared, layout->fields, layout->nfields * sizeof(ObsField));
	for (int i = 0; i < layout->nfields; i++)
	{
		int steps = 0;

		check_nesting(&declared[i], &declared[i], &steps);
		if (declared[i].options.depending_on && declared[i].only_if)
			check_branches(layout, &declared[i]);
	}
}
