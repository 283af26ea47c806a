/*
 * result.h
 *		An SQL function's list arguments, and its rows, in a tuplestore that spills past work_mem.
 */
#ifndef OBS_COMPAT_RESULT_H
#define OBS_COMPAT_RESULT_H

#include "funcapi.h"
#include "utils/tuplestore.h"

/*
 * Makes the function's result an empty set, and gives its setResult and setDesc to add rows with.
 */
extern ReturnSetInfo *obs_result_begin(FunctionCallInfo fcinfo);

/* The C strings in a text[]. A NULL among them is an error in the name of "argument". */
extern List *obs_text_array_items(Datum array, const char *argument);

#endif
