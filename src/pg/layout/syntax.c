/*
 * syntax.c
 *		The table of syntaxes, made from the list in syntax.h.
 */
#include "postgres.h"

#include "core/codec/float.h"
#include "core/codec/float_encode.h"
#include "core/frame/framer.h"
#include "pg/layout/syntax.h"
#include "pg/value/type.h"

#define FILLS(class) (1u << OBS_TYPE_##class)
#define DATETIMES (FILLS(DATE) | FILLS(TIME) | FILLS(TIMESTAMP))
#define AS_NUMBER (FILLS(INTEGER) | FILLS(NUMERIC) | FILLS(FLOAT) | FILLS(TEXT) | DATETIMES)
#define AS_TEXT (FILLS(TEXT) | FILLS(OTHER) | DATETIMES)
#define AS_CHAR (AS_TEXT | AS_NUMBER | FILLS(BOOLEAN))
#define AS_DECFLOAT (FILLS(NUMERIC) | FILLS(TEXT))
#define AS_FLOAT (AS_DECFLOAT | FILLS(FLOAT))
#define AS_BYTES FILLS(BYTEA)
#define ANY OBS_MAX_RECORD_LENGTH

static void
put_binary_extreme(bool highest, bool little_endian, uint8 *bytes, int length)
{
	memset(bytes, highest ? 0xFF : 0x00, length);
	bytes[little_endian ? length - 1 : 0] = highest ? 0x7F : 0x80;
}

/* OSB marks these with the alternate signs, so that all nines with C or D stay ordinary numbers. */
static void
put_packed_extreme(bool highest, bool little_endian, uint8 *bytes, int length)
{
	memset(bytes, 0x99, length);
	bytes[length - 1] = highest ? 0x9A : 0x9B;
}

/* A macro, and not plain initializers, so that leaving out a property does not compile. */
#define NUMBER(name, noun, decode, encode, digits_per_byte, sign_place, put_extreme, kernel)       \
	static const ObsNumberSyntax name = {noun,                                                     \
										 decode,                                                   \
										 encode,                                                   \
										 digits_per_byte,                                          \
										 OBS_SIGN_##sign_place,                                    \
										 put_extreme,                                              \
										 OBS_KERNEL_##kernel}

NUMBER(binary, "binary", obs_binary_decode, obs_binary_encode, 0, IN_BIT, put_binary_extreme,
	   BINARY);
NUMBER(packed, "packed", obs_packed_decode, obs_packed_encode, 2, IN_NIBBLE, put_packed_extreme,
	   PACKED);
NUMBER(zoned, "zoned", obs_zoned_decode, obs_zoned_encode, 1, IN_ZONE, NULL, ZONED);
NUMBER(bcd, "packed", obs_bcd_decode, obs_bcd_encode, 2, NOWHERE, NULL, BCD);
NUMBER(decfloat, "decfloat", obs_decfloat_decode, obs_decfloat_encode, 0, IN_BIT, NULL, NONE);

#define ROW(id, name, alias, family, extent, unit, least, most, fills, osb_null, number)           \
	{OBS_SYNTAX_##id,                                                                              \
	 name,                                                                                         \
	 alias,                                                                                        \
	 OBS_FAMILY_##family,                                                                          \
	 OBS_EXTENT_##extent,                                                                          \
	 OBS_UNIT_##unit,                                                                              \
	 least,                                                                                        \
	 most,                                                                                         \
	 fills,                                                                                        \
	 osb_null,                                                                                     \
	 number},

const ObsSyntax obs_syntaxes[OBS_SYNTAX_COUNT] = {OBS_SYNTAXES(ROW)};

int
obs_syntax_digits(const ObsSyntax *syntax, int length, ObsSign sign)
{
	Assert(syntax->family == OBS_FAMILY_NUMBER);

	/* Each bit but the sign is worth log10(2) digits. */
	if (obs_syntax_is_binary(syntax))
		return (8 * length - 1) * 301 / 1000;
	return syntax->number->digits_per_byte * length -
		   (syntax->number->sign_place == OBS_SIGN_IN_NIBBLE) - obs_sign_is_separate(sign);
}
