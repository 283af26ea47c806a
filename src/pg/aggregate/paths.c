/*
 * paths.c
 *		Plans for aggregating inside the scan.
 *
 * The scan of each table gives partial aggregates. Above them come an Append for partitions, a
 * Gather for workers, and core's final aggregate with any HAVING. It takes a hook, because a
 * wrapper is not asked about the parent of its partitions. If any part of a query does not suit,
 * core's own plans remain.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/selfuncs.h"

#include "pg/aggregate/aggregation.h"
#include "pg/aggregate/function.h"
#include "pg/aggregate/groups.h"
#include "pg/aggregate/paths.h"
#include "pg/compat/compat.h"
#include "pg/scan/plan.h"

/* About how many bytes a group takes for each column, and how many operators its result costs */
#define BYTES_PER_OUTPUT 64
#define OPERATORS_PER_OUTPUT 4

bool obs_enable_aggregates = true;

static create_upper_paths_hook_type previous_hook;

/* One table's part in the plan */
typedef struct Leaf
{
	RelOptInfo *table;
	RelOptInfo *rel; /* its groups */
	List *keys;
	List *operands;
} Leaf;

/* The operands are given to core only so that it knows which parameters the scan depends on. */
static ForeignScan *
make_plan(PlannerInfo *root, RelOptInfo *rel, Oid relid, ForeignPath *path, List *tlist,
		  List *infos, Plan *outer)
{
	const Leaf *leaf = rel->fdw_private;
	List *conditions;
	List *private = obs_plan_private(root, leaf->table, rel->reltarget->exprs,
									 leaf->table->baserestrictinfo, &conditions);

	return make_foreignscan(tlist, NIL, leaf->table->relid, copyObject(leaf->operands),
							lappend(private, conditions),
							copyObject(make_tlist_from_pathtarget(rel->reltarget)), NIL, outer);
}

static RelOptInfo *
make_partial_rel(const RelOptInfo *input, PathTarget *target)
{
	RelOptInfo *rel = makeNode(RelOptInfo);

	rel->reloptkind = RELOPT_OTHER_UPPER_REL;
	rel->relids = input->relids;
	rel->reltarget = target;
	rel->consider_parallel = input->consider_parallel;
	return rel;
}

static bool
recognize_leaf(Leaf *leaf, const ObsLayout *layout)
{
	Index relid = leaf->table->relid;
	ListCell *cell;

	foreach(cell, leaf->table->baserestrictinfo)
	{
		const ObsPredicate *predicate =
			obs_predicate_recognize(layout, relid, lfirst_node(RestrictInfo, cell)->clause);

		/* All conditions are decided on all rows, those that a row policy hides too. */
		if (predicate == NULL || !obs_enable_early_filter ||
			(!restriction_is_securely_promotable(lfirst(cell), leaf->table) &&
			 obs_predicate_can_fail(predicate)))
			return false;
		obs_predicate_parts(predicate, layout, NULL, &leaf->operands);
	}
	foreach(cell, leaf->rel->reltarget->exprs)
	{
		Expr *expr = lfirst(cell);
		const ObsAggregate *aggregate =
			IsA(expr, Aggref) ? obs_aggregate_recognize(layout, relid, (Aggref *) expr) : NULL;

		if (aggregate == NULL && obs_var_field(layout, relid, expr) == NULL)
			return false;
		if (aggregate == NULL)
			leaf->keys = lappend(leaf->keys, expr);
		else if (aggregate->filter)
			obs_predicate_parts(aggregate->filter, layout, NULL, &leaf->operands);
	}
	return list_length(leaf->keys) <= OBS_MOST_GROUP_KEYS;
}

static bool
has_parameter(Node *node, void *context)
{
	return node && (IsA(node, Param) || expression_tree_walker(node, has_parameter, context));
}

/*
 * Such a condition on a partition key prunes when the plan runs, which only core's own Append can
 * do.
 */
