/*
 * span.c
 *		The options that choose a journal's entries by kind and by time.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datetime.h"

#include "core/codec/datetime.h"
#include "pg/layout/option_list.h"
#include "pg/layout/span.h"

void
obs_parse_entry_kind(const char *text, char kind[4])
{
	int count = 0;

	memset(kind, 0, 4);
	for (const char *next = text; *next && count <= 3; next++)
		if (*next != ' ' && count++ < 3)
			kind[count - 1] = (char) pg_ascii_toupper((unsigned char) *next);
	if (count != 3 || kind[0] < 'A' || strspn(kind, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != 3)
		obs_refuse_option_value("entry", text,
								"It must be a journal code and an entry type, such as T AF.");
}

int64
obs_parse_span_time(const char *option, const char *text)
{
	const char *trimmed = obs_trimmed(text);
	ObsDatetimeFormat iso;
	ObsDatetime time;

	(void) obs_datetime_compile(NULL, OBS_TIMESTAMP, &iso);
	if (obs_datetime_from_text(&iso, trimmed, strlen(trimmed), &time) != OBS_OK)
		obs_refuse_option_value(option, text,
								"It must be a time as the journal has it, with no time zone, such "
								"as 2024-03-01 23:30:00.5.");
	return time.days * OBS_USECS_PER_DAY + time.usecs;
}

char *
obs_span_time_text(int64 time)
{
	char *text = palloc0(MAXDATELEN + 1);
	struct pg_tm parts;
	fsec_t fraction;

	if (timestamp2tm(time, NULL, &parts, &fraction, NULL, NULL) == 0)
		EncodeDateTime(&parts, fraction, false, 0, NULL, USE_ISO_DATES, text);
	return text;
}
