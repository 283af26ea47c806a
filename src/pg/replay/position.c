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

char *
obs_position_format(const ObsPosition *position, bool committed_only)
{
	char digits[OBS_STAMP_MAX_DIGITS + 1];

	obs_stamp_format(position->stamp, digits);
	return psprintf(UINT64_FORMAT "@%s%s", position->sequence, digits,
					committed_only ? "" : UNCOMMITTED);
}

ObsPosition *
obs_position_parse(const char *text, bool committed_only)
{
	ObsPosition *position = palloc0(sizeof(ObsPosition));
	char *rest;

	position->sequence = strtoull(text, &rest, 10);
	for (size_t i = 0; *rest == '@' && i < Min(strspn(rest + 1, DIGITS), OBS_STAMP_MAX_DIGITS); i++)
		obs_stamp_push(&position->stamp, rest[1 + i] - '0');

	if (strcmp(text, obs_position_format(position, !committed_only)) == 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("position \"%s\" was reached with committed_only => %s", text,
				   committed_only ? "false" : "true"),
			errdetail("Changes of transactions that were open then would be lost or repeated."));
	if (strcmp(text, obs_position_format(position, committed_only)) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid journal position \"%s\"", text),
				errhint("Pass a position exactly as it was returned or printed."));
	return position;
}
