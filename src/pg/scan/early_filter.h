/*
 * early_filter.h
 *		A scan's early filter: its conditions, evaluated anew for each pass.
 */
#ifndef OBS_SCAN_EARLY_FILTER_H
#define OBS_SCAN_EARLY_FILTER_H

#include "nodes/execnodes.h"

#include "pg/batch/batch.h"

typedef struct ObsEarlyFilter ObsEarlyFilter;

/* "candidates" index the plan's conditions that may run ahead of the others. NULL if none can. */
extern ObsEarlyFilter *obs_early_create(ForeignScanState *node, const ObsLayout *layout,
										List *candidates);

/* Evaluates the operands, and tells the reader and its records what to leave out. */
extern void obs_early_begin_pass(ObsEarlyFilter *filter, ObsBatchReader *reader,
								 ObsScanner *records, List *files);

/* The conditions, as one expression. */
extern Node *obs_early_expression(const ObsEarlyFilter *filter);

#endif
