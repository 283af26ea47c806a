/*
 * join.c
 *		Tells scans of the hash joins above them.
 *
 * A wrapper is not told of the nodes above it, so a hook looks at the plan once it has been
 * initialized. From each hash join that drops outer rows with no match, it follows the join's key
 * down the outer side, through nodes that only pass it on.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"

#include "pg/filter/clause.h"
#include "pg/scan/join.h"
#include "pg/scan/scan.h"

bool obs_enable_join_filter = true;

static ExecutorStart_hook_type previous_hook;

static bool
keeps_unmatched_outer(JoinType type)
{
	return type == JOIN_LEFT || type == JOIN_FULL || type == JOIN_ANTI;
}

/*
 * These neither make up rows for an inner row with no match, nor depend on which outer row matches.
 */
static bool
passes_outer_rows(JoinType type)
{
	return type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI;
}

/* The node's output column that an expression of its parent is, or 0. */
static AttrNumber
outer_column(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return IsA(expr, Var) && ((Var *) expr)->varno == OUTER_VAR ? ((Var *) expr)->varattno : 0;
}

static void
follow_key(HashJoinState *join, const OpExpr *condition, PlanState *node, AttrNumber column)
{
	const TargetEntry *output =
		column > 0 ? get_tle_by_resno(node->plan->targetlist, column) : NULL;
	ObsScan *scan = output ? obs_scan_of_node(node) : NULL;

	if (output && IsA(node, AppendState))
		for (int i = 0; i < ((AppendState *) node)->as_nplans; i++)
			follow_key(join, condition, ((AppendState *) node)->appendplans[i], column);
	else if (output && IsA(node, HashJoinState) &&
			 passes_outer_rows(((JoinState *) node)->jointype) && !node->plan->parallel_aware)
		follow_key(join, condition, outerPlanState(node), outer_column(output->expr));
	else if (scan && scan->takes_joins)
	{
		const ObsField *field =
			obs_expression_field(scan->layout, ((Scan *) node->plan)->scanrelid, output->expr);
		ObsJoinKeys *keys = field ? obs_join_keys_create(join, condition, field) : NULL;

		if (keys)
			obs_early_add_join(scan->filter, keys);
	}
}

static bool
find_joins(PlanState *node, void *context)
{
	ListCell *cell;

	if (IsA(node, HashJoinState) && !keeps_unmatched_outer(((JoinState *) node)->jointype))
		foreach(cell, ((HashJoin *) node->plan)->hashclauses)
			follow_key((HashJoinState *) node, lfirst_node(OpExpr, cell), outerPlanState(node),
					   outer_column(linitial(lfirst_node(OpExpr, cell)->args)));
	return planstate_tree_walker(node, find_joins, context);
}

static void
start_executor(QueryDesc *query, int eflags)
{
	uint64 before = obs_scans_begun;

	(previous_hook ? previous_hook : standard_ExecutorStart)(query, eflags);
	if (obs_scans_begun == before || !obs_enable_join_filter)
		return;

	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);

	(void) find_joins(query->planstate, NULL);
	MemoryContextSwitchTo(caller);
}

void
obs_join_init(void)
{
	previous_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
