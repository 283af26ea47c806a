/*
 * strings_avx2.c
 *		The batch decoder for text that trims and translates 32 bytes at a time.
 *
 * A shuffle looks up a byte's low nibble in a row of 16, and gives zero if the byte is negative.
 *
 * Letters and digits come in runs, so most text needs only a number added, which depends on the
 * byte's row. A block that has another character is then looked up in the whole of an EBCDIC page.
 * For that we subtract 16 again and again, with saturation, and look in one row after another: a
 * byte meets every row up to its own. Each row holds its difference (XOR) from the one before, and
 * the differences add up to the byte's own row. The upper half of the page is a second such run.
 */
#include "postgres.h"

#include "pg/compat/avx2.h"
#include "pg/kernel/strings.h"

#ifdef OBS_AVX2

#define BLOCK 32

/* Control characters are left out of the table, which saves looking in their rows. */
#define FIRST_ROW 4

/* The loader's ObsTextRuns, in registers */
typedef struct Runs
{
	__m256i addends;
	__m256i row_bits;
	__m256i column_bits;
} Runs;

static OBS_AVX2_INLINE Runs
load_runs(const ObsTextLoader *loader)
{
	return (Runs){obs_load_twice(loader->runs.addends), obs_load_twice(loader->runs.row_bits),
				  obs_load_twice(loader->runs.column_bits)};
}

static OBS_AVX2_INLINE uint32
zero_bytes(__m256i bytes)
{
	return (uint32) _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

static OBS_AVX2_INLINE __m256i
look_up(const ObsTextLoader *loader, __m256i bytes, int first_row, int end_row)
{
	__m256i result = _mm256_setzero_si256();

#pragma GCC unroll 8
	for (int row = first_row; row < end_row; row++)
	{
		result ^= _mm256_shuffle_epi8(obs_load_twice(loader->rows[row]), bytes);
		bytes = _mm256_subs_epi8(bytes, _mm256_set1_epi8(16));
	}
	return result;
}

/* Stores a block in ASCII. False if one of its first "length" bytes has no such character. */
static OBS_AVX2_INLINE bool
translate(const ObsTextLoader *loader, const Runs *runs, __m256i bytes, int length, char *text)
{
	__m256i rows = _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(0xF);
	__m256i in_run = _mm256_shuffle_epi8(runs->row_bits, rows) &
					 _mm256_shuffle_epi8(runs->column_bits, bytes & _mm256_set1_epi8(0xF));

	_mm256_storeu_si256((__m256i *) text,
						_mm256_add_epi8(bytes, _mm256_shuffle_epi8(runs->addends, rows)));
	if (likely(_bzhi_u32(zero_bytes(in_run), length) == 0))
		return true;

	__m256i result =
		look_up(loader, _mm256_subs_epi8(bytes, _mm256_set1_epi8(16 * FIRST_ROW)), FIRST_ROW, 8) ^
		look_up(loader, bytes ^ _mm256_set1_epi8(-128), 8, 16);

	_mm256_storeu_si256((__m256i *) text, result);
	return _bzhi_u32(zero_bytes(result), length) == 0;
}

static OBS_AVX2_INLINE __m256i
load_block(const uint8 *bytes)
{
	return _mm256_loadu_si256((const __m256i *) bytes);
}

/* How many of a block's first "length" bytes are left without their padding. */
static OBS_AVX2_INLINE int
trim_block(__m256i bytes, int length, __m256i padding)
{
	__m256i padded = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, padding),
									 _mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));

	return BLOCK - (int) _lzcnt_u32(_bzhi_u32(~(uint32) _mm256_movemask_epi8(padded), length));
}

static OBS_AVX2 char *
load_short(const ObsTextLoader *loader, const uint8 *const *records, int count, char *memory,
		   Datum *datums, uint8 *cells)
{
	const Runs runs = load_runs(loader);
	int offset = loader->field->offset;
	int field_length = loader->field->length;
	__m256i padding = _mm256_set1_epi8((char) loader->padding);

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + offset;
		__m256i block = load_block(bytes);
		int length = trim_block(block, field_length, padding);
		bool ascii = translate(loader, &runs, block, length, memory + VARHDRSZ);

		memory = obs_finish_text(loader, bytes, length, ascii, memory, &datums[i], &cells[i]);
	}
	return memory;
}

