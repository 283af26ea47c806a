/*
 * numeric.c
 *		PostgreSQL's numeric, built and read without going through text.
 *
 * After the varlena header comes a 16-bit word with the sign and the display scale, then (in the
 * long form only) a 16-bit weight, then groups of four decimal digits in 16 bits each, with no zero
 * group at either end. The first group counts in units of 10000^weight. We build the very bytes
 * that numeric_in would, which is the short form whenever it fits.
 */
#include "postgres.h"

#include "common/int.h"
#include "port/pg_bitutils.h"

#include "pg/compat/avx2.h"
#include "pg/compat/compat.h"
#include "pg/value/numeric.h"

#define FORM_MASK 0xC000
#define LONG_NEGATIVE 0x4000
#define LONG_SCALE_MASK 0x3FFF
#define SHORT_FORM 0x8000
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_SHIFT 7
#define SHORT_MAX 63 /* for the scale, and for the weight in 7 bits of two's complement */
#define SHORT_WEIGHT_MASK 0x7F
#define SPECIAL_NAN 0xC000
#define SPECIAL_INFINITY 0xD000
#define SPECIAL_MINUS_INFINITY 0xF000

StaticAssertDecl(OBS_SMALL_NUMERIC_MAX_SCALE <= SHORT_MAX, "a small numeric has the short form");

static const int group_places[4] = {1000, 100, 10, 1};

static inline uint16
short_header(bool negative, int display_scale, int weight)
{
	return SHORT_FORM | (negative ? SHORT_NEGATIVE : 0) | display_scale << SHORT_SCALE_SHIFT |
		   (weight & SHORT_WEIGHT_MASK);
}

/* Zeros to put after the digits, so that the decimal point falls between two groups. */
static inline int
padding_for(int scale)
{
	return -scale & 3;
}

static Size
size_for(const ObsDecimal *value)
{
	return VARHDRSZ + sizeof(uint16) * (2 + (value->ndigits + 6) / 4);
}

static void
build(const ObsDecimal *value, int display_scale, char *memory)
{
	uint16 *words = (uint16 *) (memory + VARHDRSZ);
	int padding = padding_for(value->scale);
	int ngroups = value->ndigits == 0 ? 0 : (value->ndigits + padding + 3) / 4;
	int lead = 4 * ngroups - padding - value->ndigits;
	int weight = ngroups == 0 ? 0 : ngroups - 1 - (value->scale + padding) / 4;

	if (value->kind == OBS_NAN)
		*words++ = SPECIAL_NAN;
	else if (value->kind == OBS_INFINITE)
		*words++ = value->negative ? SPECIAL_MINUS_INFINITY : SPECIAL_INFINITY;
	else if (display_scale <= SHORT_MAX && weight <= SHORT_MAX && weight >= -SHORT_MAX - 1)
		*words++ = short_header(value->negative, display_scale, weight);
	else
	{
		*words++ = (value->negative ? LONG_NEGATIVE : 0) | display_scale;
		*words++ = (uint16) weight;
	}

	memset(words, 0, ngroups * sizeof(uint16));
	for (int i = 0; i < value->ndigits; i++)
		words[(lead + i) / 4] += value->digits[i] * group_places[(lead + i) % 4];
	while (ngroups > 0 && words[ngroups - 1] == 0)
		ngroups--;
	SET_VARSIZE(memory, (char *) (words + ngroups) - memory);
}

Datum
obs_numeric_from_decimal(const ObsDecimal *value, int display_scale)
{
	char *memory = palloc(size_for(value));

	build(value, display_scale, memory);
	return PointerGetDatum(memory);
}

static pg_noinline void
build_large_int(int64 number, int scale, int display_scale, char *memory)
{
	ObsDecimal value;

	obs_decimal_from_int64(&value, number);
	value.scale = scale;
	build(&value, display_scale, memory);
}

/* What the numerics of one column have in common */
typedef struct Shape
{
	int scale;
	int display_scale;
	uint64 factor;	/* that puts the point between two groups */
	uint64 limit;	/* of the magnitudes that then fit four groups */
	int top_weight; /* of the first of the four */
	uint16 plus_header;
} Shape;

