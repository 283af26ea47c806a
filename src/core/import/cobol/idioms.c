/*
 * What a copybook means by convention, beyond what its clauses say, and what
 * its reader would expect and not get. This runs when the items have their
 * columns, and changes neither the columns nor their types.
 *
 * - Db2 gives a VARCHAR as two items at level 49, a count and a text. The
 *   text's column gets length_from.
 * - DECIMAL-POINT IS COMMA is in the program, not in the copybook, but some
 *   pictures give it away. The columns that it would change get a warning.
 * - A name that stands only for FILLER gets no column, and so a warning.
 */
#include <assert.h>

#include "core/import/cobol/item.h"

static bool
is_named_as_length(const ObsCobolItem *item)
{
	ObsSlice name = obs_slice(item->name != NULL ? item->name : "");
	size_t start = name.length;

	while (start > 0 && name.text[start - 1] != '-' && name.text[start - 1] != '_')
		start--;
	return obs_slice_in(obs_slice_skip(name, start), "L LL LEN LNG LGTH LENGTH");
}

/* Could the first item be the count of the second's characters? */
static bool
has_shape_of_varchar(const ObsCobolItem *count, const ObsCobolItem *text)
{
	return (count->storage.value == OBS_IMPORT_BINARY ||
			count->storage.value == OBS_IMPORT_DECIMAL) &&
		   count->storage.decimals == 0 && count->occurs == 0 && text->occurs == 0 &&
		   text->column != NULL && text->column->value == OBS_IMPORT_TEXT &&
		   text->picture.kind != OBS_PICTURE_ODDLY_EDITED;
}

/*
 * Some shops number every elementary item 49, so the level alone proves
 * nothing: the pair must also be a group of its own, or the count be named as
 * one. A pair that only resembles Db2's is left as it is, with a warning.
 */
static void
link_length(ObsCopybook *book, const ObsCobolItem *count)
{
	const ObsCobolItem *text = obs_cobol_next_in_record(count);

	if (text == NULL || !has_shape_of_varchar(count, text))
		return;

	bool is_alone = count == count->parent->children && obs_cobol_next_in_record(text) == NULL;
	bool is_binary = count->storage.value == OBS_IMPORT_BINARY;
	bool at_level = count->level == OBS_VARCHAR_LEVEL && text->level == OBS_VARCHAR_LEVEL;
	bool has_column = count->column != NULL && count->name != NULL;
	bool is_pair = at_level ? is_alone || is_named_as_length(count)
							: is_alone && is_binary && is_named_as_length(count);

	if (!is_pair)
		return;
	if (at_level && is_binary && has_column)
	{
		assert(count->column->repeat == text->column->repeat);
		text->column->length_from = count->column;
	}
	else
		text->column->warning = obs_import_format(
			book->import,
			"%.*s is read at its full width, though %.*s may be its length. If it is, %sset the "
			"option length_from on the text's column.",
			OBS_ITEM_NAME(text), OBS_ITEM_NAME(count),
			has_column ? "" : "import that item too, and ");
}

/* The first item, imported or not, that is written for the other decimal point; or NULL. */
static const ObsCobolItem *
find_other_point(const ObsCopybook *book)
{
	if (book->import->decimal_point_given || book->import->table->decimal_comma)
		return NULL;

	const ObsCobolItem *item = book->root.children;

	while (item != NULL && !item->shows_other_point)
		item = obs_cobol_following(item, &book->root);
	return item;
}

static void
doubt_point(ObsCopybook *book, const ObsCobolItem *item, const ObsCobolItem *witness)
{
	const char *taken = book->dialect.decimal_comma ? "comma" : "period";
	const char *shown = book->dialect.decimal_comma ? "period" : "comma";

	item->column->warning = obs_import_format(
		book->import,
		"%.*s, with the picture \"%.*s\", is read with a decimal %s, but %.*s is written for a "
		"decimal %s. If the program has %sDECIMAL-POINT IS COMMA, import with decimal_point '%s'.",
		OBS_ITEM_NAME(item), OBS_QUOTED(item->picture_text), taken, OBS_ITEM_NAME(witness), shown,
		book->dialect.decimal_comma ? "no " : "", shown);
}

/* NOLINTBEGIN(misc-no-recursion): stops at level 49 */

/* Visits the items that are taken, and returns whether any of them has a column. */
static bool
visit(ObsCopybook *book, const ObsCobolItem *item, const ObsCobolItem *witness)
{
	bool has_column = item->column != NULL;

	book->import->poll(book->import->host);
	if (has_column && item->column->is_group)
		return true;
	if (witness != NULL && has_column && item->name != NULL && item->picture.fits_other_point)
		doubt_point(book, item, witness);
	for (const ObsCobolItem *child = item->children; child != NULL; child = child->next)
	{
		if (child->original == child)
			link_length(book, child);
		if (child->taken)
			has_column |= visit(book, child, witness);
	}
	if (!has_column && item->name != NULL && !item->leads_to_type)
		OBS_ITEM_WARN(book, item,
					  "%.*s has no column, since all that is imported of it is FILLER. To read it, "
					  "name its items, or give it a type in the option columns.");
	else if (!has_column && item->conditions != NULL)
		OBS_ITEM_WARN(book, item,
					  "%.*s has level-88 conditions, but no name and so no column. To read it, "
					  "give it a name.");
	return has_column;
}
/* NOLINTEND(misc-no-recursion) */

void
obs_copybook_apply_idioms(ObsCopybook *book)
{
	visit(book, &book->root, find_other_point(book));
}
