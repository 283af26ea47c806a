/*
 * sql.c
 *		An imported table as SQL. Every name and value is quoted here, and nowhere else.
 *
 * A draft's names and options may hold any text that a layout did. Its types are written as they
 * are, since they are only ever the constants of import_columns.c.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "utils/builtins.h"

#include "pg/import/definition.h"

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

void
obs_draft_write_create(const ObsDraft *draft, StringInfo sql)
{
	ListCell *cell;

	Assert(draft->problem == NULL && draft->columns != NIL);
	appendStringInfo(sql, "CREATE FOREIGN TABLE %s (", quote_identifier(draft->name));
	foreach(cell, draft->columns)
	{
		const ObsDraftColumn *column = lfirst(cell);

		appendStringInfo(sql, "%s\n    %s %s", foreach_current_index(cell) > 0 ? "," : "",
						 quote_identifier(column->name), column->type);
		write_options(sql, column->options);
	}
	appendStringInfo(sql, "\n) SERVER %s", quote_identifier(draft->request->server->servername));
	write_options(sql, draft->options);
}

void
obs_draft_write_comments(const ObsDraft *draft, StringInfo sql)
{
	const char *table = quote_identifier(draft->name);
	ListCell *cell;

	if (draft->table->description != NULL)
		appendStringInfo(sql, "COMMENT ON FOREIGN TABLE %s IS %s;\n", table,
						 quote_literal_cstr(obs_draft_text(draft->table->description)));
	foreach(cell, draft->columns)
	{
		const ObsDraftColumn *column = lfirst(cell);

		if (column->comment != NULL)
			appendStringInfo(sql, "COMMENT ON COLUMN %s.%s IS %s;\n", table,
							 quote_identifier(column->name), quote_literal_cstr(column->comment));
	}
}
