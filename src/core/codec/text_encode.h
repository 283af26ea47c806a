/*
 * text_encode.h
 *		UTF-8 to text in any CCSID.
 */
#ifndef OBS_CODEC_TEXT_ENCODE_H
#define OBS_CODEC_TEXT_ENCODE_H

#include "core/codec/refusal.h"
#include "core/codec/text.h"

/* Bytes past the capacity that obs_text_encode may work in */
#define OBS_TEXT_ENCODE_SLACK 2

/* The byte for each of U+0000 to U+00FF; 0 unless just one byte stands for that character. */
typedef struct ObsByteMap
{
	uint8_t byte[256];
} ObsByteMap;

extern void obs_byte_map_build(ObsByteMap *map, const ObsCharset *charset);

/* Returns the length, or -1 if the text is too long or has a character that the map lacks. */
extern int obs_byte_map_encode(const ObsByteMap *map, const char *utf8, int utf8_length,
							   uint8_t *bytes, int capacity);

/*
 * Converts by ICU, which drops invisible characters that the CCSID lacks and has one-way mappings
 * for a few others. Only decoding the result shows that it is exact.
 */
extern ObsRefusal obs_text_encode(const ObsCharset *charset, const char *utf8, int utf8_length,
								  uint8_t *bytes, int capacity, int *length);

/* True if the CCSID has a character that converts to this very UTF-8. */
extern bool obs_text_has_character(const ObsCharset *charset, const char *utf8, int utf8_length);

/* Fills whole characters' worth of bytes with blanks. */
extern void obs_text_fill_blanks(const ObsCharset *charset, uint8_t *bytes, int length);

#endif
