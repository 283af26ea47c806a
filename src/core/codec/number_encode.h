/*
 * number_encode.h
 *		Encoders for binary integers and for packed, unsigned packed and zoned decimals.
 *
 * Each stores value * 10^decimals. Signs are C and D, or F if unsigned; ASCII zoned fields have a
 * plain digit for plus and "pqr" for minus.
 */
#ifndef OBS_CODEC_NUMBER_ENCODE_H
#define OBS_CODEC_NUMBER_ENCODE_H

#include "core/codec/decimal.h"
#include "core/codec/number.h"
#include "core/codec/refusal.h"

typedef ObsRefusal (*ObsNumberEncoder)(const ObsDecimal *value, int decimals,
									   const ObsNumberForm *form, uint8_t *bytes, int length);

/* The low "length" bytes of a number, up to 16. */
extern void obs_store_unsigned(ObsUint128 number, bool little_endian, uint8_t *bytes, int length);

/* The digits of value * 10^decimals, which must be whole, with leading zeros to make "count". */
extern ObsRefusal obs_decimal_place(const ObsDecimal *value, int decimals, uint8_t *digits,
									int count);

extern ObsRefusal obs_binary_encode(const ObsDecimal *value, int decimals,
									const ObsNumberForm *form, uint8_t *bytes, int length);
extern ObsRefusal obs_packed_encode(const ObsDecimal *value, int decimals,
									const ObsNumberForm *form, uint8_t *bytes, int length);
extern ObsRefusal obs_bcd_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form,
								 uint8_t *bytes, int length);
extern ObsRefusal obs_zoned_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form,
								   uint8_t *bytes, int length);

/* Up to four groups of four digits in 16 bits each, the last one lowest; times 10^zeros. */
typedef struct ObsDigitGroups
{
	uint64_t groups;
	int zeros;
	bool negative;
} ObsDigitGroups;

/*
 * The same bytes, faster, for a number that is already scaled. False if it does not fit, is not
 * whole, or for packed has more than 15 digits. Binary has up to 8 bytes.
 */
extern bool obs_binary_encode_int64(int64_t number, const ObsNumberForm *form, uint8_t *bytes,
									int length);
extern bool obs_packed_encode_int64(int64_t number, const ObsNumberForm *form, uint8_t *bytes,
									int length);
extern bool obs_packed_encode_groups(ObsDigitGroups number, const ObsNumberForm *form,
									 uint8_t *bytes, int length);

#define OBS_BINARY_INT64_LENGTH 8

#endif
