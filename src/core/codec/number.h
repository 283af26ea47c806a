/*
 * number.h
 *		Decoders for binary integers and for packed, unsigned packed and zoned decimals.
 *
 * Each gives a whole number: the caller applies the implied decimal places.
 */
#ifndef OBS_CODEC_NUMBER_H
#define OBS_CODEC_NUMBER_H

#include "core/codec/decimal.h"

typedef enum ObsSign
{
	OBS_SIGN_TRAILING, /* also: a packed or binary field that is signed */
	OBS_SIGN_LEADING,
	OBS_SIGN_TRAILING_SEPARATE,
	OBS_SIGN_LEADING_SEPARATE,
	OBS_SIGN_UNSIGNED,
} ObsSign;

static inline bool
obs_sign_is_separate(ObsSign sign)
{
	return sign == OBS_SIGN_TRAILING_SEPARATE || sign == OBS_SIGN_LEADING_SEPARATE;
}

typedef struct ObsNumberForm
{
	ObsSign sign;
	bool strict;		/* strict_decimals */
	bool ebcdic;		/* zoned digits are X'F0'..X'F9', not X'30'..X'39' */
	bool little_endian; /* also for floats, UTF-16 and length prefixes */
} ObsNumberForm;

typedef ObsStatus (*ObsNumberDecoder)(const uint8_t *bytes, int length, const ObsNumberForm *form,
									  ObsDecimal *value);

/* Up to 16 bytes as an unsigned integer. */
extern ObsUint128 obs_load_unsigned(const uint8_t *bytes, int length, bool little_endian);

extern ObsStatus obs_binary_decode(const uint8_t *bytes, int length, const ObsNumberForm *form,
								   ObsDecimal *value);
extern ObsStatus obs_packed_decode(const uint8_t *bytes, int length, const ObsNumberForm *form,
								   ObsDecimal *value);
extern ObsStatus obs_bcd_decode(const uint8_t *bytes, int length, const ObsNumberForm *form,
								ObsDecimal *value);
extern ObsStatus obs_zoned_decode(const uint8_t *bytes, int length, const ObsNumberForm *form,
								  ObsDecimal *value);

/* Judges the sign nibble of a packed field, or the sign zone of a zoned one. */
extern ObsStatus obs_sign_nibble_decode(unsigned nibble, const ObsNumberForm *form, bool *negative);

#endif
