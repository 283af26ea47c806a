/*
 * datetime_encode.c
 *		Dates and times as characters or digits, by a datetime_format.
 */
#include "core/codec/datetime_encode.h"

#define USEC_DIGITS 6

/* Db2's longest timestamp. A text field with more room than this is taken to be padded. */
#define LONGEST_USUAL_FRACTION 12

typedef struct Civil
{
	int year;
	int month;
	int day;
	int day_of_year;
	int hour;
	int minute;
	int second;
	int usec;
	char meridiem;
} Civil;

static ObsDatetimePart *
find_part(ObsDatetimeFormat *format, ObsPartKind kind)
{
	for (int i = 0; i < format->nparts; i++)
		if (format->parts[i].kind == kind)
			return &format->parts[i];
	return NULL;
}

/* Copies the parts before the first of kind "stop". Returns their width, FF apart. */
static int
select_parts(const ObsDatetimeFormat *format, int stop, bool separators, ObsDatetimeFormat *fitted)
{
	int width = 0;

	*fitted = (ObsDatetimeFormat){
		.kind = format->kind, .loose = format->loose, .first_year = format->first_year};
	for (int i = 0; i < format->nparts; i++)
	{
		const ObsDatetimePart *part = &format->parts[i];

		if ((int) part->kind == stop)
		{
			if (fitted->nparts > 0 && separators && part[-1].kind == OBS_PART_SEPARATOR)
			{
				fitted->nparts--;
				width--;
			}
			break;
		}
		if (part->kind == OBS_PART_SEPARATOR && !separators)
			continue;
		fitted->parts[fitted->nparts++] = *part;
		if (part->kind != OBS_PART_FF)
			width += part->width;
	}
	return width;
}

/* True if this selection of parts fits, with a digit at least for any FF among them. */
static bool
try_text(const ObsDatetimeFormat *format, int stop, bool separators, int characters,
		 ObsDatetimeFormat *fitted)
{
	int room = characters - select_parts(format, stop, separators, fitted);
	ObsDatetimePart *fraction = find_part(fitted, OBS_PART_FF);

	if (fraction == NULL)
		return room >= 0;

	/* A pattern that spells out its digits, as FFF does, gets that many. */
	if (fraction->width == 2 || fraction->width > room)
		fraction->width = room > LONGEST_USUAL_FRACTION ? USEC_DIGITS : room > 0 ? room : 0;
	return room > 0;
}

void
obs_datetime_fit_text(const ObsDatetimeFormat *format, int characters, ObsDatetimeFormat *fitted)
{
	static const struct
	{
		int stop;
		bool separators;
	} shorter[] = {
		{OBS_PART_FF, true},  {-1, false},		   {OBS_PART_FF, false}, {OBS_PART_SS, true},
		{OBS_PART_SS, false}, {OBS_PART_HH, true}, {OBS_PART_HH, false},
	};

	if (try_text(format, -1, true, characters, fitted) || !format->loose)
		return;
	for (size_t i = 0; i < sizeof(shorter) / sizeof(shorter[0]); i++)
	{
		if (shorter[i].stop == OBS_PART_HH && format->kind != OBS_TIMESTAMP)
			return;
		if (try_text(format, shorter[i].stop, shorter[i].separators, characters, fitted))
			return;
	}
}

void
obs_datetime_fit_number(const ObsDatetimeFormat *format, int digits, bool exact,
						ObsDatetimeFormat *fitted)
{
	int room = digits - select_parts(format, -1, false, fitted);
	ObsDatetimePart *fraction = find_part(fitted, OBS_PART_FF);
	bool self_delimiting = format->parts[0].kind == OBS_PART_YYYY;

	if (fraction == NULL)
		return;
	if (format->loose && !self_delimiting)
		fraction->width = 0;
	else if (exact)
		fraction->width = room > 0 ? room : 0;
	else if (self_delimiting && (fraction->width == 2 || fraction->width > room))
		fraction->width = room > USEC_DIGITS ? USEC_DIGITS : room > 0 ? room : 0;
}

