/*
 * dates.c
 *		Finds out whether a column's numbers or texts are dates, and in which formats.
 */
#include <string.h>

#include "core/codec/datetime.h"
#include "core/detect/dates.h"

#define FIRST_LIKELY_YEAR 1850
#define LAST_LIKELY_YEAR 2150
#define TIMESTAMP_DIGITS 14
#define MOST_FRACTION_DIGITS 6

/* A format is given up after so many misses, and one more for every MISS_EVERY values. */
#define FREE_MISSES 8
#define MISS_EVERY 20

/* Each letter stands for a digit. J is for the day of the year, and n for the minute. */
static const char *const patterns[OBS_DATE_FORMATS] = {
	"YYYYMMDD", "MMDDYYYY", "DDMMYYYY", "CYYMMDD", "YYYYJJJ", "YYMMDD",
	"MMDDYY",	"DDMMYY",	"CYYJJJ",	"YYYYMM",  "YYJJJ",	  "YYYYMMDDhhnnss",
};

void
obs_date_guess_init(ObsDateGuess *guess, int field_digits, int first_year)
{
	*guess = (ObsDateGuess){field_digits, first_year};
	for (int i = 0; i < OBS_DATE_FORMATS; i++)
		if (field_digits == 0 || (int) strlen(patterns[i]) <= field_digits)
			guess->candidates[guess->ncandidates++] =
				(ObsDateCandidate){patterns[i], (int) strlen(patterns[i]), 0, INT32_MAX, INT32_MIN};
}

typedef struct Parts
{
	int century, year, year_digits, month, day, day_of_year, hour, minute, second;
} Parts;

static Parts
read_parts(const char *pattern, const char *digits)
{
	Parts parts = {.century = -1};

	for (; *pattern; pattern++, digits++)
	{
		int *part = *pattern == 'Y'	  ? &parts.year
					: *pattern == 'M' ? &parts.month
					: *pattern == 'D' ? &parts.day
					: *pattern == 'J' ? &parts.day_of_year
					: *pattern == 'h' ? &parts.hour
					: *pattern == 'n' ? &parts.minute
					: *pattern == 's' ? &parts.second
									  : NULL;

		if (part == NULL)
			parts.century = *digits - '0';
		else
			*part = *part * 10 + *digits - '0';
		parts.year_digits += *pattern == 'Y';
	}
	return parts;
}

/* The first and last days that a format can hold are common, as the ends of open periods. */
static bool
is_likely(const Parts *parts, int year)
{
	bool is_last = parts->month == 12 && parts->day == 31;

	if (parts->century > 1)
		return year == 2899 && is_last;
	return (year >= FIRST_LIKELY_YEAR && year <= LAST_LIKELY_YEAR) || (year == 9999 && is_last) ||
		   (year == 1 && parts->month == 1 && parts->day == 1);
}

static bool
read_day(const ObsDateGuess *guess, const ObsDateCandidate *candidate, const char *digits,
		 int32_t *day)
{
	Parts parts = read_parts(candidate->pattern, digits);
	char last = candidate->pattern[candidate->width - 1];
	int year = parts.year;
	int32_t next_year;

	if (parts.century >= 0)
		year += 1900 + 100 * parts.century;
	else if (parts.year_digits == 2)
		year = guess->first_year + (year - guess->first_year % 100 + 100) % 100;
	if (!is_likely(&parts, year) || parts.hour > 23 || parts.minute > 59 || parts.second > 59)
		return false;
	if (last != 'J')
		return obs_days_from_civil(year, parts.month, last == 'M' ? 1 : parts.day, day);
	if (!obs_days_from_civil(year, 1, 1, day) || !obs_days_from_civil(year + 1, 1, 1, &next_year))
		return false;
	*day += parts.day_of_year - 1;
	return parts.day_of_year > 0 && *day < next_year;
}

/*
 * "end" is just past the value's "count" digits, and zeros lie before them. It is NULL for a miss.
 */
static void
try_candidates(ObsDateGuess *guess, const char *end, int count)
{
	guess->values++;
	for (int i = guess->ncandidates - 1; i >= 0; i--)
	{
		ObsDateCandidate *candidate = &guess->candidates[i];
		int32_t day;

		if (end && count <= candidate->width &&
			read_day(guess, candidate, end - candidate->width, &day))
		{
			candidate->first_day = day < candidate->first_day ? day : candidate->first_day;
			candidate->last_day = day > candidate->last_day ? day : candidate->last_day;
			candidate->sum_of_days += (uint64_t) day;
		}
		else if (++candidate->misses > FREE_MISSES + guess->values / MISS_EVERY)
			memmove(candidate, candidate + 1, (--guess->ncandidates - i) * sizeof(*candidate));
	}
}

