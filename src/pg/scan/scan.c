/*
 * scan.c
 *		Running a scan, alone or in parallel, and explaining it.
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
#include "utils/ruleutils.h"

#include "pg/batch/rows.h"
#include "pg/compat/compat.h"
#include "pg/layout/build.h"
#include "pg/scan/early_filter.h"
#include "pg/scan/plan.h"
#include "pg/scan/scan.h"
#include "pg/storage/program.h"

typedef struct ObsScan
{
	ObsRows *rows; /* NULL under plain EXPLAIN, and in a worker until it has the files */
	bool in_pass;
	TupleTableSlot *slot;

	const ObsLayout *layout;
	ObsEarlyFilter *filter;
	List *files;
	ObsScanner *scanner;
	bool is_worker;
} ObsScan;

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
	List *attributes = plan_item(node, OBS_PLAN_ATTRIBUTES);
	bool whole_row = list_member_int(attributes, 0);
	Bitmapset *needed = NULL;

	for (int i = 0; i < layout->nfields; i++)
		if (whole_row || list_member_int(attributes, layout->fields[i].column + 1))
			needed = bms_add_member(needed, i);
	scan->files = files;
	obs_files_pin(node->ss.ps.state->es_query_cxt, files);
	scan->scanner = obs_scanner_from_files(layout, files);
	scan->rows = obs_rows_create(layout, scan->scanner, needed);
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
	scan->filter = obs_early_create(node, scan->layout, plan_item(node, OBS_PLAN_CANDIDATES));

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
	if (scan->rows == NULL)
		create_reader(node, obs_layout_files(scan->layout));
	if (scan->filter)
		obs_early_begin_pass(scan->filter, obs_rows_reader(scan->rows), scan->scanner, scan->files);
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
	scan->in_pass = false;
}

static void
obsEndForeignScan(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;

	/* The leader gives the one notice, with everyone's count. */
	if (scan->rows && !scan->is_worker)
		obs_rows_end(scan->rows);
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
	obs_counts_init(&share->counts, obs_batch_reader_counts(obs_rows_reader(scan->rows)));
	obs_batch_reader_share(obs_rows_reader(scan->rows), share);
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
	obs_batch_reader_share(obs_rows_reader(scan->rows), coordinate);
	MemoryContextSwitchTo(caller);
}

/* The shared memory is about to go, and with it the counts. */
static void
obsShutdownForeignScan(ForeignScanState *node)
{
	ObsScan *scan = node->fdw_state;

	if (scan->rows)
		obs_batch_reader_share(obs_rows_reader(scan->rows), NULL);
}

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

static void
explain_count(const char *label, pg_atomic_uint64 *count, ExplainState *explain)
{
	ExplainPropertyUInteger(label, NULL, pg_atomic_read_u64(count), explain);
}

static void
obsExplainForeignScan(ForeignScanState *node, ExplainState *explain)
{
	ObsScan *scan = node->fdw_state;

	if (scan->layout->options.filename)
		ExplainPropertyText("File", scan->layout->options.filename, explain);
	if (scan->layout->options.program)
		ExplainPropertyText("Program", scan->layout->options.program, explain);
	if (scan->filter)
	{
		List *names = set_deparse_context_plan(explain->deparse_cxt, node->ss.ps.plan, NIL);
		Node *conditions = number_parameters(obs_early_expression(scan->filter), NULL);

		ExplainPropertyText("Early Filter",
							deparse_expression(conditions, names, explain->verbose, false),
							explain);
	}
	if (explain->analyze && scan->rows)
	{
		ObsCounts *counts = obs_batch_reader_counts(obs_rows_reader(scan->rows));

		explain_count("Records Read", &counts->read, explain);
		explain_count("Records Discarded", &counts->discarded, explain);
		explain_count("Records Rejected", &counts->rejected, explain);
	}
}

void
obs_scan_set_routines(FdwRoutine *routine)
{
	routine->BeginForeignScan = obsBeginForeignScan;
	routine->IterateForeignScan = obsIterateForeignScan;
	routine->ReScanForeignScan = obsReScanForeignScan;
	routine->EndForeignScan = obsEndForeignScan;
	routine->ExplainForeignScan = obsExplainForeignScan;
	routine->EstimateDSMForeignScan = obsEstimateDSMForeignScan;
	routine->InitializeDSMForeignScan = obsInitializeDSMForeignScan;
	routine->ReInitializeDSMForeignScan = obsReInitializeDSMForeignScan;
	routine->InitializeWorkerForeignScan = obsInitializeWorkerForeignScan;
	routine->ShutdownForeignScan = obsShutdownForeignScan;
}
