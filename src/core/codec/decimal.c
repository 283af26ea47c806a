/*
 * decimal.c
 *		An exact decimal number: from integers and text, to integers, floats and text.
 */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "core/codec/decimal.h"

void
obs_decimal_from_magnitude(ObsDecimal *value, ObsUint128 magnitude, bool negative)
{
	uint8_t reversed[40];
	int count = 0;

	/* Dividing in 128 bits is slow, so only what needs it does. */
	for (; magnitude > UINT64_MAX; magnitude /= 10)
		reversed[count++] = (uint8_t) (magnitude % 10);
	for (uint64_t rest = (uint64_t) magnitude; rest != 0; rest /= 10)
		reversed[count++] = (uint8_t) (rest % 10);

	obs_decimal_clear(value);
	while (count > 0)
		value->digits[value->ndigits++] = reversed[--count];
	obs_decimal_set_sign(value, negative);
}

void
obs_decimal_from_int64(ObsDecimal *value, int64_t number)
{
	obs_decimal_from_magnitude(value, number < 0 ? -(uint64_t) number : (uint64_t) number,
							   number < 0);
}

typedef struct Text
{
	const char *next;
	const char *end;
} Text;

static bool
take_first(Text *text, char wanted)
{
	if (text->next == text->end || *text->next != wanted)
		return false;
	text->next++;
	return true;
}

static bool
take_last(Text *text, const char *wanted)
{
	size_t length = strlen(wanted);

	if ((size_t) (text->end - text->next) < length ||
		memcmp(text->end - length, wanted, length) != 0)
		return false;
	text->end -= length;
	return true;
}

static void
trim(Text *text)
{
	while (take_first(text, ' '))
		;
	while (take_last(text, " "))
		;
}

/* Takes a currency sign, such as $ or the pound sign, from one end of the text. */
static bool
take_currency(Text *text, bool from_end)
{
	const uint8_t *bytes = (const uint8_t *) text->next;
	int32_t length = (int32_t) (text->end - text->next);
	int32_t at = from_end ? length : 0;
	UChar32 character;

	if (length == 0)
		return false;
	if (from_end)
		U8_PREV(bytes, 0, at, character);
	else
		U8_NEXT(bytes, at, length, character);
	if (character < 0 || u_charType(character) != U_CURRENCY_SYMBOL)
		return false;

	if (from_end)
		text->end = text->next + at;
	else
		text->next += at;
	return true;
}

/* Takes away what an edited picture puts around the digits. False if there are two signs. */
static bool
strip_editing(Text *text, bool *negative)
{
	int signs = 0;
	trim(text);

	bool currency = take_currency(text, true);

	trim(text);
	*negative = take_last(text, "-") || take_last(text, "CR") || take_last(text, "DB");
	if (*negative || take_last(text, "+"))
		signs++;
	trim(text);
	currency = currency || take_currency(text, true);

	for (;;)
	{
		trim(text);
		if (take_first(text, '-'))
		{
			*negative = true;
			signs++;
		}
		else if (take_first(text, '+'))
			signs++;
		else if (!currency && take_currency(text, false))
			currency = true;
		else if (!take_first(text, '*'))
			return signs <= 1;
	}
}

/* Pushes a run of digits and returns how many there were, or -1 if the value is full. */
static int
push_digits(Text *text, ObsDecimal *value)
{
	int count = 0;

	for (; text->next < text->end && *text->next >= '0' && *text->next <= '9'; count++)
	{
		if (value->ndigits == OBS_DECIMAL_MAX_DIGITS || count == OBS_DECIMAL_MAX_DIGITS)
			return -1;
		obs_decimal_push(value, (unsigned) (*text->next++ - '0'));
	}
	return count;
}

ObsStatus
obs_decimal_parse_with(const char *text, size_t length, char point_character, int decimals,
					   ObsDecimal *value)
{
	Text rest = {text, text + length};
	bool negative;

	if (!strip_editing(&rest, &negative))
		return OBS_BAD_NUMBER_TEXT;
	obs_decimal_clear(value);

	int whole = push_digits(&rest, value);
	int group = 3;

	/* Anywhere but between groups of three, the separator may be the other dialect's point. */
	while (whole >= 1 && whole <= 3 && group == 3 &&
		   take_first(&rest, point_character == '.' ? ',' : '.'))
		group = push_digits(&rest, value);

	bool point = take_first(&rest, point_character);
	int fraction = point ? push_digits(&rest, value) : 0;

	/* The zero of PIC ***.**. Asterisks with no point may stand for an overflow. */
	if (point && whole + fraction == 0 && rest.next - text >= 2 && rest.next[-2] == '*')
		while (fraction < OBS_DECIMAL_MAX_DIGITS && take_first(&rest, '*'))
			fraction++;

	if (whole < 0 || group < 0 || fraction < 0)
		return OBS_OUT_OF_RANGE;
	if (group != 3 || whole + fraction == 0 || rest.next != rest.end)
		return OBS_BAD_NUMBER_TEXT;
	value->scale = point ? fraction : decimals;
	obs_decimal_set_sign(value, negative);
	return OBS_OK;
}