static void
note_none(ObsDateGuess *guess, const char *text, size_t length)
{
	for (int i = 0; i < guess->nnones; i++)
		if (strlen(guess->nones[i]) == length && memcmp(guess->nones[i], text, length) == 0)
			return;
	if (guess->nnones < OBS_DATE_MOST_NONES)
		memcpy(guess->nones[guess->nnones++], text, length);
	else
		try_candidates(guess, NULL, 0);
}

static bool
are_all(const char *digits, int count, char digit)
{
	for (int i = 0; i < count; i++)
		if (digits[i] != digit)
			return false;
	return true;
}

void
obs_date_guess_add_number(ObsDateGuess *guess, int64_t number)
{
	char digits[OBS_DATE_TEXT_SIZE];
	char *end = digits + sizeof(digits);
	int count = 0;

	memset(digits, '0', sizeof(digits));
	for (int64_t rest = number; rest > 0; rest /= 10)
		end[-++count] = (char) ('0' + rest % 10);
	if (number == 0)
		note_none(guess, "0", 1);
	else if (count >= 5 && are_all(end - count, count, '9'))
		note_none(guess, end - count, count);
	else
	{
		guess->most_digits = count > guess->most_digits ? count : guess->most_digits;
		try_candidates(guess, number > 0 ? end : NULL, count);
	}
}

/* True if the shape has the pattern's digits, with separators only between its parts. */
static bool
suits_shape(const char *pattern, const char *shape)
{
	int width = (int) strlen(pattern);
	int place = 0;

	for (const char *next = shape; *next; next++)
		if (*next == '9')
			place++;
		else if (place == 0 || place > width || next[1] != '9' ||
				 pattern[place] == pattern[place - 1] || pattern[place - 1] == 'C')
			return false;
	return place == width ||
		   (width == TIMESTAMP_DIGITS && place > width && place <= width + MOST_FRACTION_DIGITS);
}

/* The first text that could be a date decides the shape of all. */
static void
take_shape(ObsDateGuess *guess, const char *shape)
{
	ObsDateCandidate suited[OBS_DATE_FORMATS];
	int count = 0;

	for (int i = 0; i < guess->ncandidates; i++)
		if (suits_shape(guess->candidates[i].pattern, shape))
			suited[count++] = guess->candidates[i];
	if (count == 0)
		return;
	memcpy(guess->candidates, suited, count * sizeof(suited[0]));
	guess->ncandidates = count;
	memcpy(guess->shape, shape, sizeof(guess->shape));
}

void
obs_date_guess_add_text(ObsDateGuess *guess, const char *text, size_t length)
{
	char shape[OBS_DATE_TEXT_SIZE] = {0};
	char digits[OBS_DATE_TEXT_SIZE];
	bool is_plain = length < OBS_DATE_TEXT_SIZE;
	int count = 0;

	for (size_t i = 0; is_plain && i < length; i++)
	{
		bool is_digit = text[i] >= '0' && text[i] <= '9';

		shape[i] = (char) (is_digit ? '9' : text[i]);
		if (is_digit)
			digits[count++] = text[i];
		is_plain = is_digit || (obs_is_datetime_separator(text[i]) && text[i] != '"');
	}
	if (is_plain && (are_all(digits, count, '0') || (count >= 5 && are_all(digits, count, '9'))))
	{
		note_none(guess, text, length);
		return;
	}
	if (is_plain && guess->shape[0] == '\0')
		take_shape(guess, shape);
	count = count > TIMESTAMP_DIGITS ? TIMESTAMP_DIGITS : count;
	is_plain &= memcmp(shape, guess->shape, sizeof(shape)) == 0;
	guess->most_digits = is_plain ? count : guess->most_digits;
	try_candidates(guess, is_plain ? digits + count : NULL, count);
}

static bool
name_has(const char *name, const char *const *words)
{
	char lower[64] = {0};

	for (size_t i = 0; name[i] && i < sizeof(lower) - 1; i++)
		lower[i] = (char) (name[i] >= 'A' && name[i] <= 'Z' ? name[i] | 0x20 : name[i]);
	for (; *words; words++)
		if (strstr(lower, *words))
			return true;
	return false;
}

