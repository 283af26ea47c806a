/*
 * syntax.h
 *		The syntaxes, which say how a field is stored, and all that differs between them.
 *
 * No other code tells one syntax from another, except to recognize a particular one for a hint or a
 * format's rule. It asks for the properties below.
 */
#ifndef OBS_LAYOUT_SYNTAX_H
#define OBS_LAYOUT_SYNTAX_H

#include "core/codec/number.h"
#include "core/codec/number_encode.h"

/*
 * A row has: the id, the name and its alias; the family, extent and unit; the least and most bytes;
 * the types that it fills; its null_equivalent in format osb, where "" is a count of 0; and for a
 * number, its ObsNumberSyntax. syntax.c defines the last three.
 */
/* clang-format off */
#define OBS_SYNTAXES(ROW) \
	ROW(BINARY,     "B",          "binary", NUMBER,   WHOLE,        BYTE,  1, 16,  AS_NUMBER,   "lowest", &binary) \
	ROW(PACKED,     "P",          "packed", NUMBER,   WHOLE,        BYTE,  1, 32,  AS_NUMBER,   "lowest", &packed) \
	ROW(FLOAT,      "F",          "float",  FLOAT,    WHOLE,        BYTE,  4, 16,  AS_FLOAT,    "0x00",   NULL) \
	ROW(CHAR,       "C",          "char",   TEXT,     BLANK_PADDED, BYTE,  1, ANY, AS_CHAR,     "blanks", NULL) \
	ROW(V,          "V",          NULL,     TEXT,     ZERO_PADDED,  BYTE,  1, ANY, AS_CHAR,     "0x00",   NULL) \
	ROW(W,          "W",          NULL,     TEXT,     ZERO_PADDED,  BYTE,  1, ANY, AS_TEXT,     "0x00",   NULL) \
	ROW(UN,         "UN",         NULL,     TEXT,     ZERO_PADDED,  UTF16, 2, ANY, AS_CHAR,     "0x00",   NULL) \
	ROW(RD,         "RD",         NULL,     BYTES,    SELF_COUNT,   BYTE,  5, ANY, AS_BYTES,    "0x00",   NULL) \
	ROW(ZONED,      "zoned",      NULL,     NUMBER,   WHOLE,        BYTE,  1, 64,  AS_NUMBER,   NULL,     &zoned) \
	ROW(BCD,        "bcd",        NULL,     NUMBER,   WHOLE,        BYTE,  1, 32,  AS_NUMBER,   NULL,     &bcd) \
	ROW(VARCHAR,    "varchar",    NULL,     TEXT,     BYTE_COUNT,   BYTE,  3, ANY, AS_CHAR,     "",       NULL) \
	ROW(GRAPHIC,    "graphic",    NULL,     TEXT,     BLANK_PADDED, PAIR,  2, ANY, AS_TEXT,     "blanks", NULL) \
	ROW(VARGRAPHIC, "vargraphic", NULL,     TEXT,     UNIT_COUNT,   PAIR,  4, ANY, AS_TEXT,     "",       NULL) \
	ROW(BYTES,      "bytes",      NULL,     BYTES,    WHOLE,        BYTE,  1, ANY, AS_BYTES,    NULL,     NULL) \
	ROW(VARBYTES,   "varbytes",   NULL,     BYTES,    BYTE_COUNT,   BYTE,  3, ANY, AS_BYTES,    "",       NULL) \
	ROW(DECFLOAT,   "decfloat",   NULL,     DECFLOAT, WHOLE,        BYTE,  8, 16,  AS_DECFLOAT, NULL,     &decfloat)

#define OBS_SYNTAX_ID(id, ...) OBS_SYNTAX_##id,
typedef enum ObsSyntaxId
{
	OBS_SYNTAXES(OBS_SYNTAX_ID)
	OBS_SYNTAX_COUNT,
} ObsSyntaxId;
/* clang-format on */

