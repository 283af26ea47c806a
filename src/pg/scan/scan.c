/*
 * scan.c
 *		Running a scan, alone or in parallel.
 *
 * In a parallel scan the phases are these. The leader lists the files when the scan begins. If
 * workers are to run, it copies the list and its counts to shared memory, from which each worker
 * makes its own reader. At shutdown the leader takes the counts back, for EXPLAIN and the notices.
 * The workers may never start, and the leader alone then gives the right answer.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteManip.h"

#include "pg/compat/compat.h"
#include "pg/layout/build.h"
#include "pg/scan/plan.h"
#include "pg/scan/scan.h"
#include "pg/storage/program.h"

const ObsScanAggregator *obs_scan_aggregator = NULL;
uint64 obs_scans_begun = 0;

static List *
plan_item(const ForeignScanState *node, int item)
{
	return list_nth(((ForeignScan *) node->ss.ps.plan)->fdw_private, item);
}

static void
create_reader(ForeignScanState *node, List *files)
{
	ObsScan *scan = node->fdw_state;
	const ObsLayout *layout = scan->layout;

	scan->files = files;
	obs_files_pin(node->ss.ps.state->es_query_cxt, files);
	scan->scanner = obs_scanner_from_files(layout, files);
	if (scan->aggregation == NULL)
	{
		scan->rows = obs_rows_create(layout, scan->scanner, scan->needed);
		scan->reader = obs_rows_reader(scan->rows);
		return;
	}
	scan->reader = obs_batch_reader_create(layout, scan->scanner, OBS_BATCH_RECORDS);
	for (int i = -1; (i = bms_next_member(scan->needed, i)) >= 0;)
		(void) obs_batch_reader_add(scan->reader, &layout->fields[i],
									bms_is_member(i, scan->grouped) ? OBS_AS_KEYS : OBS_AS_INTS);
}

/*
 * The conditions of a scan that aggregates are private, so core has not given them their final
 * form.
 */
static void
read_plan(ForeignScanState *node)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	ObsScan *scan = node->fdw_state;
	List *attributes = plan_item(node, OBS_PLAN_ATTRIBUTES);
	bool aggregates = plan->fdw_scan_tlist != NIL;
	List *candidates = NIL;
	ListCell *cell;

	for (int i = 0; i < scan->layout->nfields; i++)
		if (list_member_int(attributes, 0) ||
			list_member_int(attributes, scan->layout->fields[i].column + 1))
			scan->needed = bms_add_member(scan->needed, i);
	scan->conditions =
		aggregates ? copyObject(plan_item(node, OBS_PLAN_CONDITIONS)) : plan->scan.plan.qual;
	if (aggregates)
	{
		ChangeVarNodes((Node *) scan->conditions, linitial_int(plan_item(node, OBS_PLAN_RELID)),
					   (int) plan->scan.scanrelid, 0);
		fix_opfuncids((Node *) scan->conditions);
		obs_scan_aggregator->begin(node);
	}
	foreach(cell, plan_item(node, OBS_PLAN_CANDIDATES))
		candidates = lappend(candidates, list_nth(scan->conditions, lfirst_int(cell)));
	scan->filter = obs_early_create(node, scan->layout, candidates, scan->needed, aggregates);
	scan->takes_joins = !aggregates && !linitial_int(plan_item(node, OBS_PLAN_HIDES_ROWS));
}

static void
keep_values(TupleTableSlot *slot)
{
}

/*
 * A virtual slot that is materialized already: a row's values are the reader's own, and last until
 * the next row replaces them. That spares CREATE TABLE AS a copy of each. It relies on core never
 * asking a materialized slot to outlive the next call of its node. Core tells a virtual slot only
 * by the address of its operations, so it treats this one as any other slot, which is safe.
 */
static const TupleTableSlotOps *
row_slot_ops(void)
{
	static TupleTableSlotOps ops;

	ops = TTSOpsVirtual;
	ops.materialize = keep_values;
	return &ops;
}

static TupleTableSlot *obsIterateForeignScan(ForeignScanState *node);

/*
 * With no condition, projection or recheck, core's ExecForeignScan would only hand the row on, so
 * this takes its place. That relies on ExecInitNode reading ExecProcNode after BeginForeignScan,
 * when it adds its own wrappers for the stack check and for EXPLAIN ANALYZE.
 */
static TupleTableSlot *
run_bare_scan(PlanState *node)
{
	CHECK_FOR_INTERRUPTS();
	return obsIterateForeignScan((ForeignScanState *) node);
}

/*
 * A node is scanned again only if its parent has said so, or when an executor's parameter changes.
 * INSERT and its kin always have one of those, for rechecks that never reach a foreign scan.
 */
static bool
may_be_rescanned(const ForeignScanState *node, int eflags)
{
	const PlannedStmt *statement = node->ss.ps.state->es_plannedstmt;

	return (eflags & EXEC_FLAG_REWIND) ||
		   list_length(statement->paramExecTypes) > IsA(statement->planTree, ModifyTable);
}

static List *
list_files(ForeignScanState *node, int eflags)
{
	const ObsLayout *layout = ((ObsScan *) node->fdw_state)->layout;
	List *files = obs_layout_files(layout);

	/* A program runs once for a scan, so later passes need its output. */
	if (layout->options.program && may_be_rescanned(node, eflags))
		((ObsFileName *) linitial(files))->program =
			obs_program_create(layout->options.program, OBS_KEEP_IN_TRANSACTION);
	return files;
}

