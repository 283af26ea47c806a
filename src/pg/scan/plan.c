/*
 * plan.c
 *		Planning a scan: its size, its serial and parallel paths, and what the executor is told.
 *
 * The number of records is estimated from the files' sizes, scaled by the last ANALYZE if there was
 * one. No file is opened. The plan carries only column numbers and conditions: the executor
 * resolves the layout again, since a plan must be a tree of nodes that can be copied.
 */
#include "postgres.h"

#include <math.h>

#include "access/sysattr.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "core/frame/framer.h"
#include "pg/compat/compat.h"
#include "pg/filter/operand.h"
#include "pg/filter/predicate.h"
#include "pg/layout/build.h"
#include "pg/scan/plan.h"
#include "pg/value/type.h"

/* Guesses, for want of ANALYZE */
#define COMPRESSION_RATIO 5
#define UNSEEN_RECORDS 1000
#define UNKNOWN_RECORD_LENGTH 130

/* A value in a batch costs this much of an operator on a row. */
#define BATCH_SHARE 0.25

typedef struct Estimate
{
	const ObsLayout *layout;
	int nfiles;
	int nseekable;
	double pages;	/* that the scan reads */
	double records; /* likewise */
} Estimate;

double
obs_files_size(List *files)
{
	double total = -1;
	ListCell *cell;

	foreach(cell, files)
	{
		int64 size = obs_file_size(lfirst(cell));

		if (size >= 0)
			total = Max(total, 0) + (double) size;
	}
	return total;
}

static int
guess_record_size(const ObsLayout *layout)
{
	const ObsFraming *framing = &layout->framing;

	if (framing->record_length == 0)
		return layout->geometry.esd_offset + Max(layout->image_length, UNKNOWN_RECORD_LENGTH);
	if (framing->format == OBS_FIXED)
		return framing->record_length;
	return (layout->end > 0 ? Min(layout->end, framing->record_length) : UNKNOWN_RECORD_LENGTH) +
		   (obs_format_has_descriptors(framing->format) ? OBS_DESCRIPTOR_LENGTH
														: framing->format == OBS_LINES);
}

/* Under rows_of, an array with a count is taken to be half full. */
static double
guess_rows_in_record(const ObsLayout *layout)
{
	double rows = 1;

	for (int d = 0; layout->rows_of && d < layout->rows_of->ndims; d++)
	{
		const ObsRepeat *repeat = layout->rows_of->dims[d].repeat;

		rows *= repeat->counter ? (repeat->max_count + 1) / 2.0 : repeat->max_count;
	}
	return rows;
}

/* A missing file is for the scan to report, so that EXPLAIN works without it. */
static void
measure_files(Estimate *estimate, RelOptInfo *rel)
{
	const ObsLayout *layout = estimate->layout;
	const char *filename = layout->options.filename;
	List *files = filename ? obs_file_expand(filename, true) : NIL;
	double size = obs_files_size(files);
	ListCell *cell;

	estimate->nfiles = Max(list_length(files), 1);
	foreach(cell, files)
		estimate->nseekable += obs_input_can_seek(layout, lfirst(cell));

	double expansion =
		COMPRESSION_RATIO - (COMPRESSION_RATIO - 1.0) * estimate->nseekable / estimate->nfiles;
	double envelopes =
		estimate->nfiles * ((double) layout->framing.header_bytes + layout->framing.trailer_bytes);

	estimate->records = size < 0 ? UNSEEN_RECORDS
								 : Max(size * expansion - envelopes, 0) / guess_record_size(layout);
	estimate->pages = ceil(Max(size * expansion, 1) / BLCKSZ);

	/* ANALYZE has counted the rows in so many stored pages; the files may have grown since. */
	if (rel->tuples > 0 && rel->pages > 0 && size >= 0)
		rel->tuples = rint(rel->tuples * ceil(size / BLCKSZ) / rel->pages);
	else
		rel->tuples = rint(estimate->records * guess_rows_in_record(layout));
	estimate->records = Max(estimate->records, rel->tuples);
}

/* Narrows a range of record numbers by a condition. False if it says nothing of them. */
static bool
narrow_range(PlannerInfo *root, const ObsClause *clause, double *first, double *last)
{
	if (clause == NULL || !obs_clause_is_on_record_number(clause))
		return false;

	Node *operand = estimate_expression_value(root, (Node *) clause->operand);

	if (IsA(operand, Const))
	{
		const ObsFilter *test = obs_clause_filter(clause, ((Const *) operand)->constvalue,
												  ((Const *) operand)->constisnull);

		*first = Max(*first, (double) test->low);
		*last = Min(*last, (double) test->high);
		return clause->kind == OBS_CLAUSE_COMPARE;
	}
	if (clause->kind != OBS_CLAUSE_COMPARE || clause->strategy != BTEqualStrategyNumber)
		return false;
	*last = *first;
	return true;
}

