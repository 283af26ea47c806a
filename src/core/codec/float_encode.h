/*
 * float_encode.h
 *		Encoders for IBM hexadecimal, IEEE binary and IEEE decimal floating point. None rounds.
 */
#ifndef OBS_CODEC_FLOAT_ENCODE_H
#define OBS_CODEC_FLOAT_ENCODE_H

#include "core/codec/float.h"
#include "core/codec/refusal.h"

/* As obs_float_from_double, for infinities and NaN too. */
extern void obs_float_from_any_double(double number, ObsFloat *value);

/* Refuses a number that is no binary fraction, such as 0.1. */
extern ObsRefusal obs_float_from_decimal(const ObsDecimal *number, ObsFloat *value);

/* 4, 8 or 16 bytes, normalized as far as the exponent's range allows. */
extern ObsRefusal obs_hex_float_encode(const ObsFloat *value, uint8_t *bytes, int length);

/* 4 or 8 bytes. */
extern ObsRefusal obs_ieee_float_encode(const ObsFloat *value, bool little_endian, uint8_t *bytes,
										int length);

/* An ObsNumberEncoder for 8 or 16 bytes. It keeps the value's scale where there is room. */
extern ObsRefusal obs_decfloat_encode(const ObsDecimal *value, int decimals,
									  const ObsNumberForm *form, uint8_t *bytes, int length);

#endif
