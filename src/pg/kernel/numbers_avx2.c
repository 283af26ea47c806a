/*
 * numbers_avx2.c
 *		Batch decoders for the commonest numbers, four records at a time.
 *
 * Each 64-bit lane holds a word of one record's field, with the last byte lowest. The decoders
 * of numbers.c take the records that are left over.
 */
#include "postgres.h"

#include "core/codec/number.h"
#include "pg/compat/avx2.h"
#include "pg/kernel/ints.h"

#ifdef OBS_AVX2

#define WORDS 3

/* In the table of sign nibbles. Nibble 0 is no sign, so looking up a lane's other bytes gives 0. */
#define SIGN_PLUS 1
#define SIGN_MINUS 2

typedef struct Form
{
	__m256i orders[WORDS]; /* shuffles that reverse a word, and clear what is not the field's */
	__m256i signs;
	__m256i sign_bit; /* of a binary number */
	const uint8 *const *records;
	int end;
} Form;

/* Reads four numbers whose last words are "word". Makes the lanes of *bad nonzero if unsure. */
typedef __m256i (*ReadNumbers)(const Form *form, __m256i word, __m256i *bad);

static OBS_AVX2_INLINE int64
load_word(const uint8 *bytes)
{
	int64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* Word number "index", counted back from the field's end. */
static OBS_AVX2_INLINE __m256i
load_words(const Form *form, int index)
{
	const uint8 *const *records = form->records;
	int start = form->end - 8 * (index + 1);
	__m256i words =
		_mm256_setr_epi64x(load_word(records[0] + start), load_word(records[1] + start),
						   load_word(records[2] + start), load_word(records[3] + start));

	return _mm256_shuffle_epi8(words, form->orders[index]);
}

static OBS_AVX2_INLINE __m256i
read_binary(const Form *form, __m256i word, __m256i *bad)
{
	return _mm256_sub_epi64(word ^ form->sign_bit, form->sign_bit);
}

static OBS_AVX2_INLINE __m256i
above_nine(__m256i digits)
{
	return _mm256_subs_epu8(digits, _mm256_set1_epi8(9));
}

static OBS_AVX2_INLINE __m256i
times(__m256i small, int factor)
{
	return _mm256_mul_epu32(small, _mm256_set1_epi64x(factor));
}

/* The number whose eight bytes are digits in "base", 10 or 100. */
static OBS_AVX2_INLINE __m256i
join_digits(__m256i digits, int base)
{
	__m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16((short) (base << 8 | 1)));
	__m256i halves = _mm256_madd_epi16(pairs, _mm256_set1_epi32(base * base << 16 | 1));

	return times(_mm256_srli_epi64(halves, 32), base * base * base * base) +
		   (halves & _mm256_set1_epi64x(PG_UINT32_MAX));
}

static OBS_AVX2_INLINE __m256i
apply_sign(const Form *form, __m256i magnitude, __m256i nibble, __m256i *bad)
{
	__m256i sign = _mm256_shuffle_epi8(form->signs, nibble & _mm256_set1_epi64x(0xF));
	__m256i minus = _mm256_cmpeq_epi64(sign, _mm256_set1_epi64x(SIGN_MINUS));

	*bad |= _mm256_cmpeq_epi64(sign, _mm256_setzero_si256());
	return (magnitude ^ minus) - minus;
}

static OBS_AVX2_INLINE __m256i
read_packed(const Form *form, __m256i word, __m256i *bad)
{
	static const uint8 times_ten[16] = {0, 10, 20, 30, 40, 50, 60, 70, 80, 90};
	__m256i nibbles = _mm256_srli_epi64(word, 4);
	__m256i ones = nibbles & _mm256_set1_epi8(0xF);
	__m256i tens = _mm256_srli_epi64(word, 8) & _mm256_set1_epi8(0xF);

	*bad = above_nine(_mm256_max_epu8(ones, tens));
	return apply_sign(
		form,
		join_digits(_mm256_add_epi8(ones, _mm256_shuffle_epi8(obs_load_twice(times_ten), tens)),
					100),
		word, bad);
}

