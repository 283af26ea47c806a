/*
 * cards.c
 *		The entry point of obs_cards.
 */
#include "postgres.h"

#include "fmgr.h"

PG_FUNCTION_INFO_V1(obs_cards);

Datum
obs_cards(PG_FUNCTION_ARGS)
{
	elog(ERROR, "obs_cards is not built yet");
}
