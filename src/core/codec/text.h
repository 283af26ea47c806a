/*
 * text.h
 *		Text in any CCSID to UTF-8, by ICU's converters and tables built from them.
 */
#ifndef OBS_CODEC_TEXT_H
#define OBS_CODEC_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/codec/status.h"

/* No CCSID gives more UTF-8 than this for "length" bytes. It includes room to write in words. */
#define OBS_UTF8_SIZE(length) (4 * (size_t) (length) + 8)

#define OBS_SHIFT_OUT 0x0E
#define OBS_SHIFT_IN 0x0F

typedef enum ObsCharsetKind
{
	OBS_CHARSET_SINGLE, /* a byte for each character */
	OBS_CHARSET_MIXED,	/* EBCDIC with double-byte runs between SO and SI */
	OBS_CHARSET_MULTI,	/* UTF-8, Shift-JIS and the like */
	OBS_CHARSET_DOUBLE, /* double-byte EBCDIC with no shifts */
	OBS_CHARSET_UTF16,
} ObsCharsetKind;

typedef struct ObsCharset
{
	int ccsid;
	char name[16]; /* for messages: the number, or a name such as windows-932 */
	ObsCharsetKind kind;
	bool ebcdic;
	int unit;		  /* bytes in the shortest character: 1 or 2 */
	uint8_t blank[2]; /* with a unit of 1, both are the blank */

	/* A mixed CCSID used for graphic data: every character is double-byte, with no SO before it */
	bool shifted_out;

	/* The converter is that of a mixed CCSID, but this is one half of it, so no byte is a shift. */
	bool is_half;

	/* What each byte means by itself. All zero for X'00' and bytes that are no whole character. */
	uint8_t ascii[256];
	uint8_t utf8_length[256];
	char utf8[256][4];

	/* Where characters can be pairs of bytes: the UTF-8 of those that have been met so far */
	struct ObsPairText *pairs;

	struct UConverter *converter;
	struct UConverter *utf8_converter;
} ObsCharset;

/*
 * False if ICU has no such CCSID. "little_endian" is for UTF-16; "graphic" asks for the double-byte
 * half of a mixed CCSID.
 */
extern bool obs_charset_open(ObsCharset *charset, int ccsid, bool little_endian, bool graphic);
extern void obs_charset_close(ObsCharset *charset);

/* The length without trailing X'00' and, if "blanks", trailing blanks. */
extern int obs_text_trim(const ObsCharset *charset, const uint8_t *bytes, int length, bool blanks);

/*
 * Converts into OBS_UTF8_SIZE(length) bytes at "utf8". With "replace", X'00' and what cannot be
 * converted become U+FFFD; without, they are faults.
 */
extern ObsStatus obs_text_decode(const ObsCharset *charset, const uint8_t *bytes, int length,
								 bool replace, char *utf8, int *utf8_length);

#endif
