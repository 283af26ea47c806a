/*
 * float.c
 *		Decoders for IBM hexadecimal, IEEE binary and IEEE decimal floating point.
 *
 * A hexadecimal or binary float is first taken apart, exactly, into an integer and a power of two.
 * From there it is either rounded once to a C float or double, or expanded to all its decimal
 * digits.
 */
#include <float.h>
#include <math.h>

#include "core/codec/float.h"

void
obs_hex_float_decode(const uint8_t *bytes, int length, ObsFloat *value)
{
	int fraction_bytes = length == 16 ? 14 : length - 1;

	value->kind = OBS_FINITE;
	value->negative = bytes[0] >= 0x80;
	value->exponent = 4 * ((bytes[0] & 0x7F) - 64) - 8 * fraction_bytes;
	value->fraction = obs_load_unsigned(bytes + 1, length == 16 ? 7 : fraction_bytes, false);

	/* The second half has a sign and exponent of its own, which mean nothing. */
	if (length == 16)
		value->fraction = value->fraction << 56 | obs_load_unsigned(bytes + 9, 7, false);
}

void
obs_ieee_float_decode(const uint8_t *bytes, int length, bool little_endian, ObsFloat *value)
{
	uint64_t bits = (uint64_t) obs_load_unsigned(bytes, length, little_endian);
	int fraction_bits = length == 4 ? 23 : 52;
	int all_ones = length == 4 ? 0xFF : 0x7FF;
	int biased = (int) (bits >> fraction_bits) & all_ones;
	uint64_t hidden_bit = UINT64_C(1) << fraction_bits;

	value->kind = OBS_FINITE;
	value->negative = bits >> (length == 4 ? 31 : 63);
	value->fraction = bits & (hidden_bit - 1);
	value->exponent = (biased == 0 ? 1 : biased) - all_ones / 2 - fraction_bits;
	if (biased == all_ones)
		value->kind = value->fraction == 0 ? OBS_INFINITE : OBS_NAN;
	else if (biased != 0)
		value->fraction |= hidden_bit;
}

void
obs_float_from_double(double number, ObsFloat *value)
{
	value->kind = OBS_FINITE;
	value->negative = signbit(number);
	value->fraction = (uint64_t) ldexp(frexp(fabs(number), &value->exponent), DBL_MANT_DIG);
	value->exponent -= DBL_MANT_DIG;
}

ObsStatus
obs_float_nearest(const ObsFloat *value, bool single, double *result)
{
	/* Converting the integer rounds once; scaling it by a power of two is then exact. */
	double fraction = single ? (float) value->fraction : (double) value->fraction;
	double magnitude = ldexp(fraction, value->exponent);

	if (value->kind != OBS_FINITE || (single && magnitude != 0 && magnitude < FLT_MIN))
	{
		/* A subnormal has fewer bits, and rounding to them now would be rounding twice. */
		ObsDecimal exact;

		obs_float_to_decimal(value, &exact);
		return obs_decimal_to_float(&exact, single, result);
	}
	if (single && magnitude > FLT_MAX)
		return OBS_OUT_OF_RANGE;
	*result = value->negative ? -magnitude : magnitude;
	return OBS_OK;
}

_Static_assert(FLT_RADIX == 2 && DBL_MANT_DIG == 53, "double is IEEE 754");

#define LIMB_BASE 1000000000u

/* A whole number in base 10^9, least significant first */
typedef struct BigNumber
{
	int count;
	uint32_t limbs[OBS_DECIMAL_MAX_DIGITS / 9];
} BigNumber;

static void
multiply_by_power(BigNumber *number, uint32_t base, int exponent)
{
	while (exponent > 0)
	{
		uint64_t factor = 1;
		uint64_t carry = 0;

		for (; exponent > 0 && factor * base < LIMB_BASE; exponent--)
			factor *= base;
		for (int i = 0; i < number->count; i++)
		{
			carry += number->limbs[i] * factor;
			number->limbs[i] = (uint32_t) (carry % LIMB_BASE);
			carry /= LIMB_BASE;
		}
		if (carry != 0)
			number->limbs[number->count++] = (uint32_t) carry;
	}
}

