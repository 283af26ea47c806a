/*
 * A group as one field, in place of its items.
 *
 * A group of characters and unpacked digits is text, and any other is bytes, as
 * COBOL itself moves it. Two idioms are text of a varying length instead: a table
 * of single characters with DEPENDING ON, and Db2's pair at level 49. The count
 * may be the group's first item, and is then no part of the text.
 */
#include <string.h>

#include "core/import/cobol/item.h"

static bool
is_characters(const ObsImportField *storage)
{
	return storage->ccsid == 0 &&
		   (strcmp(storage->syntax, "C") == 0 || strcmp(storage->syntax, "zoned") == 0);
}

static bool
is_whole_number(const ObsCobolItem *item)
{
	return item->children == NULL && item->occurs == 0 && item->storage.decimals == 0 &&
		   (item->storage.value == OBS_IMPORT_BINARY || item->storage.value == OBS_IMPORT_DECIMAL);
}

/* The item that holds the group's text, if the group is one of the idioms. */
static ObsCobolItem *
find_measured(const ObsCobolItem *group)
{
	ObsCobolItem *first = group->children;
	ObsCobolItem *text = is_whole_number(first) ? obs_cobol_next_in_record(first) : first;

	if (text == NULL || obs_cobol_next_in_record(text) != NULL || text->children != NULL ||
		text->storage.value != OBS_IMPORT_TEXT)
		return NULL;
	if (text->counted_by == NULL)
		return text != first && text->occurs == 0 && text->level == OBS_VARCHAR_LEVEL &&
					   first->storage.value == OBS_IMPORT_BINARY
				   ? text
				   : NULL;

	bool has_own_count =
		first->name != NULL && obs_slice_is(obs_slice(first->name), text->counted_by->name);

	return text->picture.positions == 1 && text->storage.ccsid == 0 &&
				   (text == first || has_own_count)
			   ? text
			   : NULL;
}

bool
obs_copybook_join(ObsCopybook *book, const ObsCobolItem *group, ObsImportField *field,
				  ObsCobolItem **measured)
{
	bool all_characters = true;

	if ((*measured = find_measured(group)) != NULL)
	{
		*field = (*measured)->storage;
		field->offset = (*measured)->offset;
		field->length *= (*measured)->occurs > 0 ? (*measured)->occurs : 1;
		field->is_group = true;
		return true;
	}

	for (const ObsCobolItem *item = group->children; item != NULL;
		 item = obs_cobol_following(item, group))
	{
		book->import->poll(book->import->host);
		if (item->counted_by != NULL && !book->import->odo_fixed)
			return OBS_ITEM_FAIL(book, group,
								 "%.*s cannot be one column, since the size of %.*s in it varies. "
								 "That is only possible for a table of single characters that is "
								 "alone in its group.",
								 OBS_ITEM_NAME(item));
		if (item->children == NULL && item->original == item)
			all_characters &= is_characters(&item->storage);
	}
	*field = (ObsImportField){.value = all_characters ? OBS_IMPORT_TEXT : OBS_IMPORT_BYTES,
							  .syntax = all_characters ? "C" : "bytes",
							  .offset = group->offset,
							  .length = group->size,
							  .is_group = true};
	return true;
}
