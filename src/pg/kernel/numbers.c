/*
 * numbers.c
 *		Batch decoders for binary, packed and zoned numbers, a word at a time.
 *
 * A kernel loads the eight bytes that end where the field does, as a big-endian word, and masks off
 * those that are not the field's. All the digits of a word are then checked and converted together.
 * A longer field takes two or three words.
 */
#include "postgres.h"

#include "port/pg_bswap.h"

#include "core/codec/decimal.h"
#include "core/codec/number.h"
#include "pg/kernel/ints.h"

#define MINUS_SIGNS (1u << 0xB | 1u << 0xD)

/* In the table of a zoned field's last byte, beside its digit */
#define ZONED_MINUS 0x10
#define ZONED_BAD 0x20

/*
 * A local copy of what a kernel needs, so that the compiler need not assume that the output aliases
 * it.
 */
typedef struct Form
{
	uint64 masks[3]; /* the field's part of its last word, and of the two before */
	int unused_bits; /* of the last word */
	unsigned good_signs;
	uint64 zeros; /* the digit 0 in each byte */
	const uint8 *table;
} Form;

/* Reads the number of a field that ends at "end", with "word". Makes *bad nonzero if unsure. */
typedef uint64 (*ReadNumber)(const Form *form, const uint8 *end, uint64 word, uint64 *bad);

static inline uint64
word_before(const uint8 *end)
{
	uint64 word;

	memcpy(&word, end - sizeof(word), sizeof(word));
	return pg_ntoh64(word);
}

static uint64
low_bytes_mask(int count)
{
	if (count <= 0)
		return 0;
	return count >= 8 ? PG_UINT64_MAX : (UINT64CONST(1) << 8 * count) - 1;
}

static inline uint64
apply_sign(uint64 magnitude, uint64 minus)
{
	return (magnitude ^ -minus) + minus;
}

static inline uint64
read_signed(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return (uint64) ((int64) (word << form->unused_bits) >> form->unused_bits);
}

static inline uint64
read_unsigned(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	*bad = word >> 63;
	return word;
}

static inline uint64
read_signed_little(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return (uint64) ((int64) pg_bswap64(word) >> form->unused_bits);
}

static inline uint64
read_unsigned_little(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return read_unsigned(form, end, pg_bswap64(word) >> form->unused_bits, bad);
}

/*
 * Sixteen BCD digits to binary. The high digit of each byte counts 16 but should count 10, so
 * subtract 6 times it. Then do the same for pairs of bytes, for pairs of those, and for the halves.
 * A nibble is above 9 if its top bit is set together with either of the next two.
 */
static inline uint64
read_nibbles(const Form *form, const uint8 *end, uint64 digits, uint64 *bad)
{
	*bad |= digits & (digits << 1 | digits << 2) & UINT64CONST(0x8888888888888888);
	digits -= (digits >> 4 & UINT64CONST(0x0F0F0F0F0F0F0F0F)) * (16 - 10);
	digits -= (digits >> 8 & UINT64CONST(0x00FF00FF00FF00FF)) * (256 - 100);
	digits -= (digits >> 16 & UINT64CONST(0x0000FFFF0000FFFF)) * (65536 - 10000);
	return digits - (digits >> 32) * (UINT64CONST(4294967296) - 100000000);
}

static inline uint64
apply_sign_nibble(const Form *form, uint64 magnitude, uint64 word, uint64 *bad)
{
	*bad |= ~form->good_signs >> (word & 0xF) & 1;
	return apply_sign(magnitude, MINUS_SIGNS >> (word & 0xF) & 1);
}

static inline uint64
read_packed(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return apply_sign_nibble(form, read_nibbles(form, end, word >> 4, bad), word, bad);
}

/* Up to 16 bytes, as long as the value has no more than 18 digits. */
static inline uint64
read_long_packed(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	uint64 high = word_before(end - 8) & form->masks[1];
	uint64 magnitude = read_nibbles(form, end, high, bad) * UINT64CONST(1000000000000000) +
					   read_nibbles(form, end, word >> 4, bad);

	*bad |= high >> 12;
	return apply_sign_nibble(form, magnitude, word, bad);
}

/* The same for eight digits of a byte each. Adding 0x76 sets the top bit of one that is above 9. */
static inline uint64
read_digit_bytes(uint64 digits, uint64 *bad)
{
	*bad |= (digits | (digits + UINT64CONST(0x7676767676767676))) & UINT64CONST(0x8080808080808080);
	digits -= (digits >> 8 & UINT64CONST(0x00FF00FF00FF00FF)) * (256 - 10);
	digits -= (digits >> 16 & UINT64CONST(0x0000FFFF0000FFFF)) * (65536 - 100);
	return digits - (digits >> 32) * (UINT64CONST(4294967296) - 10000);
}

static inline uint64
read_zoned_words(const Form *form, const uint8 *end, uint64 word, uint64 *bad, int words)
{
	uint64 last = form->table[word & 0xFF];
	uint64 digits = ((word ^ form->zeros) & form->masks[0] & ~UINT64CONST(0xFF)) | (last & 0xF);
	uint64 magnitude = read_digit_bytes(digits, bad);

	if (words > 1)
		magnitude += read_digit_bytes((word_before(end - 8) ^ form->zeros) & form->masks[1], bad) *
					 100000000;
	if (words > 2)
	{
		digits = (word_before(end - 16) ^ form->zeros) & form->masks[2];
		magnitude += read_digit_bytes(digits, bad) * UINT64CONST(10000000000000000);
		*bad |= digits >> 16;
	}
	*bad |= last & ZONED_BAD;
	return apply_sign(magnitude, (last & ZONED_MINUS) != 0);
}

