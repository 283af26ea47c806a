/*
 * hook.c
 *		The utility hook: tells our forms of COPY from all others, and reads their options.
 *
 * COPY with FORMAT obs is run here, with every check that core's DoCopy would make. COPY TO from
 * one of our tables in another format is rewritten as a COPY of a query, and handed back to core.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_authid.h"
#include "commands/copy.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "pg/copy/hook.h"
#include "pg/layout/build.h"
#include "pg/layout/option_list.h"

static ProcessUtility_hook_type next_hook;

static bool
has_obs_format(const CopyStmt *stmt)
{
	ListCell *cell;

	foreach(cell, stmt->options)
	{
		DefElem *option = lfirst(cell);

		if (strcmp(option->defname, "format") == 0 && option->arg != NULL &&
			(obs_keyword_is(defGetString(option), "obs") ||
			 obs_keyword_is(defGetString(option), "osb")))
			return true;
	}
	return false;
}

/* The role that the statement needs and the user lacks, if any. */
static Oid
missing_role(const CopyStmt *stmt)
{
	Oid role = stmt->is_program ? ROLE_PG_EXECUTE_SERVER_PROGRAM
			   : stmt->is_from	? ROLE_PG_READ_SERVER_FILES
								: ROLE_PG_WRITE_SERVER_FILES;

	return stmt->filename == NULL || has_privs_of_role(GetUserId(), role) ? InvalidOid : role;
}

static ResTarget *
column_target(void *name)
{
	ColumnRef *column = makeNode(ColumnRef);
	ResTarget *target = makeNode(ResTarget);

	column->fields = list_make1(name);
	column->location = -1;
	target->val = (Node *) column;
	target->location = -1;
	return target;
}

/*
 * The query for what COPY would give of a table. Being a query, it is held to privileges and row
 * security. "generated" adds the generated columns, which core's formats leave out.
 */
static Node *
select_from_table(const CopyStmt *stmt, bool generated)
{
	Relation rel = table_openrv(stmt->relation, AccessShareLock);
	TupleDesc columns = RelationGetDescr(rel);
	SelectStmt *select = makeNode(SelectStmt);
	RangeVar *from = makeRangeVar(get_namespace_name(RelationGetNamespace(rel)),
								  pstrdup(RelationGetRelationName(rel)), -1);
	ListCell *cell;

	if (generated && stmt->attlist == NIL)
		select->targetList = list_make1(column_target(makeNode(A_Star)));
	else
	{
		foreach(cell, CopyGetAttnums(columns, rel, stmt->attlist))
		{
			char *name = pstrdup(NameStr(TupleDescAttr(columns, lfirst_int(cell) - 1)->attname));

			select->targetList = lappend(select->targetList, column_target(makeString(name)));
		}
	}

	/* COPY leaves out a table's children, but a partitioned table has no rows besides theirs. */
	from->inh = rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
	select->fromClause = list_make1(from);
	table_close(rel, NoLock);
	return (Node *) select;
}

typedef struct CopyOptions
{
	const char *layout;
	List *overrides;
	List *for_core;
} CopyOptions;

static void
take_option(ParseState *pstate, const CopyStmt *stmt, DefElem *option, CopyOptions *options)
{
	char *name = option->defname;

	if (strcmp(name, "layout") == 0)
		options->layout = defGetString(option);
	else if (strcmp(name, "freeze") == 0 && stmt->is_from)
		options->for_core = lappend(options->for_core, option);
	else if (obs_is_table_option(name) && strcmp(name, "filename") != 0 &&
			 strcmp(name, "writable") != 0 && strcmp(name, "program") != 0)
	{
		Node *value = (Node *) makeString(option->arg ? defGetString(option) : "true");

		options->overrides = lappend(options->overrides, makeDefElem(name, value, -1));
	}
	else
		ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR),
						errmsg("option \"%s\" cannot be used with FORMAT obs", name),
						errhint("The options are LAYOUT, FREEZE when loading, and those of an "
								"obs_fdw table other than filename, program and writable."),
						parser_errposition(pstate, option->location)));
}

