/*
 * position.c
 *		The text that names an entry from one export to the next.
 *
 * A position is the entry's sequence number, "@", and the digits of its time, since sequence
 * numbers are reset now and then. "/all" follows if it was reached with committed_only off. Users
 * store positions, so this form must not change. A text is valid if formatting what was parsed from
 * it gives it back.
 */
#include "postgres.h"

#include "pg/replay/position.h"

#define DIGITS "0123456789"
#define UNCOMMITTED "/all"

void
obs_position_of(const ObsExport *export, const ObsRecord *record, ObsPosition *position)
{
	const uint8 *time = record->data + export->time_offset;
	int ndigits = 0;

	Assert(export->time_length <= OBS_POSITION_MAX_DIGITS);
	position->sequence = obs_export_number(export, record, export->sequence);
	for (int i = 0; i < export->time_length; i++)
	{
		if (time[i] >= 0xF0 && time[i] <= 0xF9)
			position->time[ndigits++] = DIGITS[time[i] - 0xF0];
	}
	position->time[ndigits] = '\0';
}

bool
obs_position_equal(const ObsPosition *a, const ObsPosition *b)
{
	return a->sequence == b->sequence && strcmp(a->time, b->time) == 0;
}

char *
obs_position_format(const ObsPosition *position, bool committed_only)
{
	return psprintf(UINT64_FORMAT "@%s%s", position->sequence, position->time,
					committed_only ? "" : UNCOMMITTED);
}

ObsPosition *
obs_position_parse(const char *text, bool committed_only)
{
	ObsPosition *position = palloc0(sizeof(ObsPosition));
	char *rest;

	position->sequence = strtoull(text, &rest, 10);
	if (*rest == '@')
		memcpy(position->time, rest + 1, Min(strspn(rest + 1, DIGITS), OBS_POSITION_MAX_DIGITS));

	if (strcmp(text, obs_position_format(position, !committed_only)) == 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("position \"%s\" was reached with committed_only => %s", text,
				   committed_only ? "false" : "true"),
			errdetail("Changes of transactions that were open then would be lost or repeated."));
	if (strcmp(text, obs_position_format(position, committed_only)) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid journal position \"%s\"", text),
				errhint("Pass a last_position exactly as obs_journal_apply returned it."));
	return position;
}