/* Takes the zones from EBCDIC digits. The shuffle has a negative byte where there is no digit. */
static OBS_AVX2_INLINE __m256i
zoned_digits(const Form *form, __m256i word, int index, __m256i *bad)
{
	__m256i present = _mm256_cmpgt_epi8(form->orders[index], _mm256_set1_epi8(-1));
	__m256i digits = word ^ (present & _mm256_set1_epi8((char) 0xF0));

	*bad |= above_nine(digits);
	return digits;
}

static OBS_AVX2_INLINE __m256i
read_zoned_words(const Form *form, __m256i word, __m256i *bad, int words)
{
	__m256i magnitude =
		join_digits(zoned_digits(form, word | _mm256_set1_epi64x(0xF0), 0, bad), 10);

	if (words > 1)
		magnitude +=
			times(join_digits(zoned_digits(form, load_words(form, 1), 1, bad), 10), 100000000);
	/* Beyond 16 digits, only zeros are usual. */
	if (words > 2)
	{
		__m256i highest = zoned_digits(form, load_words(form, 2), 2, bad);

		*bad |= highest;
	}
	return apply_sign(form, magnitude, _mm256_srli_epi64(word, 4), bad);
}

static OBS_AVX2_INLINE __m256i
read_zoned_8(const Form *form, __m256i word, __m256i *bad)
{
	return read_zoned_words(form, word, bad, 1);
}

static OBS_AVX2_INLINE __m256i
read_zoned_16(const Form *form, __m256i word, __m256i *bad)
{
	return read_zoned_words(form, word, bad, 2);
}

static OBS_AVX2_INLINE __m256i
read_zoned_24(const Form *form, __m256i word, __m256i *bad)
{
	return read_zoned_words(form, word, bad, 3);
}

/* A bit for each lane that is all ones. */
static OBS_AVX2_INLINE unsigned
lane_bits(__m256i lanes)
{
	return (unsigned) _mm256_movemask_pd(_mm256_castsi256_pd(lanes));
}

typedef enum Work
{
	ONLY_JUDGE,
	CONVERT,
	CONVERT_AND_LIMIT, /* adds the bias, and checks the column's range */
} Work;

static OBS_AVX2_INLINE void
load_numbers(const ObsIntLoader *loader, const uint8 *const *records, int count, int64 *ints,
			 uint8 *cells, ReadNumbers read, Work work)
{
	const ObsField *field = loader->field;
	const __m256i zero = _mm256_setzero_si256();
	const __m256i bias = _mm256_set1_epi64x(loader->bias);
	const __m256i min = _mm256_set1_epi64x(loader->min);
	const __m256i max = _mm256_set1_epi64x((int64) ((uint64) loader->min + loader->span));
	const __m256i null_word = _mm256_set1_epi64x((int64) loader->null_word);
	const uint8(*lane_cells)[1 << OBS_LANES][OBS_LANES] = loader->lane_cells;
	Form form = {
		.orders = {obs_load_twice(loader->shuffles[0]), obs_load_twice(loader->shuffles[1]),
				   obs_load_twice(loader->shuffles[2])},
		.signs = obs_load_twice(loader->shuffles[WORDS]),
		.sign_bit = _mm256_set1_epi64x(
			field->form.sign == OBS_SIGN_UNSIGNED
				? 0
				: (int64) (UINT64CONST(0x80) << 8 * (Min(field->length, 8) - 1))),
		.end = field->offset + field->length,
	};

	for (int64 i = 0; i < count; i += OBS_LANES)
	{
		form.records = records + i;

		__m256i word = load_words(&form, 0);
		__m256i bad = zero;
		__m256i numbers = read(&form, word, &bad);

		if (work == CONVERT_AND_LIMIT)
		{
			numbers = _mm256_add_epi64(numbers, bias);
			bad |= _mm256_cmpgt_epi64(min, numbers) | _mm256_cmpgt_epi64(numbers, max);
		}
		if (work != ONLY_JUDGE)
			_mm256_storeu_si256((__m256i *) &ints[i], numbers);
		memcpy(&cells[i],
			   lane_cells[lane_bits(_mm256_cmpeq_epi64(word, null_word))]
						 [lane_bits(_mm256_cmpeq_epi64(bad, zero))],
			   OBS_LANES);
	}
}