static OBS_AVX2 void
judge_short(const ObsTextLoader *loader, const uint8 *const *records, int count, uint8 *cells)
{
	int offset = loader->field->offset;
	int field_length = loader->field->length;
	__m256i padding = _mm256_set1_epi8((char) loader->padding);
	__m256i least = _mm256_set1_epi8(-1);

	/* Usually no field of the batch has a zero byte at all. */
	for (int i = 0; i < count; i++)
		least = _mm256_min_epu8(least, load_block(records[i] + offset));
	if (_bzhi_u32(zero_bytes(least), field_length) == 0)
	{
		memset(cells, OBS_CELL_VALUE, count);
		return;
	}

	for (int i = 0; i < count; i++)
	{
		__m256i block = load_block(records[i] + offset);

		cells[i] = (_bzhi_u32(zero_bytes(block), trim_block(block, field_length, padding)) != 0) *
				   OBS_CELL_UNSURE;
	}
}

static OBS_AVX2_INLINE int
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

static OBS_AVX2 char *
load_any(const ObsTextLoader *loader, const uint8 *const *records, int count, char *memory,
		 Datum *datums, uint8 *cells)
{
	const Runs runs = load_runs(loader);
	const ObsField *field = loader->field;
	int prefix = obs_syntax_prefix(field->syntax);
	__m256i padding = _mm256_set1_epi8((char) loader->padding);

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + field->offset;
		int length = prefix > 0 ? obs_counted_length(field, bytes)
								: trim_blocks(bytes, field->length, padding);
		bool ascii = true;

		for (int start = 0; start < length; start += BLOCK)
			ascii &= translate(loader, &runs, load_block(bytes + prefix + start),
							   Min(length - start, BLOCK), memory + VARHDRSZ + start);
		memory = obs_finish_text(loader, bytes, length, ascii, memory, &datums[i], &cells[i]);
	}
	return memory;
}

/*
 * Fills in the runs. Each of the eight bits stands for one row of the code page. That is just
 * enough for EBCDIC: the blank, three rows of lower case, three of upper case, and the digits.
 */
static void
find_runs(const ObsCharset *charset, ObsTextRuns *runs)
{
	static const uint8 ebcdic_starts[8] = {0x40, 0x81, 0x91, 0xA2, 0xC1, 0xD1, 0xE2, 0xF0};

	for (int bit = 0; bit < 8; bit++)
	{
		int start = charset->ebcdic ? ebcdic_starts[bit] : 16 * bit + 9;
		int row = start / 16;

		runs->addends[row] = charset->ascii[start] - start;
		runs->row_bits[row] = 1 << bit;
		for (int byte = 16 * row; byte < 16 * row + 16; byte++)
			if (charset->ascii[byte] != 0 &&
				charset->ascii[byte] == (uint8) (byte + runs->addends[row]))
				runs->column_bits[byte % 16] |= 1 << bit;
	}
}

void
obs_choose_avx2_text_kernel(ObsTextLoader *loader)
{
	const ObsCharset *charset = loader->field->charset;

	find_runs(charset, &loader->runs);
	for (int byte = FIRST_ROW * 16; byte < 256; byte++)
	{
		int row = byte / 16;

		loader->rows[row][byte % 16] =
			charset->ascii[byte] ^ (row == FIRST_ROW || row == 8 ? 0 : charset->ascii[byte - 16]);
	}
	loader->kernel = !loader->counted && loader->field->length <= BLOCK ? load_short : load_any;
	if (loader->judge && loader->field->length <= BLOCK)
		loader->judge = judge_short;
}

#else

void
obs_choose_avx2_text_kernel(ObsTextLoader *loader)
{
}

#endif
