/*
 * text_encode.c
 *		UTF-8 to text in any CCSID.
 */
#include <string.h>

#include <unicode/ucnv.h>

#include "core/codec/text_encode.h"

/* The character that a two-byte sequence stands for if it is below U+0100; else 0. */
static inline unsigned
latin1_of(uint8_t first, uint8_t second)
{
	return (first & 0xFE) == 0xC2 && (second & 0xC0) == 0x80 ? (first & 3) << 6 | (second & 0x3F)
															 : 0;
}

void
obs_byte_map_build(ObsByteMap *map, const ObsCharset *charset)
{
	bool seen[256] = {false};

	memset(map, 0, sizeof(*map));
	for (int byte = 1; byte < 256; byte++)
	{
		const char *utf8 = charset->utf8[byte];
		unsigned character =
			charset->utf8_length[byte] == 2 ? latin1_of(utf8[0], utf8[1]) : charset->ascii[byte];

		if (character == 0)
			continue;
		map->byte[character] = seen[character] ? 0 : (uint8_t) byte;
		seen[character] = true;
	}
}

/*
 * Translates eight bytes, and then tests once that none was beyond ASCII or missing from the map.
 * Returns false if one was, and what it has written then means nothing.
 */
static inline bool
encode_ascii_word(const ObsByteMap *map, const uint8_t *from, uint8_t *to)
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	uint64_t in;
	uint64_t out = 0;

	memcpy(&in, from, 8);
#pragma GCC unroll 8
	for (int shift = 0; shift < 64; shift += 8)
		out |= (uint64_t) map->byte[(uint8_t) (in >> shift)] << shift;
	memcpy(to, &out, 8);
	return ((in | ((out - ones) & ~out)) & ones << 7) == 0;
}

static inline bool
encode_ascii(const ObsByteMap *map, const uint8_t *from, int length, uint8_t *to)
{
	for (int i = 0; i < length - 8; i += 8)
		if (!encode_ascii_word(map, from + i, to + i))
			return false;
	return encode_ascii_word(map, from + length - 8, to + length - 8);
}

int
obs_byte_map_encode(const ObsByteMap *map, const char *utf8, int utf8_length, uint8_t *bytes,
					int capacity)
{
	const uint8_t *from = (const uint8_t *) utf8;
	int length = 0;

	if (utf8_length >= 8 && utf8_length <= capacity && encode_ascii(map, from, utf8_length, bytes))
		return utf8_length;

	for (int i = 0; i < utf8_length; i++)
	{
		unsigned character = from[i];

		if (character >= 0x80)
			character = ++i < utf8_length ? latin1_of(character, from[i]) : 0;
		if (map->byte[character] == 0 || length == capacity)
			return -1;
		bytes[length++] = map->byte[character];
	}
	return length;
}

/* Graphic data is one run of double-byte characters, less the shifts around it. */
static ObsRefusal
remove_shifts(uint8_t *bytes, int *length)
{
	if (*length == 0)
		return OBS_WRITTEN;
	if (bytes[0] != OBS_SHIFT_OUT || memchr(bytes, OBS_SHIFT_IN, *length) != bytes + *length - 1)
		return OBS_REFUSE_CHARACTER;
	*length -= 2;
	memmove(bytes, bytes + 1, *length);
	return OBS_WRITTEN;
}

ObsRefusal
obs_text_encode(const ObsCharset *charset, const char *utf8, int utf8_length, uint8_t *bytes,
				int capacity, int *length)
{
	UErrorCode error = U_ZERO_ERROR;
	char *target = (char *) bytes;
	const char *end = utf8 + utf8_length;

	/* CCSID 420 has one byte for several shapes of a letter, which ICU counts as fallbacks. */
	ucnv_setFallback(charset->converter, true);
	ucnv_setFromUCallBack(charset->converter, UCNV_FROM_U_CALLBACK_STOP, NULL, NULL, NULL, &error);
	ucnv_convertEx(charset->converter, charset->utf8_converter, &target,
				   target + capacity + OBS_TEXT_ENCODE_SLACK, &utf8, end, NULL, NULL, NULL, NULL,
				   true, true, &error);
	if (U_FAILURE(error))
		return error == U_BUFFER_OVERFLOW_ERROR ? OBS_REFUSE_TOO_LONG : OBS_REFUSE_CHARACTER;

	*length = (int) (target - (char *) bytes);
	if (charset->shifted_out)
		return remove_shifts(bytes, length);
	return *length > capacity ? OBS_REFUSE_TOO_LONG : OBS_WRITTEN;
}

bool
obs_text_has_character(const ObsCharset *charset, const char *utf8, int utf8_length)
{
	uint8_t bytes[8 + OBS_TEXT_ENCODE_SLACK] = {0};
	char again[OBS_UTF8_SIZE(sizeof(bytes))];
	int length;

	return obs_text_encode(charset, utf8, utf8_length, bytes, 8, &length) == OBS_WRITTEN &&
		   obs_text_decode(charset, bytes, length, false, again, &length) == OBS_OK &&
		   length == utf8_length && memcmp(again, utf8, length) == 0;
}

void
obs_text_fill_blanks(const ObsCharset *charset, uint8_t *bytes, int length)
{
	if (charset->blank[0] == charset->blank[1])
		memset(bytes, charset->blank[0], length);
	else
		for (int i = 0; i < length; i++)
			bytes[i] = charset->blank[i % 2];
}
