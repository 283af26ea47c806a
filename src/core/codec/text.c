/*
 * text.c
 *		Text in any CCSID to UTF-8, by ICU's converters and tables built from them.
 *
 * Calling ICU for each short field would be slow. So it is asked once for each single byte when the
 * CCSID is opened, and once for each pair of bytes when that is first met. Text that those tables
 * do not cover, which includes all bad text, goes through ICU as a whole.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include "core/codec/ccsid.h"
#include "core/codec/text.h"

static const char replacement[] = "\xEF\xBF\xBD";

typedef struct ObsPairText
{
	char utf8[3];
	int8_t length; /* 0 until ICU has been asked; -1 if it has no character that fits here */
} ObsPairText;

/* ICU's own substitution gives U+001A for some bytes, where we promise U+FFFD. */
static void
replace_unmapped(const void *context, UConverterToUnicodeArgs *args, const char *bytes,
				 int32_t length, UConverterCallbackReason reason, UErrorCode *error)
{
	static const UChar character = 0xFFFD;

	(void) context, (void) bytes, (void) length;
	if (reason > UCNV_IRREGULAR)
		return;
	*error = U_ZERO_ERROR;
	ucnv_cbToUWriteUChars(args, &character, 1, 0, error);
}

/* Returns the length of the UTF-8, or -1. */
static int
convert(const ObsCharset *charset, const uint8_t *bytes, int length, bool replace, char *utf8)
{
	UErrorCode error = U_ZERO_ERROR;
	const char *source = (const char *) bytes;
	char *target = utf8;
	UChar pivot[256];
	UChar *pivot_source = pivot;
	UChar *pivot_target = pivot;

	ucnv_setToUCallBack(charset->converter, replace ? replace_unmapped : UCNV_TO_U_CALLBACK_STOP,
						NULL, NULL, NULL, &error);
	ucnv_resetToUnicode(charset->converter);
	ucnv_resetFromUnicode(charset->utf8_converter);
	if (charset->shifted_out)
	{
		static const char shift[] = {OBS_SHIFT_OUT};
		const char *next = shift;

		ucnv_toUnicode(charset->converter, &pivot_target, pivot + 1, &next, shift + 1, NULL, false,
					   &error);
	}
	ucnv_convertEx(charset->utf8_converter, charset->converter, &target,
				   utf8 + OBS_UTF8_SIZE(length), &source, source + length, pivot, &pivot_source,
				   &pivot_target, pivot + sizeof(pivot) / sizeof(pivot[0]), false, true, &error);
	return U_FAILURE(error) ? -1 : (int) (target - utf8);
}

static void
build_byte_tables(ObsCharset *charset)
{
	for (int i = 1; i < 256; i++)
	{
		uint8_t byte = (uint8_t) i;
		char utf8[OBS_UTF8_SIZE(1)] = {0};
		int length = convert(charset, &byte, 1, false, utf8);

		if (length < 1 || length > 4 || utf8[0] == 0)
			continue;
		memcpy(charset->utf8[i], utf8, (size_t) length);
		charset->utf8_length[i] = (uint8_t) length;
		charset->ascii[i] = length == 1 ? (uint8_t) utf8[0] : 0;
	}
}

