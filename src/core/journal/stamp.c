/*
 * stamp.c
 *		An entry's time: the digits that its header has, and the moment that they mean.
 */
#include "core/journal/stamp.h"

/* Of JOTSTP, or of JODATE and then JOTIME */
#define OFFSET 18
#define OFFSET_IN_TYPE5 28
#define SHORT_LENGTH 12
#define FULL_DIGITS 20

static inline uint64_t
append_digits(uint64_t number, const uint8_t *digits, int count)
{
	for (int i = 0; i < count; i++)
		number = number * 10 + (digits[i] & 0x0F);
	return number;
}

ObsStamp
obs_stamp_read(int type, const uint8_t *record)
{
	const uint8_t *bytes = record + (type == 5 ? OFFSET_IN_TYPE5 : OFFSET);
	ObsStamp stamp = {0};

	if (type <= 2)
	{
		for (int i = 0; i < SHORT_LENGTH; i++)
			if (bytes[i] >= 0xF0 && bytes[i] <= 0xF9)
				obs_stamp_push(&stamp, bytes[i] & 0x0F);
		return stamp;
	}

	/* It is YYYY-MM-DD-hh.mm.ss.ffffff. */
	stamp.first = append_digits(0, bytes, 4);
	for (int part = 5; part < 20; part += 3)
		stamp.first = stamp.first * 100 + append_digits(0, bytes + part, 2);
	stamp.rest = append_digits(0, bytes + 20, 6);
	stamp.ndigits = FULL_DIGITS;
	return stamp;
}

void
obs_stamp_format(ObsStamp stamp, char digits[OBS_STAMP_MAX_DIGITS + 1])
{
	uint64_t parts[] = {stamp.first, stamp.rest};
	int count = (int) stamp.ndigits;

	assert(count <= OBS_STAMP_MAX_DIGITS);
	digits[count] = '\0';
	for (int i = count - 1; i >= 0; i--)
	{
		uint64_t *part = &parts[i >= OBS_STAMP_FIRST_DIGITS];

		digits[i] = (char) ('0' + *part % 10);
		*part /= 10;
	}
}

bool
obs_stamp_time(ObsStamp stamp, const ObsDatetimeFormat *job_date, int64_t *time)
{
	int64_t date = (int64_t) (stamp.first / 1000000);
	int64_t clock = (int64_t) (stamp.first % 1000000);
	int64_t seconds = clock / 10000 * 3600 + clock / 100 % 100 * 60 + clock % 100;
	ObsDatetime day = {0};
	ObsDecimal number;

	if (job_date)
		obs_decimal_from_int64(&number, date);
	if (job_date ? obs_datetime_from_number(job_date, &number, 0, &day) != OBS_OK
				 : stamp.ndigits != FULL_DIGITS ||
					   !obs_days_from_civil((int) (date / 10000), (int) (date / 100 % 100),
											(int) (date % 100), &day.days))
		return false;
	*time = day.days * OBS_USECS_PER_DAY + seconds * 1000000 + (int64_t) stamp.rest;
	return true;
}
