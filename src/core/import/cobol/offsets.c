/*
 * Where each item lies, with every table at its maximum size, by the rules of
 * IBM's compiler for z/OS:
 *
 * - SYNC aligns an item from the start of the record. The slack bytes belong
 *   to the item before, so groups that begin with the item start after them.
 * - An occurrence of a table is padded to the largest boundary in it.
 * - Items that share their bytes take as many as the longest of them.
 */
#include <assert.h>
#include <stdint.h>

#include "core/import/cobol/item.h"

typedef struct Layout
{
	ObsCopybook *book;

	/*
	 * The element sizes of the record's varying tables so far, ORed together, if
	 * later items move. Boundaries are powers of two, so one divides this only if
	 * it divides every size, and only then is an item aligned for every count.
	 */
	int strides;
} Layout;

/* NOLINTBEGIN(misc-no-recursion): stops at level 49 */
/* Hands a group's USAGE, SYNC and SIGN down to its items, and describes the elementary ones. */
static bool
describe_items(ObsCopybook *book, ObsCobolItem *group)
{
	for (ObsCobolItem *item = group->children; item != NULL; item = item->next)
	{
		if (item->usage == OBS_USAGE_UNSTATED)
			item->usage = group->usage;
		else if (group->usage != OBS_USAGE_UNSTATED && group->usage != item->usage)
			return OBS_ITEM_FAIL(book, item, "%.*s has another USAGE than its group has.");
		item->synchronized |= group->synchronized;
		if (item->children != NULL && !item->sign.stated)
			item->sign = group->sign;
		if (!(item->children != NULL ? describe_items : obs_copybook_describe)(book, item))
			return false;
	}
	return true;
}

static int
round_up(int number, int boundary)
{
	assert(boundary > 0 && (boundary & (boundary - 1)) == 0);
	return (number + boundary - 1) / boundary * boundary;
}

/* Moves the offset past the slack bytes that the item's first elementary item needs. */
static bool
align(Layout *layout, const ObsCobolItem *item, int *offset)
{
	const ObsCobolItem *first = item;

	while (first->children != NULL)
		first = first->children;
	if (!first->synchronized)
		return true;
	if (layout->strides % first->boundary != 0)
		return OBS_ITEM_FAIL(layout->book, first,
							 "%.*s has SYNC after a table of varying size, so its place is "
							 "uncertain. Write its slack bytes as FILLER, or set odo to 'fixed'.");
	if (item->original != item && *offset % first->boundary != 0)
		return OBS_ITEM_FAIL(layout->book, first,
							 "%.*s has SYNC, but the item that it redefines is not aligned. Write "
							 "the slack bytes as FILLER.");
	*offset = round_up(*offset, first->boundary);
	if (first->storage.value == OBS_IMPORT_BINARY && first->storage.length == 8 &&
		*offset % 8 != 0 && first == item)
		OBS_ITEM_WARN(layout->book, first,
					  "%.*s is aligned to 4 bytes, as on z/OS. Other compilers align it to 8.");
	return true;
}

/* Gives the group its size, and raises "boundary" to the largest in it. */
static bool
place_children(Layout *layout, ObsCobolItem *group, int *boundary)
{
	int end = group->offset;

	for (ObsCobolItem *item = group->children; item != NULL; item = item->next)
	{
		int inner = item->synchronized && item->children == NULL ? item->boundary : 1;

		if (item->level == 1)
			layout->strides = 0;
		item->offset = item->original != item ? item->original->offset : end;
		item->size = item->storage.length;
		if (!align(layout, item, &item->offset) ||
			(item->children != NULL && !place_children(layout, item, &inner)))
			return false;
		if (item->occurs > 0 && layout->strides % inner != 0)
			return OBS_ITEM_FAIL(layout->book, item,
								 "%.*s has SYNC in it and a table of varying size, so the place of "
								 "its elements is uncertain. Write the slack bytes as FILLER, or "
								 "set odo to 'fixed'.");
		if (item->occurs > 0)
			item->size = round_up(item->size, inner);
		if (item->counted_by != NULL && !layout->book->import->odo_fixed)
			layout->strides |= item->size;

		int64_t reach = item->offset + (int64_t) item->size * (item->occurs > 0 ? item->occurs : 1);

		if (reach > OBS_IMPORT_MAX_RECORD)
			return OBS_ITEM_FAIL(layout->book, item,
								 "%.*s ends past 1 MiB, the longest record. Check the lengths and "
								 "OCCURS counts.");
		if (reach > end)
			end = (int) reach;
		if (inner > *boundary)
			*boundary = inner;
	}
	group->size = end - group->offset;
	return true;
}
/* NOLINTEND(misc-no-recursion) */

bool
obs_copybook_lay_out(ObsCopybook *book)
{
	Layout layout = {.book = book};
	int boundary = 1;

	return describe_items(book, &book->root) && place_children(&layout, &book->root, &boundary);
}
