/*
 * request.c
 *		Looks up and changes the lists of options in an import's request.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"

#include "pg/import/request.h"

const char *
obs_import_get_option(List *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

static bool
has_option(List *options, const char *name)
{
	return obs_import_get_option(options, name) != NULL;
}

bool
obs_import_is_given(const ObsImportRequest *request, const char *option)
{
	return has_option(request->table_options, option);
}

bool
obs_import_is_told(const ObsImportRequest *request, const char *option)
{
	return obs_import_is_given(request, option) || has_option(request->server->options, option);
}

void
obs_import_add_option(List **options, const char *name, const char *value)
{
	*options =
		lappend(*options, makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1));
}

/* The list may be shared with a copy of its column, so it is never changed in place. */
void
obs_import_set_option(List **options, const char *name, const char *value)
{
	List *changed = NIL;
	ListCell *cell;

	foreach(cell, *options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) != 0)
			changed = lappend(changed, lfirst(cell));
		else if (value != NULL)
			obs_import_add_option(&changed, name, value);
	if (value != NULL && !has_option(changed, name))
		obs_import_add_option(&changed, name, value);
	*options = changed;
}