static int
significant_digits(const ObsDecimal *value)
{
	int count = value->ndigits;

	while (count > 0 && value->digits[count - 1] == 0)
		count--;
	return count;
}

int
obs_decimal_min_scale(const ObsDecimal *value)
{
	if (value->ndigits == 0)
		return INT_MIN;
	return value->scale - (value->ndigits - significant_digits(value));
}

ObsStatus
obs_decimal_to_int64(const ObsDecimal *value, int scale, int64_t *result)
{
	int whole = value->ndigits == 0 ? 0 : value->ndigits - value->scale + scale;
	uint64_t magnitude = 0;

	if (value->kind != OBS_FINITE || whole > 19)
		return OBS_OUT_OF_RANGE;
	for (int i = 0; i < whole; i++)
		magnitude = magnitude * 10 + (i < value->ndigits ? value->digits[i] : 0);

	bool exact = obs_decimal_min_scale(value) <= scale;

	if (value->negative && !exact)
		magnitude++;
	if (magnitude > (uint64_t) INT64_MAX + value->negative)
		return OBS_OUT_OF_RANGE;
	*result = (int64_t) (value->negative ? -magnitude : magnitude);
	return exact ? OBS_OK : OBS_WOULD_ROUND;
}

ObsStatus
obs_decimal_to_float(const ObsDecimal *value, bool single, double *result)
{
	char text[OBS_DECIMAL_MAX_DIGITS + 16];
	double magnitude = 0;

	if (value->kind != OBS_FINITE)
		magnitude = value->kind == OBS_NAN ? NAN : INFINITY;
	else if (value->ndigits > 0)
	{
		/* The C library rounds correctly, and with no point in the text the locale has no say. */
		for (int i = 0; i < value->ndigits; i++)
			text[i] = (char) ('0' + value->digits[i]);
		(void) snprintf(text + value->ndigits, 16, "e%d", -value->scale);
		magnitude = single ? strtof(text, NULL) : strtod(text, NULL);
		if (magnitude == 0 || isinf(magnitude))
			return OBS_OUT_OF_RANGE;
	}
	*result = value->negative ? -magnitude : magnitude;
	return OBS_OK;
}

bool
obs_decimal_equal(const ObsDecimal *a, const ObsDecimal *b)
{
	int count = significant_digits(a);

	return a->kind == b->kind && a->negative == b->negative && count == significant_digits(b) &&
		   obs_decimal_min_scale(a) == obs_decimal_min_scale(b) &&
		   memcmp(a->digits, b->digits, (size_t) count) == 0;
}

int
obs_decimal_compare(const ObsDecimal *a, const ObsDecimal *b)
{
	int a_sign = a->ndigits == 0 ? 0 : a->negative ? -1 : 1;
	int b_sign = b->ndigits == 0 ? 0 : b->negative ? -1 : 1;
	int order = (a->ndigits - a->scale) - (b->ndigits - b->scale);

	if (a_sign != b_sign)
		return a_sign - b_sign;
	for (int i = 0; order == 0 && (i < a->ndigits || i < b->ndigits); i++)
		order = (i < a->ndigits ? a->digits[i] : 0) - (i < b->ndigits ? b->digits[i] : 0);
	return a_sign * order;
}

size_t
obs_decimal_text_size(const ObsDecimal *value)
{
	return (size_t) value->ndigits + (size_t) abs(value->scale) + sizeof("-Infinity");
}

size_t
obs_decimal_format(const ObsDecimal *value, char *text)
{
	char *next = text;
	int whole = value->ndigits - value->scale;

	if (value->negative)
		*next++ = '-';
	if (value->kind != OBS_FINITE)
	{
		for (const char *word = value->kind == OBS_NAN ? "NaN" : "Infinity"; *word; word++)
			*next++ = *word;
		return (size_t) (next - text);
	}

	if (whole <= 0 || value->ndigits == 0)
		*next++ = '0';
	else
		for (int i = 0; i < whole; i++)
			*next++ = (char) ('0' + (i < value->ndigits ? value->digits[i] : 0));
	if (value->scale > 0)
		*next++ = '.';
	for (int i = whole; i < value->ndigits; i++)
		*next++ = (char) ('0' + (i < 0 ? 0 : value->digits[i]));
	return (size_t) (next - text);
}
