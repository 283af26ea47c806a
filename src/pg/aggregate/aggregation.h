/*
 * aggregation.h
 *		Runs a scan that gives partial aggregates in place of rows.
 */
#ifndef OBS_AGGREGATE_AGGREGATION_H
#define OBS_AGGREGATE_AGGREGATION_H

#include "pg/scan/scan.h"

extern const ObsScanAggregator obs_aggregator;

/* How many bytes the groups may take before they are given out */
extern Size obs_aggregation_memory(void);

#endif
