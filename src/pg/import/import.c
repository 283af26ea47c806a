/*
 * import.c
 *		IMPORT FOREIGN SCHEMA and obs_ddl(): layouts as CREATE FOREIGN TABLE statements.
 *
 * Each layout is parsed into descriptions of tables (layout_file.c), and each description becomes a
 * definition (definition.c) and then SQL. A layout and a definition each live in a memory context
 * that is reset before the next, and only the statements, messages and problems are kept, in an
 * Outcome.
 *
 * Nothing is reported until every layout has been seen, so that one error can list all that are
 * bad. If none is, an IMPORT creates the tables (create.c), and obs_ddl() returns the statements.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/hsearch.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"

#include "pg/compat/compat.h"
#include "pg/import/complete.h"
#include "pg/import/create.h"
#include "pg/import/definition.h"
#include "pg/import/import.h"
#include "pg/import/layout_file.h"
#include "pg/import/sql.h"
#include "pg/layout/privileges.h"
#include "pg/storage/file.h"
#include "pg/import/parse_request.h"

PG_FUNCTION_INFO_V1(obs_ddl);

/* What outlasts the parsing of each layout. */
typedef struct Outcome
{
	MemoryContext memory;
	const ObsImportRequest *request;
	ImportForeignSchemaStmt *statement; /* NULL for obs_ddl */
	HTAB *tables;						/* of Origin */
	List *commands;
	List *messages;
	List *problems;
	List *unnamed_problems; /* of layouts too damaged to name a table, which LIMIT TO left out */
	List *unfit;			/* "table.column" for each that matches a pattern and fits none */
	bool has_used_key;
	bool has_passed_over; /* LIMIT TO or EXCEPT has left a table out */
} Outcome;

/* A table's name that some layout has. */
typedef struct Origin
{
	char table[NAMEDATALEN];
	const char *path;
	bool is_claimed; /* false while only files that were left out have the name */
} Origin;

static Outcome
begin_outcome(const ObsImportRequest *request, ImportForeignSchemaStmt *statement)
{
	HASHCTL control = {
		.keysize = NAMEDATALEN, .entrysize = sizeof(Origin), .hcxt = CurrentMemoryContext};

	return (Outcome){CurrentMemoryContext, request, statement,
					 hash_create("obs_fdw imported tables", 64, &control,
								 HASH_ELEM | HASH_STRINGS | HASH_CONTEXT)};
}

static void
keep_text(const Outcome *outcome, List **list, const char *text)
{
	MemoryContext caller = MemoryContextSwitchTo(outcome->memory);

	*list = lappend(*list, pstrdup(text));
	MemoryContextSwitchTo(caller);
}

static void
keep_messages(Outcome *outcome, const ObsDefinition *definition)
{
	MemoryContext caller = MemoryContextSwitchTo(outcome->memory);
	ListCell *cell;

	foreach(cell, definition->messages)
	{
		const ObsDefinitionMessage *message = lfirst(cell);
		ObsDefinitionMessage *copy = palloc(sizeof(ObsDefinitionMessage));

		*copy = (ObsDefinitionMessage){message->level, pstrdup(message->text)};
		outcome->messages = lappend(outcome->messages, copy);
	}
	MemoryContextSwitchTo(caller);
}

static void
keep_command(Outcome *outcome, const ObsDefinition *definition)
{
	StringInfoData sql;

	initStringInfo(&sql);
	obs_definition_write_create(definition, &sql);
	if (outcome->statement == NULL)
	{
		appendStringInfoString(&sql, ";\n");
		obs_definition_write_comments(definition, &sql);
	}
	keep_text(outcome, &outcome->commands, sql.data);
}

/* Notes which layout the table comes from, unless another has a table of that name. */
static void
claim_name(Outcome *outcome, ObsDefinition *definition)
{
	bool taken;
	Origin *origin = hash_search(outcome->tables, definition->name, HASH_ENTER, &taken);

	if (!taken || !origin->is_claimed)
	{
		origin->path = definition->path;
		origin->is_claimed = true;
	}
	else if (outcome->request->table != NULL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the option \"table\" names one table, but there are several"),
						errhint("Leave it out, and choose tables with LIMIT TO.")));
	else
		obs_definition_fail(
			definition, 0,
			psprintf("%s describes another table of that name. Import them one at a "
					 "time.",
					 origin->path == definition->path ? "The layout"
													  : obs_definition_path_text(origin->path)));
}

/*
 * A library's DSPFFD, or a folder of DDS, has logical and device files among the physical ones.
 * One of those that cannot be a table is left out with a notice, and fails nothing. That does not
 * hold for a source that was asked for by itself.
 */