static CopyOptions
read_options(ParseState *pstate, const CopyStmt *stmt)
{
	CopyOptions options = {0};
	List *seen = NIL;
	ListCell *cell;

	foreach(cell, stmt->options)
	{
		DefElem *option = lfirst(cell);

		if (list_member(seen, makeString(option->defname)))
			ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR),
							errmsg("option \"%s\" is given more than once", option->defname),
							parser_errposition(pstate, option->location)));
		seen = lappend(seen, makeString(option->defname));
		if (strcmp(option->defname, "format") != 0)
			take_option(pstate, stmt, option, &options);
	}
	if (options.layout == NULL)
		ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR), errmsg("FORMAT obs needs the option LAYOUT"),
						errhint("Name an obs_fdw table that describes the records: (FORMAT obs, "
								"LAYOUT 'accounts').")));
	return options;
}

static uint64
run_obs_copy(const PlannedStmt *planned, const char *source_text, QueryEnvironment *environment)
{
	/* Analysis scribbles on the tree, which may belong to a cached plan. */
	CopyStmt *stmt = (CopyStmt *) copyObjectImpl(planned->utilityStmt);
	ParseState *pstate = make_parsestate(NULL);
	Oid role = missing_role(stmt);

	pstate->p_sourcetext = source_text;
	pstate->p_queryEnv = environment;
	if (OidIsValid(role))
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("permission denied to COPY %s a %s", stmt->is_from ? "from" : "to",
							   stmt->is_program ? "program" : "server file"),
						errdetail("Only roles with privileges of the \"%s\" role may do so.",
								  GetUserNameFromId(role, false)),
						errhint("psql's \\copy works for anyone, with the client's files.")));

	CopyOptions options = read_options(pstate, stmt);
	RangeVar *name =
		makeRangeVarFromNameList(textToQualifiedNameList(cstring_to_text(options.layout)));
	ObsLayout *layout =
		obs_layout_open(RangeVarGetRelid(name, AccessShareLock, false), options.overrides);

	if (stmt->is_from)
		return obs_copy_from(pstate, stmt, layout, options.for_core);

	RawStmt *query = makeNode(RawStmt);

	query->stmt = stmt->query ? stmt->query : select_from_table(stmt, true);
	query->stmt_location = planned->stmt_location;
	query->stmt_len = planned->stmt_len;
	return obs_copy_to(pstate, stmt, query, layout);
}

static bool
copies_out_our_table(const CopyStmt *stmt)
{
	/* Core refuses a missing role before it looks for the table, and so must we. */
	if (stmt->is_from || stmt->relation == NULL || OidIsValid(missing_role(stmt)))
		return false;

	Oid relid = RangeVarGetRelid(stmt->relation, AccessShareLock, true);

	return OidIsValid(relid) && obs_is_obs_table(relid);
}

static PlannedStmt *
as_query_copy(const PlannedStmt *original)
{
	PlannedStmt *planned = copyObjectImpl(original);
	CopyStmt *stmt = (CopyStmt *) planned->utilityStmt;

	stmt->query = select_from_table(stmt, false);
	stmt->relation = NULL;
	stmt->attlist = NIL;
	return planned;
}

static void
process_utility(PlannedStmt *planned, const char *source_text, bool read_only_tree,
				ProcessUtilityContext context, ParamListInfo parameters,
				QueryEnvironment *environment, DestReceiver *receiver, QueryCompletion *completion)
{
	const CopyStmt *stmt =
		IsA(planned->utilityStmt, CopyStmt) ? (CopyStmt *) planned->utilityStmt : NULL;

	if (stmt != NULL && has_obs_format(stmt))
	{
		uint64 rows = run_obs_copy(planned, source_text, environment);

		if (completion != NULL)
			SetQueryCompletion(completion, CMDTAG_COPY, rows);
		CommandCounterIncrement();
		return;
	}
	if (stmt != NULL && copies_out_our_table(stmt))
		planned = as_query_copy(planned);
	next_hook(planned, source_text, read_only_tree, context, parameters, environment, receiver,
			  completion);
}

void
obs_copy_init(void)
{
	next_hook = ProcessUtility_hook ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = process_utility;
}
