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
#include "utils/rel.h"

#include "pg/filter/operand.h"
#include "pg/filter/sieve.h"
#include "pg/record/values.h"
#include "pg/scan/early_filter.h"

struct ObsEarlyFilter
{
	ForeignScanState *node;
	const ObsLayout *layout;
	MemoryContext pass_context;
	List *conditions;
	List *clauses;
	List *states; /* for each clause, of its operand; or of all of it, if it is about file_name */

	const Bitmapset *needed;
	Bitmapset *tested;
	ObsPredicate *predicate; /* NULL if the sieve has no condition */
	ObsDecider *decider;	 /* made for the first pass, when all the tested fields are known */
	List *joins;

	/* For this pass */
	List *screens;
	ObsSieve *sieve;
};

static void
add_condition(ObsEarlyFilter *filter, Expr *expr, bool only_screens, List **sifted)
{
	Index relid = ((Scan *) filter->node->ss.ps.plan)->scanrelid;
	ObsClause *clause = obs_clause_recognize(filter->layout, relid, expr);

	/* A screen looks only at the start of a pattern. */
	bool is_sifted = !only_screens && obs_enable_early_filter &&
					 (!clause || clause->kind == OBS_CLAUSE_LIKE) &&
					 obs_predicate_recognize(filter->layout, relid, expr);

	if (clause)
	{
		filter->clauses = lappend(filter->clauses, clause);
		filter->states =
			lappend(filter->states, clause->kind == OBS_CLAUSE_FILE_NAME
										? ExecInitExpr(expr, NULL)
										: ExecInitExpr(clause->operand, &filter->node->ss.ps));
	}
	if (is_sifted)
		*sifted = lappend(*sifted, expr);
	if (clause || is_sifted)
		filter->conditions = lappend(filter->conditions, expr);
}

ObsEarlyFilter *
obs_early_create(ForeignScanState *node, const ObsLayout *layout, List *conditions,
				 const Bitmapset *needed, bool only_screens)
{
	ObsEarlyFilter *filter = palloc(sizeof(ObsEarlyFilter));
	List *sifted = NIL;
	ListCell *cell;

	*filter = (ObsEarlyFilter){
		node, layout,
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw early filter", ALLOCSET_SMALL_SIZES),
		.needed = needed};
	foreach(cell, conditions)
		add_condition(filter, lfirst(cell), only_screens, &sifted);
	if (sifted == NIL)
		return filter;
	filter->predicate =
		obs_predicate_recognize_all(layout, ((Scan *) node->ss.ps.plan)->scanrelid, sifted);
	obs_predicate_parts(filter->predicate, layout, &filter->tested, NULL);
	return filter;
}

void
obs_early_add_join(ObsEarlyFilter *filter, ObsJoinKeys *keys)
{
	Assert(filter->decider == NULL);
	filter->joins = lappend(filter->joins, keys);
	filter->tested = bms_add_member(filter->tested, (int) (keys->field - filter->layout->fields));
}

static void
skip_files(ObsEarlyFilter *filter, const ObsClause *clause, ExprState *state, List *files,
		   bool *skipped)
{
	ExprContext *context = filter->node->ss.ps.ps_ExprContext;
	TupleTableSlot *slot = context->ecxt_scantuple = MakeSingleTupleTableSlot(
		RelationGetDescr(filter->node->ss.ss_currentRelation), &TTSOpsVirtual);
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
	ExecDropSingleTupleTableSlot(slot);
	context->ecxt_scantuple = NULL;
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

static void
narrow(void *argument, ObsSelection *selection)
{
	const ObsEarlyFilter *filter = argument;

	if (filter->screens != NIL)
		obs_filters_apply(filter->screens, selection);
	if (filter->sieve && selection->count > 0)
		obs_sieve_apply(filter->sieve, selection);
}

static void
begin_sifting(ObsEarlyFilter *filter)
{
	ListCell *cell;

	if (filter->decider)
		obs_decider_begin_pass(filter->decider, filter->node->ss.ps.ps_ExprContext);
	foreach(cell, filter->joins)
		obs_join_keys_begin_pass(lfirst(cell));
	if (filter->decider || filter->joins != NIL)
		filter->sieve = obs_sieve_create(filter->layout, filter->needed, filter->tested,
										 filter->decider, filter->joins);
}

void
obs_early_begin_pass(ObsEarlyFilter *filter, ObsBatchReader *reader, ObsScanner *records,
					 List *files)
{
	if (filter->conditions == NIL && filter->joins == NIL)
		return;
	if (filter->predicate && filter->decider == NULL)
		filter->decider = obs_decider_create(filter->predicate, filter->layout, filter->tested,
											 &filter->node->ss.ps);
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

		/* A pattern that begins with a wildcard screens out nothing. */
		if (test->text == NULL || !obs_text_filter_passes_all(test->text))
			tests = lappend(tests, test);
		if (obs_clause_is_on_record_number(clause))
		{
			first = Max(first, test->low);
			last = Min(last, test->high);
		}
	}
	filter->screens = tests;
	begin_sifting(filter);
	obs_batch_reader_narrow(reader, narrow, filter);
	obs_scanner_restrict(records, first, last, skipped);
	MemoryContextSwitchTo(caller);
}

List *
obs_early_conditions(const ObsEarlyFilter *filter)
{
	return filter->conditions;
}

List *
obs_early_join_columns(const ObsEarlyFilter *filter)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, filter->joins)
		names = lappend(names, unconstify(char *, ((ObsJoinKeys *) lfirst(cell))->field->name));
	return names;
}