static inline uint64
read_zoned_8(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return read_zoned_words(form, end, word, bad, 1);
}

static inline uint64
read_zoned_16(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return read_zoned_words(form, end, word, bad, 2);
}

static inline uint64
read_zoned_24(const Form *form, const uint8 *end, uint64 word, uint64 *bad)
{
	return read_zoned_words(form, end, word, bad, 3);
}

static pg_attribute_always_inline void
load_numbers(const ObsIntLoader *loader, const uint8 *const *records, int count, int64 *ints,
			 uint8 *cells, ReadNumber read)
{
	const ObsIntLoader self = *loader;
	int length = self.field->length;
	int field_end = self.field->offset + length;
	const Form form = {
		{low_bytes_mask(length), low_bytes_mask(length - 8), low_bytes_mask(length - 16)},
		8 * Max(8 - length, 0),
		self.good_signs,
		UINT64CONST(0x0101010101010101) * (self.field->form.ebcdic ? 0xF0 : '0'),
		self.table,
	};

	for (int i = 0; i < count; i++)
	{
		const uint8 *end = records[i] + field_end;
		uint64 word = word_before(end) & form.masks[0];
		uint64 bad = 0;
		uint64 number = read(&form, end, word, &bad) + (uint64) self.bias;
		unsigned unsure = (bad != 0) | (number - (uint64) self.min > self.span);

		ints[i] = (int64) number;
		cells[i] = word == self.null_word ? self.null_cell : unsure * OBS_CELL_UNSURE;
	}
}

#define KERNEL(name, read)                                                                         \
	static void name(const ObsIntLoader *loader, const uint8 *const *records, int count,           \
					 int64 *ints, uint8 *cells)                                                    \
	{                                                                                              \
		load_numbers(loader, records, count, ints, cells, read);                                   \
	}

KERNEL(load_signed, read_signed)
KERNEL(load_unsigned, read_unsigned)
KERNEL(load_signed_little, read_signed_little)
KERNEL(load_unsigned_little, read_unsigned_little)
KERNEL(load_bcd, read_nibbles)
KERNEL(load_packed, read_packed)
KERNEL(load_long_packed, read_long_packed)
KERNEL(load_zoned_8, read_zoned_8)
KERNEL(load_zoned_16, read_zoned_16)
KERNEL(load_zoned_24, read_zoned_24)

/* The tables come from the complete rules, so that the two cannot disagree about a sign. */
static void
learn_signs(ObsIntLoader *loader)
{
	const ObsField *field = loader->field;
	ObsDecimal value;
	bool negative;

	for (unsigned nibble = 0; nibble < 16; nibble++)
		if (obs_sign_nibble_decode(nibble, &field->form, &negative) == OBS_OK)
			loader->good_signs |= 1u << nibble;

	if (field->syntax->number->kernel != OBS_KERNEL_ZONED)
		return;
	loader->table = palloc(256);
	for (int byte = 0; byte < 256; byte++)
	{
		/* The byte is tried after the digit 1, since a minus zero would decode with no sign. */
		uint8 digits[2] = {field->form.ebcdic ? 0xF1 : '1', (uint8) byte};

		if (obs_zoned_decode(digits, 2, &field->form, &value) != OBS_OK)
			loader->table[byte] = ZONED_BAD;
		else
			loader->table[byte] = value.digits[1] | (value.negative ? ZONED_MINUS : 0);
	}
}

static ObsIntKernel
kernel_for(const ObsField *field)
{
	static const ObsIntKernel binary[2][2] = {{load_signed, load_unsigned},
											  {load_signed_little, load_unsigned_little}};
	static const ObsIntKernel zoned[3] = {load_zoned_8, load_zoned_16, load_zoned_24};
	bool is_unsigned = field->form.sign == OBS_SIGN_UNSIGNED;
	int words = (field->length + 7) / 8;

	switch (field->syntax->number->kernel)
	{
		case OBS_KERNEL_BINARY:
			return words == 1 ? binary[field->form.little_endian][is_unsigned] : NULL;
		case OBS_KERNEL_PACKED:
			return words == 1 ? load_packed : words == 2 ? load_long_packed : NULL;
		case OBS_KERNEL_BCD:
			return words == 1 ? load_bcd : NULL;
		case OBS_KERNEL_ZONED:
			return words <= 3 && (is_unsigned || field->form.sign == OBS_SIGN_TRAILING)
					   ? zoned[words - 1]
					   : NULL;
		case OBS_KERNEL_NONE:
			break;
	}
	return NULL;
}

void
obs_choose_number_kernel(ObsIntLoader *loader)
{
	const ObsField *field = loader->field;

	loader->kernel = kernel_for(field);
	learn_signs(loader);

	/* With no null-equivalent to look for, look for a rare word and be unsure of that. */
	loader->null_word = UINT64CONST(0x8181818181818181);
	loader->null_cell = OBS_CELL_UNSURE;
	if (field->length <= 8 && field->nulls.count > 0 && field->nulls.items[0].bytes)
	{
		loader->null_word =
			(uint64) obs_load_unsigned(field->nulls.items[0].bytes, field->length, false);
		loader->null_cell = obs_null_cell(field);
		loader->nulls_known = 1;
	}
	if (loader->kernel && obs_use_avx2())
		obs_choose_avx2_number_kernel(loader);
}