static void
obsBeginForeignScan(ForeignScanState *node, int eflags)
{
	Relation rel = node->ss.ss_currentRelation;
	ObsScan *scan = node->fdw_state = palloc0(sizeof(ObsScan));

	scan->layout = obs_layout_build(rel, NIL);
	read_plan(node);
	obs_scans_begun++;

	/* Columns that are not needed stay NULL for good. */
	scan->slot = ExecAllocTableSlot(&node->ss.ps.state->es_tupleTable,
									node->ss.ss_ScanTupleSlot->tts_tupleDescriptor, row_slot_ops());
	ExecStoreAllNullTuple(scan->slot);
	if (node->ss.ps.qual == NULL && node->ss.ps.ps_ProjInfo == NULL &&
		node->ss.ps.state->es_epq_active == NULL)
		node->ss.ps.ExecProcNode = run_bare_scan;

	/*
	 * Before PostgreSQL 17 no subtransaction can begin in parallel mode, which another table in the
	 * query may have asked for. The executor has yet to read this flag, and without it a Gather
	 * runs its plan in this process. A cached plan keeps the change, but would get it on every run.
	 */
	if (!OBS_PARALLEL_SUBTRANSACTIONS && obs_layout_needs_subtransactions(scan->layout))
		node->ss.ps.state->es_plannedstmt->parallelModeNeeded = false;

	/* The files are listed now, so that the statement does not see what it writes itself. */
	if (!(eflags & EXEC_FLAG_EXPLAIN_ONLY) && !IsParallelWorker())
		create_reader(node, list_files(node, eflags));
}

static pg_noinline void
begin_pass(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

	/* A function that a worker calls may run a query of its own. */
	if (scan->reader == NULL)
		create_reader(node, obs_layout_files(scan->layout));
	obs_early_begin_pass(scan->filter, scan->reader, scan->scanner, scan->files);
	if (scan->aggregation)
		obs_scan_aggregator->begin_pass(node);
	scan->in_pass = true;
	MemoryContextSwitchTo(caller);
}

static TupleTableSlot *
obsIterateForeignScan(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;
	TupleTableSlot *slot = scan->slot;

	if (unlikely(!scan->in_pass))
		begin_pass(node);
	if (scan->aggregation)
		return obs_scan_aggregator->next(node);

	/* ExecStoreVirtualTuple, without the cost of a call. The slot never holds memory to clear. */
	if (unlikely(!obs_rows_next(scan->rows, slot->tts_values, slot->tts_isnull)))
		return ExecClearTuple(slot);
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = (AttrNumber) scan->layout->ncolumns;
	ItemPointerSetInvalid(&slot->tts_tid);
	return slot;
}

static void
obsReScanForeignScan(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;

	if (scan->rows)
		obs_rows_rewind(scan->rows);
	else if (scan->reader)
		obs_batch_reader_rewind(scan->reader);
	scan->in_pass = false;
}

static void
obsEndForeignScan(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;

	/* The leader gives the one notice, with everyone's count. */
	if (scan->reader == NULL || scan->is_worker)
		return;
	obs_batch_reader_close(scan->reader);
	obs_batch_reader_report(scan->reader);
}

static Size
obsEstimateDSMForeignScan(ForeignScanState *node, ParallelContext *context)
{
	ObsScan *scan = node->fdw_state;

	return obs_share_size(scan->layout, scan->files);
}

static void
obsInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *context, void *coordinate)
{
	ObsScan *scan = node->fdw_state;
	ObsShare *share = coordinate;

	obs_share_init(share, scan->files);
	obs_counts_init(&share->counts, obs_batch_reader_counts(scan->reader));
	obs_batch_reader_share(scan->reader, share);
}

static void
obsReInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *context, void *coordinate)
{
	obsReScanForeignScan(node);
	obs_share_rewind(coordinate);
}

static void
obsInitializeWorkerForeignScan(ForeignScanState *node, shm_toc *toc, void *coordinate)
{
	ObsScan *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

	scan->is_worker = true;
	create_reader(node, obs_share_files(coordinate));
	obs_batch_reader_share(scan->reader, coordinate);
	MemoryContextSwitchTo(caller);
}

/* The shared memory is about to go, and with it the counts. */
static void
obsShutdownForeignScan(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;

	if (scan->reader)
		obs_batch_reader_share(scan->reader, NULL);
}

ObsScan *
obs_scan_of_node(PlanState *node)
{
	ForeignScanState *foreign = (ForeignScanState *) node;

	return IsA(node, ForeignScanState) &&
				   foreign->fdwroutine->BeginForeignScan == obsBeginForeignScan
			   ? foreign->fdw_state
			   : NULL;
}

void
obs_scan_set_routines(FdwRoutine *routine)
{
	routine->BeginForeignScan = obsBeginForeignScan;
	routine->IterateForeignScan = obsIterateForeignScan;
	routine->ReScanForeignScan = obsReScanForeignScan;
	routine->EndForeignScan = obsEndForeignScan;
	routine->EstimateDSMForeignScan = obsEstimateDSMForeignScan;
	routine->InitializeDSMForeignScan = obsInitializeDSMForeignScan;
	routine->ReInitializeDSMForeignScan = obsReInitializeDSMForeignScan;
	routine->InitializeWorkerForeignScan = obsInitializeWorkerForeignScan;
	routine->ShutdownForeignScan = obsShutdownForeignScan;
}