void
obs_float_to_decimal(const ObsFloat *value, ObsDecimal *result)
{
	ObsUint128 fraction = value->fraction;
	int exponent = value->exponent;
	BigNumber number = {0};

	obs_decimal_clear(result);
	result->kind = value->kind;
	if (value->kind == OBS_FINITE && fraction != 0)
	{
		for (; fraction % 2 == 0; fraction /= 2)
			exponent++;
		for (; fraction != 0; fraction /= LIMB_BASE)
			number.limbs[number.count++] = (uint32_t) (fraction % LIMB_BASE);

		/* 2^-n is 5^n * 10^-n. */
		result->scale = exponent < 0 ? -exponent : 0;
		multiply_by_power(&number, 5, result->scale);
		multiply_by_power(&number, 2, exponent);
		for (int i = number.count - 1; i >= 0; i--)
			for (uint32_t place = LIMB_BASE / 10; place != 0; place /= 10)
				obs_decimal_push(result, number.limbs[i] / place % 10);
	}
	obs_decimal_set_sign(result, value->negative);
}

/*
 * Densely packed decimal keeps three digits in a declet of ten bits, named pqr stu v wxy. Bits r, u
 * and y are the digits' lowest bits. If v is 0, all three are below 8, and pq, st and wx are their
 * upper bits. An 8 or 9 needs no upper bits, so if v is 1, wx and then st say which digits are
 * such.
 */
static void
push_declet(ObsDecimal *value, unsigned declet)
{
	unsigned pq = declet >> 7 & 6;
	unsigned st = declet >> 4 & 6;
	unsigned wx = declet & 6;
	unsigned high[3] = {8, 8, 8};

	if ((declet & 8) == 0)
	{
		high[0] = pq;
		high[1] = st;
		high[2] = wx;
	}
	else if (wx == 0)
	{
		high[0] = pq;
		high[1] = st;
	}
	else if (wx == 2)
	{
		high[0] = pq;
		high[2] = st;
	}
	else if (wx == 4)
	{
		high[1] = st;
		high[2] = pq;
	}
	else if (st < 6)
		high[2 - st / 2] = pq;

	obs_decimal_push(value, high[0] | (declet >> 7 & 1));
	obs_decimal_push(value, high[1] | (declet >> 4 & 1));
	obs_decimal_push(value, high[2] | (declet & 1));
}

ObsStatus
obs_decfloat_decode(const uint8_t *bytes, int length, const ObsNumberForm *form, ObsDecimal *value)
{
	ObsUint128 bits = obs_load_unsigned(bytes, length, form->little_endian);
	int declets = length == 8 ? 5 : 11;
	int exponent_bits = length == 8 ? 8 : 12;
	unsigned sign_and_combination = (unsigned) (bits >> (10 * declets + exponent_bits));
	unsigned combination = sign_and_combination & 0x1F;

	obs_decimal_clear(value);
	if (combination >= 0x1E)
		value->kind = combination == 0x1E ? OBS_INFINITE : OBS_NAN;
	else
	{
		/* The combination holds the first digit and the exponent's first two bits. */
		bool large = combination >= 0x18;
		unsigned exponent = (combination >> (large ? 1 : 3) & 3) << exponent_bits;

		exponent |= (unsigned) (bits >> (10 * declets)) & ((1u << exponent_bits) - 1);
		value->scale = (length == 8 ? 398 : 6176) - (int) exponent;
		obs_decimal_push(value, large ? 8 | (combination & 1) : combination & 7);
		for (int i = declets - 1; i >= 0; i--)
			push_declet(value, (unsigned) (bits >> (10 * i)) & 0x3FF);
	}
	obs_decimal_set_sign(value, sign_and_combination >= 0x20);
	return OBS_OK;
}
