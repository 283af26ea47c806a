/*
 * datetime.c
 *		Reads dates and times from characters or digits, by a compiled format.
 */
#include <string.h>

#include "core/codec/datetime.h"

/* No packed, zoned or binary field has more digits. */
#define LONGEST_NUMBER 64

/* What was read for each ObsPartKind: FF in microseconds, the meridiem as 0 or 12, -1 if absent */
typedef struct Parts
{
	int value[OBS_PART_SEPARATOR];
} Parts;

bool
obs_days_from_civil(int year, int month, int day, int32_t *days)
{
	static const int before_month[13] = {0,	  31,  59,	90,	 120, 151, 181,
										 212, 243, 273, 304, 334, 365};

	if (year < 0 || year > 9999 || month < 1 || month > 12 || day < 1)
		return false;

	bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
	int leap_days = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;

	*days = OBS_FIRST_DAY + 365 * year + leap_days + before_month[month - 1] + (leap && month > 2) +
			day - 1;
	return day <= before_month[month] - before_month[month - 1] + (leap && month == 2);
}

static bool
assemble_date(const int *value, int first_year, int32_t *days)
{
	int year = value[OBS_PART_YYYY];
	int32_t first = 0;
	int32_t last = 0;

	if (value[OBS_PART_YY] >= 0)
		year = first_year + (value[OBS_PART_YY] + 100 - first_year % 100) % 100;
	else if (value[OBS_PART_CYY] >= 0)
		year = value[OBS_PART_CYY] + 1900;

	/* A pattern with no day or month gives the first. */
	if (value[OBS_PART_DDD] < 0)
		return obs_days_from_civil(year, value[OBS_PART_MM] < 0 ? 1 : value[OBS_PART_MM],
								   value[OBS_PART_DD] < 0 ? 1 : value[OBS_PART_DD], days);

	if (!obs_days_from_civil(year, 1, 1, &first) || !obs_days_from_civil(year, 12, 31, &last))
		return false;
	*days = first + value[OBS_PART_DDD] - 1;
	return *days >= first && *days <= last;
}

static bool
assemble_time(const int *value, int64_t *usecs)
{
	int hour = value[OBS_PART_HH] < 0 ? 0 : value[OBS_PART_HH];
	int minute = value[OBS_PART_MI] < 0 ? 0 : value[OBS_PART_MI];
	int second = value[OBS_PART_SS] < 0 ? 0 : value[OBS_PART_SS];

	if (value[OBS_PART_MERIDIEM] >= 0)
	{
		bool am = value[OBS_PART_MERIDIEM] == 0;

		if (hour > 12 || (hour == 0 && !am))
			return false;

		/* For IBM, 00:00 AM starts the day and 12:00 AM ends it. */
		hour = am && hour == 12 && minute == 0 ? 24 : hour % 12 + value[OBS_PART_MERIDIEM];
	}
	*usecs = (hour * 3600 + minute * 60 + second) * INT64_C(1000000) +
			 (value[OBS_PART_FF] < 0 ? 0 : value[OBS_PART_FF]);
	return minute < 60 && second < 60 && *usecs <= OBS_USECS_PER_DAY;
}

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Reads one part that is no separator; gives where it ends, or NULL. */
static const char *
read_value(const ObsDatetimePart *part, const char *next, const char *end, int *value)
{
	int width = part->kind == OBS_PART_FF ? (int) (end - next) : part->width;
	int kept = part->kind == OBS_PART_FF ? 6 : width;

	if (width == 0 || end - next < width)
		return NULL;
	if (part->kind == OBS_PART_MERIDIEM)
	{
		*value = next[0] == 'P' ? 12 : 0;
		return (next[0] == 'A' || next[0] == 'P') && next[1] == 'M' ? next + 2 : NULL;
	}

	for (int i = 0; i < width; i++)
		if (!is_digit(next[i]))
			return NULL;
	*value = 0;
	for (int i = 0; i < kept; i++)
		*value = *value * 10 + (i < width ? next[i] - '0' : 0);
	return next + width;
}

/* May the text end before this part? */
static bool
may_end_before(const ObsDatetimeFormat *format, int index)
{
	while (index < format->nparts - 1 && format->parts[index].kind == OBS_PART_SEPARATOR)
		index++;

	ObsPartKind kind = format->parts[index].kind;

	return kind == OBS_PART_FF ||
		   (format->loose &&
			(kind == OBS_PART_SS || (kind == OBS_PART_HH && format->kind == OBS_TIMESTAMP)));
}

static ObsStatus
read_parts(const ObsDatetimeFormat *format, const char *next, const char *end, bool separators,
		   ObsDatetime *result)
{
	Parts parts;

	memset(&parts, -1, sizeof(parts));
	for (int i = 0; i < format->nparts && !(next == end && may_end_before(format, i)); i++)
	{
		const ObsDatetimePart *part = &format->parts[i];

		if (part->kind != OBS_PART_SEPARATOR)
			next = read_value(part, next, end, &parts.value[part->kind]);
		else if (separators && !format->loose)
			next = next < end && *next == part->separator ? next + 1 : NULL;
		else if (next < end && obs_is_datetime_separator(*next))
		{
			/* A sign after the minutes or seconds begins a time zone, unless it separates all. */
			bool zone = (*next == '+' || *next == '-') && parts.value[OBS_PART_MI] >= 0 &&
						next[-3] != *next;

			next = zone || next + 1 == end ? NULL : next + 1;
		}
		if (next == NULL)
			return OBS_BAD_DATETIME_FORM;
	}
	if (next != end)
		return OBS_BAD_DATETIME_FORM;

	result->days = 0;
	if (format->kind != OBS_TIME && !assemble_date(parts.value, format->first_year, &result->days))
		return OBS_BAD_DATETIME_VALUE;
	return assemble_time(parts.value, &result->usecs) ? OBS_OK : OBS_BAD_DATETIME_VALUE;
}

ObsStatus
obs_datetime_from_text(const ObsDatetimeFormat *format, const char *text, size_t length,
					   ObsDatetime *result)
{
	const char *end = text + length;

	while (text < end && *text == ' ')
		text++;
	while (text < end && end[-1] == ' ')
		end--;
	return read_parts(format, text, end, true, result);
}

/* How many digits a number is padded to. */
static int
number_width(const ObsDatetimeFormat *format, int ndigits, int field_digits)
{
	const ObsDatetimePart *last = &format->parts[format->nparts - 1];
	int fixed = 0;

	for (int i = 0; i < format->nparts; i++)
		if (format->parts[i].kind < OBS_PART_FF)
			fixed += format->parts[i].width;

	if (last->kind != OBS_PART_FF)
		return fixed;
	if (format->parts[0].kind == OBS_PART_YYYY)
		return ndigits > fixed ? ndigits : fixed;
	if (format->loose)
		return fixed;
	return field_digits > fixed ? field_digits : fixed + last->width;
}

ObsStatus
obs_datetime_from_number(const ObsDatetimeFormat *format, const ObsDecimal *number,
						 int field_digits, ObsDatetime *result)
{
	char text[LONGEST_NUMBER] = {0};
	int width = number_width(format, number->ndigits, field_digits);
	int zeros = width - number->ndigits;

	if (number->negative || zeros < 0 || width > (int) sizeof(text))
		return OBS_BAD_DATETIME_FORM;
	for (int i = 0; i < width; i++)
		text[i] = (char) ('0' + (i < zeros ? 0 : number->digits[i - zeros]));
	return read_parts(format, text, text + width, false, result);
}
