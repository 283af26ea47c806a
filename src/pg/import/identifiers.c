/*
 * identifiers.c
 *		A layout's names as identifiers, each column's unlike any other's.
 *
 * Names are folded to lower case, lose their strip_prefix, and are cut to an identifier's length.
 * Those that clash then take the name of the group around them as a prefix, one level at a time,
 * for as long as their groups differ. Any that still clash, or that are the name of a system
 * column, get a number.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/hsearch.h"

#include "pg/import/identifiers.h"

typedef struct NameUse
{
	char name[NAMEDATALEN];
	const ObsImportGroup *group; /* the next around the first column of this name */
	bool groups_differ;
	int last_number; /* 0 until a column has been given this name */
} NameUse;

/*
 * Gives a NameUse for each name. "groups" has, for each column, the group to prefix it with next.
 */
static HTAB *
count_uses(List *columns, const ObsImportGroup **groups)
{
	HASHCTL control = {
		.keysize = NAMEDATALEN, .entrysize = sizeof(NameUse), .hcxt = CurrentMemoryContext};
	HTAB *uses = hash_create("obs_fdw column names", list_length(columns), &control,
							 HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);

	for (int i = 0; i < list_length(columns); i++)
	{
		bool found;
		NameUse *use = hash_search(uses, ((ObsDefinitionColumn *) list_nth(columns, i))->name,
								   HASH_ENTER, &found);

		if (!found)
		{
			use->group = groups[i];
			use->groups_differ = SystemAttributeByName(use->name) != NULL;
			use->last_number = 0;
		}
		use->groups_differ |= use->group != groups[i];
	}
	return uses;
}

/* Puts one more group's name before each name that clashes, where that can tell them apart. */
static bool
add_prefixes(const ObsImportRequest *request, List *columns, const ObsImportGroup **groups,
			 HTAB *uses)
{
	bool changed = false;

	for (int i = 0; i < list_length(columns); i++)
	{
		ObsDefinitionColumn *column = list_nth(columns, i);
		const NameUse *use = hash_search(uses, column->name, HASH_FIND, NULL);

		if (!use->groups_differ || groups[i] == NULL)
			continue;

		char *longer =
			psprintf("%s_%s", obs_definition_item_name(request, groups[i]->name), column->name);

		groups[i] = groups[i]->outer;
		if (strlen(longer) < NAMEDATALEN)
			column->name = longer;
		changed = true;
	}
	return changed;
}

/* As PostgreSQL does when it cuts an identifier. */
static void
tell_if_cut(ObsDefinition *definition, const ObsDefinitionColumn *column)
{
	const char *whole = obs_definition_text(column->field->name);

	if (strlen(obs_definition_item_name(definition->request, column->field->name)) >= NAMEDATALEN)
		obs_definition_tell(definition, NOTICE, column->field->line,
							psprintf("%s is longer than %d bytes, so its column is %s.", whole,
									 NAMEDATALEN - 1, column->name));
}

/* The first column to ask for a name keeps it; each later one gets the next free number. */
static void
make_unique(ObsDefinition *definition, ObsDefinitionColumn *column, HTAB *uses)
{
	NameUse *use = hash_search(uses, column->name, HASH_FIND, NULL);
	bool is_free = use->last_number == 0 && SystemAttributeByName(use->name) == NULL;
	bool taken = !is_free;

	use->last_number = Max(use->last_number, 1);
	while (taken)
	{
		column->name = obs_definition_cut_name(use->name, psprintf("_%d", ++use->last_number));
		(void) hash_search(uses, column->name, HASH_ENTER, &taken);
	}
	if (!is_free)
		obs_definition_tell(definition, NOTICE, column->field != NULL ? column->field->line : 0,
							psprintf("The name %s is taken, so %s is column %s.", use->name,
									 column->field != NULL ? "this field"
									 : definition->request->options.format == OBS_FORMAT_JOURNAL
										 ? "the header's field"
										 : "that source",
									 column->name));
}

void
obs_definition_name_columns(ObsDefinition *definition)
{
	List *columns = definition->columns;
	const ObsImportGroup **groups = palloc0(list_length(columns) * sizeof(ObsImportGroup *));
	HTAB *uses = NULL;
	ListCell *cell;

	foreach(cell, columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);
		const ObsImportField *field = column->field;

		column->name = field ? obs_definition_cut_name(
								   obs_definition_item_name(definition->request, field->name),
								   field->hidden ? " (count)" : "")
							 : column->source;
		groups[foreach_current_index(cell)] = field ? field->group : NULL;
	}
	do
	{
		CHECK_FOR_INTERRUPTS();
		hash_destroy(uses);
		uses = count_uses(columns, groups);
	} while (add_prefixes(definition->request, columns, groups, uses));

	/* Fields choose first, so that a journal's columns are named as its file's are. */
	foreach(cell, columns)
		if (((ObsDefinitionColumn *) lfirst(cell))->field != NULL)
		{
			make_unique(definition, lfirst(cell), uses);
			tell_if_cut(definition, lfirst(cell));
		}
	foreach(cell, columns)
		if (((ObsDefinitionColumn *) lfirst(cell))->field == NULL)
			make_unique(definition, lfirst(cell), uses);
	hash_destroy(uses);
}
