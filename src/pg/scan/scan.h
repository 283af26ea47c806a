/*
 * scan.h
 *		Running a scan, alone or in parallel, and explaining it.
 */
#ifndef OBS_SCAN_SCAN_H
#define OBS_SCAN_SCAN_H

#include "foreign/fdwapi.h"

extern void obs_scan_set_routines(FdwRoutine *routine);

#endif
