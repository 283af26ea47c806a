/*
 * create.c
 *		Creates the tables of an IMPORT FOREIGN SCHEMA.
 *
 * A wrapper normally returns its statements for core to run. But core runs them all in one memory
 * context, and creating a table leaves about 50 kB there for each column that has options, which is
 * gigabytes for a library of files. So they are run here, each in a context of its own.
 *
 * The steps are those of core's ImportForeignSchema(), which has already checked the privileges on
 * the server and the schema. Each statement is a subcommand of the IMPORT, so utility hooks and
 * event triggers see it as they would any wrapper's.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/memutils.h"

#include "pg/import/create.h"

typedef struct Creation
{
	const char *command;
	const char *table;
} Creation;

/* Names the table in an error, and makes any position refer to our statement, not to the IMPORT. */
static void
add_error_context(void *argument)
{
	const Creation *creation = argument;
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(creation->command);
	}
	if (creation->table != NULL)
		errcontext("importing foreign table \"%s\"", creation->table);
}

static void
create_table(const char *command, const char *schema)
{
	Creation creation = {command};
	ErrorContextCallback callback = {error_context_stack, add_error_context, &creation};

	error_context_stack = &callback;

	List *parsed = pg_parse_query(command);
	RawStmt *raw = linitial_node(RawStmt, parsed);
	RangeVar *table = castNode(CreateForeignTableStmt, raw->stmt)->base.relation;
	PlannedStmt *planned = makeNode(PlannedStmt);

	Assert(list_length(parsed) == 1 && table->schemaname == NULL);
	creation.table = table->relname;
	table->schemaname = pstrdup(schema);
	planned->commandType = CMD_UTILITY;
	planned->utilityStmt = raw->stmt;
	planned->stmt_location = raw->stmt_location;
	planned->stmt_len = raw->stmt_len;
	ProcessUtility(planned, command, false, PROCESS_UTILITY_SUBCOMMAND, NULL, NULL, None_Receiver,
				   NULL);
	CommandCounterIncrement();
	error_context_stack = callback.previous;
}

void
obs_import_create_tables(List *commands, const char *schema)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw new table", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ListCell *cell;

	foreach(cell, commands)
	{
		CHECK_FOR_INTERRUPTS();
		create_table(lfirst(cell), schema);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
