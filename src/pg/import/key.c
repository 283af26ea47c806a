/*
 * key.c
 *		The options key and parameters of an imported table.
 *
 * The import's own key comes first, in each table that has all its columns. Then comes the key that
 * the layout declares. Last, tables that were given record numbers have those.
 */
#include "postgres.h"

#include "pg/import/key.h"

static List *
given_key(const ObsDefinition *definition)
{
	const char *given = definition->request->options.key;
	List *key = NIL;
	ListCell *cell;

	if (given == NULL || definition->is_child_rows)
		return NIL;
	foreach(cell, obs_list_parse("key", given))
	{
		List *found = obs_definition_find_columns(definition, ((ObsListItem *) lfirst(cell))->text);

		if (list_length(found) != 1)
			return NIL;
		key = list_append_unique_ptr(key, linitial(found));
	}
	return key;
}

static List *
declared_key(const ObsDefinition *definition)
{
	List *key = NIL;
	ListCell *cell;

	for (int place = 1; place <= definition->table->key_count; place++)
		foreach(cell, definition->columns)
		{
			ObsDefinitionColumn *column = lfirst(cell);

			if (column->field != NULL && column->field->key_place == place)
				key = lappend(key, column);
		}
	Assert(list_length(key) == definition->table->key_count);
	return key;
}

void
obs_definition_choose_key(ObsDefinition *definition)
{
	const ObsImportRequest *request = definition->request;
	List *key = given_key(definition);
	int parameters = definition->table->parameter_count;
	StringInfoData names;
	ListCell *cell;

	definition->has_given_key = key != NIL;
	if (key == NIL)
		key = declared_key(definition);

	/* An entry's number in its outfile says nothing about the row that it changes. */
	if (key == NIL && request->options.format != OBS_FORMAT_JOURNAL)
		key = definition->record_key;

	initStringInfo(&names);
	foreach(cell, key)
		appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
						 obs_list_quote(((ObsDefinitionColumn *) lfirst(cell))->name));
	obs_import_set_option(&definition->options, "key", key != NIL ? names.data : NULL);

	/* The cards' count holds for another key too, if that begins with the same parameters. */
	for (int i = 0; i < parameters; i++)
	{
		const ObsDefinitionColumn *column = i < list_length(key) ? list_nth(key, i) : NULL;

		if (column == NULL || column->field == NULL || column->field->key_place != i + 1)
			parameters = 0;
	}
	if (parameters > 0 && !obs_import_is_given(request, "parameters"))
		obs_import_add_option(&definition->options, "parameters", psprintf("%d", parameters));
}
