/*
 * paths.h
 *		Plans for aggregating inside the scan.
 */
#ifndef OBS_AGGREGATE_PATHS_H
#define OBS_AGGREGATE_PATHS_H

/* The setting obs_fdw.enable_aggregates */
extern bool obs_enable_aggregates;

extern void obs_aggregate_init(void);

#endif
