/*
 * modify.h
 *		INSERT, COPY FROM and TRUNCATE on a writable table.
 */
#ifndef OBS_WRITE_MODIFY_H
#define OBS_WRITE_MODIFY_H

#include "foreign/fdwapi.h"

/* Call once, when the library is loaded. */
extern void obs_modify_init(void);

extern void obs_modify_set_routines(FdwRoutine *routine);

#endif
