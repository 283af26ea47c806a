/*
 * decimal.h
 *		An exact decimal number: what every number syntax decodes to and encodes from.
 */
#ifndef OBS_CODEC_DECIMAL_H
#define OBS_CODEC_DECIMAL_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/codec/status.h"

/* The exact value of an IEEE double has up to 767 significant digits. */
#define OBS_DECIMAL_MAX_DIGITS 800

typedef unsigned __int128 ObsUint128;

typedef enum ObsDecimalKind
{
	OBS_FINITE,
	OBS_INFINITE,
	OBS_NAN,
} ObsDecimalKind;

/* The value is digits * 10^-scale. There are no leading zeros, and zero is never negative. */
typedef struct ObsDecimal
{
	ObsDecimalKind kind;
	bool negative;
	int scale;
	int ndigits; /* 0 for zero */
	uint8_t digits[OBS_DECIMAL_MAX_DIGITS];
} ObsDecimal;

/* To build a value: clear it, push its digits from the left, then set its sign. */
static inline void
obs_decimal_clear(ObsDecimal *value)
{
	value->kind = OBS_FINITE;
	value->negative = false;
	value->scale = 0;
	value->ndigits = 0;
}

static inline void
obs_decimal_push(ObsDecimal *value, unsigned digit)
{
	assert(digit <= 9 && value->ndigits < OBS_DECIMAL_MAX_DIGITS);
	if (digit != 0 || value->ndigits != 0)
		value->digits[value->ndigits++] = (uint8_t) digit;
}

static inline void
obs_decimal_set_sign(ObsDecimal *value, bool negative)
{
	value->negative = negative && (value->ndigits != 0 || value->kind == OBS_INFINITE);
}

extern void obs_decimal_from_magnitude(ObsDecimal *value, ObsUint128 magnitude, bool negative);
extern void obs_decimal_from_int64(ObsDecimal *value, int64_t number);

/*
 * Reads a number in UTF-8 as reports and COBOL's edited pictures write it: -1,234.50, 12.5-,
 * 12.50CR, $**12.00. "point" is the decimal point, '.' or ','; the other of the two separates
 * thousands. "decimals" is the scale of a number that has no written point.
 */
extern ObsStatus obs_decimal_parse_with(const char *text, size_t length, char point, int decimals,
										ObsDecimal *value);

/* The same with a period, as numbers are written in options and in SQL. */
static inline ObsStatus
obs_decimal_parse(const char *text, size_t length, int decimals, ObsDecimal *value)
{
	return obs_decimal_parse_with(text, length, '.', decimals, value);
}

/* The fewest decimal places that hold a finite value; negative for 1200. INT_MIN for zero. */
extern int obs_decimal_min_scale(const ObsDecimal *value);

/*
 * Gives value * 10^scale. On OBS_WOULD_ROUND the result is its floor; on OBS_OUT_OF_RANGE there is
 * none.
 */
extern ObsStatus obs_decimal_to_int64(const ObsDecimal *value, int scale, int64_t *result);

/* The nearest float (if "single") or double. Overflow and underflow to zero are out of range. */
extern ObsStatus obs_decimal_to_float(const ObsDecimal *value, bool single, double *result);

extern bool obs_decimal_equal(const ObsDecimal *a, const ObsDecimal *b);

/* Orders two finite values: negative if the first is less, 0 if they are equal. */
extern int obs_decimal_compare(const ObsDecimal *a, const ObsDecimal *b);

/* Plain decimal text, with no terminator, in a buffer of obs_decimal_text_size() bytes. */
extern size_t obs_decimal_text_size(const ObsDecimal *value);
extern size_t obs_decimal_format(const ObsDecimal *value, char *text);

#endif
