/*
 * A COBOL copybook as one table: a field for each named elementary item in the
 * branches that are taken, and an array for each one under OCCURS.
 *
 * The steps are declared in item.h. The entries are read into a tree,
 * each item is given its size and offset, and the branches of each REDEFINES are
 * chosen. This file then walks the tree to add the fields, and afterwards ties
 * each DEPENDING ON to its count, which may come later in the record.
 */
#include "core/import/cobol/item.h"

/* A table with DEPENDING ON, whose count can be looked for once all fields are there. */
typedef struct Varying
{
	struct Varying *previous;
	const ObsCobolItem *item;
	ObsImportField *first;
	ObsImportField *last;
} Varying;

typedef struct Walk
{
	ObsCopybook *book;
	Varying *varying; /* the latest */
} Walk;

static bool
add_field(ObsCopybook *book, ObsCobolItem *item, const ObsImportGroup *group)
{
	ObsImportField field = item->storage;

	field.name = item->name != NULL ? item->name : "FILLER";
	field.group = group;
	field.offset = item->offset;
	for (const ObsCobolItem *outer = item; outer != NULL; outer = outer->parent)
		field.dimensions += outer->occurs > 0;
	if (field.dimensions > OBS_IMPORT_MAX_DIMENSIONS)
		return OBS_ITEM_FAIL(book, item,
							 "%.*s is under more than %d OCCURS, the most dimensions that an array "
							 "can have.",
							 OBS_IMPORT_MAX_DIMENSIONS);

	int dimension = field.dimensions;

	for (const ObsCobolItem *outer = item; outer != NULL; outer = outer->parent)
		if (outer->occurs > 0)
		{
			field.occurs[--dimension] = outer->occurs;
			field.stride[dimension] = outer->size;
		}
	item->column = obs_import_add_field(book->import, item->place, &field);
	return item->column != NULL;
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
		if (branch->parent->last_child->original != branch->original)
			return true;
	return false;
}

/* Refuses a DEPENDING ON that would leave an array's shape, or a later field's place, unknown. */
static bool
check_varying(ObsCopybook *book, const ObsCobolItem *table)
{
	for (const ObsCobolItem *item = table; item->parent != NULL; item = item->parent)
	{
		if (item != table && item->occurs > 0)
			return OBS_ITEM_FAIL(book, table,
								 "%.*s has DEPENDING ON inside the table %.*s, which no array can "
								 "hold. If it always takes its full size, remove DEPENDING ON.",
								 OBS_ITEM_NAME(item));
		if (!book->import->odo_fixed && shares_with_columns(item))
			return OBS_ITEM_FAIL(
				book, table,
				"%.*s has DEPENDING ON in one of several branches, so other fields "
				"have no certain place. Import that branch alone if it ends the "
				"record, or set odo to 'fixed'.");
	}
	return true;
}

