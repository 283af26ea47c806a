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

#include "compat.h"
#include "layout/numeric.h"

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

void
obs_numerics_from_ints(const int64 *ints, int count, int scale, int display_scale, char *memory,
					   Datum *datums)
{
	uint64 factor = group_places[3 - padding_for(scale)];
	uint64 limit = UINT64CONST(10000000000000000) / factor;
	int top_weight = 3 - (scale + padding_for(scale)) / 4;
	uint16 plus_header = short_header(false, display_scale, 0);

	for (int i = 0; i < count; i++, memory += OBS_SMALL_NUMERIC_SIZE)
	{
		int64 number = ints[i];
		uint64 minus = (uint64) (number >> 63);
		uint64 magnitude = ((uint64) number ^ minus) - minus;

		datums[i] = PointerGetDatum(memory);
		if (unlikely(magnitude >= limit))
		{
			build_large_int(number, scale, display_scale, memory);
			continue;
		}

		/* Four groups in a word, the first in the low bits; no branch depends on the digits. */
		magnitude *= factor;

		uint64 high = magnitude / 100000000;
		uint64 low = magnitude - high * 100000000;
		uint64 firsts = (uint32) high / 10000 | (uint64) ((uint32) low / 10000) << 32;
		uint64 groups = firsts | ((high | low << 32) - firsts * 10000) << 16;
		int lead = pg_rightmost_one_pos64(groups | UINT64CONST(1) << 63) / 16;
		int last = pg_leftmost_one_pos64(groups | 1) / 16;
		int nonzero = -(groups != 0);
		uint16 header = plus_header | (minus & SHORT_NEGATIVE) |
						((top_weight - lead) & SHORT_WEIGHT_MASK & nonzero);

		groups >>= 16 * lead;
#ifdef WORDS_BIGENDIAN
		groups =
			groups << 48 | (groups & 0xFFFF0000) << 16 | (groups >> 16 & 0xFFFF0000) | groups >> 48;
#endif
		SET_VARSIZE(memory, VARHDRSZ + sizeof(uint16) * (1 + ((last - lead + 1) & nonzero)));
		memcpy(memory + VARHDRSZ, &header, sizeof(header));
		memcpy(memory + VARHDRSZ + sizeof(header), &groups, sizeof(groups));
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
obs_numeric_to_int64(Datum numeric, int scale, int64 *result)
{
	const struct varlena *stored = (struct varlena *) DatumGetPointer(numeric);

	if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored))
		return false;

	const char *data = VARDATA_ANY(stored);
	int ngroups = (int) VARSIZE_ANY_EXHDR(stored) / 2 - 1;
	uint16 header = next_word(&data);
	int zeros = ngroups == 0 ? 0 : scale - 4 * (ngroups - 1 - short_weight(header));
	int64 number = 0;

	if ((header & FORM_MASK) != SHORT_FORM || ngroups > 4)
		return false;
	for (int i = 0; i < ngroups; i++)
		number = number * 10000 + next_word(&data);
	for (; zeros < 0; zeros++, number /= 10)
		if (number % 10 != 0)
			return false;
	for (; zeros > 0; zeros--)
		if (pg_mul_s64_overflow(number, 10, &number))
			return false;
	*result = header & SHORT_NEGATIVE ? -number : number;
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
