/*
 * number_encode.c
 *		Encoders for binary integers and for packed, unsigned packed and zoned decimals.
 */
#include <assert.h>
#include <string.h>

#include "core/codec/number_encode.h"

#define MAX_FIELD_DIGITS 64
#define UINT128_DIGITS 39

void
obs_store_unsigned(ObsUint128 number, bool little_endian, uint8_t *bytes, int length)
{
	for (int i = 0; i < length; i++, number >>= 8)
		bytes[little_endian ? i : length - 1 - i] = (uint8_t) number;
}

ObsRefusal
obs_decimal_place(const ObsDecimal *value, int decimals, uint8_t *digits, int count)
{
	if (value->kind != OBS_FINITE)
		return OBS_REFUSE_NOT_FINITE;

	memset(digits, 0, count);
	if (value->ndigits == 0)
		return OBS_WRITTEN;

	int whole = value->ndigits + decimals - value->scale;

	if (whole > count)
		return OBS_REFUSE_RANGE;
	if (whole <= 0)
		return OBS_REFUSE_ROUNDING;
	for (int i = whole; i < value->ndigits; i++)
		if (value->digits[i] != 0)
			return OBS_REFUSE_ROUNDING;

	memcpy(digits + count - whole, value->digits, whole < value->ndigits ? whole : value->ndigits);
	return OBS_WRITTEN;
}

static ObsRefusal
place_digits(const ObsDecimal *value, int decimals, bool is_signed, uint8_t *digits, int count)
{
	if (value->kind == OBS_FINITE && value->negative && !is_signed)
		return OBS_REFUSE_NEGATIVE;
	return obs_decimal_place(value, decimals, digits, count);
}

static inline unsigned
sign_nibble(const ObsNumberForm *form, bool negative)
{
	if (form->sign == OBS_SIGN_UNSIGNED)
		return 0xF;
	return negative ? 0xD : 0xC;
}

static void
pack_nibbles(const uint8_t *nibbles, uint8_t *bytes, int length)
{
	for (int i = 0; i < length; i++)
		bytes[i] = (uint8_t) (nibbles[2 * i] << 4 | nibbles[2 * i + 1]);
}

ObsRefusal
obs_binary_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form, uint8_t *bytes,
				  int length)
{
	bool is_signed = form->sign != OBS_SIGN_UNSIGNED;
	uint8_t digits[UINT128_DIGITS];
	ObsRefusal refusal = place_digits(value, decimals, is_signed, digits, UINT128_DIGITS);
	ObsUint128 magnitude = 0;
	ObsUint128 limit = ~(ObsUint128) 0 >> (128 - 8 * length);

	if (refusal != OBS_WRITTEN)
		return refusal;
	for (int i = 0; i < UINT128_DIGITS; i++)
		if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
			__builtin_add_overflow(magnitude, digits[i], &magnitude))
			return OBS_REFUSE_RANGE;

	if (is_signed)
		limit = limit / 2 + value->negative;
	if (magnitude > limit)
		return OBS_REFUSE_RANGE;
	obs_store_unsigned(value->negative ? -magnitude : magnitude, form->little_endian, bytes,
					   length);
	return OBS_WRITTEN;
}

ObsRefusal
obs_packed_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form, uint8_t *bytes,
				  int length)
{
	uint8_t nibbles[MAX_FIELD_DIGITS];

	assert(2 * length <= MAX_FIELD_DIGITS);

	ObsRefusal refusal =
		place_digits(value, decimals, form->sign != OBS_SIGN_UNSIGNED, nibbles, 2 * length - 1);

	if (refusal != OBS_WRITTEN)
		return refusal;
	nibbles[2 * length - 1] = sign_nibble(form, value->negative);
	pack_nibbles(nibbles, bytes, length);
	return OBS_WRITTEN;
}

ObsRefusal
obs_bcd_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form, uint8_t *bytes,
			   int length)
{
	uint8_t nibbles[MAX_FIELD_DIGITS];
	ObsRefusal refusal = place_digits(value, decimals, false, nibbles, 2 * length);

	if (refusal == OBS_WRITTEN)
		pack_nibbles(nibbles, bytes, length);
	return refusal;
}

