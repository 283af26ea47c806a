/*
 * result.h
 *		The rows of a set-returning function, held in a tuplestore that spills past work_mem.
 */
#ifndef OBS_COMPAT_RESULT_H
#define OBS_COMPAT_RESULT_H

#include "funcapi.h"
#include "utils/tuplestore.h"

/* Makes the function's result an empty set, and gives its setResult and setDesc to add rows with.
 */
extern ReturnSetInfo *obs_result_begin(FunctionCallInfo fcinfo);

#endif
