/*
 * fuzz_number.c
 *		Binary, packed, unsigned packed, zoned and written numbers, against plain arithmetic.
 *
 * The input is a byte for the form, and the field, which every decoder that takes its length reads.
 */
#include <stdio.h>

#include "core/codec/number.h"
#include "input.h"

/* A value is in normal form, and survives being written out and read again. */
static void
check_value(const ObsDecimal *value)
{
	size_t room = obs_decimal_text_size(value);
	char *text = allocate(room);
	size_t length = obs_decimal_format(value, text);
	ObsDecimal again;
	int64_t whole;

	assert(value->ndigits == 0 ? !value->negative : value->digits[0] != 0);
	for (int i = 0; i < value->ndigits; i++)
		assert(value->digits[i] <= 9);
	assert(length <= room);
	if (length < OBS_DECIMAL_MAX_DIGITS)
	{
		ObsStatus status = obs_decimal_parse(text, length, 0, &again);

		assert(status == OBS_OK && obs_decimal_equal(value, &again));
	}
	if (obs_decimal_to_int64(value, 0, &whole) == OBS_OK)
	{
		obs_decimal_from_int64(&again, whole);
		assert(obs_decimal_equal(value, &again));
	}
	free(text);
}

static void
expect(const ObsDecimal *value, bool negative, const char *digits, size_t count)
{
	ObsDecimal wanted;
	ObsStatus status = obs_decimal_parse(digits, count, 0, &wanted);

	obs_decimal_set_sign(&wanted, negative);
	assert(status == OBS_OK && obs_decimal_equal(value, &wanted));
	check_value(value);
}

static void
check_binary(const uint8_t *bytes, int length, const ObsNumberForm *form)
{
	ObsDecimal value;
	ObsStatus status = obs_binary_decode(bytes, length, form, &value);
	ObsUint128 number = 0;

	assert(status == OBS_OK && !(value.negative && form->sign == OBS_SIGN_UNSIGNED));
	check_value(&value);
	for (int i = 0; i < value.ndigits; i++)
		number = number * 10 + value.digits[i];
	if (value.negative)
		number = -number;
	for (int i = 0; i < length; i++)
		assert(bytes[form->little_endian ? i : length - 1 - i] == (uint8_t) (number >> 8 * i));
}

/* A packed field's digits and sign are just what it shows in hexadecimal. */
static void
check_packed(const uint8_t *bytes, int length, const ObsNumberForm *form)
{
	char hex[2 * 32 + 1];
	ObsDecimal value;

	for (int i = 0; i < length; i++)
		snprintf(hex + 2 * i, 3, "%02X", bytes[i]);

	size_t count = 2 * (size_t) length;
	size_t digits = strspn(hex, "0123456789");
	bool minus = strchr("BD", hex[count - 1]) != NULL;
	bool good = digits == count - 1 && !(minus && form->sign == OBS_SIGN_UNSIGNED) &&
				(!form->strict || strchr("CDF", hex[count - 1]) != NULL);
	ObsStatus status = obs_packed_decode(bytes, length, form, &value);

	assert((status == OBS_OK) == good);
	if (good)
		expect(&value, minus, hex, digits);

	status = obs_bcd_decode(bytes, length, form, &value);
	assert((status == OBS_OK) == (digits == count));
	if (digits == count)
		expect(&value, false, hex, digits);
}

static void
check_zoned(const uint8_t *bytes, int length, const ObsNumberForm *form)
{
	bool leading = form->sign == OBS_SIGN_LEADING_SEPARATE;
	int count = length - (leading || form->sign == OBS_SIGN_TRAILING_SEPARATE);
	char digits[64];
	ObsDecimal value;

	if (count == 0 || obs_zoned_decode(bytes, length, form, &value) != OBS_OK)
		return;
	check_value(&value);
	assert(value.ndigits <= count && !(value.negative && form->sign == OBS_SIGN_UNSIGNED));
	for (int i = 0; i < count; i++)
		digits[i] = (char) ('0' + (bytes[leading + i] & 0x0F));
	if (form->ebcdic)
		expect(&value, value.negative, digits, (size_t) count);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	int choice = take_byte(&input);
	ObsNumberForm form = {.sign = (ObsSign) (choice % 8 % 5),
						  .strict = choice & 8,
						  .ebcdic = !(choice & 16),
						  .little_endian = choice & 32};
	int length = (int) input.size;
	ObsDecimal value;

	if (length >= 1 && length <= 16)
		check_binary(input.data, length, &form);
	if (length >= 1 && length <= 32)
		check_packed(input.data, length, &form);
	if (length >= 1 && length <= 64)
		check_zoned(input.data, length, &form);
	if (obs_decimal_parse((const char *) input.data, input.size, choice % 127 - 63, &value) ==
		OBS_OK)
		check_value(&value);
	return 0;
}
