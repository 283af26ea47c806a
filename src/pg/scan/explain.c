/*
 * explain.c
 *		What EXPLAIN shows of a scan.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

#include "pg/compat/compat.h"
#include "pg/scan/explain.h"
#include "pg/scan/scan.h"

/* A wrapper is not told the plan nodes above it, which name these parameters; so number them. */
static Node *
number_parameters(Node *node, void *context)
{
	if (node == NULL || !IsA(node, Param))
		return expression_tree_mutator(node, number_parameters, context);

	Param *param = copyObject((Param *) node);

	param->paramkind = PARAM_EXTERN;
	return (Node *) param;
}

static char *
expression_text(ForeignScanState *node, Expr *expr, ExplainState *explain)
{
	List *names = set_deparse_context_plan(explain->deparse_cxt, node->ss.ps.plan, NIL);

	return deparse_expression(number_parameters((Node *) expr, NULL), names, explain->verbose,
							  false);
}

static void
explain_list(const char *label, List *texts, ExplainState *explain)
{
	if (texts != NIL)
		ExplainPropertyList(label, texts, explain);
}

static void
explain_aggregation(ForeignScanState *node, ExplainState *explain)
{
	List *keys = NIL;
	List *aggregates = NIL;
	ListCell *cell;

	foreach(cell, ((ForeignScan *) node->ss.ps.plan)->fdw_scan_tlist)
	{
		Expr *expr = copyObject(lfirst_node(TargetEntry, cell)->expr);

		if (!IsA(expr, Aggref))
		{
			keys = lappend(keys, expression_text(node, expr, explain));
			continue;
		}
		((Aggref *) expr)->aggsplit = AGGSPLIT_SIMPLE;
		aggregates = lappend(aggregates, expression_text(node, expr, explain));
	}
	explain_list("Aggregates in Scan", aggregates, explain);
	explain_list("Grouped in Scan", keys, explain);
}

static void
explain_count(const char *label, pg_atomic_uint64 *count, ExplainState *explain)
{
	ExplainPropertyUInteger(label, NULL, pg_atomic_read_u64(count), explain);
}

static void
obsExplainForeignScan(ForeignScanState *node, ExplainState *explain)
{
	const ObsScan *scan = node->fdw_state;
	List *conditions = scan->aggregation ? scan->conditions : obs_early_conditions(scan->filter);

	if (scan->layout->options.filename)
		ExplainPropertyText("File", scan->layout->options.filename, explain);
	if (scan->layout->options.program)
		ExplainPropertyText("Program", scan->layout->options.program, explain);
	if (conditions != NIL)
		ExplainPropertyText("Early Filter",
							expression_text(node, make_ands_explicit(conditions), explain),
							explain);
	explain_list("Join Keys in Scan", obs_early_join_columns(scan->filter), explain);
	explain_aggregation(node, explain);
	if (explain->analyze && scan->reader)
	{
		ObsCounts *counts = obs_batch_reader_counts(scan->reader);

		explain_count("Records Read", &counts->read, explain);
		explain_count("Records Discarded", &counts->discarded, explain);
		explain_count("Records Rejected", &counts->rejected, explain);
	}
}

void
obs_explain_set_routines(FdwRoutine *routine)
{
	routine->ExplainForeignScan = obsExplainForeignScan;
}
