/*
 * datetime_format.c
 *		Compiles a datetime_format into its parts.
 */
#include <string.h>
#include <strings.h>

#include "core/codec/datetime.h"

#define BIT(part) (1u << (part))
#define YEAR_PARTS (BIT(OBS_PART_YYYY) | BIT(OBS_PART_YY) | BIT(OBS_PART_CYY))
#define DATE_PARTS (BIT(OBS_PART_HH) - 1)
#define TIME_PARTS (BIT(OBS_PART_SEPARATOR) - BIT(OBS_PART_HH))

/* Longer spellings come before those that they begin with. */
static const struct
{
	const char *spelling;
	ObsPartKind kind;
} part_names[] = {
	{"YYYY", OBS_PART_YYYY}, {"YY", OBS_PART_YY}, {"CYY", OBS_PART_CYY},	 {"MM", OBS_PART_MM},
	{"DDD", OBS_PART_DDD},	 {"DD", OBS_PART_DD}, {"HH", OBS_PART_HH},		 {"MI", OBS_PART_MI},
	{"SS", OBS_PART_SS},	 {"FF", OBS_PART_FF}, {"AM", OBS_PART_MERIDIEM},
};

/* IBM's names, with a pattern for each ObsDatetimeKind. The first is the default. */
static const struct
{
	const char *name;
	const char *patterns[3];
} named_formats[] = {
	{"ISO", {"YYYY-MM-DD", "HH.MI.SS.FF", "YYYY-MM-DD-HH.MI.SS.FF"}},
	{"JIS", {"YYYY-MM-DD", "HH:MI:SS", "YYYY-MM-DD-HH:MI:SS.FF"}},
	{"USA", {"MM/DD/YYYY", "HH:MI AM", "MM/DD/YYYY HH:MI AM"}},
	{"EUR", {"DD.MM.YYYY", "HH.MI.SS", "DD.MM.YYYY HH.MI.SS.FF"}},
	{"MDY", {"MM/DD/YY", NULL, "MM/DD/YY HH:MI:SS"}},
	{"DMY", {"DD/MM/YY", NULL, "DD/MM/YY HH:MI:SS"}},
	{"YMD", {"YY/MM/DD", NULL, "YY/MM/DD HH:MI:SS"}},
	{"JUL", {"YY/DDD", NULL, "YY/DDD HH:MI:SS"}},
	{"HMS", {NULL, "HH:MI:SS", NULL}},
};

_Static_assert(OBS_DATE == 0 && OBS_TIME == 1 && OBS_TIMESTAMP == 2, "the order of the patterns");

#define COUNT(array) ((int) (sizeof(array) / sizeof((array)[0])))

/* Reads one part. Its width is 0 if the text begins with none. */
static ObsDatetimePart
read_part(const char *text, bool named)
{
	ObsDatetimePart part = {OBS_PART_SEPARATOR, 0, 0};
	char first = *text;

	for (int i = 0; i < COUNT(part_names); i++)
	{
		size_t width = strlen(part_names[i].spelling);

		if (strncasecmp(text, part_names[i].spelling, width) != 0 ||
			(part_names[i].kind == OBS_PART_MERIDIEM && !named))
			continue;
		part.kind = part_names[i].kind;
		part.width = (int) (part.kind == OBS_PART_FF ? strspn(text, "Ff") : width);
		return part;
	}
	if (obs_is_datetime_separator(first))
	{
		part.width = 1;
		part.separator = first;
	}
	return part;
}

static const char *
check_parts(unsigned seen, ObsDatetimeKind kind)
{
	unsigned year = seen & YEAR_PARTS;
	unsigned day = seen & DATE_PARTS & ~YEAR_PARTS;
	unsigned time = seen & TIME_PARTS & ~BIT(OBS_PART_MERIDIEM);
	unsigned from_hour = time / BIT(OBS_PART_HH);

	if (kind == OBS_DATE && time != 0)
		return "A date column cannot keep a time of day.";
	if (kind == OBS_TIME && (seen & DATE_PARTS) != 0)
		return "A time column cannot keep a date; minutes are MI.";

	bool has_day = day == BIT(OBS_PART_DDD) || day == (BIT(OBS_PART_MM) | BIT(OBS_PART_DD));
	bool means_first_day = time == 0 && (day == 0 || day == BIT(OBS_PART_MM));

	if (kind != OBS_TIME &&
		(year == 0 || (year & (year - 1)) != 0 || !(has_day || means_first_day)))
		return "A date needs one of YYYY, YY and CYY, and either MM and DD or else DDD. "
			   "Minutes are MI.";

	/* The parts of a time must be the lowest bits with no gap, so that adding 1 clears them all. */
	if ((from_hour & (from_hour + 1)) != 0 || (kind == OBS_TIME && time == 0))
		return "A time needs HH, and then as many of MI, SS and FF as it has, in that order.";
	return NULL;
}

static const char *
compile_parts(const char *text, const char *end, ObsDatetimeFormat *format)
{
	unsigned seen = 0;

	while (text < end)
	{
		ObsDatetimePart part = read_part(text, format->loose);

		if (part.width == 0)
			return "A pattern is made of YYYY, YY, CYY, MM, DD, DDD, HH, MI, SS, FF and "
				   "separators.";
		if (format->nparts == OBS_DATETIME_MAX_PARTS || part.width > 12)
			return "The pattern is too long.";
		if (seen & BIT(OBS_PART_FF))
			return "FF takes the remaining digits, so it must come last.";
		if (part.kind != OBS_PART_SEPARATOR && (seen & BIT(part.kind)))
			return "The pattern has a part twice; months are MM and minutes are MI.";
		seen |= BIT(part.kind);
		format->parts[format->nparts++] = part;
		text += part.width;
	}
	return check_parts(seen, format->kind);
}

const char *
obs_datetime_compile(const char *pattern, ObsDatetimeKind kind, ObsDatetimeFormat *format)
{
	const char *text = pattern ? pattern + strspn(pattern, " \t") : named_formats[0].name;
	const char *end = text + strlen(text);
	const char *name = text + (*text == '*');

	while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	memset(format, 0, sizeof(*format));
	format->kind = kind;
	format->first_year = OBS_DEFAULT_FIRST_YEAR;

	for (int i = 0; i < COUNT(named_formats) && end - name == 3; i++)
	{
		const char *parts = named_formats[i].patterns[kind];

		if (strncasecmp(name, named_formats[i].name, 3) != 0)
			continue;
		if (parts == NULL)
			return kind == OBS_TIME ? "That is a format for dates." : "That is a format for times.";
		format->loose = true;
		return compile_parts(parts, parts + strlen(parts), format);
	}
	return compile_parts(text, end, format);
}