static void
obsGetForeignRelSize(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	Estimate *estimate = palloc0(sizeof(Estimate));
	Relation table = table_open(relid, NoLock);
	List *others = NIL;
	ListCell *cell;

	estimate->layout = obs_layout_build(table, NIL);
	table_close(table, NoLock);
	measure_files(estimate, rel);
	rel->fdw_private = estimate;

	double in_file = Max(estimate->records / estimate->nfiles, 1);
	double first = 1;
	double last = in_file;

	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *info = lfirst(cell);

		if (!restriction_is_securely_promotable(info, rel) ||
			!narrow_range(root, obs_clause_recognize(estimate->layout, rel->relid, info->clause),
						  &first, &last))
			others = lappend(others, info);
	}

	bool seeks = obs_layout_allows_jumps(estimate->layout) && estimate->nseekable > 0;
	double wanted = Max(last - first + 1, 0) / in_file;
	double read = seeks ? wanted : Max(last, 0) / in_file;

	rel->rows = clamp_row_est(rel->tuples * wanted *
							  clauselist_selectivity(root, others, 0, JOIN_INNER, NULL));
	estimate->records *= read;
	estimate->pages *= read;
}

static Bitmapset *
needed_attributes(RelOptInfo *rel, List *exprs, List *conditions)
{
	Bitmapset *attributes = NULL;
	ListCell *cell;

	pull_varattnos((Node *) exprs, rel->relid, &attributes);
	foreach(cell, conditions)
		pull_varattnos((Node *) lfirst_node(RestrictInfo, cell)->clause, rel->relid, &attributes);
	return attributes;
}

const ObsLayout *
obs_plan_layout(const RelOptInfo *rel)
{
	return rel->fdwroutine && rel->fdwroutine->GetForeignRelSize == obsGetForeignRelSize &&
				   rel->fdw_private
			   ? ((Estimate *) rel->fdw_private)->layout
			   : NULL;
}

Cost
obs_plan_batch_cost(const RelOptInfo *rel, int columns)
{
	const Estimate *estimate = rel->fdw_private;

	if (estimate->layout->options.on_error != OBS_ON_ERROR_STOP)
		columns = estimate->layout->nfields;
	return estimate->pages * seq_page_cost +
		   estimate->records * BATCH_SHARE *
			   ((1 + columns) * cpu_operator_cost + rel->baserestrictcost.per_tuple);
}

/* The share of the records that the early filter lets become rows. */
static Selectivity
early_selectivity(PlannerInfo *root, RelOptInfo *rel)
{
	const Estimate *estimate = rel->fdw_private;
	List *early = NIL;
	ListCell *cell;

	foreach(cell, obs_enable_early_filter ? rel->baserestrictinfo : NIL)
	{
		RestrictInfo *info = lfirst(cell);

		if (restriction_is_securely_promotable(info, rel) &&
			obs_predicate_recognize(estimate->layout, rel->relid, info->clause))
			early = lappend(early, info);
	}
	return clauselist_selectivity(root, early, 0, JOIN_INNER, NULL);
}

/* A path on which "processes" share the work. A record that is discarded early costs much less. */
static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, double processes)
{
	const Estimate *estimate = rel->fdw_private;
	int columns =
		bms_num_members(needed_attributes(rel, rel->reltarget->exprs, rel->baserestrictinfo));
	double built =
		Min(Max(estimate->records * early_selectivity(root, rel), rel->rows), estimate->records);
	Cost per_row = cpu_tuple_cost + (1 - BATCH_SHARE) * (columns * cpu_operator_cost +
														 rel->baserestrictcost.per_tuple);
	Cost startup = rel->baserestrictcost.startup + rel->reltarget->cost.startup;
	Cost run = obs_plan_batch_cost(rel, columns) + built * per_row +
			   rel->rows * rel->reltarget->cost.per_tuple;

	return obs_create_scan_path(root, rel, clamp_row_est(rel->rows / processes), startup,
								startup + run / processes);
}