/* Many numbers are a day of some year, or a month, by chance. */
static bool
is_weak(const ObsDateCandidate *candidate)
{
	return strchr(candidate->pattern, 'D') == NULL;
}

/*
 * With a century digit of 0, CYYMMDD may give the very dates that YYMMDD does. One name is enough.
 */
static bool
is_repeated(const ObsDateGuess *guess, const ObsDateCandidate *candidate)
{
	for (const ObsDateCandidate *other = guess->candidates;
		 other < guess->candidates + guess->ncandidates; other++)
	{
		const ObsDateCandidate *longer = other->width > candidate->width ? other : candidate;
		const ObsDateCandidate *shorter = longer == other ? candidate : other;

		if (longer->pattern[0] == 'C' && strcmp(longer->pattern + 1, shorter->pattern) == 0 &&
			other->sum_of_days == candidate->sum_of_days && other->misses == candidate->misses)
			return (candidate == longer) != (longer->width == guess->field_digits);
	}
	return false;
}

/* Only the first digit of a number can be a zero that is not seen. */
static void
keep_best(ObsDateGuess *guess)
{
	ObsDateCandidate best[OBS_DATE_FORMATS];
	int count = 0;

	for (int i = 0; i < guess->ncandidates; i++)
	{
		const ObsDateCandidate *candidate = &guess->candidates[i];

		if (guess->most_digits < candidate->width - 1 || is_repeated(guess, candidate) ||
			(count > 0 && candidate->misses > best[0].misses))
			continue;
		if (count > 0 && candidate->misses < best[0].misses)
			count = 0;
		best[count++] = *candidate;
	}
	memcpy(guess->candidates, best, count * sizeof(best[0]));
	guess->ncandidates = count;
}

ObsDateVerdict
obs_date_guess_finish(ObsDateGuess *guess, const char *name)
{
	static const char *const date_words[] = {"dat", "dt", "dob", "day", "jul", "ymd", NULL};
	static const char *const time_words[] = {"time", "hms", NULL};
	bool has_hint = name_has(name, date_words);

	keep_best(guess);
	if (guess->ncandidates == 0 || guess->values == 0)
		return OBS_NO_DATES;

	const ObsDateCandidate *best = &guess->candidates[0];
	int64_t fits = guess->values - best->misses;
	bool has_separators = strspn(guess->shape, "9") < strlen(guess->shape);
	bool is_telling = best->width >= 8 || (has_separators && !is_weak(best));
	int64_t span = (int64_t) best->last_day - best->first_day;
	bool is_spread = is_weak(best) ? fits >= 3 && span > 200 : fits >= 2 && span > 31;
	bool is_likely = is_telling || has_hint || (is_spread && !name_has(name, time_words));

	if (best->misses > 0)
		return is_likely && fits >= 3 * best->misses ? OBS_NEARLY_DATES : OBS_NO_DATES;
	if (is_weak(best) && !has_hint && guess->most_digits < best->width)
		return OBS_NO_DATES;
	if (guess->ncandidates > 1)
		return OBS_AMBIGUOUS_DATES;
	return is_likely ? OBS_SURELY_DATES : is_weak(best) ? OBS_NO_DATES : OBS_PERHAPS_DATES;
}

void
obs_date_guess_format(const ObsDateGuess *guess, const ObsDateCandidate *candidate,
					  char format[OBS_DATE_TEXT_SIZE])
{
	const char *pattern = candidate->pattern;
	int length = guess->shape[0] ? (int) strlen(guess->shape) : candidate->width;
	int place = 0;

	for (int i = 0; i < length; i++)
	{
		if (guess->shape[0] && guess->shape[i] != '9')
		{
			format[i] = guess->shape[i];
			continue;
		}

		char letter = (char) (place < candidate->width ? pattern[place] : 'F');

		if (letter == 'n')
			letter = pattern[place - 1] == 'n' ? 'I' : 'M';
		format[i] = (char) (letter == 'J' ? 'D' : letter & ~0x20);
		place++;
	}

	/* A pattern has no single F, and in text FF takes however many digits remain. */
	if (place == candidate->width + 1)
		format[length++] = 'F';
	format[length] = '\0';
}
