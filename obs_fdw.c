/*
 * obs_fdw.c
 *		The extension's entry points: wiring only.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(obs_version);

Datum
obs_version(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(OBS_RELEASE));
}
