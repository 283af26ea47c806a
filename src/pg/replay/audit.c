/*
 * audit.c
 *		The entry point of obs_journal_audit.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_journal_audit);

Datum
obs_journal_audit(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_journal_audit is not built yet");
}