#define KERNEL(name, read)                                                                         \
	static OBS_AVX2 void name(const ObsIntLoader *loader, const uint8 *const *records, int count,  \
							  int64 *ints, uint8 *cells)                                           \
	{                                                                                              \
		if (!loader->always_in_range)                                                              \
			load_numbers(loader, records, count, ints, cells, read, CONVERT_AND_LIMIT);            \
		else if (loader->only_verdicts)                                                            \
			load_numbers(loader, records, count, ints, cells, read, ONLY_JUDGE);                   \
		else                                                                                       \
			load_numbers(loader, records, count, ints, cells, read, CONVERT);                      \
	}

KERNEL(load_binary_avx2, read_binary)
KERNEL(load_packed_avx2, read_packed)
KERNEL(load_zoned_8_avx2, read_zoned_8)
KERNEL(load_zoned_16_avx2, read_zoned_16)
KERNEL(load_zoned_24_avx2, read_zoned_24)

static ObsIntKernel
kernel_for(const ObsField *field)
{
	int length = field->length;

	switch (field->syntax->number->kernel)
	{
		case OBS_KERNEL_BINARY:
			return field->form.little_endian ||
						   (length == 8 && field->form.sign == OBS_SIGN_UNSIGNED)
					   ? NULL
					   : load_binary_avx2;
		case OBS_KERNEL_PACKED:
			return length <= 8 ? load_packed_avx2 : NULL;
		case OBS_KERNEL_ZONED:
			/*
			 * This kernel is sure of 16 digits at most. An amount of 17 or 18 digits may well use
			 * them all, whereas a longer field is usually a journal's counter, with zeros in front.
			 */
			if (!field->form.ebcdic || length == 17 || length == 18)
				return NULL;
			return length <= 8	  ? load_zoned_8_avx2
				   : length <= 16 ? load_zoned_16_avx2
								  : load_zoned_24_avx2;
		case OBS_KERNEL_BCD:
		case OBS_KERNEL_NONE:
			break;
	}
	return NULL;
}

/* True if the column takes every number that the field can hold, as it is. */
static bool
is_always_in_range(const ObsIntLoader *loader)
{
	const ObsField *field = loader->field;
	ObsNumberKernel kind = field->syntax->number->kernel;
	int128 most = 1;
	int128 least;

	if (kind == OBS_KERNEL_BINARY)
	{
		most <<= 8 * field->length - (field->form.sign != OBS_SIGN_UNSIGNED);
		least = field->form.sign == OBS_SIGN_UNSIGNED ? 0 : -most;
	}
	else
	{
		for (int digits = kind == OBS_KERNEL_PACKED ? 2 * field->length - 1
													: Min(field->length, 16);
			 digits > 0; digits--)
			most *= 10;
		least = 1 - most;
	}
	return loader->bias == 0 && least >= loader->min &&
		   most - 1 <= (int128) loader->min + loader->span;
}

void
obs_choose_avx2_number_kernel(ObsIntLoader *loader)
{
	const ObsField *field = loader->field;
	bool negative;

	if ((loader->lanes_kernel = kernel_for(field)) == NULL)
		return;
	loader->always_in_range = is_always_in_range(loader);
	for (int nulls = 0; nulls < 1 << OBS_LANES; nulls++)
		for (int goods = 0; goods < 1 << OBS_LANES; goods++)
			for (int lane = 0; lane < OBS_LANES; lane++)
				loader->lane_cells[nulls][goods][lane] = nulls >> lane & 1	 ? loader->null_cell
														 : goods >> lane & 1 ? OBS_CELL_VALUE
																			 : OBS_CELL_UNSURE;
	for (int byte = 0; byte < 16; byte++)
	{
		for (int word = 0; word < WORDS; word++)
			loader->shuffles[word][byte] = 8 * word + byte % 8 < field->length ? byte ^ 7 : 0x80;
		if (obs_sign_nibble_decode(byte, &field->form, &negative) == OBS_OK)
			loader->shuffles[WORDS][byte] = negative ? SIGN_MINUS : SIGN_PLUS;
	}
}

#else

void
obs_choose_avx2_number_kernel(ObsIntLoader *loader)
{
}

#endif
