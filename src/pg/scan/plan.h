/*
 * plan.h
 *		Planning a scan: its size, its serial and parallel paths, and what the executor is told.
 */
#ifndef OBS_SCAN_PLAN_H
#define OBS_SCAN_PLAN_H

#include "foreign/fdwapi.h"

/* The items of ForeignScan.fdw_private, each a list of integers */
enum
{
	OBS_PLAN_ATTRIBUTES, /* that the query needs; 0 is all of them */
	OBS_PLAN_CANDIDATES, /* indexes of the conditions that may be evaluated ahead of the others */
};

extern void obs_plan_set_routines(FdwRoutine *routine);

/* The bytes of these ObsFileNames as they are stored, or -1 if none of them can be seen. */
extern double obs_files_size(List *files);

#endif