/*
 * Splits the number into four groups of four digits, kept in one word with the first in the low
 * bits. Counting zero bits at each end then finds the leading and trailing zero groups with no
 * branch.
 */
static inline void
build_int(const Shape *shape, int64 number, char *memory)
{
	uint64 minus = (uint64) (number >> 63);
	uint64 magnitude = ((uint64) number ^ minus) - minus;

	if (unlikely(magnitude >= shape->limit))
	{
		build_large_int(number, shape->scale, shape->display_scale, memory);
		return;
	}
	magnitude *= shape->factor;

	uint64 high = magnitude / 100000000;
	uint64 low = magnitude - high * 100000000;
	uint64 firsts = (uint32) high / 10000 | (uint64) ((uint32) low / 10000) << 32;
	uint64 groups = firsts | ((high | low << 32) - firsts * 10000) << 16;
	int lead = pg_rightmost_one_pos64(groups | UINT64CONST(1) << 63) / 16;
	int last = pg_leftmost_one_pos64(groups | 1) / 16;
	int nonzero = -(groups != 0);
	uint16 header = shape->plus_header | (minus & SHORT_NEGATIVE) |
					((shape->top_weight - lead) & SHORT_WEIGHT_MASK & nonzero);

	groups >>= 16 * lead;
#ifdef WORDS_BIGENDIAN
	groups =
		groups << 48 | (groups & 0xFFFF0000) << 16 | (groups >> 16 & 0xFFFF0000) | groups >> 48;
#endif
	SET_VARSIZE(memory, VARHDRSZ + sizeof(uint16) * (1 + ((last - lead + 1) & nonzero)));
	memcpy(memory + VARHDRSZ, &header, sizeof(header));
	memcpy(memory + VARHDRSZ + sizeof(header), &groups, sizeof(groups));
}

#ifdef OBS_AVX2

#define EACH(number) _mm256_set1_epi64x((int64) (number))

/* Splits lanes below 10^16 into their four groups. Division is by multiplying with a reciprocal. */
static OBS_AVX2_INLINE __m256i
split_groups(__m256i magnitude)
{
	/* From the upper 32 bits, the quotient by 10^8 is right or one short. */
	__m256i high = _mm256_srli_epi64(_mm256_mul_epu32(_mm256_srli_epi64(magnitude, 22),
													  EACH((UINT64CONST(1) << 58) / 100000000)),
									 36);
	__m256i low = magnitude - _mm256_mul_epu32(high, EACH(100000000));
	__m256i one_short = _mm256_cmpgt_epi32(low, EACH(100000000 - 1));

	high = _mm256_sub_epi32(high, one_short);
	low -= one_short & EACH(100000000);

	__m256i reciprocal = EACH((UINT64CONST(1) << 45) / 10000 + 1);
	__m256i firsts =
		_mm256_srli_epi64(_mm256_mul_epu32(high, reciprocal), 45) |
		_mm256_slli_epi64(_mm256_srli_epi64(_mm256_mul_epu32(low, reciprocal), 45), 32);
	__m256i seconds =
		(high | _mm256_slli_epi64(low, 32)) - _mm256_madd_epi16(firsts, _mm256_set1_epi32(10000));

	return firsts | _mm256_slli_epi32(seconds, 16);
}

/* How many of each lane's four groups have a bit set. */
static OBS_AVX2_INLINE __m256i
count_groups(__m256i groups)
{
	return _mm256_sad_epu8(_mm256_min_epu16(groups, _mm256_set1_epi16(1)), _mm256_setzero_si256());
}

