/*
 * fuzz_datetime.c
 *		datetime_format patterns and the values that they read, against the C library's calendar.
 *
 * The input is a byte for the kind, a line with the pattern (empty for the default), and the value.
 */
#include <stdio.h>
#include <time.h>

#include "core/codec/datetime.h"
#include "input.h"

#define SECONDS_TO_2000 946684800

/* The value, written in ISO form by other means, must read back the same. */
static void
check_value(ObsDatetimeKind kind, const ObsDatetime *value)
{
	time_t midnight = SECONDS_TO_2000 + (time_t) value->days * 86400;
	int seconds = (int) (value->usecs / 1000000);
	ObsDatetimeFormat iso;
	ObsDatetime again;
	struct tm day;
	char text[80];

	assert(value->days >= OBS_FIRST_DAY && value->days <= OBS_LAST_DAY);
	assert(value->usecs >= 0 && value->usecs <= OBS_USECS_PER_DAY);
	assert(kind != OBS_TIME || value->days == 0);

	gmtime_r(&midnight, &day);
	snprintf(text, sizeof text, "%04d-%02d-%02d-%02d.%02d.%02d.%06d", day.tm_year + 1900,
			 day.tm_mon + 1, day.tm_mday, seconds / 3600, seconds / 60 % 60, seconds % 60,
			 (int) (value->usecs % 1000000));
	obs_datetime_compile(NULL, OBS_TIMESTAMP, &iso);

	ObsStatus status = obs_datetime_from_text(&iso, text, strlen(text), &again);

	assert(status == OBS_OK && again.days == value->days && again.usecs == value->usecs);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	int choice = take_byte(&input);
	ObsDatetimeKind kind = (ObsDatetimeKind) (choice % 3);
	char *pattern = take_line(&input);
	char *text = memcpy(allocate(input.size), input.data, input.size);
	ObsDatetimeFormat format;
	ObsDatetime value;
	ObsDecimal number;

	if (obs_datetime_compile(pattern[0] != '\0' ? pattern : NULL, kind, &format) == NULL)
	{
		assert(format.nparts > 0 && format.nparts <= OBS_DATETIME_MAX_PARTS);
		if (obs_datetime_from_text(&format, text, input.size, &value) == OBS_OK)
			check_value(kind, &value);
		if (obs_decimal_parse(text, input.size, 0, &number) == OBS_OK && number.scale == 0 &&
			obs_datetime_from_number(&format, &number, choice / 4, &value) == OBS_OK)
			check_value(kind, &value);
	}
	free(pattern);
	free(text);
	return 0;
}