static void
split_days(int32_t days, Civil *civil)
{
	int32_t start;

	/* The estimates are never too low, so only a step or two back remains. */
	civil->year = (int) ((int64_t) (days - OBS_FIRST_DAY + 2) * 400 / 146097);
	while (!obs_days_from_civil(civil->year, 1, 1, &start) || start > days)
		civil->year--;
	civil->day_of_year = days - start + 1;
	civil->month = civil->day_of_year / 29 + 1;
	while (!obs_days_from_civil(civil->year, civil->month, 1, &start) || start > days)
		civil->month--;
	civil->day = days - start + 1;
}

static void
split_usecs(int64_t usecs, bool twelve_hours, Civil *civil)
{
	civil->usec = (int) (usecs % 1000000);
	civil->second = (int) (usecs / 1000000 % 60);
	civil->minute = (int) (usecs / 60000000 % 60);
	civil->hour = (int) (usecs / INT64_C(3600000000));
	civil->meridiem = civil->hour % 24 < 12 ? 'A' : 'P';

	/* As on IBM i, 00:00 AM begins a day and 12:00 AM ends it. */
	if (twelve_hours && usecs != 0)
		civil->hour = (civil->hour + 11) % 12 + 1;
}

static void
put_digits(char *text, int number, int width)
{
	for (int i = width - 1; i >= 0; i--, number /= 10)
		text[i] = (char) ('0' + number % 10);
}

/* Writes the part and takes it out of "rest", which thus keeps what no part has written. */
static ObsRefusal
put_part(const ObsDatetimePart *part, int first_year, const Civil *civil, Civil *rest, char *text)
{
	int number = 0;

	switch (part->kind)
	{
		case OBS_PART_YY:
			if (civil->year < first_year || civil->year >= first_year + 100)
				return OBS_REFUSE_YEAR;
			number = civil->year;
			break;
		case OBS_PART_CYY:
			if (civil->year < 1900 || civil->year > 2899)
				return OBS_REFUSE_YEAR;
			number = civil->year - 1900;
			break;
		case OBS_PART_YYYY:
			number = civil->year;
			break;
		case OBS_PART_MM:
			number = civil->month;
			rest->month = 1;
			break;
		case OBS_PART_DD:
			number = civil->day;
			rest->day = 1;
			break;
		case OBS_PART_DDD:
			number = civil->day_of_year;
			rest->month = rest->day = 1;
			break;
		case OBS_PART_HH:
			number = civil->hour;
			rest->hour = 0;
			break;
		case OBS_PART_MI:
			number = civil->minute;
			rest->minute = 0;
			break;
		case OBS_PART_SS:
			number = civil->second;
			rest->second = 0;
			break;
		case OBS_PART_FF:
			for (int i = 0; i < part->width; i++)
			{
				text[i] = (char) ('0' + rest->usec / 100000);
				rest->usec = rest->usec % 100000 * 10;
			}
			return OBS_WRITTEN;
		case OBS_PART_MERIDIEM:
			text[0] = civil->meridiem;
			text[1] = 'M';
			return OBS_WRITTEN;
		case OBS_PART_SEPARATOR:
			text[0] = part->separator;
			return OBS_WRITTEN;
	}
	put_digits(text, number, part->width);
	return OBS_WRITTEN;
}

ObsRefusal
obs_datetime_encode(const ObsDatetimeFormat *fitted, const ObsDatetime *value,
					char text[OBS_DATETIME_TEXT_SIZE], int *length)
{
	Civil civil = {.month = 1, .day = 1};
	int last = fitted->nparts - 1;

	if (fitted->kind != OBS_TIME)
	{
		if (value->days < OBS_FIRST_DAY || value->days > OBS_LAST_DAY)
			return OBS_REFUSE_YEAR;
		split_days(value->days, &civil);
	}
	split_usecs(value->usecs, last >= 0 && fitted->parts[last].kind == OBS_PART_MERIDIEM, &civil);

	Civil rest = civil;

	*length = 0;
	for (int i = 0; i <= last; i++)
	{
		ObsRefusal refusal =
			put_part(&fitted->parts[i], fitted->first_year, &civil, &rest, text + *length);

		if (refusal != OBS_WRITTEN)
			return refusal;
		*length += fitted->parts[i].width;
	}
	if (rest.month != 1 || rest.day != 1 || rest.hour || rest.minute || rest.second || rest.usec)
		return OBS_REFUSE_ROUNDING;
	return OBS_WRITTEN;
}
