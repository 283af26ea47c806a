/*
 * A COBOL copybook as one table, or as one for each record type: a field for each
 * named elementary item in the branches that are taken, and a repeat for each OCCURS.
 *
 * The steps are declared in item.h. The entries are read into a tree, and each item
 * is given its size and offset. Then, for each table, the branches of each REDEFINES
 * are chosen, this file walks the tree to add the fields, and each DEPENDING ON is
 * tied to its count, which may come later in the record.
 */
#include "core/import/cobol/item.h"

typedef struct Walk
{
	ObsCopybook *book;
	ObsImportRepeat **last_repeat; /* where the next one is linked */
} Walk;

static bool
add_field(ObsCopybook *book, ObsCobolItem *item, const ObsImportGroup *group, ObsImportField field)
{
	if (field.name == NULL)
		field.name = item->name != NULL ? item->name : "FILLER";
	if (!field.is_group)
		field.offset = item->offset;
	field.group = group;
	field.repeat = obs_cobol_repeat_of(item);
	if (field.repeat != NULL && field.repeat->dimensions > OBS_IMPORT_MAX_DIMENSIONS)
		return OBS_ITEM_FAIL(book, item,
							 "%.*s is under more than %d OCCURS, the most dimensions that an array "
							 "can have.",
							 OBS_IMPORT_MAX_DIMENSIONS);
	for (const ObsCobolItem *outer = item; outer != NULL; outer = outer->parent)
		if (outer->repeat != NULL)
			outer->repeat->has_columns = true;
	item->column = obs_import_add_field(book->import, item->place, &field);
	return item->column != NULL;
}

static bool
add_repeat(Walk *walk, ObsCobolItem *item)
{
	ObsImportRepeat *repeat = OBS_IMPORT_NEW(walk->book->import, ObsImportRepeat);
	const ObsImportRepeat *outer = obs_cobol_repeat_of(item);
	const char *name = obs_cobol_first_name(item);

	*repeat = (ObsImportRepeat){.name = name != NULL ? name : "FILLER",
								.outer = outer,
								.dimensions = outer != NULL ? outer->dimensions + 1 : 1,
								.offset = item->offset,
								.count = item->occurs,
								.stride = item->size};
	*walk->last_repeat = item->repeat = repeat;
	walk->last_repeat = &repeat->next;
	if (item->counted_by != NULL && repeat->dimensions > OBS_IMPORT_MAX_DIMENSIONS)
		return OBS_ITEM_FAIL(walk->book, item, "%.*s varies, and is under more than %d OCCURS.",
							 OBS_IMPORT_MAX_DIMENSIONS);
	return item->counted_by == NULL || obs_copybook_check_varying(walk->book, item);
}

/* If an elementary item has the same name as a group, the name is taken to mean that item. */
static bool
is_to_be_joined(ObsCopybook *book, const ObsCobolItem *group)
{
	ObsImport *import = book->import;

	if (group->name == NULL || !import->wants_group(import->host, group->name))
		return false;
	for (const ObsCobolItem *item = obs_name_index_find(&book->names, obs_slice(group->name));
		 item != NULL; item = item->namesake)
	{
		import->poll(import->host);
		if (item->children == NULL && item->taken)
			return false;
	}
	return true;
}

static bool
add_joined(Walk *walk, ObsCobolItem *item, const ObsImportGroup *group)
{
	ObsCopybook *book = walk->book;
	ObsCobolItem *measured;
	ObsImportField field;

	if (!obs_copybook_join(book, item, &field, &measured) || !add_field(book, item, group, field))
		return false;
	if (measured == NULL)
		return true;
	if (measured->counted_by != NULL)
		return add_repeat(walk, measured);
	item->column->length_from = obs_copybook_count_field(book, item->children);
	return item->column->length_from != NULL;
}

/* NOLINTBEGIN(misc-no-recursion): stops at level 49 */
static bool
add_fields(Walk *walk, ObsCobolItem *item, const ObsImportGroup *group)
{
	ObsCopybook *book = walk->book;
	ObsImport *import = book->import;
	ObsImportTable *table = import->table;
	const ObsImportField *before = table->last_field;
	const ObsImportGroup *inner = group;
	int end = item->offset + item->size * (item->occurs > 0 ? item->occurs : 1);

	import->poll(import->host);
	if (item->occurs > 0 && !add_repeat(walk, item))
		return false;

	bool is_joined = item->children != NULL && is_to_be_joined(book, item);

	if ((is_joined || item->children == NULL || item->occurs > 0) && end > table->type_length)
		table->type_length = end;
	if (is_joined)
		return add_joined(walk, item, group);
	if (item->children == NULL && (item->name != NULL || import->keep_fillers))
		return add_field(book, item, group,
						 item->name != NULL ? item->storage
											: obs_import_filler(import, item->size));
	if (item->name != NULL)
	{
		ObsImportGroup *named = OBS_IMPORT_NEW(import, ObsImportGroup);

		*named = (ObsImportGroup){item->name, group};
		inner = named;
	}
	for (ObsCobolItem *child = item->children; child != NULL; child = child->next)
		if (child->taken && !add_fields(walk, child, inner))
			return false;
	if (item->counted_by == NULL || table->last_field != before || import->odo_fixed)
		return true;

	/*
	 * A varying table that is all FILLER gets a column all the same, since it moves later fields.
	 */
	return add_field(
		book, item, group,
		(ObsImportField){.value = OBS_IMPORT_BYTES, .syntax = "bytes", .length = item->size});
}
/* NOLINTEND(misc-no-recursion) */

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
	if (longest->size < table->record_length && longest->occurs == 0 && table->type_name == NULL)
		OBS_ITEM_WARN(book, longest,
					  "%.*s has %d bytes, but the record length is %d, that of the longest record. "
					  "If the file holds no longer ones, set record_length.",
					  longest->size, table->record_length);
}

/* Fills the current table. "type" is the item of its record type, or NULL. */
static void
make_table(ObsCopybook *book, ObsCobolItem *type)
{
	ObsImportTable *table = book->import->table;
	Walk walk = {book, &table->repeats};

	obs_copybook_choose(book, type);
	if (!add_fields(&walk, &book->root, NULL) || !obs_copybook_link_counts(book))
		return;
	if (table->fields == NULL && type == NULL)
		obs_import_problem(book->import, OBS_IMPORT_NOWHERE,
						   "Every item to import is FILLER. Name some, or take another branch with "
						   "the option redefines.");
	obs_copybook_apply_idioms(book);
	describe_record(book);
}

void
obs_copybook_parse(ObsImport *import, ObsSlice text)
{
	ObsImportTable *first = obs_import_add_table(import);
	ObsCopybook book = {.import = import, .dialect.decimal_comma = import->decimal_comma};
	ObsCobolItem **types =
		obs_import_allocate(import, (size_t) (import->record_type_count + 1) * sizeof(void *));

	if (!obs_copybook_read(&book, text) || !obs_copybook_lay_out(&book) ||
		!obs_copybook_mark(&book, types) ||
		(import->type_field != NULL && !obs_copybook_find_type_field(&book)))
		return;
	if (import->record_type_count == 0)
		make_table(&book, NULL);
	for (int i = 0; i < import->record_type_count; i++)
	{
		ObsImportTable *table = i == 0 ? first : obs_import_add_table(import);

		table->type_name = types[i]->name;
		table->type_field = first->type_field;
		table->conditions = first->conditions;
		table->decimal_comma = first->decimal_comma;
		make_table(&book, types[i]);
	}
}
