/*
 * explain.h
 *		What EXPLAIN shows of a scan.
 */
#ifndef OBS_SCAN_EXPLAIN_H
#define OBS_SCAN_EXPLAIN_H

#include "foreign/fdwapi.h"

extern void obs_explain_set_routines(FdwRoutine *routine);

#endif