/* As build_int, for OBS_LANES numbers. False, with nothing built, if one is large. */
static OBS_AVX2_INLINE bool
build_lanes(const Shape *shape, __m256i numbers, char *memory)
{
	__m256i zero = _mm256_setzero_si256();
	__m256i minus = _mm256_cmpgt_epi64(zero, numbers);
	__m256i magnitude = _mm256_sub_epi64(numbers ^ minus, minus);

	if (_mm256_movemask_pd(
			(__m256d) (_mm256_sub_epi64(EACH(shape->limit - 1), magnitude) | magnitude)) != 0)
		return false;
	magnitude = _mm256_mul_epu32(magnitude, EACH(shape->factor)) +
				_mm256_slli_epi64(
					_mm256_mul_epu32(_mm256_srli_epi64(magnitude, 32), EACH(shape->factor)), 32);

	__m256i groups = split_groups(magnitude);
	__m256i lead = EACH(4) - count_groups(groups | (zero - groups));

	groups = _mm256_srlv_epi64(groups, _mm256_slli_epi64(lead, 4));

	__m256i to_last = groups | _mm256_srli_epi64(groups, 16);
	__m256i ngroups = count_groups(to_last | _mm256_srli_epi64(to_last, 32));
	__m256i weight =
		_mm256_andnot_si256(_mm256_cmpeq_epi64(groups, zero),
							(EACH(shape->top_weight) - lead) & EACH(SHORT_WEIGHT_MASK));
	__m256i header = EACH(shape->plus_header) | (minus & EACH(SHORT_NEGATIVE)) | weight;

	/* On a little-endian machine a varlena begins with four times its size. */
	__m256i first_words = (EACH(4 * (VARHDRSZ + sizeof(uint16))) + _mm256_slli_epi64(ngroups, 3)) |
						  _mm256_slli_epi64(header, 32) | _mm256_slli_epi64(groups, 48);
	__m256i second_words = _mm256_srli_epi64(groups, 16);

	_mm256_storeu2_m128i((__m128i *) (memory + 2 * OBS_SMALL_NUMERIC_SIZE), (__m128i *) memory,
						 _mm256_unpacklo_epi64(first_words, second_words));
	_mm256_storeu2_m128i((__m128i *) (memory + 3 * OBS_SMALL_NUMERIC_SIZE),
						 (__m128i *) (memory + OBS_SMALL_NUMERIC_SIZE),
						 _mm256_unpackhi_epi64(first_words, second_words));
	return true;
}

/* Returns how many it built, from the first on. */
static OBS_AVX2 int
build_ints_avx2(Shape shape, const int64 *ints, int count, char *memory, Datum *datums)
{
	__m256i places =
		EACH(PointerGetDatum(memory)) + _mm256_setr_epi64x(0, 1, 2, 3) * OBS_SMALL_NUMERIC_SIZE;
	int done = 0;

	for (; done + OBS_LANES <= count; done += OBS_LANES)
	{
		if (!build_lanes(&shape, _mm256_loadu_si256((const __m256i *) &ints[done]),
						 memory + done * OBS_SMALL_NUMERIC_SIZE))
			break;
		_mm256_storeu_si256((__m256i *) &datums[done], places);
		places += EACH(OBS_LANES * OBS_SMALL_NUMERIC_SIZE);
	}
	return done;
}

#endif

void
obs_numerics_from_ints(const int64 *ints, int count, int scale, int display_scale, bool avx2,
					   char *memory, Datum *datums)
{
	static const uint64 limits[4] = {UINT64CONST(10000000000000000), UINT64CONST(1000000000000000),
									 UINT64CONST(100000000000000), UINT64CONST(10000000000000)};
	int padding = padding_for(scale);
	const Shape shape = {
		.scale = scale,
		.display_scale = display_scale,
		.factor = group_places[3 - padding],
		.limit = limits[padding],
		.top_weight = 3 - (scale + padding) / 4,
		.plus_header = short_header(false, display_scale, 0),
	};
	int done = 0;

#ifdef OBS_AVX2
	if (avx2)
		done = build_ints_avx2(shape, ints, count, memory, datums);
#endif
	for (int i = done; i < count; i++)
	{
		build_int(&shape, ints[i], memory + i * OBS_SMALL_NUMERIC_SIZE);
		datums[i] = PointerGetDatum(memory + i * OBS_SMALL_NUMERIC_SIZE);
	}
}

/* A numeric in a tuple need not be aligned. */
static inline uint16
next_word(const char **data)
{
	uint16 word;

	memcpy(&word, *data, sizeof(word));
	*data += sizeof(word);
	return word;
}

static inline int
short_weight(uint16 header)
{
	return (header & SHORT_MAX) - (header & (SHORT_MAX + 1));
}

