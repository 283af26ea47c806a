/*
 * sort_key.c
 *		The entry point of obs_sort_key.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_sort_key);

Datum
obs_sort_key(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_sort_key is not built yet");
}