ObsRefusal
obs_zoned_encode(const ObsDecimal *value, int decimals, const ObsNumberForm *form, uint8_t *bytes,
				 int length)
{
	bool leading = form->sign == OBS_SIGN_LEADING || form->sign == OBS_SIGN_LEADING_SEPARATE;
	bool separate = obs_sign_is_separate(form->sign);
	uint8_t *digits = bytes + (leading && separate);
	uint8_t *sign = leading ? bytes : bytes + length - 1;
	int count = length - separate;
	ObsRefusal refusal =
		place_digits(value, decimals, form->sign != OBS_SIGN_UNSIGNED, digits, count);

	if (refusal != OBS_WRITTEN)
		return refusal;
	for (int i = 0; i < count; i++)
		digits[i] |= form->ebcdic ? 0xF0 : 0x30;

	if (separate && form->ebcdic)
		*sign = value->negative ? 0x60 : 0x4E;
	else if (separate)
		*sign = value->negative ? '-' : '+';
	else if (form->ebcdic)
		*sign = (uint8_t) (sign_nibble(form, value->negative) << 4 | (*sign & 0x0F));
	else if (value->negative)
		*sign |= 0x70;
	return OBS_WRITTEN;
}

/* The low bytes of a word, in at most two stores. */
static inline void
store_big_endian(uint64_t word, uint8_t *bytes, int length)
{
	if (length >= 4)
	{
		uint32_t high = (uint32_t) (word >> (8 * (length - 4)));
		uint32_t low = (uint32_t) word;

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
		high = __builtin_bswap32(high);
		low = __builtin_bswap32(low);
#endif
		memcpy(bytes, &high, 4);
		memcpy(bytes + length - 4, &low, 4);
		return;
	}
	bytes[0] = (uint8_t) (word >> (8 * (length - 1)));
	bytes[length / 2] = (uint8_t) (word >> (8 * ((length - 1) / 2)));
	bytes[length - 1] = (uint8_t) word;
}

bool
obs_binary_encode_int64(int64_t number, const ObsNumberForm *form, uint8_t *bytes, int length)
{
	/* The top bit of the field, and all above it */
	int64_t rest = number >> (8 * length - 1);

	if (form->sign == OBS_SIGN_UNSIGNED ? rest != 0 && rest != 1 : rest != 0 && rest != -1)
		return false;
	if (form->little_endian)
		store_big_endian(__builtin_bswap64(number) >> (64 - 8 * length), bytes, length);
	else
		store_big_endian(number, bytes, length);
	return true;
}

/*
 * Binary to BCD, for four groups of four digits at once. Each group is split into hundreds and the
 * rest, and each of those into tens and ones. Dividing by 100 is multiplying by 10486 and shifting
 * by 20, and by 10 is 103 and 10; both are exact in these ranges. A two-digit number becomes BCD
 * when 6 times its tens are added, since a ten then counts 16.
 */
static inline uint64_t
nibbles_of(uint64_t groups)
{
	const uint64_t halves = UINT64_C(0x0000000100000001);
	const uint64_t quarters = UINT64_C(0x0001000100010001);
	uint64_t even = ((groups & halves * 0xFFFF) * 10486 >> 20) & halves * 0x7F;
	uint64_t odd = ((groups >> 16 & halves * 0xFFFF) * 10486 >> 20) & halves * 0x7F;
	uint64_t hundreds = odd << 16 | even;
	uint64_t rests = groups - 100 * hundreds;
	uint64_t high_tens = (hundreds * 103 >> 10) & quarters * 0xF;
	uint64_t low_tens = (rests * 103 >> 10) & quarters * 0xF;

	return (hundreds << 8 | rests) + 6 * (high_tens << 8 | low_tens);
}

bool
obs_packed_encode_groups(ObsDigitGroups number, const ObsNumberForm *form, uint8_t *bytes,
						 int length)
{
	uint64_t nibbles = nibbles_of(number.groups);
	int tail = length < 8 ? length : 8;
	int room = 2 * tail - 1 - number.zeros;

	if (number.negative && form->sign == OBS_SIGN_UNSIGNED)
		return false;
	if (room < 1 || number.zeros < -15 || (room < 16 && nibbles >> 4 * room != 0))
		return false;
	if (number.zeros < 0 && nibbles << (64 + 4 * number.zeros) != 0)
		return false;
	nibbles = number.zeros < 0 ? nibbles >> -4 * number.zeros : nibbles << 4 * number.zeros;
	if (length > tail)
		memset(bytes, 0, (size_t) (length - tail));
	store_big_endian(nibbles << 4 | sign_nibble(form, number.negative), bytes + length - tail,
					 tail);
	return true;
}

bool
obs_packed_encode_int64(int64_t number, const ObsNumberForm *form, uint8_t *bytes, int length)
{
	uint64_t magnitude = number < 0 ? -(uint64_t) number : (uint64_t) number;
	uint32_t high = (uint32_t) (magnitude / 100000000);
	uint32_t low = (uint32_t) (magnitude % 100000000);
	uint64_t groups =
		(uint64_t) ((high / 10000) << 16 | high % 10000) << 32 | (low / 10000) << 16 | low % 10000;

	return magnitude < UINT64_C(10000000000000000) &&
		   obs_packed_encode_groups((ObsDigitGroups){groups, 0, number < 0}, form, bytes, length);
}
