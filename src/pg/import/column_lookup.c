/*
 * column_lookup.c
 *		A definition's list of columns: adding one, finding one, and handing one to pg/layout.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "miscadmin.h"
#include "parser/parse_type.h"

#include "pg/import/definition.h"

ObsDefinitionColumn *
obs_definition_add_column(ObsDefinition *definition, ObsDefinitionColumn column)
{
	ObsDefinitionColumn *added = palloc(sizeof(ObsDefinitionColumn));

	*added = column;
	definition->columns = lappend(definition->columns, added);
	return added;
}

ObsDefinitionColumn *
obs_definition_column(const ObsDefinition *definition, const char *name)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach(cell, definition->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);

		if (column->name != NULL && strcmp(column->name, name) == 0)
			return column;
	}
	return NULL;
}

static bool
is_spelt(const char *utf8, const char *name)
{
	return utf8 != NULL && strcmp(obs_definition_fold_name(obs_definition_text(utf8)), name) == 0;
}

List *
obs_definition_find_columns(const ObsDefinition *definition, const char *name)
{
	ObsDefinitionColumn *column = obs_definition_column(definition, name);
	List *found = NIL;
	ListCell *cell;

	name = obs_definition_fold_name(name);
	if (column != NULL || (column = obs_definition_column(definition, name)) != NULL)
		return column->hidden ? NIL : list_make1(column);
	foreach(cell, definition->columns)
	{
		column = lfirst(cell);
		if (column->field != NULL && !column->hidden &&
			(is_spelt(column->field->name, name) || is_spelt(column->field->short_name, name)))
			found = lappend(found, column);
	}
	return found;
}

ObsDefinitionColumn *
obs_definition_require_column(ObsDefinition *failing, const ObsDefinition *definition,
							  const char *option, const char *name)
{
	List *found = obs_definition_find_columns(definition, name);

	if (list_length(found) == 1)
		return linitial(found);
	obs_definition_fail(
		failing, 0,
		psprintf("The option %s names %s, which %s.", option, name,
				 found != NIL ? psprintf("could be several columns. Name one, such as %s",
										 ((ObsDefinitionColumn *) linitial(found))->name)
				 : failing == definition ? "is not among the fields imported"
										 : psprintf("is no column of %s", definition->name)));
	return NULL;
}

const char *
obs_definition_free_name(const ObsDefinition *definition, const char *name, const char *suffix)
{
	const char *chosen = obs_definition_cut_name(name, suffix);

	for (int number = 2;
		 obs_definition_column(definition, chosen) != NULL || SystemAttributeByName(chosen) != NULL;
		 number++)
		chosen = obs_definition_cut_name(name, psprintf("_%d%s", number, suffix));
	return chosen;
}

ObsColumnDefinition *
obs_definition_resolve_column(const ObsDefinitionColumn *column)
{
	ObsColumnDefinition *resolved = palloc(sizeof(ObsColumnDefinition));

	*resolved = (ObsColumnDefinition){
		.name = column->name, .not_null = column->not_null, .options = column->options};

	/* The last argument is a boolean before PostgreSQL 16, and a pointer from then on. */
	parseTypeString(column->dimensions > 0 ? psprintf("%s[]", column->type) : column->type,
					&resolved->typid, &resolved->typmod, 0);
	return resolved;
}

ObsOptions
obs_definition_options(const ObsDefinition *definition)
{
	ObsOptions options;

	obs_options_init(&options);
	obs_options_apply(&options, definition->request->server->options, ForeignServerRelationId);
	obs_options_apply(&options, definition->options, ForeignTableRelationId);
	return options;
}
