/*
 * fuzz_float.c
 *		Hexadecimal, IEEE and decimal floats, against the processor and the C library.
 *
 * The input is 16 bytes, of which each form reads as many as it has.
 */
#include <math.h>

#include "core/codec/float.h"
#include "input.h"

/* Rounding the bits must give what the C library makes of the exact digits. */
static void
check_rounding(const ObsFloat *value)
{
	ObsDecimal exact;

	obs_float_to_decimal(value, &exact);
	assert(exact.ndigits <= OBS_DECIMAL_MAX_DIGITS && exact.kind == value->kind);
	for (int single = 0; single <= 1; single++)
	{
		double direct = 0;
		double by_digits = 0;
		ObsStatus status = obs_float_nearest(value, single, &direct);
		ObsStatus wanted = obs_decimal_to_float(&exact, single, &by_digits);

		assert(status == wanted);
		assert(status != OBS_OK || direct == by_digits || (isnan(direct) && isnan(by_digits)));
	}
}

static void
check_ieee(const uint8_t *bytes, int length, bool little_endian)
{
	uint64_t bits = (uint64_t) obs_load_unsigned(bytes, length, little_endian);
	uint32_t low = (uint32_t) bits;
	ObsFloat value;
	float single;
	double wanted;
	double result;

	memcpy(&single, &low, sizeof single);
	memcpy(&wanted, &bits, sizeof wanted);
	if (length == 4)
		wanted = single;
	obs_ieee_float_decode(bytes, length, little_endian, &value);

	ObsStatus status = obs_float_nearest(&value, length == 4, &result);

	assert(status == OBS_OK);
	assert(isnan(wanted) ? isnan(result)
						 : result == wanted && !signbit(result) == !signbit(wanted));
	check_rounding(&value);
}

static void
check_hex(const uint8_t *bytes, int length)
{
	ObsFloat value;
	double result;

	obs_hex_float_decode(bytes, length, &value);
	check_rounding(&value);

	/* The short form's 24 bits are exact in a double, and the longer forms only add to them. */
	double first = ldexp(bytes[1] << 16 | bytes[2] << 8 | bytes[3], 4 * ((bytes[0] & 0x7F) - 70));
	double step = length == 4 ? 0 : ldexp(1, 4 * ((bytes[0] & 0x7F) - 70));
	ObsStatus status = obs_float_nearest(&value, false, &result);

	assert(status == OBS_OK && fabs(result) >= first && fabs(result) <= first + step);
	assert(result == 0 || (result < 0) == (bytes[0] >= 0x80));
}

static void
check_decfloat(const uint8_t *bytes, int length)
{
	ObsNumberForm form = {0};
	ObsDecimal value;
	ObsStatus status = obs_decfloat_decode(bytes, length, &form, &value);
	char *text = allocate(obs_decimal_text_size(&value));
	size_t written = obs_decimal_format(&value, text);

	assert(status == OBS_OK && written <= obs_decimal_text_size(&value));
	assert((value.kind != OBS_FINITE) == ((bytes[0] & 0x78) == 0x78));
	assert(value.ndigits <= (length == 8 ? 16 : 34));
	assert(length == 8 ? value.scale >= -369 && value.scale <= 398
					   : value.scale >= -6111 && value.scale <= 6176);
	for (int i = 0; i < value.ndigits; i++)
		assert(value.digits[i] <= 9);
	free(text);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int length = 4; length <= 16 && (size_t) length <= size; length *= 2)
	{
		const uint8_t *bytes = data + size - length;

		check_hex(bytes, length);
		if (length <= 8)
			check_ieee(bytes, length, size % 2 == 1);
		if (length >= 8)
			check_decfloat(bytes, length);
	}
	return 0;
}
