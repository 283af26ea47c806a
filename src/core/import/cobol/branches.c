/*
 * Which of the items that share their bytes become columns: the first, unless
 * the option "redefines" names others. Naming an item takes every branch
 * around it, which is also how a branch called FILLER is taken. The table of a
 * record type takes the branches around that type, and none of their rivals.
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

ObsCobolItem *
obs_copybook_find(ObsCopybook *book, ObsSlice name)
{
	ObsImport *import = book->import;
	ObsCobolItem *named = obs_name_index_find(&book->names, name);

	/* The name may be spelt as its column is. */
	for (const ObsCobolItem *item = book->root.children; item != NULL && named == NULL;
		 item = obs_cobol_following(item, &book->root))
	{
		import->poll(import->host);
		if (item->name != NULL && obs_slice_is(name, import->column_name(import->host, item->name)))
			named = obs_name_index_find(&book->names, obs_slice(item->name));
	}
	if (named != NULL)
		return named;

	/* It may also have underscores for hyphens, and keep a prefix that its column has lost. */
	char *spelt = obs_import_copy(import, name);

	for (char *c = strchr(spelt, '_'); c != NULL; c = strchr(c, '_'))
		*c = '-';
	return obs_name_index_find(&book->names, obs_slice(spelt));
}

/* The innermost branch or record that is, or holds, the item; NULL if there is none. */
static ObsCobolItem *
branch_of(ObsCobolItem *item)
{
	if (item->level == 1)
		return item;
	while (item->parent != NULL && !is_branch(item))
		item = item->parent;
	return item->parent != NULL ? item : NULL;
}

static bool
refuse_name(ObsCopybook *book, const char *option, ObsSlice name)
{
	return OBS_IMPORT_FAIL(book->import, OBS_IMPORT_NOWHERE,
						   "The option %s names \"%.*s\", which is no record and in no "
						   "branch of a REDEFINES.",
						   option, OBS_QUOTED(name));
}

/* Marks each item of that name, and every group around it, as asked for. */
static bool
want(ObsCopybook *book, ObsSlice name)
{
	bool in_branch = false;

	for (ObsCobolItem *named = obs_copybook_find(book, name); named != NULL;
		 named = named->namesake)
	{
		book->import->poll(book->import->host);
		in_branch |= branch_of(named) != NULL;
		for (ObsCobolItem *item = named; item->parent != NULL; item = item->parent)
			item->wanted = true;
	}
	return in_branch || refuse_name(book, "redefines", name);
}

static bool
find_type(ObsCopybook *book, ObsSlice name, ObsCobolItem **type)
{
	*type = obs_copybook_find(book, name);
	if (*type == NULL || branch_of(*type) == NULL)
		return refuse_name(book, "record_types", name);
	if ((*type)->namesake != NULL)
		return OBS_ITEM_FAIL(book, *type,
							 "%.*s is in record_types, and several items have that name. Rename "
							 "all but one.");
	branch_of(*type)->is_type = true;
	return true;
}

static bool
wants_all(const ObsImport *import)
{
	return import->redefines != NULL &&
		   obs_slice_is(obs_slice_trim(obs_slice(import->redefines)), "all");
}

bool
obs_copybook_mark(ObsCopybook *book, ObsCobolItem **types)
{
	const ObsImport *import = book->import;
	const char *option = wants_all(import) ? NULL : import->redefines;

	while (option != NULL)
	{
		size_t length = strcspn(option, ",");

		if (!want(book, obs_slice_trim((ObsSlice){option, length})))
			return false;
		option = option[length] == ',' ? option + length + 1 : NULL;
	}
	for (int i = 0; i < import->record_type_count; i++)
		if (!find_type(book, obs_slice(import->record_types[i]), &types[i]))
			return false;
	return true;
}

const char *
obs_cobol_first_name(const ObsCobolItem *group)
{
	const ObsCobolItem *item = group;

	while (item != NULL && item->name == NULL)
		item = obs_cobol_following(item, group);
	return item != NULL ? item->name : NULL;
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
		const char *name = item->is_type ? NULL : obs_cobol_first_name(item);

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

/* NOLINTBEGIN(misc-no-recursion): stops at level 49 */

/* Among siblings that share their bytes, takes the type's, or those wanted, or else the first. */
static void
choose_children(ObsCopybook *book, ObsCobolItem *group, bool all)
{
	bool has_type = false;
	bool any_wanted = false;

	for (ObsCobolItem *item = group->children; item != NULL; item = item->next)
	{
		if (item->original == item)
		{
			has_type = false;
			any_wanted = all;
			for (ObsCobolItem *other = item; other != NULL && other->original == item;
				 other = other->next)
			{
				has_type |= other->leads_to_type;
				any_wanted |= other->wanted && !other->is_type;
			}
			if (!has_type && !any_wanted && !item->is_type)
				warn_of_others(book, item);
		}
		if (has_type || item->is_type)
			item->taken = item->leads_to_type;
		else
			item->taken = all || (any_wanted ? item->wanted : item->original == item);
		if (item->taken)
			choose_children(book, item, all);
	}
}
/* NOLINTEND(misc-no-recursion) */

void
obs_copybook_choose(ObsCopybook *book, ObsCobolItem *type)
{
	for (ObsCobolItem *item = book->root.children; item != NULL;
		 item = obs_cobol_following(item, &book->root))
	{
		book->import->poll(book->import->host);
		item->leads_to_type = item->taken = false;
		item->column = NULL;
		item->repeat = NULL;
	}
	for (; type != NULL; type = type->parent)
		type->leads_to_type = true;
	choose_children(book, &book->root, wants_all(book->import));
}
