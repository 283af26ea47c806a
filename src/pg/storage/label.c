/*
 * label.c
 *		A file's name for messages and results.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "pg/storage/label.h"

const char *
obs_file_label(const char *name)
{
	int left = name ? (int) strlen(name) : 0;
	StringInfoData label;

	if (name == NULL || pg_verifymbstr(name, left, true))
		return name;

	initStringInfo(&label);
	while (left > 0)
	{
		int valid = pg_encoding_verifymbstr(GetDatabaseEncoding(), name, left);

		appendBinaryStringInfo(&label, name, valid);
		if (valid < left)
			appendStringInfo(&label, "\\x%02X", (uint8) name[valid++]);
		name += valid;
		left -= valid;
	}
	return label.data;
}
