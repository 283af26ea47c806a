/*
 * router.c
 *		Finds the journal tables of an entry's object, and notes the objects that have none.
 */
#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/varlena.h"

#include "pg/replay/router.h"

typedef struct Object
{
	uint8 name[OBS_NAME_LENGTH]; /* the hash key */
	bool was_met;
	bool has_rows;
	List *tables;
} Object;

struct ObsRouter
{
	const ObsExport *export;
	List *tables;
	HTAB *objects; /* NULL for one table that is not a library's */
};

static Object *
find_object(ObsRouter *router, const uint8 *name)
{
	bool found;
	Object *object = hash_search(router->objects, name, HASH_ENTER, &found);

	if (!found)
	{
		object->was_met = object->has_rows = false;
		object->tables = NIL;
	}
	return object;
}

ObsRouter *
obs_router_create(const ObsExport *export, List *tables)
{
	ObsRouter *router = palloc0(sizeof(ObsRouter));
	HASHCTL control = {
		.keysize = OBS_NAME_LENGTH, .entrysize = sizeof(Object), .hcxt = CurrentMemoryContext};
	ListCell *cell;

	*router = (ObsRouter){export, tables};
	if (!export->of_library)
		return router;
	router->objects =
		hash_create("journaled objects", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	foreach(cell, tables)
	{
		const ObsLayout *layout = ((ObsJournalTable *) lfirst(cell))->layout;
		Object *object = find_object(router, layout->name_filters[0].name);

		Assert(layout->options.object != NULL);
		object->tables = lappend(object->tables, lfirst(cell));
	}
	return router;
}

List *
obs_router_find(ObsRouter *router, const ObsRecord *record, const ObsEntryId *id)
{
	const uint8 *name = obs_export_names(router->export, record);
	List *tables = router->tables;
	List *observers = tables;
	ListCell *cell;

	if (router->objects && id->code != 'R' && id->code != 'F' && id->code != 'D')
		return NIL;
	if (router->objects && obs_name_is_set(name))
	{
		Object *object = find_object(router, name);

		tables = object->tables;
		if (object->was_met)
			observers = tables;
		object->was_met = true;
		object->has_rows |= id->code == 'R';
	}
	foreach(cell, observers)
	{
		ObsJournalTable *table = lfirst(cell);

		if (!table->names.has_match)
			obs_names_observe(&table->names, table->layout, router->export, record, id);
	}
	return tables;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

static List *
list_names(const ObsRouter *router, bool only_strangers)
{
	HASH_SEQ_STATUS scan;
	const Object *object;
	List *names = NIL;

	hash_seq_init(&scan, router->objects);
	while ((object = hash_seq_search(&scan)) != NULL)
		if (only_strangers ? object->has_rows && object->tables == NIL : object->was_met)
			names = lappend(names, obs_export_name_text(router->export->layout, object->name));
	list_sort(names, compare_names);
	return names;
}

List *
obs_router_strangers(const ObsRouter *router)
{
	return list_names(router, true);
}

const char *
obs_router_nearest(const ObsRouter *router, const ObsJournalTable *table)
{
	const char *own = obs_export_name_text(table->layout, table->layout->name_filters[0].name);
	const char *nearest = NULL;
	int least = INT_MAX;
	ListCell *cell;

	foreach(cell, list_names(router, false))
	{
		const char *name = lfirst(cell);
		int distance =
			varstr_levenshtein(own, (int) strlen(own), name, (int) strlen(name), 1, 1, 1, true);

		if (distance < least)
			nearest = name;
		least = Min(least, distance);
	}
	return nearest;
}
