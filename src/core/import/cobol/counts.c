/*
 * Ties each DEPENDING ON to its count, and refuses those that would leave an
 * array's shape, or a later field's place, unknown.
 *
 * A count lies outside all tables, or in each element of a table around the one
 * that it counts. Unless odo is 'fixed', it must come before that one.
 */
#include "core/import/cobol/item.h"

const ObsImportRepeat *
obs_cobol_repeat_of(const ObsCobolItem *item)
{
	while (item != NULL && item->repeat == NULL)
		item = item->parent;
	return item != NULL ? item->repeat : NULL;
}

/*
 * Is the item a branch of a REDEFINES that other columns depend on, because
 * another branch is taken too or because more of the record follows it?
 */
static bool
shares_with_columns(const ObsCobolItem *branch)
{
	const ObsCobolItem *original = branch->original;
	const ObsCobolItem *other = original;

	if (original->next == NULL || original->next->original != original)
		return false;
	for (; other != NULL && other->original == original; other = other->next)
		if (other != branch && other->taken)
			return true;
	for (; branch->level > 1; branch = branch->parent)
		if (branch->parent->last_child->original != branch->original || branch->parent->occurs > 0)
			return true;
	return false;
}

bool
obs_copybook_check_varying(ObsCopybook *book, const ObsCobolItem *table)
{
	for (const ObsCobolItem *item = table; item->parent != NULL; item = item->parent)
		if (!book->import->odo_fixed && shares_with_columns(item))
			return OBS_ITEM_FAIL(
				book, table,
				"%.*s has DEPENDING ON in one of several branches, so other fields "
				"have no certain place. Import that branch alone if it ends the "
				"record, or set odo to 'fixed'.");
	return true;
}

static const ObsCobolItem *
record_of(const ObsCobolItem *item)
{
	while (item->level > 1)
		item = item->parent;
	return item;
}

static bool
is_qualified_by(const ObsCobolItem *item, const ObsImportGroup *qualifier)
{
	for (item = item->parent; item != NULL && qualifier != NULL; item = item->parent)
		if (item->name != NULL && obs_slice_is(obs_slice(item->name), qualifier->name))
			qualifier = qualifier->outer;
	return qualifier == NULL;
}

/* Finds the item that DEPENDING ON names; one in the table's own record comes before others. */
static bool
find_count(ObsCopybook *book, const ObsCobolItem *table, ObsCobolItem **count)
{
	ObsSlice name = obs_slice(table->counted_by->name);
	ObsCobolItem *item = obs_name_index_find(&book->names, name);
	int found[2] = {0, 0}; /* how many in other records, and how many in the table's own */

	for (*count = NULL; item != NULL; item = item->namesake)
	{
		bool is_own = record_of(item) == record_of(table);

		book->import->poll(book->import->host);
		if (!is_qualified_by(item, table->counted_by->outer))
			continue;
		if (is_own || found[true] == 0)
			*count = item;
		found[is_own]++;
	}
	if (*count == NULL)
		return OBS_ITEM_FAIL(book, table,
							 "%.*s depends on %.*s, which is not in the copybook. Add it where the "
							 "record holds it, or remove DEPENDING ON.",
							 OBS_QUOTED(name));
	if (found[found[true] > 0] > 1)
		return OBS_ITEM_FAIL(book, table,
							 "%.*s depends on %.*s, and several items have that name. Add OF and "
							 "the name of its group.",
							 OBS_QUOTED(name));
	return true;
}

/* The joined group that has taken the item's place, or NULL. */
static const ObsCobolItem *
joined_group(const ObsCobolItem *item)
{
	for (item = item->parent; item != NULL && item->column == NULL;)
		item = item->parent;
	return item;
}

const ObsImportField *
obs_copybook_count_field(ObsCopybook *book, ObsCobolItem *count)
{
	ObsImportField field = count->storage;

	if (count->column != NULL)
		return count->column;
	field.name = count->name != NULL ? count->name : "FILLER";
	field.offset = count->offset;
	field.repeat = obs_cobol_repeat_of(count);
	field.hidden = true;
	return count->column = obs_import_add_field(book->import, count->place, &field);
}

/* Is every table that holds the count also around this table? */
static bool
lies_outside(const ObsCobolItem *count, const ObsCobolItem *table)
{
	while (count != NULL && count->occurs == 0)
		count = count->parent;
	for (table = table->parent; table != NULL && table != count;)
		table = table->parent;
	return table == count;
}

static bool
link_count(ObsCopybook *book, const ObsCobolItem *table)
{
	const ObsCobolItem *group = joined_group(table);
	ObsCobolItem *count;
	const char *why = NULL;

	if (!find_count(book, table, &count))
		return false;
	if (count->picture.decimals > 0 ||
		(count->storage.value != OBS_IMPORT_DECIMAL && count->storage.value != OBS_IMPORT_BINARY))
		why = "is no whole number";
	else if (record_of(count) != record_of(table))
		why = "is in another record. Add it where this record holds it, or remove DEPENDING ON";
	else if (count->column == NULL && joined_group(count) == NULL)
		why = "is in a branch that is left out. Name it in the option redefines";
	else if (!lies_outside(count, table))
		why = "is itself in a table, and not in one around this one";
	else if (!book->import->odo_fixed && count->offset + count->size > table->offset)
		why = "comes after it. If later fields do not move, set odo to 'fixed'";
	if (why != NULL)
		return OBS_ITEM_FAIL(book, table, "%.*s depends on %.*s, which %s.", OBS_ITEM_NAME(count),
							 why);

	for (const ObsCobolItem *outer = table; outer != NULL; outer = outer->parent)
		if (outer->repeat != NULL)
			outer->repeat->varies = true;
	table->repeat->counter = obs_copybook_count_field(book, count);
	if (group != NULL)
		group->column->length_from = table->repeat->counter;
	return table->repeat->counter != NULL;
}

/* The offset of the first field in the repeat that has a column, or -1. */
static int
first_offset(const ObsImportTable *table, const ObsImportRepeat *repeat)
{
	for (const ObsImportField *field = table->fields; field != NULL; field = field->next)
		for (const ObsImportRepeat *own = field->repeat; own != NULL; own = own->outer)
			if (own == repeat && !field->hidden)
				return field->offset;
	return -1;
}

/*
 * A scan takes arrays with one count that start within a stride of each other as one table, which
 * starts at the first of them. That is enough for tables that follow one another, unless FILLER at
 * the start of one brings the next too close.
 */
static void
ask_for_markers(ObsImport *import)
{
	const ObsImportTable *table = import->table;
	const ObsImportRepeat *earlier = NULL;
	int earlier_start = 0;
	bool needed = false;

	for (const ObsImportRepeat *repeat = table->repeats; repeat != NULL; repeat = repeat->next)
	{
		if (repeat->counter == NULL)
			continue;

		int start = first_offset(table, repeat);

		import->poll(import->host);
		needed |= repeat->outer != NULL || start < 0 ||
				  (earlier != NULL && !import->odo_fixed && earlier->counter == repeat->counter &&
				   start - earlier_start < earlier->stride);
		earlier = repeat;
		earlier_start = start;
	}
	for (ObsImportRepeat *repeat = table->repeats; repeat != NULL; repeat = repeat->next)
		repeat->needs_marker = needed;
}

bool
obs_copybook_link_counts(ObsCopybook *book)
{
	for (const ObsCobolItem *item = book->root.children; item != NULL;
		 item = obs_cobol_following(item, &book->root))
		if (item->repeat != NULL && item->counted_by != NULL && !link_count(book, item))
			return false;
	ask_for_markers(book->import);
	return true;
}
