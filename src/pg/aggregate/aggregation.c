/*
 * aggregation.c
 *		Runs a scan that gives partial aggregates in place of rows.
 *
 * Each batch is first settled, as it would be for rows, so a bad field has the same effect. Then
 * its conditions are decided, its groups found, and each aggregate takes its column. When the
 * groups fill work_mem they are given out and forgotten, and core's final aggregate joins those
 * that come again.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "pg/aggregate/accumulate.h"
#include "pg/aggregate/aggregation.h"
#include "pg/aggregate/groups.h"
#include "pg/filter/decide.h"

/* The tables of groups take this much before they hold any. */
#define LEAST_MEMORY (256 * 1024)

/* A column of the scan's result: a key or an aggregate */
typedef struct Output
{
	ObsAggregate *aggregate; /* NULL for a key */
	int key;
	int column;			/* among a batch's, or -1 */
	ObsDecider *filter; /* or NULL */
	ObsAggregateState *states;
} Output;

typedef struct ObsAggregation
{
	int noutputs;
	Output *outputs;
	int nkeys;
	int key_columns[OBS_MOST_GROUP_KEYS];
	ObsDecider *conditions; /* or NULL */

	MemoryContext pass_context;
	MemoryContext groups_context;
	MemoryContext scratch; /* for one batch, or one row of the result */
	ObsGroups *groups;	   /* NULL if there is no key, and so one group */
	uint32 ngroups;
	uint32 room; /* for states, that of OBS_NO_GROUP included */
	uint32 given;
	bool at_end;
} Aggregation;

static int
column_of(const ObsScan *scan, const ObsField *field)
{
	return field ? bms_member_index(scan->needed, (int) (field - scan->layout->fields)) : -1;
}

static ObsDecider *
make_decider(ForeignScanState *node, const ObsPredicate *predicate)
{
	const ObsScan *scan = node->fdw_state;

	return predicate ? obs_decider_create(predicate, scan->layout, scan->needed, &node->ss.ps)
					 : NULL;
}

/*
 * The executor checks the right to run an expression's functions when it prepares the expression.
 */
static void
check_rights(Expr *expr)
{
	expr = copyObject(expr);
	fix_opfuncids((Node *) expr);
	(void) ExecInitExpr(expr, NULL);
}

/* The planner has recognized all of this, by the same layout. */
static void
begin(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Index relid = plan->scan.scanrelid;
	Aggregation *aggregation = scan->aggregation = palloc0(sizeof(Aggregation));
	ListCell *cell;

	aggregation->outputs = palloc0(list_length(plan->fdw_scan_tlist) * sizeof(Output));
	foreach(cell, plan->fdw_scan_tlist)
	{
		Expr *expr = lfirst_node(TargetEntry, cell)->expr;
		Output *output = &aggregation->outputs[aggregation->noutputs++];

		if (!IsA(expr, Aggref))
		{
			const ObsField *field = obs_var_field(scan->layout, relid, expr);

			output->key = aggregation->nkeys++;
			aggregation->key_columns[output->key] = column_of(scan, field);
			scan->grouped = bms_add_member(scan->grouped, (int) (field - scan->layout->fields));
			continue;
		}
		if ((output->aggregate = obs_aggregate_recognize(scan->layout, relid, (Aggref *) expr)) ==
			NULL)
			elog(ERROR, "the plan has an aggregate that the scan cannot compute");
		check_rights(((Aggref *) expr)->aggfilter);
		output->column = column_of(scan, output->aggregate->field);
		output->filter = make_decider(node, output->aggregate->filter);
	}
	check_rights(make_ands_explicit(scan->conditions));
	if (scan->conditions != NIL &&
		(aggregation->conditions = make_decider(
			 node, obs_predicate_recognize_all(scan->layout, relid, scan->conditions))) == NULL)
		elog(ERROR, "the plan has a condition that the scan cannot decide");
	aggregation->pass_context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw operands", ALLOCSET_SMALL_SIZES);
	aggregation->groups_context = AllocSetContextCreate(CurrentMemoryContext, "obs_fdw groups", 0,
														ALLOCSET_SMALL_INITSIZE, LEAST_MEMORY);
	aggregation->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw aggregation", ALLOCSET_SMALL_MINSIZE,
							  ALLOCSET_SMALL_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);
}

static void
begin_pass(ForeignScanState *node)
{
	Aggregation *aggregation = ((ObsScan *) node->fdw_state)->aggregation;
	MemoryContext caller = MemoryContextSwitchTo(aggregation->pass_context);

	MemoryContextReset(aggregation->pass_context);
	if (aggregation->conditions)
		obs_decider_begin_pass(aggregation->conditions, node->ss.ps.ps_ExprContext);
	for (int i = 0; i < aggregation->noutputs; i++)
		if (aggregation->outputs[i].filter)
			obs_decider_begin_pass(aggregation->outputs[i].filter, node->ss.ps.ps_ExprContext);
	aggregation->ngroups = aggregation->given = 0;
	aggregation->at_end = false;
	MemoryContextSwitchTo(caller);
}