static bool
leave_out(Outcome *outcome, ObsDefinition *definition)
{
	const ObsImportRequest *request = outcome->request;
	bool is_one_of_many =
		request->kind->names_tables ||
		(definition->path != NULL && strcmp(definition->path, request->layout) != 0);

	if (definition->problem == NULL || definition->table->file_type == OBS_IMPORT_PHYSICAL ||
		!is_one_of_many)
		return false;
	if (definition->name != NULL)
	{
		bool known;
		Origin *origin = hash_search(outcome->tables, definition->name, HASH_ENTER, &known);

		origin->is_claimed = known && origin->is_claimed;
	}
	obs_definition_leave_out(definition);
	keep_messages(outcome, definition);
	return true;
}

static bool
is_wanted(const Outcome *outcome, const ObsDefinition *definition)
{
	return outcome->statement == NULL ||
		   IsImportableForeignTable(definition->name != NULL ? definition->name : "",
									outcome->statement);
}

static void
add_table(Outcome *outcome, ObsDefinition *definition)
{
	ListCell *cell;

	if (leave_out(outcome, definition))
		return;
	if (definition->name != NULL)
		claim_name(outcome, definition);
	if (leave_out(outcome, definition))
		return;
	if (definition->problem != NULL)
	{
		keep_text(outcome, &outcome->problems, definition->problem);
		return;
	}
	keep_command(outcome, definition);
	keep_messages(outcome, definition);
	foreach(cell, definition->unfit)
		keep_text(outcome, &outcome->unfit,
				  psprintf("%s.%s", definition->name, (char *) lfirst(cell)));
}

/* A layout that is bad may not have shown the name of a table that the user does want. */
static void
pass_over(Outcome *outcome, const ObsDefinition *definition)
{
	const ObsImportRequest *request = outcome->request;

	outcome->has_passed_over = true;
	if (definition->problem == NULL)
		return;
	if (obs_import_makes_families(request) &&
		outcome->statement->list_type == FDW_IMPORT_SCHEMA_EXCEPT)
		ereport(WARNING,
				(errmsg("no table is imported from the layout of \"%s\"", definition->name),
				 errdetail_internal("%s", definition->problem)));
	if (obs_import_makes_families(request) ||
		(!definition->table->name && request->kind->names_tables))
		keep_text(outcome, &outcome->unnamed_problems, definition->problem);
}

/* Tables that refer to each other are all defined, before LIMIT TO or EXCEPT chooses among them. */
static void
add_family(Outcome *outcome, List *family)
{
	List *failed = NIL;
	ListCell *cell;

	if (obs_import_makes_families(outcome->request) || is_wanted(outcome, linitial(family)))
		family = obs_definitions_complete(family);
	foreach(cell, family)
	{
		ObsDefinition *definition = lfirst(cell);

		outcome->has_used_key |= definition->has_given_key;
		if (definition->problem != NULL)
			failed = lappend(failed, definition);
	}
	foreach(cell, failed != NIL ? failed : family)
		if (is_wanted(outcome, lfirst(cell)))
			add_table(outcome, lfirst(cell));
		else
			pass_over(outcome, lfirst(cell));
}

static void
add_tables(Outcome *outcome, const char *path, const ObsImportTable *table)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw definition", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	while (table != NULL)
	{
		List *family = NIL;

		CHECK_FOR_INTERRUPTS();
		do
			family = lappend(family, obs_definition_begin(outcome->request, path, table));
		while ((table = table->next) != NULL && table->type_name != NULL);
		add_family(outcome, family);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static char *
join(List *texts, const char *separator)
{
	StringInfoData result;
	ListCell *cell;

	initStringInfo(&result);
	foreach(cell, texts)
		appendStringInfo(&result, "%s%s", result.len > 0 ? separator : "", (char *) lfirst(cell));
	return result.data;
}

/* A name may be that of a column in a table that was left out, and is then only worth a warning. */
static void
report_unused_names(const Outcome *outcome)
{
	const ObsImportRequest *request = outcome->request;
	int level = outcome->has_passed_over ? WARNING : ERROR;
	List *unused = NIL;
	ListCell *cell;

	foreach(cell, request->rules)
	{
		const ObsImportRule *rule = lfirst(cell);

		if (!rule->is_used && !rule->is_pattern)
			unused = lappend(unused, psprintf("\"%s\"", rule->column->name));
	}
	if (unused != NIL)
		ereport(level,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("the option \"columns\" names %s, which no imported table has",
						join(unused, ", ")),
				 errhint("Check the name against the layout. A new column must be a source, or "
						 "have the option source, constant, or syntax with offset.")));
	if (request->options.key != NULL && !outcome->has_used_key)
		ereport(level, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("no imported table has all the columns of the key \"%s\"",
							   request->options.key)));
}

