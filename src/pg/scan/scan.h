/*
 * scan.h
 *		Running a scan, alone or in parallel.
 */
#ifndef OBS_SCAN_SCAN_H
#define OBS_SCAN_SCAN_H

#include "foreign/fdwapi.h"

#include "pg/batch/rows.h"
#include "pg/scan/early_filter.h"

typedef struct ObsScan
{
	ObsRows *rows; /* NULL if the scan aggregates */
	bool in_pass;
	TupleTableSlot *slot;

	const ObsLayout *layout;
	Bitmapset *needed;	/* indexes of fields */
	Bitmapset *grouped; /* of those, the ones by which the scan groups */
	List *conditions;	/* all of them */
	ObsEarlyFilter *filter;
	bool takes_joins;

	ObsBatchReader *reader; /* NULL under plain EXPLAIN, and in a worker until it has the files */
	List *files;
	ObsScanner *scanner;
	bool is_worker;
	struct ObsAggregation *aggregation;
} ObsScan;

/*
 * What a scan does instead of making rows, if its plan has a list of aggregates as its
 * fdw_scan_tlist
 */
typedef struct ObsScanAggregator
{
	void (*begin)(ForeignScanState *node); /* sets scan->aggregation and scan->grouped */
	void (*begin_pass)(ForeignScanState *node);

	/* The reader has a column for each of the needed fields, as OBS_AS_INTS or OBS_AS_KEYS. */
	TupleTableSlot *(*next)(ForeignScanState *node);
} ObsScanAggregator;

extern const ObsScanAggregator *obs_scan_aggregator;

/* Counts the scans that this process has initialized. */
extern uint64 obs_scans_begun;

/* NULL unless the node is a scan of this wrapper. */
extern ObsScan *obs_scan_of_node(PlanState *node);

extern void obs_scan_set_routines(FdwRoutine *routine);

#endif
