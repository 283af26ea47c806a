/*
 * tree.c
 *		Builds a layout's tree of repeats from its array columns.
 *
 * A table declares no OCCURS as such, only columns with dimensions. Dimensions of several columns
 * are one OCCURS if they have the same count column and start within one stride of each other. The
 * columns with depending_on are taken in order of offset, and each makes the nodes that it lacks,
 * down to its last dimension that depends on a count. Other arrays then join the nodes that they
 * lie in, and every field learns which nodes come before it.
 */
#include "postgres.h"

#include "pg/layout/option_list.h"
#include "pg/layout/tree.h"

static const char if_fixed[] =
	"If later fields do not move, set the table's option odo to 'fixed'.";

/* Where a field's last element ends, within the first element of its outer "depth" dimensions. */
static int
end_within(const ObsField *field, int depth)
{
	int end = field->offset + field->length;

	for (int d = depth; d < field->ndims; d++)
		end += (field->dims[d].count - 1) * field->dims[d].stride;
	return end;
}

/* A count is a single field, or an array whose elements go with the outer elements of "field". */
static void
check_counter(const ObsLayout *layout, const ObsField *field, int depth, const ObsField *counter)
{
	bool lies_outside = counter->ndims <= depth;

	for (int d = 0; lies_outside && d < counter->ndims; d++)
		lies_outside = counter->dims[d].count == field->dims[d].count &&
					   counter->dims[d].stride == field->dims[d].stride;
	if (counter == field || !obs_field_is_stored(counter) || !lies_outside)
		obs_field_refuse(
			field,
			depth == 0 ? "Its depending_on must name another field of the record, and no array."
					   : "Its depending_on must name another field of the record, or an array "
						 "with the same outer dimensions.",
			NULL);
	if (!obs_type_is_number(&counter->type) || counter->decimals > 0)
		obs_field_refuse(field, psprintf("Its count, \"%s\", is no whole number.", counter->name),
						 NULL);
	if (!layout->options.odo_fixed && counter->offset + counter->length > field->offset)
		obs_field_refuse(field, psprintf("Its count, \"%s\", must come before it.", counter->name),
						 if_fixed);
}

/* Finds the count of each dimension, or NULL. Returns how many dimensions are nodes of the tree. */
static int
find_counters(const ObsLayout *layout, const ObsField *field, const ObsField *declared,
			  const ObsField *counters[MAXDIM])
{
	ObsListItem whole = obs_layout_single_name(layout, "depending_on", field->options.depending_on);
	List *names = list_make1(&whole);
	int depth = 0;

	for (int d = 0; d < list_length(names); d++)
	{
		const ObsListItem *name = list_nth(names, d);
		const ObsField *counter = obs_layout_find_named(layout, name);

		if (counter == NULL)
			obs_field_refuse(
				field,
				psprintf("Its depending_on names column \"%s\", which does not exist.", name->text),
				NULL);
		check_counter(layout, field, d, counter);
		counters[d] = &declared[counter - layout->fields];
		depth = d + 1;
	}
	return depth;
}

/* The child of "parent" that this dimension of the field belongs to, or NULL. */
static ObsRepeat *
find_repeat(const ObsRepeat *parent, const ObsField *field, const ObsField *counter)
{
	const ObsDimension *dimension = &field->dims[parent->depth + 1];

	for (int i = list_length(parent->children) - 1; i >= 0; i--)
	{
		ObsRepeat *repeat = list_nth(parent->children, i);
		bool alike = dimension->count == repeat->max_count && dimension->stride == repeat->stride;

		if (repeat->counter != counter || abs(field->offset - repeat->start) >= repeat->stride)
			continue;
		if (alike)
			return repeat;
		if (counter != NULL)
			obs_field_refuse(
				field, "Arrays in one repeating group must have the same occurs and stride.", NULL);
	}
	return NULL;
}

static ObsRepeat *
add_repeat(const ObsLayout *layout, ObsRepeat *parent, const ObsField *field,
		   const ObsField *counter)
{
	const ObsDimension *dimension = &field->dims[parent->depth + 1];
	ObsRepeat *repeat = palloc(sizeof(ObsRepeat));

	if (!layout->options.odo_fixed && parent->children != NIL &&
		field->offset < ((ObsRepeat *) llast(parent->children))->end)
		obs_field_refuse(
			field,
			"It overlaps an array with another count, so later fields have no certain place.",
			if_fixed);

	*repeat = (ObsRepeat){counter,
						  dimension->count,
						  dimension->stride,
						  field->offset,
						  field->offset,
						  parent->depth + 1,
						  list_length(parent->children)};
	parent->children = lappend(parent->children, repeat);
	return repeat;
}

