/*
 * charset.c
 *		The session's open CCSIDs, and text from them in the database's encoding.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/string.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "layout/charset.h"

#define CCSID_UNCONVERTED 65535

typedef struct OpenCharset
{
	struct OpenCharset *next;
	bool little_endian;
	bool graphic;
	ObsCharset charset;
} OpenCharset;

/* ICU has a few hundred CCSIDs, which bounds this list. */
static OpenCharset *open_charsets = NULL;

const ObsCharset *
obs_charset_get(int ccsid, bool little_endian, bool graphic)
{
	OpenCharset *entry;

	for (entry = open_charsets; entry; entry = entry->next)
		if (entry->charset.ccsid == ccsid && entry->little_endian == little_endian &&
			entry->graphic == graphic)
			return &entry->charset;

	entry = MemoryContextAlloc(TopMemoryContext, sizeof(OpenCharset));
	if (!obs_charset_open(&entry->charset, ccsid, little_endian, graphic))
	{
		pfree(entry);
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("CCSID %d is not supported", ccsid),
				 ccsid == CCSID_UNCONVERTED
					 ? errhint("It marks data that is not converted. Use syntax 'bytes', or the "
							   "CCSID that the text is really in.")
					 : errdetail("ICU has no converter for it that is of use in fixed fields.")));
	}
	entry->little_endian = little_endian;
	entry->graphic = graphic;
	entry->next = open_charsets;
	open_charsets = entry;
	return &entry->charset;
}

static ObsStatus
utf8_to_server(bool replace, char **text, int *length)
{
	static Oid conversion = InvalidOid;
	int encoding = GetDatabaseEncoding();
	int size = *length * MAX_CONVERSION_GROWTH + 1;
	char *converted = palloc(size);
	int filled = 0;

	if (!OidIsValid(conversion))
		conversion = FindDefaultConversionProc(PG_UTF8, encoding);
	if (!OidIsValid(conversion))
		return OBS_UNTRANSLATABLE;

	for (int done = 0; done < *length;)
	{
		unsigned char *source = (unsigned char *) *text;

		done += pg_do_encoding_conversion_buf(conversion, PG_UTF8, encoding, source + done,
											  *length - done, (unsigned char *) converted + filled,
											  size - filled, true);
		filled += (int) strlen(converted + filled);
		if (done == *length)
			break;
		if (!replace)
			return OBS_UNTRANSLATABLE;
		converted[filled++] = '?';
		done += pg_utf_mblen(source + done);
	}
	converted[filled] = '\0';
	*text = converted;
	*length = filled;
	return OBS_OK;
}

ObsStatus
obs_charset_to_server(const ObsCharset *charset, const uint8 *bytes, int length, bool replace,
					  char **text, int *text_length)
{
	int encoding = GetDatabaseEncoding();

	*text = palloc(OBS_UTF8_SIZE(length));

	ObsStatus status = obs_text_decode(charset, bytes, length, replace, *text, text_length);

	if (status != OBS_OK)
		return status;
	(*text)[*text_length] = '\0';

	/* SQL_ASCII means that the bytes are not looked at, so UTF-8 loses nothing there. */
	if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII || pg_is_ascii(*text))
		return OBS_OK;
	return utf8_to_server(replace, text, text_length);
}
