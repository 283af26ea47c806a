/*
 * Which of the items that share their bytes become columns: the first, unless
 * the option "redefines" names others. Naming an item takes every branch
 * around it, which is also how a branch called FILLER is taken.
 */
#include <stdio.h>
#include <string.h>

#include "core/import/cobol/item.h"

#define MAX_LISTED 12
#define LISTED_NAME_BYTES 64 /* the most that OBS_QUOTED gives */

static bool
is_branch(const ObsCobolItem *item)
{
	return item->original != item || (item->next != NULL && item->next->original == item);
}

/* Marks each item of that name, and every group around it, as asked for. */
static bool
want(ObsCopybook *book, ObsSlice name)
{
	ObsCobolItem *named = obs_name_index_find(&book->names, name);
	bool in_branch = false;

	/* The name may be spelt as its column is, with underscores for hyphens. */
	if (named == NULL)
	{
		char *spelt = obs_import_copy(book->import, name);

		for (char *c = strchr(spelt, '_'); c != NULL; c = strchr(c, '_'))
			*c = '-';
		named = obs_name_index_find(&book->names, obs_slice(spelt));
	}
	for (; named != NULL; named = named->namesake)
	{
		book->import->poll(book->import->host);
		for (ObsCobolItem *item = named; item->parent != NULL; item = item->parent)
		{
			item->wanted = true;
			in_branch |= is_branch(item) || named->level == 1;
		}
	}
	return in_branch ||
		   OBS_IMPORT_FAIL(book->import, OBS_IMPORT_NOWHERE,
						   "The option redefines names \"%.*s\", which is no record and in no "
						   "branch of a REDEFINES.",
						   OBS_QUOTED(name));
}

/* NOLINTBEGIN(misc-no-recursion): stops at level 49 */

/* The name by which a branch can be asked for; NULL if all of it is FILLER. */
static const char *
first_name(const ObsCobolItem *item)
{
	const char *name = item->name;

	for (item = item->children; item != NULL && name == NULL; item = item->next)
		name = first_name(item);
	return name;
}

static void
warn_of_others(ObsCopybook *book, const ObsCobolItem *original)
{
	char list[MAX_LISTED * (LISTED_NAME_BYTES + sizeof(", ")) + sizeof(" and more")] = "";
	int length = 0;
	int count = 0;

	for (const ObsCobolItem *item = original->next; item != NULL && item->original == original;
		 item = item->next)
	{
		const char *name = first_name(item);

		if (name != NULL && ++count <= MAX_LISTED)
			length += snprintf(list + length, sizeof(list) - (size_t) length, "%s%.*s",
							   count > 1 ? ", " : "", OBS_QUOTED(obs_slice(name)));
	}
	if (count > 0)
		OBS_ITEM_WARN(book, original,
					  "%.*s is imported, and not what shares its bytes: %s%s. The option redefines "
					  "takes other branches.",
					  list, count > MAX_LISTED ? " and more" : "");
}

/* Among siblings that share their bytes, takes those that are wanted, or else the first. */
static void
choose_children(ObsCopybook *book, ObsCobolItem *group, bool all)
{
	bool any_wanted = false;

	for (ObsCobolItem *item = group->children; item != NULL; item = item->next)
	{
		if (item->original == item)
		{
			any_wanted = all;
			for (ObsCobolItem *other = item; other != NULL && other->original == item;
				 other = other->next)
				any_wanted |= other->wanted;
			if (!any_wanted)
				warn_of_others(book, item);
		}
		item->taken = all || (any_wanted ? item->wanted : item->original == item);
		if (item->taken)
			choose_children(book, item, all);
	}
}
/* NOLINTEND(misc-no-recursion) */

bool
obs_copybook_choose(ObsCopybook *book)
{
	const char *option = book->import->redefines;
	bool all = option != NULL && obs_slice_is(obs_slice_trim(obs_slice(option)), "all");

	while (option != NULL && !all)
	{
		size_t length = strcspn(option, ",");

		if (!want(book, obs_slice_trim((ObsSlice){option, length})))
			return false;
		option = option[length] == ',' ? option + length + 1 : NULL;
	}
	choose_children(book, &book->root, all);
	return true;
}