static bool
may_prune_later(const RelOptInfo *rel)
{
	Bitmapset *key = NULL;
	ListCell *cell;

	for (int i = 0; rel->part_scheme && i < rel->part_scheme->partnatts; i++)
		pull_varattnos((Node *) rel->partexprs[i], rel->relid, &key);
	foreach(cell, rel->baserestrictinfo)
	{
		Node *clause = (Node *) lfirst_node(RestrictInfo, cell)->clause;
		Bitmapset *used = NULL;

		pull_varattnos(clause, rel->relid, &used);
		if (bms_overlap(used, key) &&
			(has_parameter(clause, NULL) || contain_mutable_functions(clause)))
			return true;
	}
	return false;
}

/* False if some table under "rel" cannot aggregate. */
static bool
find_leaves(PlannerInfo *root, RelOptInfo *rel, PathTarget *target, List **leaves)
{
	static FdwRoutine routine = {T_FdwRoutine, .GetForeignPlan = make_plan};
	ListCell *cell;

	if (IS_DUMMY_REL(rel))
		return true;
	if (!planner_rt_fetch(rel->relid, root)->inh)
	{
		Leaf *leaf = palloc(sizeof(Leaf));

		*leaf = (Leaf){rel, make_partial_rel(rel, target)};
		leaf->rel->fdwroutine = &routine;
		leaf->rel->fdw_private = leaf;
		leaf->rel->serverid = rel->serverid;
		*leaves = lappend(*leaves, leaf);
		return obs_plan_layout(rel) && bms_is_empty(rel->lateral_relids) &&
			   recognize_leaf(leaf, obs_plan_layout(rel));
	}
	foreach(cell, root->append_rel_list)
	{
		AppendRelInfo *link = lfirst(cell);

		if (link->parent_relid != rel->relid)
			continue;

		PathTarget *own = copy_pathtarget(target);

		own->exprs = (List *) adjust_appendrel_attrs(root, (Node *) target->exprs, 1, &link);
		if (!find_leaves(root, find_base_rel(root, (int) link->child_relid), own, leaves))
			return false;
	}
	return !may_prune_later(rel);
}

/* The grouping columns, and each aggregate in its partial form. */
static PathTarget *
partial_target(PlannerInfo *root, const PathTarget *final, Node *having)
{
	PathTarget *target = create_empty_pathtarget();
	List *others = having ? list_make1(having) : NIL;
	ListCell *cell;

	foreach(cell, final->exprs)
	{
		Index reference = get_pathtarget_sortgroupref(final, foreach_current_index(cell));

		if (reference && get_sortgroupref_clause_noerr(reference, root->parse->groupClause))
			add_column_to_pathtarget(target, lfirst(cell), reference);
		else
			others = lappend(others, lfirst(cell));
	}
	add_new_columns_to_pathtarget(
		target, pull_var_clause((Node *) others, PVC_INCLUDE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS |
													 PVC_INCLUDE_PLACEHOLDERS));
	foreach(cell, target->exprs)
		if (IsA(lfirst(cell), Aggref))
			mark_partial_aggref(lfirst(cell) = copyObject(lfirst_node(Aggref, cell)),
								AGGSPLIT_INITIAL_SERIAL);
	return set_pathtarget_cost_width(root, target);
}

static double
count_groups(PlannerInfo *root, List *keys, double rows, EstimationInfo *how)
{
	return keys == NIL ? 1 : estimate_num_groups(root, keys, rows, NULL, how);
}

/* NULL if the table cannot be scanned in parallel. */
static Path *
leaf_path(PlannerInfo *root, const Leaf *leaf, bool parallel)
{
	double processes = 1;
	int workers = parallel ? obs_plan_workers(leaf->table, &processes) : 0;
	int noutputs = list_length(leaf->rel->reltarget->exprs);
	double rows = leaf->table->rows / processes;
	EstimationInfo how = {0};
	double groups = count_groups(root, leaf->keys, leaf->table->rows, &how);
	double held = (double) obs_aggregation_memory() / (BYTES_PER_OUTPUT * noutputs);

	/*
	 * Without statistics, core guesses 200 values for each key and multiplies them. Trusting that
	 * the groups fit loses a little if they do not, and gains much if they do.
	 */
	if (how.flags & SELFLAG_USED_DEFAULT)
		groups = Min(groups, held);

	/* Once the groups do not fit, a row finds its own there only so often. */
	double given = clamp_row_est(Min(rows, Max(groups, rows * (1 - held / groups))));
	Cost reading = obs_plan_batch_cost(leaf->table, noutputs) / processes;
	Path *path = obs_create_upper_path(
		root, leaf->rel, given, reading,
		reading + given * (cpu_tuple_cost + noutputs * OPERATORS_PER_OUTPUT * cpu_operator_cost));

	path->parallel_safe = path->parallel_aware = parallel;
	path->parallel_workers = workers;
	return parallel && workers == 0 ? NULL : path;
}