typedef enum ObsFamily
{
	OBS_FAMILY_NUMBER, /* whole, with implied decimals */
	OBS_FAMILY_FLOAT,  /* hexadecimal or IEEE binary, by float_format */
	OBS_FAMILY_DECFLOAT,
	OBS_FAMILY_TEXT,
	OBS_FAMILY_BYTES,
} ObsFamily;

/* How the value's end is found within the field */
typedef enum ObsExtent
{
	OBS_EXTENT_WHOLE,
	OBS_EXTENT_BLANK_PADDED, /* X'00' is padding too */
	OBS_EXTENT_ZERO_PADDED,
	OBS_EXTENT_BYTE_COUNT, /* a 2-byte prefix counts bytes */
	OBS_EXTENT_UNIT_COUNT, /* a 2-byte prefix counts 2-byte units */
	OBS_EXTENT_SELF_COUNT, /* a 4-byte prefix counts bytes, its own too */
} ObsExtent;

/* What text is made of */
typedef enum ObsUnit
{
	OBS_UNIT_BYTE,
	OBS_UNIT_PAIR,	/* two bytes: UTF-16, unless the column has a double-byte ccsid of its own */
	OBS_UNIT_UTF16, /* the same, but no other CCSID is allowed */
} ObsUnit;

/* Where a number keeps its sign */
typedef enum ObsSignPlace
{
	OBS_SIGN_NOWHERE,
	OBS_SIGN_IN_BIT,
	OBS_SIGN_IN_NIBBLE, /* which takes the place of a digit */
	OBS_SIGN_IN_ZONE,	/* or in a byte of its own, as the option sign says */
} ObsSignPlace;

/* The batch decoders and write shortcuts that know a number's bytes. None is ever needed. */
typedef enum ObsNumberKernel
{
	OBS_KERNEL_NONE,
	OBS_KERNEL_BINARY,
	OBS_KERNEL_PACKED,
	OBS_KERNEL_BCD,
	OBS_KERNEL_ZONED,
} ObsNumberKernel;

typedef struct ObsNumberSyntax
{
	const char *noun; /* for messages */
	ObsNumberDecoder decode;
	ObsNumberEncoder encode;
	int digits_per_byte; /* 1 if the digits are characters; 0 if the number is not in digits */
	ObsSignPlace sign_place;

	/* Writes the null-equivalent "lowest" or "highest". NULL if the syntax has neither. */
	void (*put_extreme)(bool highest, bool little_endian, uint8 *bytes, int length);
	ObsNumberKernel kernel;
} ObsNumberSyntax;

typedef struct ObsSyntax
{
	ObsSyntaxId id;
	const char *name;
	const char *alias;
	ObsFamily family;
	ObsExtent extent;
	ObsUnit unit;
	int min_length;
	int max_length;
	unsigned fills; /* a bit for each ObsTypeClass */
	const char *osb_null;
	const ObsNumberSyntax *number; /* for OBS_FAMILY_NUMBER and OBS_FAMILY_DECFLOAT */
} ObsSyntax;

extern const ObsSyntax obs_syntaxes[OBS_SYNTAX_COUNT];

/* The bytes of the length prefix. */
static inline int
obs_syntax_prefix(const ObsSyntax *syntax)
{
	if (syntax->extent == OBS_EXTENT_SELF_COUNT)
		return 4;
	return syntax->extent == OBS_EXTENT_BYTE_COUNT || syntax->extent == OBS_EXTENT_UNIT_COUNT ? 2
																							  : 0;
}

/* True of a whole number in which every pattern of bits is a value. */
static inline bool
obs_syntax_is_binary(const ObsSyntax *syntax)
{
	return syntax->family == OBS_FAMILY_NUMBER && syntax->number->digits_per_byte == 0;
}

/* True of a number whose digits are characters of the CCSID, so that it shows its leading zeros. */
static inline bool
obs_syntax_has_character_digits(const ObsSyntax *syntax)
{
	return syntax->family == OBS_FAMILY_NUMBER && syntax->number->digits_per_byte == 1;
}

/* How many digits a whole number of this length holds, whichever they are. */
extern int obs_syntax_digits(const ObsSyntax *syntax, int length, ObsSign sign);

#endif
