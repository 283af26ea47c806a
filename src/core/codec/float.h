/*
 * float.h
 *		Decoders for IBM hexadecimal, IEEE binary and IEEE decimal floating point.
 */
#ifndef OBS_CODEC_FLOAT_H
#define OBS_CODEC_FLOAT_H

#include "core/codec/number.h"

/* A binary or hexadecimal float, exactly: fraction * 2^exponent. */
typedef struct ObsFloat
{
	ObsDecimalKind kind;
	bool negative;
	int exponent;
	ObsUint128 fraction;
} ObsFloat;

/* 4, 8 or 16 bytes, always big-endian. Every bit pattern is a number. */
extern void obs_hex_float_decode(const uint8_t *bytes, int length, ObsFloat *value);

/* 4 or 8 bytes. */
extern void obs_ieee_float_decode(const uint8_t *bytes, int length, bool little_endian,
								  ObsFloat *value);

/* A finite double, exactly. */
extern void obs_float_from_double(double number, ObsFloat *value);

/* The nearest float (if "single") or double. Overflow and underflow to zero are out of range. */
extern ObsStatus obs_float_nearest(const ObsFloat *value, bool single, double *result);

/* Every digit of the value. */
extern void obs_float_to_decimal(const ObsFloat *value, ObsDecimal *result);

/* 8 or 16 bytes of densely packed decimal. Every bit pattern has a value, which has its scale. */
extern ObsStatus obs_decfloat_decode(const uint8_t *bytes, int length, const ObsNumberForm *form,
									 ObsDecimal *value);

#endif
