/*
 * join.h
 *		Tells scans of the hash joins above them.
 */
#ifndef OBS_SCAN_JOIN_H
#define OBS_SCAN_JOIN_H

/* The setting obs_fdw.enable_join_filter */
extern bool obs_enable_join_filter;

extern void obs_join_init(void);

#endif
