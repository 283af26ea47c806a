/*
 * reconcile.c
 *		The entry point of obs_reconcile.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_reconcile);

Datum
obs_reconcile(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_reconcile is not built yet");
}