bool
obs_numeric_to_groups(Datum numeric, int scale, ObsDigitGroups *result)
{
	const struct varlena *stored = (struct varlena *) DatumGetPointer(numeric);

	if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored))
		return false;

	const char *data = VARDATA_ANY(stored);
	int ngroups = (int) VARSIZE_ANY_EXHDR(stored) / 2 - 1;
	uint16 header = next_word(&data);
	uint64 groups = 0;

	if ((header & FORM_MASK) != SHORT_FORM || ngroups > 4)
		return false;
	for (int i = 0; i < ngroups; i++)
		groups = groups << 16 | next_word(&data);
	*result = (ObsDigitGroups){groups,
							   ngroups == 0 ? 0 : scale - 4 * (ngroups - 1 - short_weight(header)),
							   (header & SHORT_NEGATIVE) != 0};
	return true;
}

bool
obs_numeric_to_int64(Datum numeric, int scale, int64 *result)
{
	ObsDigitGroups value;
	int64 number = 0;

	if (!obs_numeric_to_groups(numeric, scale, &value))
		return false;
	for (int shift = 48; shift >= 0; shift -= 16)
		number = number * 10000 + (uint16) (value.groups >> shift);
	for (; value.zeros < 0; value.zeros++, number /= 10)
		if (number % 10 != 0)
			return false;
	for (; value.zeros > 0; value.zeros--)
		if (pg_mul_s64_overflow(number, 10, &number))
			return false;
	*result = value.negative ? -number : number;
	return true;
}

ObsStatus
obs_numeric_to_decimal(Datum numeric, ObsDecimal *value)
{
	struct varlena *stored = PG_DETOAST_DATUM_PACKED(numeric);
	const char *data = VARDATA_ANY(stored);
	const char *end = data + VARSIZE_ANY_EXHDR(stored);
	uint16 header = next_word(&data);
	bool is_short = (header & FORM_MASK) == SHORT_FORM;

	obs_decimal_clear(value);
	if ((header & FORM_MASK) == FORM_MASK)
	{
		value->kind = header == SPECIAL_NAN ? OBS_NAN : OBS_INFINITE;
		obs_decimal_set_sign(value, header == SPECIAL_MINUS_INFINITY);
		return OBS_OK;
	}

	int weight = is_short ? short_weight(header) : (int16) next_word(&data);
	int display_scale =
		is_short ? header >> SHORT_SCALE_SHIFT & SHORT_MAX : header & LONG_SCALE_MASK;
	int ngroups = (int) (end - data) / 2;

	if (4 * ngroups > OBS_DECIMAL_MAX_DIGITS)
		return OBS_OUT_OF_RANGE;
	while (data < end)
	{
		unsigned group = next_word(&data);

		obs_decimal_push(value, group / 1000);
		obs_decimal_push(value, group / 100 % 10);
		obs_decimal_push(value, group / 10 % 10);
		obs_decimal_push(value, group % 10);
	}

	/* Only zeros are added or taken away here, as many as there is room for. */
	value->scale = ngroups == 0 ? display_scale : 4 * (ngroups - 1 - weight);
	for (; value->scale > display_scale; value->scale--)
		value->ndigits--;
	for (; value->scale < display_scale && value->ndigits < OBS_DECIMAL_MAX_DIGITS; value->scale++)
		obs_decimal_push(value, 0);
	obs_decimal_set_sign(value, header & (is_short ? SHORT_NEGATIVE : LONG_NEGATIVE));
	return OBS_OK;
}

bool
obs_numeric_fits_int64(Datum numeric, int scale, int64 *result)
{
	ObsDecimal value;

	return obs_numeric_to_int64(numeric, scale, result) ||
		   (obs_numeric_to_decimal(numeric, &value) == OBS_OK && value.kind == OBS_FINITE &&
			obs_decimal_to_int64(&value, scale, result) == OBS_OK);
}

int
obs_numeric_display_scale(Datum numeric)
{
	const char *data = VARDATA_ANY(PG_DETOAST_DATUM_PACKED(numeric));
	uint16 header = next_word(&data);

	Assert((header & FORM_MASK) != FORM_MASK);
	return (header & FORM_MASK) == SHORT_FORM ? header >> SHORT_SCALE_SHIFT & SHORT_MAX
											  : header & LONG_SCALE_MASK;
}
