/*
 * number.c
 *		Decoders for binary integers and for packed, unsigned packed and zoned decimals.
 */
#include <assert.h>

#include "core/codec/number.h"

ObsUint128
obs_load_unsigned(const uint8_t *bytes, int length, bool little_endian)
{
	ObsUint128 number = 0;

	assert(length >= 0 && (size_t) length <= sizeof(number));

	for (int i = 0; i < length; i++)
		number = number << 8 | bytes[little_endian ? length - 1 - i : i];
	return number;
}

ObsStatus
obs_binary_decode(const uint8_t *bytes, int length, const ObsNumberForm *form, ObsDecimal *value)
{
	ObsUint128 number = obs_load_unsigned(bytes, length, form->little_endian);
	bool negative =
		form->sign != OBS_SIGN_UNSIGNED && bytes[form->little_endian ? length - 1 : 0] >= 0x80;

	if (negative && length < 16)
		number |= ~(ObsUint128) 0 << (8 * length);
	obs_decimal_from_magnitude(value, negative ? -number : number, negative);
	return OBS_OK;
}

ObsStatus
obs_sign_nibble_decode(unsigned nibble, const ObsNumberForm *form, bool *negative)
{
	*negative = nibble == 0xB || nibble == 0xD;
	if (nibble < 0xA)
		return OBS_BAD_SIGN;
	if (*negative && form->sign == OBS_SIGN_UNSIGNED)
		return OBS_MINUS_IN_UNSIGNED;
	if (form->strict && nibble != 0xC && nibble != 0xD && nibble != 0xF)
		return OBS_UNUSUAL_SIGN;
	return OBS_OK;
}

static ObsStatus
push_nibbles(const uint8_t *bytes, int count, ObsDecimal *value)
{
	obs_decimal_clear(value);
	for (int i = 0; i < count; i++)
	{
		unsigned digit = i % 2 == 0 ? bytes[i / 2] >> 4 : bytes[i / 2] & 0xF;

		if (digit > 9)
			return OBS_BAD_DIGIT;
		obs_decimal_push(value, digit);
	}
	return OBS_OK;
}

ObsStatus
obs_packed_decode(const uint8_t *bytes, int length, const ObsNumberForm *form, ObsDecimal *value)
{
	bool negative;
	ObsStatus status = obs_sign_nibble_decode(bytes[length - 1] & 0xF, form, &negative);

	if (status != OBS_OK)
		return status;
	status = push_nibbles(bytes, 2 * length - 1, value);
	obs_decimal_set_sign(value, negative);
	return status;
}

ObsStatus
obs_bcd_decode(const uint8_t *bytes, int length, const ObsNumberForm *form, ObsDecimal *value)
{
	(void) form;
	return push_nibbles(bytes, 2 * length, value);
}

/* The EBCDIC byte that an ASCII digit with a sign in it stands for, or 0. */
static uint8_t
overpunch_to_ebcdic(uint8_t byte)
{
	if (byte >= '0' && byte <= '9')
		return (uint8_t) (0xF0 + byte - '0');
	if (byte >= 'A' && byte <= 'I')
		return (uint8_t) (0xC1 + byte - 'A');
	if (byte >= 'J' && byte <= 'R')
		return (uint8_t) (0xD1 + byte - 'J');
	if (byte >= 'p' && byte <= 'y')
		return (uint8_t) (0xD0 + byte - 'p');
	if (byte == '{')
		return 0xC0;
	return byte == '}' ? 0xD0 : 0;
}

static ObsStatus
separate_sign_decode(uint8_t byte, bool ebcdic, bool *negative)
{
	*negative = byte == (ebcdic ? 0x60 : '-');
	return *negative || byte == (ebcdic ? 0x4E : '+') ? OBS_OK : OBS_BAD_SIGN;
}

ObsStatus
obs_zoned_decode(const uint8_t *bytes, int length, const ObsNumberForm *form, ObsDecimal *value)
{
	unsigned zero = form->ebcdic ? 0xF0 : '0';
	uint8_t blank = form->ebcdic ? 0x40 : ' ';
	ObsStatus status = OBS_OK;
	bool negative = false;
	int signed_digit = -1;
	int i = 0;

	if (form->sign == OBS_SIGN_LEADING_SEPARATE)
		status = separate_sign_decode(bytes[i++], form->ebcdic, &negative);
	else if (form->sign == OBS_SIGN_TRAILING_SEPARATE)
		status = separate_sign_decode(bytes[--length], form->ebcdic, &negative);
	else
		signed_digit = form->sign == OBS_SIGN_LEADING ? 0 : length - 1;

	/* The last digit is never a leading blank, so a field of blanks is not zero. */
	for (; status == OBS_OK && i < length - 1 && bytes[i] == blank; i++)
		if (form->strict)
			status = OBS_LEADING_BLANK;

	obs_decimal_clear(value);
	for (; status == OBS_OK && i < length; i++)
	{
		unsigned digit = bytes[i] - zero;

		if (i == signed_digit)
		{
			uint8_t byte = form->ebcdic ? bytes[i] : overpunch_to_ebcdic(bytes[i]);

			status = obs_sign_nibble_decode(byte >> 4, form, &negative);
			digit = byte & 0xF;
		}
		if (digit <= 9)
			obs_decimal_push(value, digit);
		else if (status == OBS_OK)
			status = OBS_BAD_DIGIT;
	}
	obs_decimal_set_sign(value, negative);
	return status;
}