static Path *
partial_path(PlannerInfo *root, RelOptInfo *rel, List *leaves, bool parallel)
{
	List *paths = NIL;
	int workers = 0;
	ListCell *cell;

	foreach(cell, leaves)
	{
		Path *path = leaf_path(root, lfirst(cell), parallel);

		if (path == NULL)
			return NULL;
		paths = lappend(paths, path);
		workers = Max(workers, path->parallel_workers);
	}

	if (paths == NIL)
		return NULL;

	Path *path = linitial(paths);

	if (!bms_equal(((Leaf *) linitial(leaves))->table->relids, rel->relids))
		path =
			(Path *) create_append_path(root, rel, parallel ? NIL : paths, parallel ? paths : NIL,
										NIL, NULL, workers, parallel && enable_parallel_append, -1);
	if (parallel)
		path = (Path *) create_gather_path(root, rel, path, rel->reltarget, NULL,
										   &(double){path->rows * (workers + 1)});
	return path;
}

static void
add_final_paths(PlannerInfo *root, RelOptInfo *grouped, Path *partial,
				const GroupPathExtraData *extra, double groups)
{
	bool has_keys = root->parse->groupClause != NIL;
	List *having = (List *) extra->havingQual;
	AggClauseCosts costs = {0};

	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	if (extra->flags & GROUPING_CAN_USE_HASH)
		add_path(grouped, (Path *) create_agg_path(root, grouped, partial, grouped->reltarget,
												   AGG_HASHED, AGGSPLIT_FINAL_DESERIAL,
												   obs_group_clause(root), having, &costs, groups));
	if (!(extra->flags & GROUPING_CAN_USE_SORT))
		return;
	if (root->group_pathkeys != NIL)
		partial =
			(Path *) create_sort_path(root, partial->parent, partial, root->group_pathkeys, -1);
	add_path(grouped,
			 (Path *) create_agg_path(root, grouped, partial, grouped->reltarget,
									  has_keys ? AGG_SORTED : AGG_PLAIN, AGGSPLIT_FINAL_DESERIAL,
									  obs_group_clause(root), having, &costs, groups));
}

static bool
has_own_table(const PlannerInfo *root)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] && obs_plan_layout(root->simple_rel_array[i]))
			return true;
	return false;
}

static void
add_grouping_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				   RelOptInfo *grouped, void *argument)
{
	const GroupPathExtraData *extra = argument;
	List *leaves = NIL;

	if (previous_hook)
		previous_hook(root, stage, input, grouped, argument);
	if (stage != UPPERREL_GROUP_AGG || !obs_enable_aggregates || !IS_SIMPLE_REL(input) ||
		!(extra->flags & GROUPING_CAN_PARTIAL_AGG) || root->hasPseudoConstantQuals ||
		!has_own_table(root))
		return;

	RelOptInfo *rel =
		make_partial_rel(input, partial_target(root, grouped->reltarget, extra->havingQual));

	if (rel->reltarget->exprs == NIL || !find_leaves(root, input, rel->reltarget, &leaves) ||
		leaves == NIL)
		return;

	double groups =
		count_groups(root, get_sortgrouplist_exprs(obs_group_clause(root), extra->targetList),
					 input->rows, NULL);
	Path *parallel = grouped->consider_parallel && input->consider_parallel
						 ? partial_path(root, rel, leaves, true)
						 : NULL;

	add_final_paths(root, grouped, partial_path(root, rel, leaves, false), extra, groups);
	if (parallel)
		add_final_paths(root, grouped, parallel, extra, groups);
}

void
obs_aggregate_init(void)
{
	obs_scan_aggregator = &obs_aggregator;
	previous_hook = create_upper_paths_hook;
	create_upper_paths_hook = add_grouping_paths;
}
