/*
 * early_filter.c
 *		A scan's early filter: its conditions, evaluated anew for each pass.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/filter/operand.h"
#include "pg/record/values.h"
#include "pg/scan/early_filter.h"

struct ObsEarlyFilter
{
	ForeignScanState *node;
	const ObsLayout *layout;
	MemoryContext pass_context;
	List *clauses;
	List *states; /* for each clause, of its operand; or of all of it, if it is about file_name */
};

ObsEarlyFilter *
obs_early_create(ForeignScanState *node, const ObsLayout *layout, List *candidates)
{
	Scan *plan = (Scan *) node->ss.ps.plan;
	ObsEarlyFilter *filter = palloc0(sizeof(ObsEarlyFilter));
	ListCell *cell;

	foreach(cell, candidates)
	{
		Expr *expr = list_nth(plan->plan.qual, lfirst_int(cell));
		ObsClause *clause = obs_clause_recognize(layout, plan->scanrelid, expr);

		if (clause == NULL)
			continue;
		filter->clauses = lappend(filter->clauses, clause);
		filter->states =
			lappend(filter->states,
					ExecInitExpr(clause->kind == OBS_CLAUSE_FILE_NAME ? expr : clause->operand,
								 &node->ss.ps));
	}
	if (filter->clauses == NIL)
		return NULL;
	filter->node = node;
	filter->layout = layout;
	filter->pass_context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw early filter", ALLOCSET_SMALL_SIZES);
	return filter;
}

static void
skip_files(ObsEarlyFilter *filter, const ObsClause *clause, ExprState *state, List *files,
		   bool *skipped)
{
	ExprContext *context = filter->node->ss.ps.ps_ExprContext;
	TupleTableSlot *slot = context->ecxt_scantuple = filter->node->ss.ss_ScanTupleSlot;
	int column = clause->field->column;

	ExecStoreAllNullTuple(slot);
	for (int i = 0; i < list_length(files); i++)
	{
		ObsRecord record = {.file_name = ((ObsFileName *) list_nth(files, i))->name};
		ObsProblem problem;
		bool isnull;

		CHECK_FOR_INTERRUPTS();
		if (!skipped[i] &&
			obs_record_field(filter->layout, &record, clause->field, &slot->tts_values[column],
							 &slot->tts_isnull[column], &problem))
			skipped[i] =
				!DatumGetBool(ExecEvalExprSwitchContext(state, context, &isnull)) || isnull;
	}
	ExecStoreAllNullTuple(slot);
}

static ObsFilter *
make_test(ObsEarlyFilter *filter, const ObsClause *clause, ExprState *state)
{
	Datum operand = (Datum) 0;
	bool isnull = true;

	if (state)
		operand = ExecEvalExprSwitchContext(state, filter->node->ss.ps.ps_ExprContext, &isnull);

	/* The value is in memory that lasts for one row, and the test must last for the pass. */
	if (!isnull && (clause->kind == OBS_CLAUSE_IN || !get_typbyval(clause->operand_type)))
		operand = PointerGetDatum(PG_DETOAST_DATUM_COPY(operand));
	return obs_clause_filter(clause, operand, isnull);
}

void
obs_early_begin_pass(ObsEarlyFilter *filter, ObsBatchReader *reader, ObsScanner *records,
					 List *files)
{
	MemoryContextReset(filter->pass_context);

	MemoryContext caller = MemoryContextSwitchTo(filter->pass_context);
	bool *skipped = palloc0(list_length(files) * sizeof(bool));
	int64 first = 1;
	int64 last = PG_INT64_MAX;
	List *tests = NIL;

	for (int i = 0; i < list_length(filter->clauses); i++)
	{
		const ObsClause *clause = list_nth(filter->clauses, i);

		if (clause->kind == OBS_CLAUSE_FILE_NAME)
		{
			skip_files(filter, clause, list_nth(filter->states, i), files, skipped);
			continue;
		}

		ObsFilter *test = make_test(filter, clause, list_nth(filter->states, i));

		tests = lappend(tests, test);
		if (obs_clause_is_on_record_number(clause))
		{
			first = Max(first, test->low);
			last = Min(last, test->high);
		}
	}
	obs_batch_reader_narrow(reader, obs_filters_apply, tests);
	obs_scanner_restrict(records, first, last, skipped);
	MemoryContextSwitchTo(caller);
}

Node *
obs_early_expression(const ObsEarlyFilter *filter)
{
	List *exprs = NIL;
	ListCell *cell;

	foreach(cell, filter->clauses)
		exprs = lappend(exprs, ((ObsClause *) lfirst(cell))->expr);
	return (Node *) make_ands_explicit(exprs);
}