/* Sets the kind, and reopens UTF-16 in the byte order asked for. False for what we cannot pad. */
static bool
classify(ObsCharset *charset, bool little_endian, bool graphic, ObsCcsidHalf half)
{
	UErrorCode error = U_ZERO_ERROR;
	UConverterType type = ucnv_getType(charset->converter);

	if (type == UCNV_UTF16_BigEndian || type == UCNV_UTF16_LittleEndian)
	{
		little_endian = little_endian || type == UCNV_UTF16_LittleEndian;
		ucnv_close(charset->converter);
		charset->converter = ucnv_open(little_endian ? "UTF-16LE" : "UTF-16BE", &error);
		charset->kind = OBS_CHARSET_UTF16;
		charset->unit = 2;
		charset->blank[little_endian ? 0 : 1] = ' ';
		return U_SUCCESS(error);
	}

	charset->shifted_out = half == OBS_CCSID_DOUBLE_BYTE_HALF ||
						   (graphic && half == OBS_CCSID_WHOLE && type == UCNV_EBCDIC_STATEFUL);
	charset->is_half = charset->shifted_out || half != OBS_CCSID_WHOLE;
	if (charset->shifted_out || type == UCNV_DBCS)
	{
		static const uint8_t ebcdic_blank[] = {0x40, 0x40};
		char utf8[OBS_UTF8_SIZE(2)];

		charset->kind = OBS_CHARSET_DOUBLE;
		charset->ebcdic = true;
		charset->unit = 2;
		memcpy(charset->blank, ebcdic_blank, 2);
		return convert(charset, ebcdic_blank, 2, false, utf8) > 0;
	}

	if (half == OBS_CCSID_SINGLE_BYTE_HALF)
		charset->kind = OBS_CHARSET_SINGLE;
	else if (type == UCNV_EBCDIC_STATEFUL)
		charset->kind = OBS_CHARSET_MIXED;
	else if (ucnv_getMaxCharSize(charset->converter) > 1)
		charset->kind = OBS_CHARSET_MULTI;
	build_byte_tables(charset);
	charset->ebcdic = charset->ascii[0x40] == ' ';
	charset->unit = 1;
	memset(charset->blank, charset->ebcdic ? 0x40 : ' ', 2);
	return charset->ascii[charset->blank[0]] == ' ';
}

bool
obs_charset_open(ObsCharset *charset, int ccsid, bool little_endian, bool graphic)
{
	UErrorCode error = U_ZERO_ERROR;

	char converter_name[OBS_CONVERTER_NAME_SIZE];
	ObsCcsidHalf half = obs_ccsid_converter(ccsid, converter_name);

	memset(charset, 0, sizeof(*charset));
	charset->ccsid = ccsid;
	snprintf(charset->name, sizeof(charset->name), "%s%d",
			 ccsid > OBS_WINDOWS_PAGE ? "windows-" : "", ccsid % OBS_WINDOWS_PAGE);
	charset->converter = ucnv_open(converter_name, &error);
	charset->utf8_converter = ucnv_open("UTF-8", &error);
	if (U_SUCCESS(error) && classify(charset, little_endian, graphic, half))
	{
		if (charset->unit == 2 || charset->kind == OBS_CHARSET_MIXED)
			charset->pairs = calloc(UINT16_MAX + 1, sizeof(ObsPairText));
		return true;
	}
	obs_charset_close(charset);
	return false;
}

void
obs_charset_close(ObsCharset *charset)
{
	ucnv_close(charset->converter);
	ucnv_close(charset->utf8_converter);
	free(charset->pairs);
	charset->pairs = NULL;
	charset->converter = NULL;
	charset->utf8_converter = NULL;
}

int
obs_text_trim(const ObsCharset *charset, const uint8_t *bytes, int length, bool blanks)
{
	int unit = charset->unit;

	for (; length >= unit && length % unit == 0; length -= unit)
	{
		uint8_t first = bytes[length - unit];
		uint8_t last = bytes[length - 1];

		if ((first | last) != 0 &&
			!(blanks && first == charset->blank[0] && last == charset->blank[1]))
			break;
	}
	return length;
}

/* Converts by the table of bytes; -1 at a byte that it has no character for. */
static int
convert_by_table(const ObsCharset *charset, const uint8_t *bytes, int length, char *utf8)
{
	char *next = utf8;

	for (int i = 0; i < length; i++)
	{
		if (charset->utf8_length[bytes[i]] == 0)
			return -1;
		memcpy(next, charset->utf8[bytes[i]], 4);
		next += charset->utf8_length[bytes[i]];
	}
	return (int) (next - utf8);
}

