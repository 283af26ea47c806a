/*
 * diff.c
 *		The entry point of obs_diff.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_diff);

Datum
obs_diff(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_diff is not built yet");
}
