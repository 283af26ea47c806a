/*
 * sql.c
 *		Statements that the extension runs for itself, through SPI.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/builtins.h"

#include "pg/compat/sql.h"

uint64
obs_sql(const char *format, ...)
{
	MemoryContext caller = CurrentMemoryContext;
	StringInfoData statement;
	int needed = 0;

	initStringInfo(&statement);
	do
	{
		va_list arguments;

		enlargeStringInfo(&statement, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(&statement, format, arguments);
		va_end(arguments);
	} while (needed > 0);

	if (SPI_execute(statement.data, false, 0) < 0)
		elog(ERROR, "could not run: %s", statement.data);
	MemoryContextSwitchTo(caller);
	pfree(statement.data);
	return SPI_processed;
}

char *
obs_sql_text(uint64 row, int column)
{
	Assert(row < SPI_processed);
	return SPI_getvalue(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, column + 1);
}

int64
obs_sql_int(uint64 row, int column)
{
	const char *text = obs_sql_text(row, column);

	return text ? strtoll(text, NULL, 10) : 0;
}

bool
obs_sql_bool(uint64 row, int column)
{
	const char *text = obs_sql_text(row, column);

	return text && text[0] == 't';
}

const char *
obs_sql_literal(const char *text)
{
	return text ? quote_literal_cstr(text) : "NULL";
}

char *
obs_sql_names(List *names)
{
	StringInfoData list;
	ListCell *cell;

	initStringInfo(&list);
	foreach(cell, names)
		appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "", quote_identifier(lfirst(cell)));
	return list.data;
}