static const ObsPairText *
look_up_pair(const ObsCharset *charset, const uint8_t *bytes)
{
	ObsPairText *pair = &charset->pairs[bytes[0] << 8 | bytes[1]];

	if (pair->length != 0)
		return pair;

	const uint8_t shifted[] = {OBS_SHIFT_OUT, bytes[0], bytes[1]};
	char utf8[OBS_UTF8_SIZE(3)] = {0};
	int length = charset->unit == 2 ? convert(charset, bytes, 2, false, utf8)
									: convert(charset, shifted, 3, false, utf8);
	bool shifts = charset->ebcdic && (bytes[0] < 0x40 || bytes[1] < 0x40);

	pair->length = (int8_t) (length < 1 || length > 3 || utf8[0] == 0 || shifts ? -1 : length);
	memcpy(pair->utf8, utf8, sizeof(pair->utf8));
	return pair;
}

/* The same for double-byte and mixed text; -1 also at a shift that is out of turn. */
static int
convert_by_pairs(const ObsCharset *charset, const uint8_t *bytes, int length, char *utf8)
{
	const uint8_t *end = bytes + length;
	bool mixed = charset->unit == 1;
	bool paired = !mixed;
	char *next = utf8;

	while (bytes < end)
	{
		if (mixed && *bytes == (paired ? OBS_SHIFT_IN : OBS_SHIFT_OUT))
		{
			paired = !paired;
			bytes++;
		}
		else if (!paired)
		{
			if (charset->utf8_length[*bytes] == 0)
				return -1;
			memcpy(next, charset->utf8[*bytes], 4);
			next += charset->utf8_length[*bytes++];
		}
		else
		{
			const ObsPairText *pair = end - bytes >= 2 ? look_up_pair(charset, bytes) : NULL;

			if (pair == NULL || pair->length < 0)
				return -1;
			memcpy(next, pair, sizeof(*pair));
			next += pair->length;
			bytes += 2;
		}
	}
	return (int) (next - utf8);
}

/*
 * Converts half of a mixed CCSID, one character at a time. Given the whole text, ICU would take
 * X'0E' and X'0F' for shifts, and read what follows in the other half.
 */
static int
convert_half(const ObsCharset *charset, const uint8_t *bytes, int length, bool replace, char *utf8)
{
	int unit = charset->unit;
	int filled = 0;

	for (int i = 0; i < length; i += unit)
	{
		char character[OBS_UTF8_SIZE(2)];
		bool whole = i + unit <= length && !memchr(bytes + i, OBS_SHIFT_OUT, unit) &&
					 !memchr(bytes + i, OBS_SHIFT_IN, unit);
		int size = whole ? convert(charset, bytes + i, unit, false, character) : -1;

		if (size <= 0 && !replace)
			return -1;
		if (size <= 0)
			size = (int) (stpcpy(character, replacement) - character);
		memcpy(utf8 + filled, character, size);
		filled += size;
	}
	return filled;
}

/* Puts U+FFFD for each zero, working from the end. Returns the new length. */
static int
replace_zeros(char *utf8, int length)
{
	int grown = length;

	for (int i = 0; i < length; i++)
		grown += utf8[i] == 0 ? 2 : 0;
	for (int from = length - 1, to = grown; from >= 0; from--)
	{
		if (utf8[from] != 0)
			utf8[--to] = utf8[from];
		else
			for (int i = 2; i >= 0; i--)
				utf8[--to] = replacement[i];
	}
	return grown;
}

ObsStatus
obs_text_decode(const ObsCharset *charset, const uint8_t *bytes, int length, bool replace,
				char *utf8, int *utf8_length)
{
	*utf8_length =
		(charset->pairs ? convert_by_pairs : convert_by_table)(charset, bytes, length, utf8);
	if (*utf8_length >= 0)
		return OBS_OK;

	*utf8_length =
		(charset->is_half ? convert_half : convert)(charset, bytes, length, replace, utf8);
	if (*utf8_length < 0)
		return OBS_BAD_CHARACTER;
	if (memchr(utf8, 0, (size_t) *utf8_length) == NULL)
		return OBS_OK;
	if (!replace)
		return OBS_ZERO_CHARACTER;
	*utf8_length = replace_zeros(utf8, *utf8_length);
	return OBS_OK;
}
