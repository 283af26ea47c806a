/*
 * aggregation.h
 *		Runs a scan that gives partial aggregates in place of rows.
 */
#ifndef OBS_AGGREGATE_AGGREGATION_H
#define OBS_AGGREGATE_AGGREGATION_H

#include "pg/scan/scan.h"

extern const ObsScanAggregator obs_aggregator;

#endif