/* Raises one error for all the problems; if there are none, gives the notices and warnings. */
static void
report(const Outcome *outcome)
{
	int count = list_length(outcome->problems);
	bool some_are_good = outcome->statement != NULL && outcome->commands != NIL;
	ListCell *cell;

	if (count > 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			 errmsg_plural("%d layout cannot be imported", "%d layouts cannot be imported", count,
						   count),
			 errdetail_internal("%s", join(outcome->problems, "\n")),
			 some_are_good ? errhint("To import the others, list these tables in EXCEPT.") : 0));
	report_unused_names(outcome);
	foreach(cell, outcome->messages)
	{
		const ObsDefinitionMessage *message = lfirst(cell);

		ereport(message->level, (errmsg_internal("%s", message->text)));
	}
	if (outcome->unfit != NIL)
		ereport(NOTICE,
				(errmsg("these columns match a pattern in the option \"columns\" but fit none, and "
						"are imported as the layout has them: %s",
						join(outcome->unfit, ", ")),
				 errhint("To change one all the same, give it a definition by its whole name.")));
}

/* A table that was asked for and not found may be in a layout too damaged to show its name. */
static void
check_limit(Outcome *outcome)
{
	ListCell *cell;

	if (outcome->statement->list_type != FDW_IMPORT_SCHEMA_LIMIT_TO)
		return;
	foreach(cell, outcome->statement->table_list)
	{
		const char *name = lfirst_node(RangeVar, cell)->relname;

		if (hash_search(outcome->tables, name, HASH_FIND, NULL) != NULL)
			continue;
		ereport(WARNING, (errmsg("no layout describes a table named \"%s\"", name)));
		outcome->problems = list_concat(outcome->problems, outcome->unnamed_problems);
		outcome->unnamed_problems = NIL;
	}
}

static List *
obsImportForeignSchema(ImportForeignSchemaStmt *statement, Oid server)
{
	/* An import's options never reach the validator. */
	obs_require_read_role("import a layout file");

	ObsImportRequest *request =
		obs_import_request(statement->remote_schema, GetForeignServer(server), statement->options);

	if (request->layout == NULL)
		ereport(ERROR, (errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
						errmsg("an import needs the option \"layout\""),
						errhint("Give the path of a layout file, or a pattern for many.")));

	if (request->options.program != NULL)
		obs_require_program_role("import a table that runs a program");

	Outcome outcome = begin_outcome(request, statement);
	ObsImportFolder *folder = obs_import_folder_create(request);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw layout", ALLOCSET_DEFAULT_SIZES);
	List *files = obs_file_expand(request->layout, false);
	ListCell *cell;

	foreach(cell, files)
	{
		const char *path = ((ObsFileName *) lfirst(cell))->name;

		MemoryContextSwitchTo(scratch);
		add_tables(&outcome, path, obs_import_parse_file(request, folder, path));
		MemoryContextSwitchTo(outcome.memory);
		MemoryContextReset(scratch);
	}
	check_limit(&outcome);
	report(&outcome);
	obs_import_create_tables(outcome.commands, statement->local_schema);
	return NIL;
}

void
obs_import_set_routines(FdwRoutine *routine)
{
	routine->ImportForeignSchema = obsImportForeignSchema;
}

static const char *
json_option_text(const char *name, const JsonbValue *value)
{
	if (strcmp(name, "layout") == 0 || strcmp(name, "layout_ccsid") == 0 ||
		strcmp(name, "layout_path") == 0)
		ereport(ERROR,
				(errcode(ERRCODE_FDW_INVALID_OPTION_NAME), errmsg("invalid option \"%s\"", name),
				 errhint("obs_ddl takes the layout's text, and opens no file.")));
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value->type == jbvBool)
		return value->val.boolean ? "true" : "false";
	if (value->type != jbvNumeric)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" must be a string, a number or a boolean", name)));
	return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
}

static List *
json_options(Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue value;
	List *options = NIL;

	if (!JB_ROOT_IS_OBJECT(json))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the options must be a JSON object")));
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
		if (token == WJB_KEY)
		{
			char *name = pnstrdup(value.val.string.val, value.val.string.len);

			(void) JsonbIteratorNext(&iterator, &value, true);
			obs_import_add_option(&options, name, json_option_text(name, &value));
		}
	return options;
}

/* Needs no privilege: it opens no file, and only returns text. */
Datum
obs_ddl(PG_FUNCTION_ARGS)
{
	ObsImportRequest *request =
		obs_import_request(text_to_cstring(PG_GETARG_TEXT_PP(0)),
						   GetForeignServerByName(NameStr(*PG_GETARG_NAME(2)), false),
						   json_options(PG_GETARG_JSONB_P(3)));
	Outcome outcome = begin_outcome(request, NULL);

	add_tables(&outcome, NULL,
			   obs_import_parse_text(request, text_to_cstring(PG_GETARG_TEXT_PP(1))));
	report(&outcome);
	PG_RETURN_TEXT_P(cstring_to_text(join(outcome.commands, "\n")));
}