/* Notes the fields that a varying table has added after "before". */
static bool
note_varying(Walk *walk, ObsCobolItem *item, const ObsImportGroup *group, ObsImportField *before)
{
	ObsImport *import = walk->book->import;
	ObsImportTable *table = import->table;

	if (table->last_field == before)
	{
		if (import->odo_fixed)
			return true;

		/* Though it is all FILLER, it needs a column: only that moves later fields. */
		item->storage =
			(ObsImportField){.value = OBS_IMPORT_BYTES, .syntax = "bytes", .length = item->size};
		if (!add_field(walk->book, item, group))
			return false;
	}

	Varying *varying = OBS_IMPORT_NEW(import, Varying);

	*varying =
		(Varying){walk->varying, item, before ? before->next : table->fields, table->last_field};
	walk->varying = varying;
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): stops at level 49 */
static bool
add_fields(Walk *walk, ObsCobolItem *item, const ObsImportGroup *group)
{
	ObsImport *import = walk->book->import;
	ObsImportField *before = import->table->last_field;
	const ObsImportGroup *inner = group;

	import->poll(import->host);
	if (item->counted_by != NULL && !check_varying(walk->book, item))
		return false;
	if (item->name != NULL && item->children != NULL)
	{
		ObsImportGroup *named = OBS_IMPORT_NEW(import, ObsImportGroup);

		*named = (ObsImportGroup){item->name, group};
		inner = named;
	}
	else if (item->name != NULL && !add_field(walk->book, item, group))
		return false;
	for (ObsCobolItem *child = item->children; child != NULL; child = child->next)
		if (child->taken && !add_fields(walk, child, inner))
			return false;
	return item->counted_by == NULL || note_varying(walk, item, group, before);
}
/* NOLINTEND(misc-no-recursion) */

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
find_count(ObsCopybook *book, const ObsCobolItem *table, const ObsCobolItem **count)
{
	ObsSlice name = obs_slice(table->counted_by->name);
	const ObsCobolItem *item = obs_name_index_find(&book->names, name);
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

/* Gives the fields of a varying table the column that holds their count. */
static bool
link_count(ObsCopybook *book, const Varying *varying)
{
	const ObsCobolItem *table = varying->item;
	const ObsCobolItem *count;
	const char *why = NULL;

	if (!find_count(book, table, &count))
		return false;
	if (count->picture.decimals > 0 ||
		(count->storage.value != OBS_IMPORT_DECIMAL && count->storage.value != OBS_IMPORT_BINARY))
		why = "is no whole number";
	else if (record_of(count) != record_of(table))
		why = "is in another record. Add it where this record holds it, or remove DEPENDING ON";
	else if (count->column == NULL)
		why = "is in a branch that is left out. Name it in the option redefines";
	else if (count->column->dimensions > 0)
		why = "is itself in a table";
	else if (!book->import->odo_fixed && count->offset + count->size > table->offset)
		why = "comes after it. If later fields do not move, set odo to 'fixed'";
	if (why != NULL)
		return OBS_ITEM_FAIL(book, table, "%.*s depends on %.*s, which %s.", OBS_ITEM_NAME(count),
							 why);
	for (ObsImportField *field = varying->first; field != NULL;
		 field = field != varying->last ? field->next : NULL)
		field->depending_on = count->column;
	return true;
}

/* The scan takes arrays with one count that start within a stride as one table. */
static bool
check_apart(ObsCopybook *book, const Varying *earlier, const Varying *later)
{
	if (book->import->odo_fixed || earlier->first->depending_on != later->first->depending_on ||
		later->first->offset - earlier->first->offset >= earlier->item->size)
		return true;
	return OBS_ITEM_FAIL(book, later->item,
						 "%.*s cannot be told from the table before it, which has the same count. "
						 "Give a name to the FILLER at the start of that one.");
}

static bool
link_counts(const Walk *walk)
{
	for (const Varying *varying = walk->varying; varying != NULL; varying = varying->previous)
		if (!link_count(walk->book, varying))
			return false;
	for (const Varying *later = walk->varying; later && later->previous; later = later->previous)
		if (!check_apart(walk->book, later->previous, later))
			return false;
	return true;
}

/* The table has the length of the longest record, and the name of the longest that is taken. */
static void
describe_record(ObsCopybook *book)
{
	ObsImportTable *table = book->import->table;
	const ObsCobolItem *longest = NULL;

	table->record_length = book->root.size;
	for (const ObsCobolItem *record = book->root.children; record != NULL; record = record->next)
		if (record->taken && (longest == NULL || record->size > longest->size))
			longest = record;
	if (longest == NULL)
		return;
	table->record_name = longest->name;
	if (longest->size < table->record_length && longest->occurs == 0)
		OBS_ITEM_WARN(book, longest,
					  "%.*s has %d bytes, but the record length is %d, that of the longest record. "
					  "If the file holds no longer ones, set record_length.",
					  longest->size, table->record_length);
}

void
obs_copybook_parse(ObsImport *import, ObsSlice text)
{
	ObsImportTable *table = obs_import_add_table(import);
	ObsCopybook book = {.import = import, .dialect.decimal_comma = import->decimal_comma};
	Walk walk = {.book = &book};

	if (!obs_copybook_read(&book, text) || !obs_copybook_lay_out(&book) ||
		!obs_copybook_choose(&book) || !add_fields(&walk, &book.root, NULL) || !link_counts(&walk))
		return;
	if (table->fields == NULL)
		obs_import_problem(import, OBS_IMPORT_NOWHERE,
						   "Every item to import is FILLER. Name some, or take another branch with "
						   "the option redefines.");
	obs_copybook_apply_idioms(&book);
	describe_record(&book);
}
