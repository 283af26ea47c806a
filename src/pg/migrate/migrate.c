/*
 * migrate.c
 *		The entry point of obs_migrate.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_migrate);

Datum
obs_migrate(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_migrate is not built yet");
}
