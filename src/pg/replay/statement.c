/*
 * statement.c
 *		The SQL that a replay runs on its target, as the calling user and with values as parameters.
 *
 * Going through SPI brings the target's privileges, row security, triggers, constraints and
 * partitions. Each statement is prepared when it is first needed. All take the same parameters: a
 * value for each column, and then the key.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/rel.h"

#include "pg/replay/postponed.h"
#include "pg/replay/statement.h"

static void
append_names(StringInfo sql, const ObsTarget *target)
{
	for (int i = 0; i < target->ncolumns; i++)
		appendStringInfo(sql, "%s%s", i ? ", " : "", quote_identifier(target->columns[i].name));
}

static void
append_assignments(StringInfo sql, const ObsTarget *target, bool all)
{
	const char *separator = " SET ";

	for (int i = 0; i < target->ncolumns; i++)
	{
		if (target->columns[i].seldom_set && !all)
			continue;
		appendStringInfo(sql, "%s%s = $%d", separator, quote_identifier(target->columns[i].name),
						 i + 1);
		separator = ", ";
	}
}

/* The operator is named with its schema, so that search_path cannot change it. */
static void
append_match(StringInfo sql, const ObsTargetColumn *column, int parameter)
{
	const char *name = quote_identifier(column->name);

	generate_operator_clause(sql, name, column->typid, column->type->eq_opr,
							 psprintf("$%d", parameter), column->typid);
	if (column->is_label)
		appendStringInfo(sql, " OR %s IS NULL", name);
}

static void
append_key(StringInfo sql, const ObsTarget *target)
{
	for (int i = 0; i < target->nkeys; i++)
	{
		appendStringInfoString(sql, i ? " AND (" : " WHERE (");
		append_match(sql, &target->columns[target->keys[i]], target->ncolumns + i + 1);
		appendStringInfoChar(sql, ')');
	}
}

/*
 * A member column that is not known is passed as NULL, and then matches every row. These statements
 * are planned for each call, so that the planner drops such a condition and can use the others.
 */
static void
append_member(StringInfo sql, const ObsTarget *target)
{
	const char *separator = " WHERE";

	for (int i = 0; i < target->ncolumns; i++)
	{
		if (target->columns[i].member_part == OBS_MEMBER_NONE)
			continue;
		appendStringInfo(sql, "%s ($%d IS NULL OR ", separator, i + 1);
		append_match(sql, &target->columns[i], i + 1);
		appendStringInfoChar(sql, ')');
		separator = " AND";
	}
}

static bool
is_by_member(ObsStatement statement)
{
	return statement == OBS_SQL_CLEAR || statement == OBS_SQL_FIND_ANY;
}

static bool
is_keyed(ObsStatement statement)
{
	return statement != OBS_SQL_INSERT && !is_by_member(statement);
}

static char *
statement_text(const ObsTarget *target, ObsStatement statement)
{
	const char *table =
		quote_qualified_identifier(get_namespace_name(RelationGetNamespace(target->rel)),
								   RelationGetRelationName(target->rel));
	StringInfoData sql;

	initStringInfo(&sql);
	switch (statement)
	{
		case OBS_SQL_INSERT:
			appendStringInfo(&sql, "INSERT INTO %s (", table);
			append_names(&sql, target);
			for (int i = 0; i < target->ncolumns; i++)
				appendStringInfo(&sql, "%s$%d", i ? ", " : ") OVERRIDING SYSTEM VALUE VALUES (",
								 i + 1);
			appendStringInfoChar(&sql, ')');
			break;
		case OBS_SQL_UPDATE:
		case OBS_SQL_UPDATE_ALL:
			appendStringInfo(&sql, "UPDATE %s", table);
			append_assignments(&sql, target, statement == OBS_SQL_UPDATE_ALL);
			break;
		case OBS_SQL_DELETE:
		case OBS_SQL_CLEAR:
			appendStringInfo(&sql, "DELETE FROM %s", table);
			break;
		default:
			appendStringInfoString(&sql, "SELECT ");
			append_names(&sql, target);
			appendStringInfo(&sql, " FROM %s", table);
			break;
	}
	if (is_keyed(statement))
		append_key(&sql, target);
	if (is_by_member(statement))
		append_member(&sql, target);
	return sql.data;
}

/*
 * A table that is small when the replay begins may not stay so: the plan must use an index if there
 * is one. The settings end before anything runs, so triggers do not see them. JIT is turned off
 * because a disabled scan that has to be used looks very costly.
 */
static void
plan_for_index(SPIPlanPtr plan)
{
	static const char *const settings[] = {"enable_seqscan", "jit"};
	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(settings); i++)
		set_config_option(settings[i], "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
						  false);

	CachedPlan *made = SPI_plan_get_cached_plan(plan);

	if (made)
		ReleaseCachedPlan(made, NULL);
	AtEOXact_GUC(true, level);
}

static SPIPlanPtr
prepare(const ObsTarget *target, ObsStatement statement)
{
	int count = target->ncolumns + target->nkeys;
	Oid *types = palloc(count * sizeof(Oid));
	const char *sql = statement_text(target, statement);

	for (int i = 0; i < count; i++)
		types[i] =
			target->columns[i < target->ncolumns ? i : target->keys[i - target->ncolumns]].typid;

	SPIPlanPtr plan = SPI_prepare_cursor(sql, count, types,
										 is_by_member(statement) ? CURSOR_OPT_CUSTOM_PLAN
																 : CURSOR_OPT_GENERIC_PLAN);

	if (plan == NULL)
		elog(ERROR, "could not prepare \"%s\": %s", sql, SPI_result_code_string(SPI_result));
	if (is_keyed(statement))
		plan_for_index(plan);
	return plan;
}

uint64
obs_statement_run(ObsStatements *statements, ObsStatement statement, const ObsRowValue *key,
				  const ObsRowValue *values)
{
	const ObsTarget *target = statements->target;
	MemoryContext caller = CurrentMemoryContext;
	int count = target->ncolumns + target->nkeys;
	Datum *datums = palloc0(count * sizeof(Datum));
	char *nulls = palloc(count);
	bool finds = statement == OBS_SQL_FIND || statement == OBS_SQL_FIND_ANY;

	Assert((key != NULL) == is_keyed(statement));
	memset(nulls, 'n', count);
	for (int i = 0; values && i < target->ncolumns; i++)
	{
		Assert(values[i].known || is_by_member(statement));
		datums[i] = values[i].value;
		nulls[i] = values[i].known && !values[i].isnull ? ' ' : 'n';
	}
	for (int i = 0; key && i < target->nkeys; i++)
	{
		datums[target->ncolumns + i] = key[target->keys[i]].value;
		nulls[target->ncolumns + i] = key[target->keys[i]].isnull ? 'n' : ' ';
	}

	if (statements->plans[statement] == NULL)
		statements->plans[statement] = prepare(target, statement);
	MemoryContextSwitchTo(caller);

	if (target->postponed && !finds)
		return obs_postponed_write(target, statements->plans[statement], datums, nulls);

	int status =
		SPI_execute_plan(statements->plans[statement], datums, nulls, false, finds ? 2 : 0);

	MemoryContextSwitchTo(caller);
	if (status < 0)
		elog(ERROR, "could not change the target: %s", SPI_result_code_string(status));
	return SPI_processed;
}

void
obs_statements_free(ObsStatements *statements)
{
	for (int i = 0; i < OBS_SQL_COUNT; i++)
		if (statements->plans[i])
			SPI_freeplan(statements->plans[i]);
	*statements = (ObsStatements){statements->target};
}