static void
make_room(Aggregation *aggregation)
{
	Size old = aggregation->room * sizeof(ObsAggregateState);

	aggregation->room = Max(2 * aggregation->room, aggregation->ngroups + 1);

	Size size = aggregation->room * sizeof(ObsAggregateState);

	for (Output *output = aggregation->outputs;
		 output < aggregation->outputs + aggregation->noutputs; output++)
		if (output->aggregate)
		{
			output->states = old > 0 ? repalloc_huge(output->states, size)
									 : MemoryContextAlloc(aggregation->groups_context, size);
			memset((char *) output->states + old, 0, size - old);
		}
}

/* Sets wanted[i] to 0 or 1, and returns how many rows are. */
static int
choose_rows(const ObsScan *scan, const ObsColumnBatch *batch, uint8 *wanted)
{
	const int count = batch->count;
	uint8 truths[OBS_BATCH_RECORDS];
	int kept = count;
	int chosen = 0;

	memset(wanted, true, count);
	for (int i = 0; batch->any_unsure && i < count; i++)
		if (obs_batch_is_unsure(batch, i))
			kept -= !(wanted[i] = obs_batch_settle(scan->reader, i));
	if (scan->aggregation->conditions == NULL)
		return kept;

	obs_decide(scan->aggregation->conditions, batch->columns, count, truths);
	for (int i = 0; i < count; i++)
		chosen += wanted[i] &= truths[i] == OBS_TRUE;
	if (chosen < kept)
		pg_atomic_fetch_add_u64(&obs_batch_reader_counts(scan->reader)->discarded, kept - chosen);
	return chosen;
}

static void
add_batch(const ObsScan *scan, const ObsColumnBatch *batch)
{
	Aggregation *aggregation = scan->aggregation;
	const int count = batch->count;
	uint8 wanted[OBS_BATCH_RECORDS];
	uint32 groups[OBS_BATCH_RECORDS];
	uint32 filtered[OBS_BATCH_RECORDS];
	int chosen = choose_rows(scan, batch, wanted);

	if (chosen == 0)
		return;
	aggregation->ngroups = 1;
	if (aggregation->groups)
		aggregation->ngroups =
			obs_groups_find(aggregation->groups, batch->columns, wanted, count, groups);
	else
		for (int i = 0; i < count; i++)
			groups[i] = wanted[i];
	if (aggregation->ngroups >= aggregation->room)
		make_room(aggregation);

	for (Output *output = aggregation->outputs;
		 output < aggregation->outputs + aggregation->noutputs; output++)
	{
		ObsAccumulation rows = {count, output->filter ? filtered : groups,
								!aggregation->groups && chosen == count && !output->filter,
								output->states, aggregation->groups_context};

		if (output->filter)
		{
			obs_decide(output->filter, batch->columns, count, wanted);
			for (int i = 0; i < count; i++)
				filtered[i] = wanted[i] == OBS_TRUE ? groups[i] : OBS_NO_GROUP;
		}
		if (output->aggregate && output->column < 0 && !aggregation->groups && !output->filter)
			output->states[1].count += chosen;
		else if (output->aggregate)
			obs_accumulate(output->aggregate,
						   output->column >= 0 ? &batch->columns[output->column] : NULL, &rows);
	}
}

Size
obs_aggregation_memory(void)
{
	return Max((Size) work_mem * 1024, 2 * LEAST_MEMORY);
}

/* Reads until the end, or until the memory is full. */
static void
collect_groups(const ObsScan *scan)
{
	Aggregation *aggregation = scan->aggregation;
	Size most = obs_aggregation_memory();
	MemoryContext caller = MemoryContextSwitchTo(aggregation->groups_context);

	MemoryContextReset(aggregation->groups_context);
	aggregation->ngroups = aggregation->given = aggregation->room = 0;
	aggregation->groups = aggregation->nkeys > 0 && !aggregation->at_end
							  ? obs_groups_create(aggregation->key_columns, aggregation->nkeys)
							  : NULL;
	MemoryContextSwitchTo(aggregation->scratch);
	while (!aggregation->at_end &&
		   (aggregation->ngroups == 0 ||
			MemoryContextMemAllocated(aggregation->groups_context, false) < most))
	{
		const ObsColumnBatch *batch = obs_batch_next(scan->reader);

		aggregation->at_end = batch == NULL;
		if (batch)
			add_batch(scan, batch);
		MemoryContextReset(aggregation->scratch);
	}
	MemoryContextSwitchTo(caller);
}

/* With no rows it gives no group, and core then makes the one that a query without GROUP BY has. */
static TupleTableSlot *
next(ForeignScanState *node)
{
	const ObsScan *scan = node->fdw_state;
	Aggregation *aggregation = scan->aggregation;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (aggregation->given == aggregation->ngroups)
		collect_groups(scan);
	MemoryContextReset(aggregation->scratch);
	if (aggregation->ngroups == 0)
		return slot;

	MemoryContext caller = MemoryContextSwitchTo(aggregation->scratch);
	uint32 group = ++aggregation->given;

	for (int i = 0; i < aggregation->noutputs; i++)
	{
		const Output *output = &aggregation->outputs[i];

		slot->tts_values[i] =
			output->aggregate
				? obs_aggregate_result(output->aggregate, &output->states[group],
									   &slot->tts_isnull[i])
				: obs_groups_key(aggregation->groups, group, output->key, &slot->tts_isnull[i]);
	}
	MemoryContextSwitchTo(caller);
	return ExecStoreVirtualTuple(slot);
}

const ObsScanAggregator obs_aggregator = {begin, begin_pass, next};
