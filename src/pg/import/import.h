/*
 * import.h
 *		IMPORT FOREIGN SCHEMA and obs_ddl(): layouts as CREATE FOREIGN TABLE statements.
 */
#ifndef OBS_IMPORT_IMPORT_H
#define OBS_IMPORT_IMPORT_H

#include "foreign/fdwapi.h"

extern void obs_import_set_routines(FdwRoutine *routine);

#endif
