/*
 * charset.c
 *		The session's open CCSIDs, and text from them in the database's encoding.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/string.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "core/codec/bidi.h"
#include "core/codec/ccsid.h"
#include "core/codec/text_encode.h"
#include "pg/value/charset.h"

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

/*
 * Appends as much of the UTF-8 as the database's encoding has, and returns how many bytes that is.
 */
static int
append_converted(Oid conversion, const char *utf8, int length, StringInfo result)
{
	enlargeStringInfo(result, length * MAX_CONVERSION_GROWTH);

	char *end = result->data + result->len;
	int done = pg_do_encoding_conversion_buf(
		conversion, PG_UTF8, GetDatabaseEncoding(), (unsigned char *) unconstify(char *, utf8),
		length, (unsigned char *) end, result->maxlen - result->len, true);

	result->len += (int) strlen(end);
	return done;
}

/* Replaces terminated UTF-8 by a new string in the database's encoding. */
static ObsStatus
utf8_to_server(const ObsCharset *charset, bool replace, char **text, int *length)
{
	static Oid conversion = InvalidOid;
	int encoding = GetDatabaseEncoding();
	const char *next = *text;
	const char *end = next + *length;
	StringInfoData result;

	/* SQL_ASCII means that the bytes are not looked at, so UTF-8 loses nothing there. */
	if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII || pg_is_ascii(*text))
		return OBS_OK;
	if (!OidIsValid(conversion))
		conversion = FindDefaultConversionProc(PG_UTF8, encoding);
	if (!OidIsValid(conversion))
		return OBS_UNTRANSLATABLE;

	initStringInfo(&result);
	while ((next += append_converted(conversion, next, (int) (end - next), &result)) < end)
	{
		int size = pg_utf_mblen((const unsigned char *) next);
		const char *twin = obs_ccsid_is_japanese(charset->ccsid)
							   ? obs_japanese_twin(next, end - next, &size)
							   : NULL;

		if (twin == NULL || append_converted(conversion, twin, (int) strlen(twin), &result) == 0)
		{
			if (!replace)
				return OBS_UNTRANSLATABLE;
			appendStringInfoChar(&result, '?');
		}
		next += size;
	}
	*text = result.data;
	*length = result.len;
	return OBS_OK;
}

static char *
require_reordered(char *text)
{
	if (text == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	return text;
}

static inline ObsStatus
to_server(const ObsCharset *charset, const uint8 *bytes, int length, bool replace, bool visual,
		  char **text, int *text_length)
{
	*text = palloc(OBS_UTF8_SIZE(length));

	ObsStatus status = obs_text_decode(charset, bytes, length, replace, *text, text_length);

	if (status != OBS_OK)
		return status;
	(*text)[*text_length] = '\0';
	if (visual && !pg_is_ascii(*text))
		*text = require_reordered(
			obs_bidi_to_logical(*text, text_length, palloc(obs_bidi_scratch_size(*text_length))));
	return utf8_to_server(charset, replace, text, text_length);
}

ObsStatus
obs_charset_to_server(const ObsCharset *charset, const uint8 *bytes, int length, bool replace,
					  char **text, int *text_length)
{
	return to_server(charset, bytes, length, replace, false, text, text_length);
}

ObsStatus
obs_charset_visual_to_server(const ObsCharset *charset, const uint8 *bytes, int length,
							 bool replace, char **text, int *text_length)
{
	return to_server(charset, bytes, length, replace, true, text, text_length);
}

/* Puts its twin for each character that a Japanese CCSID has only in the other spelling. */
static const char *
respell_japanese(const ObsCharset *charset, const char *utf8, int *length)
{
	StringInfoData result;

	initStringInfo(&result);
	for (const char *end = utf8 + *length; utf8 < end;)
	{
		int size = 1;
		const char *twin = obs_japanese_twin(utf8, end - utf8, &size);

		if (twin != NULL && !obs_text_has_character(charset, utf8, size))
			appendStringInfoString(&result, twin);
		else
			appendBinaryStringInfo(&result, utf8, size);
		utf8 += size;
	}
	*length = result.len;
	return result.data;
}

const char *
obs_charset_from_server(const ObsCharset *charset, const char *text, int *length, bool visual)
{
	static const char initial_heh[] = "\uFEEB";
	const char *utf8 = pg_server_to_any(text, *length, PG_UTF8);

	if (utf8 != text)
		*length = (int) strlen(utf8);
	if (obs_ccsid_is_japanese(charset->ccsid))
		utf8 = respell_japanese(charset, utf8, length);
	if (!visual || *length == 0)
		return utf8;

	/* Unicode has the shapes too, but only for the sake of the code pages that store them. */
	bool shape = charset->kind == OBS_CHARSET_SINGLE &&
				 obs_text_has_character(charset, initial_heh, sizeof(initial_heh) - 1);

	return require_reordered(
		obs_bidi_to_visual(utf8, length, shape, palloc(obs_bidi_scratch_size(*length))));
}
