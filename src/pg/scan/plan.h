/*
 * plan.h
 *		Planning a scan: its size, its serial and parallel paths, and what the executor is told.
 */
#ifndef OBS_SCAN_PLAN_H
#define OBS_SCAN_PLAN_H

#include "foreign/fdwapi.h"

#include "pg/layout/layout.h"

/* The items of ForeignScan.fdw_private, each a list of integers but for the conditions */
enum
{
	OBS_PLAN_ATTRIBUTES, /* that the query needs; 0 is all of them */
	OBS_PLAN_CANDIDATES, /* indexes of the conditions that may be evaluated ahead of the others */
	OBS_PLAN_HIDES_ROWS, /* 1 under a row policy or a security barrier */
	OBS_PLAN_RELID,		 /* that the conditions' Vars have */
	OBS_PLAN_CONDITIONS, /* of a scan that aggregates, which alone evaluates them */
};

/* NULL unless the relation is one table of this wrapper. */
extern const ObsLayout *obs_plan_layout(const RelOptInfo *rel);

/*
 * How many workers a parallel scan should have, or 0 if there can be none; and how many do its
 * work.
 */
extern int obs_plan_workers(RelOptInfo *rel, double *processes);

/* The cost of reading the table, and of batches of so many of its columns. */
extern Cost obs_plan_batch_cost(const RelOptInfo *rel, int columns);

/* The fdw_private of a scan for these expressions and RestrictInfos. Gives the conditions too. */
extern List *obs_plan_private(PlannerInfo *root, RelOptInfo *rel, List *exprs, List *infos,
							  List **conditions);

extern void obs_plan_set_routines(FdwRoutine *routine);

/* The bytes of these ObsFileNames as they are stored, or -1 if none of them can be seen. */
extern double obs_files_size(List *files);

#endif
