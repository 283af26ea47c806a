/*
 * float_encode.c
 *		Encoders for IBM hexadecimal, IEEE binary and IEEE decimal floating point.
 */
#include <math.h>
#include <string.h>

#include "core/codec/float_encode.h"
#include "core/codec/number_encode.h"

#define ONE ((ObsUint128) 1)

/* No binary or hexadecimal float has more digits before its point. */
#define MAX_WHOLE_DIGITS 309

void
obs_float_from_any_double(double number, ObsFloat *value)
{
	if (isfinite(number))
		obs_float_from_double(number, value);
	else
		*value = (ObsFloat){.kind = isnan(number) ? OBS_NAN : OBS_INFINITE, .negative = number < 0};
}

/* Divides the digits, taken as a whole number, by a factor of ten that divides them. */
static void
divide_digits(ObsDecimal *number, unsigned divisor)
{
	int count = number->ndigits;
	unsigned carry = 0;

	number->ndigits = 0;
	for (int i = 0; i < count; i++)
	{
		carry = 10 * carry + number->digits[i];
		obs_decimal_push(number, carry / divisor);
		carry %= divisor;
	}
}

ObsRefusal
obs_float_from_decimal(const ObsDecimal *number, ObsFloat *value)
{
	*value = (ObsFloat){.kind = number->kind, .negative = number->negative};
	if (number->kind != OBS_FINITE || number->ndigits == 0)
		return OBS_WRITTEN;
	if (number->ndigits - number->scale > MAX_WHOLE_DIGITS)
		return OBS_REFUSE_RANGE;

	/* digits * 10^-scale is digits * 5^-scale * 2^-scale: the fives must cancel or multiply out. */
	ObsDecimal rest = *number;

	value->exponent = -number->scale;
	for (int i = 0; i < number->scale; i++)
	{
		if (rest.digits[rest.ndigits - 1] % 5 != 0)
			return OBS_REFUSE_ROUNDING;
		divide_digits(&rest, 5);
	}
	for (; rest.digits[rest.ndigits - 1] % 2 == 0; value->exponent++)
		divide_digits(&rest, 2);

	for (int i = 0; i < rest.ndigits; i++)
		if (__builtin_mul_overflow(value->fraction, 10, &value->fraction) ||
			__builtin_add_overflow(value->fraction, rest.digits[i], &value->fraction))
			return OBS_REFUSE_ROUNDING;
	for (int i = number->scale; i < 0; i++)
		if (__builtin_mul_overflow(value->fraction, 5, &value->fraction))
			return OBS_REFUSE_ROUNDING;
	return OBS_WRITTEN;
}

/* The least n for which a value other than zero is below 2^n. */
static int
magnitude_bits(const ObsFloat *value)
{
	uint64_t high = (uint64_t) (value->fraction >> 64);

	return value->exponent + (high != 0 ? 128 - __builtin_clzll(high)
										: 64 - __builtin_clzll((uint64_t) value->fraction));
}

/* The value as a count of 2^unit, which the caller knows to be below 2^128. False if not whole. */
static bool
count_units(const ObsFloat *value, int unit, ObsUint128 *count)
{
	int shift = unit - value->exponent;

	if (shift <= 0)
	{
		*count = value->fraction << -shift;
		return true;
	}
	if (shift >= 128)
		return false;
	*count = value->fraction >> shift;
	return *count << shift == value->fraction;
}

ObsRefusal
obs_hex_float_encode(const ObsFloat *value, uint8_t *bytes, int length)
{
	uint8_t sign = value->negative ? 0x80 : 0;

	if (value->kind != OBS_FINITE)
		return OBS_REFUSE_NOT_FINITE;
	if (value->fraction == 0)
	{
		memset(bytes, 0, length);
		bytes[0] = sign;
		return OBS_WRITTEN;
	}

	int biased_bits = magnitude_bits(value) + 4 * 64;
	int characteristic = biased_bits > 0 ? (biased_bits + 3) / 4 : 0;
	int fraction_bits = length == 16 ? 112 : 8 * (length - 1);
	ObsUint128 fraction;

	if (characteristic > 127)
		return OBS_REFUSE_RANGE;
	if (!count_units(value, 4 * (characteristic - 64) - fraction_bits, &fraction))
		return OBS_REFUSE_ROUNDING;

	bytes[0] = sign | characteristic;
	if (length == 16)
	{
		/* The low half is a long float in its own right, 14 hexadecimal places further down. */
		obs_store_unsigned(fraction >> 56, false, bytes + 1, 7);
		bytes[8] = sign | ((characteristic - 14) & 0x7F);
		obs_store_unsigned(fraction, false, bytes + 9, 7);
	}
	else
		obs_store_unsigned(fraction, false, bytes + 1, length - 1);
	return OBS_WRITTEN;
}