/* The input functions of these types call those of their parts, which may be domains. */
static bool
may_check_domain(Oid type)
{
	return type >= FirstNormalObjectId && (type_is_array(type) || type_is_rowtype(type) ||
										   type_is_range(type) || type_is_multirange(type));
}

/*
 * A domain's constraints may do anything, and recovering from an error may need a subtransaction.
 */
static bool
workers_can_decode(const ObsLayout *layout)
{
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];
		const ObsType *type = &field->type;

		if (type->domain || (field->array && field->array->domain))
			return false;
		if (type->class == OBS_TYPE_OTHER &&
			(func_parallel(type->input.fn_oid) != PROPARALLEL_SAFE || may_check_domain(type->base)))
			return false;
	}
	return !obs_layout_needs_subtransactions(layout);
}

int
obs_plan_workers(RelOptInfo *rel, double *processes)
{
	const Estimate *estimate = rel->fdw_private;

	if (!rel->consider_parallel || !bms_is_empty(rel->lateral_relids) ||
		!workers_can_decode(estimate->layout) || estimate->layout->options.program != NULL)
		return 0;

	int workers =
		Max(compute_parallel_worker(rel, estimate->pages, -1, max_parallel_workers_per_gather), 1);

	/* A compressed file is read by one process. */
	if (estimate->nseekable == 0)
		workers = Min(workers, estimate->nfiles);

	/* The more workers the leader has to serve, the less it scans itself. */
	*processes = workers + (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
	if (estimate->nseekable == 0)
		*processes = Min(*processes, estimate->nfiles);
	return workers;
}

static void
obsGetForeignPaths(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	Path *serial = make_path(root, rel, 1);
	double processes;
	int workers = obs_plan_workers(rel, &processes);

	/*
	 * A worker that scanned by itself would not see what this transaction has written, might open
	 * another version of a file, and would count the rejects again. Only a shared scan is safe.
	 */
	serial->parallel_safe = false;
	add_path(rel, serial);
	if (workers == 0)
		return;

	Path *shared = make_path(root, rel, processes);

	shared->parallel_aware = true;
	shared->parallel_workers = workers;
	add_partial_path(rel, shared);
}

static bool
obsIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	return true;
}

/* What a join's keys discard could tell, through EXPLAIN, of rows that the user may not see. */
static bool
hides_rows(const PlannerInfo *root)
{
	bool hides = false;
	ListCell *cell;

	for (; root; root = root->parent_root)
	{
		hides |= root->qual_security_level > 0;
		foreach(cell, root->parse->rtable)
			hides |= lfirst_node(RangeTblEntry, cell)->security_barrier;
	}
	return hides;
}

List *
obs_plan_private(PlannerInfo *root, RelOptInfo *rel, List *exprs, List *infos, List **conditions)
{
	Bitmapset *needed = needed_attributes(rel, exprs, infos);
	List *attributes = NIL;
	List *candidates = NIL;
	ListCell *cell;

	*conditions = NIL;
	for (int i = -1; (i = bms_next_member(needed, i)) >= 0;)
		attributes = lappend_int(attributes, i + FirstLowInvalidHeapAttributeNumber);
	foreach(cell, infos)
	{
		RestrictInfo *info = lfirst(cell);

		if (info->pseudoconstant)
			continue;

		/* What runs ahead of a row policy could tell of the rows that the policy hides. */
		if (restriction_is_securely_promotable(info, rel))
			candidates = lappend_int(candidates, list_length(*conditions));
		*conditions = lappend(*conditions, info->clause);
	}
	return list_make4(attributes, candidates, list_make1_int(hides_rows(root)),
					  list_make1_int((int) rel->relid));
}

/* Every condition stays with the executor, for the rows that the early filter cannot decide. */
static ForeignScan *
obsGetForeignPlan(PlannerInfo *root, RelOptInfo *rel, Oid relid, ForeignPath *path, List *tlist,
				  List *infos, Plan *outer)
{
	List *conditions;
	List *private = obs_plan_private(root, rel, rel->reltarget->exprs, infos, &conditions);

	return make_foreignscan(tlist, conditions, rel->relid, NIL, private, NIL, NIL, outer);
}

void
obs_plan_set_routines(FdwRoutine *routine)
{
	routine->GetForeignRelSize = obsGetForeignRelSize;
	routine->GetForeignPaths = obsGetForeignPaths;
	routine->GetForeignPlan = obsGetForeignPlan;
	routine->IsForeignScanParallelSafe = obsIsForeignScanParallelSafe;
}
