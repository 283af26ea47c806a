/*
 * analyze.h
 *		Sampling rows for ANALYZE.
 */
#ifndef OBS_SCAN_ANALYZE_H
#define OBS_SCAN_ANALYZE_H

#include "foreign/fdwapi.h"

extern void obs_analyze_set_routines(FdwRoutine *routine);

#endif
