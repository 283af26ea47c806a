/*
 * syntax.h
 *		The table of syntaxes: how a field can be stored.
 */
#ifndef OBS_LAYOUT_SYNTAX_H
#define OBS_LAYOUT_SYNTAX_H

#include "core/codec/number.h"

typedef enum ObsSyntaxId
{
	OBS_SYNTAX_BINARY,
	OBS_SYNTAX_PACKED,
	OBS_SYNTAX_FLOAT,
	OBS_SYNTAX_CHAR,
	OBS_SYNTAX_V,
	OBS_SYNTAX_W,
	OBS_SYNTAX_UN,
	OBS_SYNTAX_RD,
	OBS_SYNTAX_ZONED,
	OBS_SYNTAX_BCD,
	OBS_SYNTAX_VARCHAR,
	OBS_SYNTAX_GRAPHIC,
	OBS_SYNTAX_VARGRAPHIC,
	OBS_SYNTAX_BYTES,
	OBS_SYNTAX_VARBYTES,
	OBS_SYNTAX_DECFLOAT,
	OBS_SYNTAX_COUNT,
} ObsSyntaxId;

typedef enum ObsFamily
{
	OBS_FAMILY_NUMBER, /* whole, with implied decimals */
	OBS_FAMILY_FLOAT,
	OBS_FAMILY_TEXT,
	OBS_FAMILY_BYTES,
} ObsFamily;

/* How the value's end is found within the field */
typedef enum ObsExtent
{
	OBS_EXTENT_WHOLE,
	OBS_EXTENT_BLANK_PADDED, /* X'00' is padding too */
	OBS_EXTENT_ZERO_PADDED,
	OBS_EXTENT_BYTE_COUNT, /* in 2 bytes */
	OBS_EXTENT_UNIT_COUNT, /* of 2-byte units, in 2 bytes */
	OBS_EXTENT_SELF_COUNT, /* in 4 bytes, which count themselves */
} ObsExtent;

typedef struct ObsSyntax
{
	ObsSyntaxId id;
	const char *name;
	const char *alias;
	ObsFamily family;
	ObsExtent extent;
	int min_length;
	int max_length;
	bool double_byte;		 /* text in 2-byte units, UTF-16 by default */
	unsigned fills;			 /* a bit for each ObsTypeClass that it can fill */
	const char *osb_null;	 /* the null_equivalent in format osb; "" is a count of 0 */
	ObsNumberDecoder decode; /* for numbers and decfloat */
} ObsSyntax;

extern const ObsSyntax obs_syntaxes[OBS_SYNTAX_COUNT];

/* The bytes of the length prefix. */
static inline int
obs_syntax_prefix(const ObsSyntax *syntax)
{
	if (syntax->extent == OBS_EXTENT_SELF_COUNT)
		return 4;
	return syntax->extent >= OBS_EXTENT_BYTE_COUNT ? 2 : 0;
}

#endif
