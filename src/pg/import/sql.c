/*
 * sql.c
 *		An imported table as SQL. Every name and value is quoted here, and nowhere else.
 *
 * A definition's names and options may hold any text that a layout did. Its types are written as
 * they are, since they are either constants or names that the server made of an OID. So are its
 * collations.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "utils/builtins.h"

#include "pg/import/sql.h"

static void
write_options(StringInfo sql, List *options)
{
	ListCell *cell;

	if (options == NIL)
		return;
	appendStringInfoString(sql, " OPTIONS (");
	foreach(cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		appendStringInfo(sql, "%s%s %s", foreach_current_index(cell) > 0 ? ", " : "",
						 quote_identifier(option->defname),
						 quote_literal_cstr(defGetString(option)));
	}
	appendStringInfoChar(sql, ')');
}

static void
write_columns(const ObsDefinition *definition, bool hidden, StringInfo sql)
{
	int written = 0;
	ListCell *cell;

	foreach(cell, definition->columns)
	{
		const ObsDefinitionColumn *column = lfirst(cell);

		if (column->hidden != hidden)
			continue;
		appendStringInfo(sql, "%s\n    %s %s", written++ > 0 ? "," : "",
						 quote_identifier(column->name), column->type);
		for (int d = 0; d < column->dimensions; d++)
			appendStringInfoString(sql, "[]");
		write_options(sql, column->options);
		if (column->collation != NULL)
			appendStringInfo(sql, " COLLATE %s", column->collation);
		if (column->not_null)
			appendStringInfoString(sql, " NOT NULL");
	}
}

void
obs_definition_write_hidden(const ObsDefinition *definition, StringInfo sql)
{
	write_columns(definition, true, sql);
}

void
obs_definition_write_create(const ObsDefinition *definition, StringInfo sql)
{
	Assert(definition->problem == NULL && definition->columns != NIL);
	appendStringInfo(sql, "CREATE FOREIGN TABLE %s (", quote_identifier(definition->name));
	write_columns(definition, false, sql);
	appendStringInfo(sql, "\n) SERVER %s",
					 quote_identifier(definition->request->server->servername));
	write_options(sql, definition->options);
}

void
obs_definition_write_comments(const ObsDefinition *definition, StringInfo sql)
{
	const char *table = quote_identifier(definition->name);
	ListCell *cell;

	if (definition->table->description != NULL)
		appendStringInfo(sql, "COMMENT ON FOREIGN TABLE %s IS %s;\n", table,
						 quote_literal_cstr(obs_definition_text(definition->table->description)));
	foreach(cell, definition->columns)
	{
		const ObsDefinitionColumn *column = lfirst(cell);

		if (column->comment != NULL && !column->hidden)
			appendStringInfo(sql, "COMMENT ON COLUMN %s.%s IS %s;\n", table,
							 quote_identifier(column->name), quote_literal_cstr(column->comment));
	}
}
