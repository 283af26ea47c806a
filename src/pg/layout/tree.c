/*
 * tree.c
 *		Builds a layout's tree of repeats from its array columns.
 *
 * A table declares no OCCURS as such, only columns with dimensions. Dimensions of several columns
 * are one OCCURS if they have the same count column and start within one stride of each other. The
 * columns with depending_on are taken in order of offset, and each makes the nodes that it lacks,
 * down to its last dimension that depends on a count. Other arrays then join the nodes that they
 * lie in, and every field learns which nodes come before it.
 *
 * Fields that are read from a parent record have a tree of their own. Under rows_of, the dimensions
 * that become rows are nodes too, and a scalar in their first element repeats with them.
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

int
obs_tree_field_end(const ObsField *field)
{
	return end_within(field, 0);
}

/* A count is a single field, or an array whose elements go with the outer elements of "field". */
static void
check_counter(const ObsLayout *layout, const ObsField *field, int depth, const ObsField *counter)
{
	bool lies_outside = counter->ndims <= depth;

	for (int d = 0; lies_outside && d < counter->ndims; d++)
		lies_outside = counter->dims[d].count == field->dims[d].count &&
					   counter->dims[d].stride == field->dims[d].stride;
	if (counter == field || !obs_field_is_stored(counter) || !lies_outside ||
		counter->parent_rule != field->parent_rule)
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
	const char *text = field->options.depending_on;
	ObsListItem whole = {unconstify(char *, text), true};
	List *names = text == NULL							  ? NIL
				  : obs_layout_find_named(layout, &whole) ? list_make1(&whole)
														  : obs_list_parse("depending_on", text);
	int depth = 0;

	if (list_length(names) > field->ndims)
		obs_field_refuse(field, "Its depending_on has more items than its occurs.", NULL);

	for (int d = 0; d < list_length(names); d++)
	{
		const ObsListItem *name = list_nth(names, d);
		const ObsField *counter = obs_layout_find_named(layout, name);

		if (*name->text == '\0')
			continue;
		if (counter == NULL)
			obs_field_refuse(
				field,
				psprintf("Its depending_on names column \"%s\", which does not exist.", name->text),
				NULL);
		check_counter(layout, field, d, counter);
		counters[d] = &declared[counter - layout->fields];
		depth = d + 1;
	}
	return field == layout->rows_of ? field->ndims : depth;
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
		   const ObsField *counter, bool is_branch)
{
	const ObsDimension *dimension = &field->dims[parent->depth + 1];
	ObsRepeat *repeat = palloc(sizeof(ObsRepeat));
	ListCell *cell;

	foreach(cell, layout->options.odo_fixed ? NIL : parent->children)
	{
		const ObsRepeat *earlier = lfirst(cell);

		if (field->offset < earlier->end && !(is_branch && earlier->is_branch))
			obs_field_refuse(
				field,
				"It overlaps an array with another count, so later fields have no certain place.",
				if_fixed);
	}

	*repeat = (ObsRepeat){counter,		 dimension->count,	dimension->stride,	   field->offset,
						  field->offset, parent->depth + 1, .is_branch = is_branch};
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
	ObsRepeat *parent = unconstify(ObsRepeat *, field->within);

	for (int d = 0; d < depth; d++)
	{
		ObsRepeat *repeat = find_repeat(parent, field, counters[d]);
		bool is_branch = d == 0 && field->only_if &&
						 (counters[d] == NULL || layout->fields[counters[d] - declared].only_if);

		parent = repeat ? repeat : add_repeat(layout, parent, field, counters[d], is_branch);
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
join_rows(const ObsLayout *layout, ObsField *field)
{
	const ObsField *array = layout->rows_of;

	if (field->origin == OBS_FROM_ELEMENT_NUMBER && field->level >= array->ndims)
		obs_field_refuse(field, "The array that rows_of names has no such dimension.", NULL);
	if (!obs_field_is_stored(field) || field->parent_rule)
		return;
	if (field->array && field->column >= 0)
		obs_field_refuse(field, "A table with rows_of can have no array columns.", NULL);

	/* A hidden field of another type of record can share the bytes of an element. */
	if (field->array ||
		(field->column < 0 && (field->only_if || field->options.match || field->options.match_not)))
		return;
	for (int d = 0; d < array->ndims; d++)
	{
		const ObsRepeat *repeat = array->dims[d].repeat;

		if (field->offset < repeat->start || field->offset >= repeat->start + repeat->stride)
			break;
		if (field->end > repeat->start + repeat->stride)
			obs_field_refuse(
				field, "It begins in an element of the rows' array, and ends after it.", NULL);
		field->dims[field->ndims++] = array->dims[d];
		field->within = repeat;
	}
}

/* COBOL's PIC X OCCURS DEPENDING ON, read as one text, is declared together with that array. */
static void
find_unpadded(ObsField *field)
{
	ListCell *cell;

	foreach(cell, field->options.length_from ? field->within->children : NIL)
	{
		const ObsRepeat *repeat = lfirst(cell);

		field->unpadded |= repeat->start == field->offset && repeat->counter &&
						   repeat->stride == obs_field_length_unit(field) &&
						   repeat->max_count * repeat->stride == field->length;
	}
}

static ObsRepeat *
new_root(void)
{
	ObsRepeat *root = palloc(sizeof(ObsRepeat));

	*root = (ObsRepeat){.max_count = 1, .depth = -1};
	return root;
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

static int
compare_ends(const ListCell *a, const ListCell *b)
{
	return ((ObsRepeat *) lfirst(a))->end - ((ObsRepeat *) lfirst(b))->end;
}

/* A field is moved by the repeats that end before it, which this makes the first of the list. */
static void
order_children(ObsRepeat *parent)
{
	ListCell *cell;

	list_sort(parent->children, compare_ends);
	foreach(cell, parent->children)
	{
		((ObsRepeat *) lfirst(cell))->index = foreach_current_index(cell);
		order_children(lfirst(cell));
	}
}

void
obs_tree_build(ObsLayout *layout, const ObsField *declared)
{
	ObsField *end = layout->fields + layout->nall;
	List *dependent = NIL;
	ListCell *cell;

	layout->root = new_root();
	foreach(cell, layout->parent_rules)
		((ObsParentRule *) lfirst(cell))->root = new_root();
	for (ObsField *field = layout->fields; field < end; field++)
	{
		field->within = field->parent_rule ? field->parent_rule->root : layout->root;
		if (field->options.depending_on || field == layout->rows_of)
			dependent = lappend(dependent, field);
	}

	list_sort(dependent, compare_offsets);
	foreach(cell, dependent)
		add_dependent_array(layout, lfirst(cell), declared);
	for (ObsField *field = layout->fields; field < end; field++)
		join_fixed_repeats(field);
	order_children(layout->root);
	foreach(cell, layout->parent_rules)
		order_children(((ObsParentRule *) lfirst(cell))->root);
	for (ObsField *field = layout->fields; field < end && layout->rows_of; field++)
		join_rows(layout, field);
	for (ObsField *field = layout->fields; field < end && !layout->options.odo_fixed; field++)
		if (obs_field_is_stored(field))
		{
			count_repeats_before(field);
			find_unpadded(field);
		}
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

	for (const ObsField *other = layout->fields; other < layout->fields + layout->nall; other++)
	{
		bool is_member = other->dims[0].repeat == repeat;
		const ObsRepeat *own = other->dims[0].repeat;

		if (other->parent_rule != field->parent_rule)
			continue;
		if (is_member && !other->only_if)
			return;
		shared |= !is_member && other->only_if && other->offset < repeat->end &&
				  other->end > repeat->start;
		followed |= !layout->options.odo_fixed &&
					(own ? own->index : other->repeats_before) > repeat->index;
	}
	if (shared && followed && repeat->counter && !repeat->counter->only_if)
		obs_field_refuse(field,
						 "Another branch shares its bytes, so later fields have no certain place.",
						 "Give its count the same only_if. If later fields do not move, set the "
						 "table's option odo to 'fixed'.");
}

void
obs_tree_check_branches(const ObsLayout *layout)
{
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nall; field++)
		if (field->options.depending_on && field->only_if && field->dims[0].repeat)
			check_branch(layout, field);
}

static int
repeat_end(const ObsRepeat *repeat)
{
	return repeat->start + repeat->max_count * repeat->stride;
}

int
obs_tree_end(const ObsLayout *layout)
{
	int end = 0;
	ListCell *cell;

	foreach(cell, layout->root->children)
		end = Max(end, repeat_end(lfirst(cell)));
	return end;
}

bool
obs_tree_ends_in_doubt(const ObsLayout *layout)
{
	ListCell *cell;

	foreach(cell, layout->root->children)
	{
		const ObsRepeat *repeat = lfirst(cell);
		bool certain = repeat->end == repeat_end(repeat);

		/*
		 * A hidden array is declared at the true start, and a later field makes the end irrelevant.
		 */
		for (const ObsField *field = layout->fields; field < layout->fields + layout->nall; field++)
			certain |= field->dims[0].repeat == repeat
						   ? field->column < 0
						   : obs_field_is_stored(field) && !field->parent_rule && !field->only_if &&
								 field->offset >= repeat->end;
		if (!certain)
			return true;
	}
	return false;
}

int
obs_tree_full_length(const ObsLayout *layout)
{
	ListCell *cell;

	/* A field that shares an array's bytes does not move, so no count may be taken off for it. */
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		foreach(cell, layout->root->children)
		{
			const ObsRepeat *repeat = lfirst(cell);

			if (obs_field_is_stored(field) && !field->parent_rule && !field->unpadded &&
				field->dims[0].repeat != repeat && field->end > repeat->start &&
				field->offset < repeat->end)
				return PG_INT32_MAX;
		}

	/* A count that is low leaves out whole elements, with the filler after their last field. */
	return Max(layout->end, obs_tree_end(layout));
}

static double
instances_within(const ObsRepeat *repeat)
{
	double each = 0;
	ListCell *cell;

	foreach(cell, repeat->children)
		each += 1 + instances_within(lfirst(cell));
	return each * repeat->max_count;
}

double
obs_tree_most_instances(const ObsLayout *layout)
{
	double instances = instances_within(layout->root);
	ListCell *cell;

	foreach(cell, layout->parent_rules)
		instances += instances_within(((ObsParentRule *) lfirst(cell))->root);
	return instances;
}
