/*
 * column_list.c
 *		An option whose value is a list of column definitions, as in CREATE FOREIGN TABLE.
 *
 * The text is put between the parentheses of such a statement, which PostgreSQL's own parser reads.
 * The text could close those parentheses and go on, so the parse tree must be checked to be exactly
 * one statement with nothing but plain columns.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "nodes/parsenodes.h"
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "utils/guc.h"

#include "pg/layout/column_list.h"
#include "pg/layout/option_list.h"

#define OPENING "CREATE FOREIGN TABLE t ("

typedef struct Parse
{
	const char *option;
	const char *text;
} Parse;

/* The parser's position is one in our statement, and the client would show it in its own. */
static void
point_into_option(void *argument)
{
	const Parse *parse = argument;
	int position = geterrposition() - (int) strlen(OPENING);

	errposition(0);
	if (position > 0)
	{
		internalerrposition(position);
		internalerrquery(parse->text);
	}
	errcontext("option \"%s\"", parse->option);
}

static void __attribute__((noreturn)) refuse(const Parse *parse)
{
	obs_refuse_option_value(
		parse->option, parse->text,
		"It must be a list of columns, each with a name, a type, and perhaps COLLATE, "
		"NOT NULL and OPTIONS.");
}

/* A stored option must mean the same in every session, so backslashes never escape. */
static List *
parse_statements(const char *text)
{
	int level = NewGUCNestLevel();

	if (!standard_conforming_strings)
		(void) set_config_option("standard_conforming_strings", "on", PGC_USERSET, PGC_S_SESSION,
								 GUC_ACTION_SAVE, true, 0, false);

	/* The line end closes any comment that the text ends in. */
	List *statements = raw_parser(psprintf(OPENING "%s\n) SERVER s", text), RAW_PARSE_DEFAULT);

	AtEOXact_GUC(true, level);
	return statements;
}

static bool
is_plain_not_null(const Constraint *constraint)
{
	return IsA(constraint, Constraint) && constraint->contype == CONSTR_NOTNULL &&
		   constraint->conname == NULL && !constraint->is_no_inherit;
}

static ObsColumnDefinition *
read_column(const Parse *parse, ColumnDef *node)
{
	ObsColumnDefinition *column = palloc0(sizeof(ObsColumnDefinition));
	ListCell *cell;

	if (!IsA(node, ColumnDef) || node->typeName->setof || node->compression != NULL)
		refuse(parse);
#if PG_VERSION_NUM >= 160000
	if (node->storage_name != NULL)
		refuse(parse);
#endif
	foreach(cell, node->constraints)
		if (!is_plain_not_null(lfirst(cell)))
			refuse(parse);

	/* This takes only constants and names as a type's modifiers. */
	typenameTypeIdAndMod(NULL, node->typeName, &column->typid, &column->typmod);
	column->name = node->colname;
	column->not_null = node->constraints != NIL;
	column->options = node->fdwoptions;
	if (node->collClause != NULL)
		column->collation = get_collation_oid(node->collClause->collname, false);
	return column;
}

List *
obs_column_list_parse(const char *option, const char *text)
{
	Parse parse = {option, text};
	ErrorContextCallback context = {error_context_stack, point_into_option, &parse};
	List *columns = NIL;
	ListCell *cell;

	error_context_stack = &context;

	List *statements = parse_statements(text);
	CreateStmt *statement = (CreateStmt *) linitial_node(RawStmt, statements)->stmt;

	Assert(IsA(statement, CreateForeignTableStmt));
	if (list_length(statements) != 1 || statement->inhRelations != NIL ||
		statement->tableElts == NIL)
		refuse(&parse);
	foreach(cell, statement->tableElts)
		columns = lappend(columns, read_column(&parse, lfirst(cell)));

	error_context_stack = context.previous;
	return columns;
}
