/*
 * warning.c
 *		Warnings that are given once for each use of a table.
 */
#include "postgres.h"

#include "access/parallel.h"

#include "pg/layout/warning.h"

typedef struct Warning
{
	const char *message;
	const char *hint;
} Warning;

ObsWarnings *
obs_warnings_create(void)
{
	ObsWarnings *warnings = palloc0(sizeof(ObsWarnings));

	warnings->given = &warnings->own;
	for (size_t i = 0; i < lengthof(warnings->own.bits); i++)
		pg_atomic_init_u32(&warnings->own.bits[i], 0);
	return warnings;
}

void
obs_warnings_add(ObsWarnings *warnings, const char *message, const char *hint)
{
	ListCell *cell;

	foreach(cell, warnings->of_definition)
		if (strcmp(((Warning *) lfirst(cell))->message, message) == 0)
			return;

	Warning *warning = palloc(sizeof(Warning));

	*warning = (Warning){message, hint};
	warnings->of_definition = lappend(warnings->of_definition, warning);
}

void
obs_warnings_doubt_ccsid_spelling(ObsWarnings *warnings, const ObsOptions *options)
{
	int ccsid = options->ccsid;

	if (options->ccsid_may_mean_windows)
		obs_warnings_add(
			warnings,
			psprintf("ccsid 'cp%d' is read as IBM's code page, but that spelling often "
					 "means the Windows one",
					 ccsid),
			psprintf("Write 'windows-%d' for the Windows page, or '%d' for IBM's.", ccsid, ccsid));
}

void
obs_warnings_give(ObsWarnings *warnings)
{
	ListCell *cell;

	/* The leader has resolved the same definition, and speaks for its workers. */
	foreach(cell, IsParallelWorker() ? NIL : warnings->of_definition)
	{
		const Warning *warning = lfirst(cell);

		ereport(WARNING, (errmsg_internal("%s", warning->message), errhint("%s", warning->hint)));
	}
	warnings->of_definition = NIL;
}

bool
obs_warnings_claim(ObsWarnings *warnings, int kind)
{
	Assert(kind >= 0 && kind / 32 < (int) lengthof(warnings->own.bits));

	pg_atomic_uint32 *word = &warnings->given->bits[kind / 32];
	uint32 bit = 1u << kind % 32;

	return !(pg_atomic_read_u32(word) & bit) && !(pg_atomic_fetch_or_u32(word, bit) & bit);
}

void
obs_warnings_share(ObsWarnings *warnings, ObsWarningsGiven *shared)
{
	ObsWarningsGiven *to = shared ? shared : &warnings->own;

	for (size_t i = 0; i < lengthof(to->bits) && !IsParallelWorker(); i++)
		pg_atomic_init_u32(&to->bits[i], pg_atomic_read_u32(&warnings->given->bits[i]));
	warnings->given = to;
}

void
obs_warnings_silence(ObsWarnings *warnings)
{
	warnings->of_definition = NIL;
	for (size_t i = 0; i < lengthof(warnings->own.bits); i++)
		pg_atomic_write_u32(&warnings->given->bits[i], PG_UINT32_MAX);
}