static void
join_repeat(ObsField *field, ObsRepeat *repeat)
{
	field->dims[repeat->depth].repeat = field->within = repeat;
	repeat->start = Min(repeat->start, field->offset);
	repeat->end = Max(repeat->end, end_within(field, repeat->depth));
}

static void
add_dependent_array(ObsLayout *layout, ObsField *field, const ObsField *declared)
{
	const ObsField *counters[MAXDIM] = {NULL};
	int depth = find_counters(layout, field, declared, counters);
	ObsRepeat *parent = layout->root;

	for (int d = 0; d < depth; d++)
	{
		ObsRepeat *repeat = find_repeat(parent, field, counters[d]);

		parent = repeat ? repeat : add_repeat(layout, parent, field, counters[d]);
		join_repeat(field, parent);
	}
}

/* A dimension with a fixed count is a node too, if another column has a count within it. */
static void
join_fixed_repeats(ObsField *field)
{
	ObsRepeat *repeat;

	while (field->within->depth + 1 < field->ndims &&
		   (repeat = find_repeat(field->within, field, NULL)) != NULL)
		join_repeat(field, repeat);
}

static void
count_repeats_before(ObsField *field)
{
	List *children = field->within->children;

	while (field->repeats_before < list_length(children) &&
		   ((ObsRepeat *) list_nth(children, field->repeats_before))->end <= field->offset)
		field->repeats_before++;
}

static int
compare_offsets(const ListCell *a, const ListCell *b)
{
	return ((ObsField *) lfirst(a))->offset - ((ObsField *) lfirst(b))->offset;
}

void
obs_tree_build(ObsLayout *layout, const ObsField *declared)
{
	ObsField *end = layout->fields + layout->nfields;
	List *dependent = NIL;
	ListCell *cell;

	layout->root = palloc(sizeof(ObsRepeat));
	*layout->root = (ObsRepeat){.max_count = 1, .depth = -1};
	for (ObsField *field = layout->fields; field < end; field++)
	{
		field->within = layout->root;
		if (field->options.depending_on)
			dependent = lappend(dependent, field);
	}

	list_sort(dependent, compare_offsets);
	foreach(cell, dependent)
		add_dependent_array(layout, lfirst(cell), declared);
	for (ObsField *field = layout->fields; field < end; field++)
		join_fixed_repeats(field);
	for (ObsField *field = layout->fields; field < end && !layout->options.odo_fixed; field++)
		if (obs_field_is_stored(field))
			count_repeats_before(field);
}

/*
 * An array under only_if is one branch of a REDEFINES. In records of another branch, its count
 * would move later fields that have not moved, unless the count is absent from those records too.
 */
static void
check_branch(const ObsLayout *layout, const ObsField *field)
{
	const ObsRepeat *repeat = field->dims[0].repeat;
	bool shared = false;
	bool followed = false;

	for (const ObsField *other = layout->fields; other < layout->fields + layout->nfields; other++)
	{
		bool is_member = other->dims[0].repeat == repeat;
		const ObsRepeat *own = other->dims[0].repeat;

		if (is_member && !other->only_if)
			return;
		shared |= !is_member && other->only_if && other->offset < repeat->end &&
				  other->end > repeat->start;
		followed |= !layout->options.odo_fixed &&
					(own ? own->index : other->repeats_before) > repeat->index;
	}
	if (shared && followed && !(field->within->counter && field->within->counter->only_if))
		obs_field_refuse(field,
						 "Another branch shares its bytes, so later fields have no certain place.",
						 "Give its count the same only_if. If later fields do not move, set the "
						 "table's option odo to 'fixed'.");
}

void
obs_tree_check_branches(const ObsLayout *layout)
{
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (field->options.depending_on && field->only_if && field->dims[0].repeat)
			check_branch(layout, field);
}

int
obs_tree_full_length(const ObsLayout *layout)
{
	int length = layout->end;
	ListCell *cell;

	/* A count that is low leaves out whole elements, with the filler after their last field. */
	foreach(cell, layout->root->children)
	{
		const ObsRepeat *repeat = lfirst(cell);

		length = Max(length, repeat->start + repeat->max_count * repeat->stride);
	}

	/* A field that shares an array's bytes does not move, so no count may be taken off for it. */
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		foreach(cell, layout->root->children)
			if (obs_field_is_stored(field) && field->dims[0].repeat != lfirst(cell) &&
				field->end > ((ObsRepeat *) lfirst(cell))->start &&
				field->offset < ((ObsRepeat *) lfirst(cell))->end)
				return PG_INT32_MAX;
	return length;
}

double
obs_tree_most_instances(const ObsRepeat *repeat)
{
	double each = 0;
	ListCell *cell;

	foreach(cell, repeat->children)
		each += 1 + obs_tree_most_instances(lfirst(cell));
	return each * repeat->max_count;
}