ObsRefusal
obs_ieee_float_encode(const ObsFloat *value, bool little_endian, uint8_t *bytes, int length)
{
	int stored_bits = length == 4 ? 23 : 52;
	int bias = length == 4 ? 127 : 1023;
	ObsUint128 word = 0;

	if (value->kind != OBS_FINITE)
	{
		word = (ObsUint128) (2 * bias + 1) << stored_bits;
		if (value->kind == OBS_NAN)
			word |= ONE << (stored_bits - 1);
	}
	else if (value->fraction != 0)
	{
		int exponent = magnitude_bits(value) - 1;

		if (exponent > bias)
			return OBS_REFUSE_RANGE;
		if (exponent < 1 - bias)
			exponent = 1 - bias;
		if (!count_units(value, exponent - stored_bits, &word))
			return OBS_REFUSE_ROUNDING;

		/* The hidden bit, which a subnormal lacks, carries the missing 1 into the exponent. */
		word += (ObsUint128) (exponent + bias - 1) << stored_bits;
	}
	if (value->negative)
		word |= ONE << (8 * length - 1);
	obs_store_unsigned(word, little_endian, bytes, length);
	return OBS_WRITTEN;
}

/* Three digits in ten bits. An 8 or 9 needs one bit, which frees two to say which digits are so. */
static unsigned
declet(const uint8_t *digits)
{
	unsigned a = digits[0], b = digits[1], c = digits[2];
	unsigned low_bits = (a & 1) << 7 | (b & 1) << 4 | (c & 1);

	switch ((a >> 3) << 2 | (b >> 3) << 1 | c >> 3)
	{
		case 0:
			return low_bits | (a & 6) << 7 | (b & 6) << 4 | (c & 6);
		case 1:
			return low_bits | (a & 6) << 7 | (b & 6) << 4 | 0x08;
		case 2:
			return low_bits | (a & 6) << 7 | (c & 6) << 4 | 0x0A;
		case 3:
			return low_bits | (a & 6) << 7 | 0x4E;
		case 4:
			return low_bits | (c & 6) << 7 | (b & 6) << 4 | 0x0C;
		case 5:
			return low_bits | (b & 6) << 7 | 0x2E;
		case 6:
			return low_bits | (c & 6) << 7 | 0x0E;
		default:
			return low_bits | 0x6E;
	}
}

/* All of a finite decimal float but its sign. */
static ObsRefusal
finite_decfloat(const ObsDecimal *value, int decimals, int length, ObsUint128 *word)
{
	int precision = length == 8 ? 16 : 34;
	int exponent_bits = length == 8 ? 8 : 12; /* besides the two in the combination field */
	int bias = length == 8 ? 398 : 6176;
	int min_scale = bias + 1 - (3 << exponent_bits);
	int scale = value->scale - decimals;
	uint8_t digits[34];

	if (value->ndigits > precision)
		scale -= value->ndigits - precision;
	scale = scale > bias ? bias : scale < min_scale ? min_scale : scale;

	ObsRefusal refusal = obs_decimal_place(value, scale + decimals, digits, precision);
	unsigned exponent = bias - scale;
	unsigned top = exponent >> exponent_bits;

	if (refusal != OBS_WRITTEN)
		return refusal;
	*word = digits[0] < 8 ? top << 3 | digits[0] : 0x18 | top << 1 | (digits[0] & 1);
	*word = *word << exponent_bits | (exponent & ((1U << exponent_bits) - 1));
	for (int i = 1; i < precision; i += 3)
		*word = *word << 10 | declet(digits + i);
	return OBS_WRITTEN;
}

ObsRefusal
obs_decfloat_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form,
					uint8_t *bytes, int length)
{
	ObsUint128 word = (ObsUint128) (value->kind == OBS_NAN ? 0x7C : 0x78) << (8 * length - 8);

	if (value->kind == OBS_FINITE)
	{
		ObsRefusal refusal = finite_decfloat(value, decimals, length, &word);

		if (refusal != OBS_WRITTEN)
			return refusal;
	}
	if (value->negative)
		word |= ONE << (8 * length - 1);
	obs_store_unsigned(word, form->little_endian, bytes, length);
	return OBS_WRITTEN;
}
