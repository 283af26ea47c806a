/*
 * profile.c
 *		The entry point of obs_profile.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_profile);

Datum
obs_profile(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_profile is not built yet");
}
