/*
 * sync.c
 *		The entry point of obs_journal_sync.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_journal_sync);

Datum
obs_journal_sync(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_journal_sync is not built yet");
}
