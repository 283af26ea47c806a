/*
 * datetimes.c
 *		A batch decoder for dates and timestamps written in ISO order, as IBM i writes them.
 */
#include "postgres.h"

#include "pg/kernel/ints.h"

#define DATE_LENGTH 10
#define SECONDS_LENGTH 19
#define MICROSECONDS_LENGTH 26

/* In the table, a digit is its value, and every other byte has NO_DIGIT. */
#define NO_DIGIT 0x10
#define DATE_SEPARATOR 0x20
#define TIME_SEPARATOR 0x40 /* not a sign, which may begin a time zone */

static inline int
read_digits(const uint8 *table, const uint8 *bytes, int count, unsigned *seen)
{
	int number = 0;

#pragma GCC unroll 6
	for (int i = 0; i < count; i++)
	{
		*seen |= table[bytes[i]];
		number = number * 10 + table[bytes[i]];
	}
	return number;
}

static inline bool
read_date(const uint8 *table, const uint8 *bytes, int32 *days)
{
	unsigned seen = 0;
	int year = read_digits(table, bytes, 4, &seen);
	int month = read_digits(table, bytes + 5, 2, &seen);
	int day = read_digits(table, bytes + 8, 2, &seen);

	return seen < NO_DIGIT && (table[bytes[4]] & table[bytes[7]] & DATE_SEPARATOR) &&
		   obs_days_from_civil(year, month, day, days);
}

static inline bool
read_time(const uint8 *table, const uint8 *bytes, int length, int64 *usecs)
{
	unsigned seen = 0;
	unsigned separators = table[bytes[10]] << 1 & table[bytes[13]] & table[bytes[16]];
	int hour = read_digits(table, bytes + 11, 2, &seen);
	int minute = read_digits(table, bytes + 14, 2, &seen);
	int second = read_digits(table, bytes + 17, 2, &seen);

	*usecs = ((hour * 60 + minute) * 60 + second) * INT64CONST(1000000);
	if (length == MICROSECONDS_LENGTH)
	{
		separators &= table[bytes[SECONDS_LENGTH]];
		*usecs += read_digits(table, bytes + SECONDS_LENGTH + 1, 6, &seen);
	}
	return seen < NO_DIGIT && (separators & TIME_SEPARATOR) && hour < 24 && minute < 60 &&
		   second < 60;
}

static void
load_iso(const ObsIntLoader *loader, const uint8 *const *records, int count, int64 *ints,
		 uint8 *cells)
{
	const uint8 *table = loader->table;
	int offset = loader->field->offset;
	int length = loader->field->length;

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + offset;
		int32 days = 0;
		int64 usecs = 0;
		bool sure = read_date(table, bytes, &days) &&
					(length == DATE_LENGTH || read_time(table, bytes, length, &usecs));

		ints[i] = length == DATE_LENGTH ? days : days * OBS_USECS_PER_DAY + usecs;
		cells[i] = sure ? OBS_CELL_VALUE : OBS_CELL_UNSURE;
	}
}

void
obs_choose_datetime_kernel(ObsIntLoader *loader)
{
	const ObsField *field = loader->field;
	bool fits = field->type.class == OBS_TYPE_DATE
					? field->length == DATE_LENGTH
					: field->length == SECONDS_LENGTH ||
						  (field->length == MICROSECONDS_LENGTH && field->type.usecs_step == 1);

	if (!fits || field->syntax->id != OBS_SYNTAX_CHAR || field->charset->unit != 1 ||
		!field->datetime->loose || field->datetime->parts[0].kind != OBS_PART_YYYY)
		return;

	loader->kernel = load_iso;
	loader->table = palloc(256);
	for (int byte = 0; byte < 256; byte++)
	{
		char character = (char) field->charset->ascii[byte];

		loader->table[byte] = character >= '0' && character <= '9' ? character - '0' : NO_DIGIT;
		if (obs_is_datetime_separator(character))
			loader->table[byte] |=
				DATE_SEPARATOR | (character == '+' || character == '-' ? 0 : TIME_SEPARATOR);
	}
}
