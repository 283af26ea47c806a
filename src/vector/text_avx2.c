/*
 * text_avx2.c
 *		The batch decoder for text that trims and translates 32 bytes at a time.
 *
 * A shuffle looks up a byte's low nibble in a row of 16, and gives zero if the byte is negative. So
 * we subtract 16 again and again, with saturation, and look up in one row after another: a byte
 * meets every row up to its own. Each row holds its difference (XOR) from the one before, and the
 * differences add up to the byte's own row. The upper half of the code page is a second such run.
 */
#include "postgres.h"

#include "vector/text.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt")))
#define BLOCK 32

/* Control characters are left out of the table, which saves looking in their rows. */
#define FIRST_EBCDIC_ROW 4
#define FIRST_ASCII_ROW 2

static pg_attribute_always_inline AVX2 __m256i
look_up(const ObsTextLoader *loader, __m256i bytes, int first_row, int end_row)
{
	__m256i result = _mm256_setzero_si256();

#pragma GCC unroll 8
	for (int row = first_row; row < end_row; row++)
	{
		__m256i entries =
			_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *) loader->rows[row]));
		__m256i index = _mm256_subs_epi8(bytes, _mm256_set1_epi8((char) (row % 8 * 16)));

		result = _mm256_xor_si256(result, _mm256_shuffle_epi8(entries, index));
	}
	return result;
}

/* Stores a block in ASCII, and gives a bit for each byte that has no such character. */
static pg_attribute_always_inline AVX2 uint32
translate(const ObsTextLoader *loader, __m256i bytes, bool ebcdic, char *text)
{
	__m256i result = look_up(loader, bytes, ebcdic ? FIRST_EBCDIC_ROW : FIRST_ASCII_ROW, 8);

	if (ebcdic)
		result = _mm256_xor_si256(
			result, look_up(loader, _mm256_xor_si256(bytes, _mm256_set1_epi8(-128)), 8, 16));
	_mm256_storeu_si256((__m256i *) text, result);
	return (uint32) _mm256_movemask_epi8(_mm256_cmpeq_epi8(result, _mm256_setzero_si256()));
}

static pg_attribute_always_inline AVX2 __m256i
load_block(const uint8 *bytes)
{
	return _mm256_loadu_si256((const __m256i *) bytes);
}

/* How many of a block's first "length" bytes are left without their padding. */
static pg_attribute_always_inline AVX2 int
trim_block(__m256i bytes, int length, __m256i padding)
{
	__m256i padded = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, padding),
									 _mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));

	return BLOCK - (int) _lzcnt_u32(_bzhi_u32(~(uint32) _mm256_movemask_epi8(padded), length));
}

static pg_attribute_always_inline AVX2 char *
load_short(const ObsTextLoader *loader, const uint8 *const *records, int count, char *memory,
		   Datum *datums, uint8 *cells, bool ebcdic)
{
	int offset = loader->field->offset;
	int field_length = loader->field->length;
	__m256i padding = _mm256_set1_epi8((char) loader->padding);

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + offset;
		__m256i block = load_block(bytes);
		int length = trim_block(block, field_length, padding);
		uint32 unmapped = _bzhi_u32(translate(loader, block, ebcdic, memory + VARHDRSZ), length);

		memory =
			obs_finish_text(loader, bytes, length, unmapped == 0, memory, &datums[i], &cells[i]);
	}
	return memory;
}

static pg_attribute_always_inline AVX2 int
trim_blocks(const uint8 *bytes, int length, __m256i padding)
{
	for (int start = (length - 1) / BLOCK * BLOCK; start >= 0; length = start, start -= BLOCK)
	{
		int kept = trim_block(load_block(bytes + start), length - start, padding);

		if (kept > 0)
			return start + kept;
	}
	return 0;
}

static pg_attribute_always_inline AVX2 char *
load_any(const ObsTextLoader *loader, const uint8 *const *records, int count, char *memory,
		 Datum *datums, uint8 *cells, bool ebcdic)
{
	const ObsField *field = loader->field;
	int prefix = obs_syntax_prefix(field->syntax);
	__m256i padding = _mm256_set1_epi8((char) loader->padding);

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + field->offset;
		int length = prefix > 0 ? obs_counted_length(field, bytes)
								: trim_blocks(bytes, field->length, padding);
		uint32 unmapped = 0;

		for (int start = 0; start < length; start += BLOCK)
			unmapped |= _bzhi_u32(translate(loader, load_block(bytes + prefix + start), ebcdic,
											memory + VARHDRSZ + start),
								  Min(length - start, BLOCK));
		memory =
			obs_finish_text(loader, bytes, length, unmapped == 0, memory, &datums[i], &cells[i]);
	}
	return memory;
}

#define KERNEL(name, load, ebcdic)                                                                 \
	static AVX2 char *name(const ObsTextLoader *loader, const uint8 *const *records, int count,    \
						   char *memory, Datum *datums, uint8 *cells)                              \
	{                                                                                              \
		return load(loader, records, count, memory, datums, cells, ebcdic);                        \
	}

KERNEL(load_short_ascii, load_short, false)
KERNEL(load_short_ebcdic, load_short, true)
KERNEL(load_any_ascii, load_any, false)
KERNEL(load_any_ebcdic, load_any, true)

void
obs_choose_avx2_text_kernel(ObsTextLoader *loader)
{
	const ObsCharset *charset = loader->field->charset;
	int first_row = charset->ebcdic ? FIRST_EBCDIC_ROW : FIRST_ASCII_ROW;

	for (int byte = first_row * 16; byte < 256; byte++)
	{
		int row = byte / 16;

		loader->rows[row][byte % 16] =
			charset->ascii[byte] ^ (row == first_row || row == 8 ? 0 : charset->ascii[byte - 16]);
	}
	if (!loader->counted && loader->field->length <= BLOCK)
		loader->kernel = charset->ebcdic ? load_short_ebcdic : load_short_ascii;
	else
		loader->kernel = charset->ebcdic ? load_any_ebcdic : load_any_ascii;
}

#else

void
obs_choose_avx2_text_kernel(ObsTextLoader *loader)
{
}

#endif
