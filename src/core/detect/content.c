/*
 * content.c
 *		What the kinds of byte in a file show: its family of text, its lines, its period.
 *
 * Each byte is classed as a blank, letter or digit of EBCDIC or ASCII, as zero, or as other. Runs
 * of one family vote for the kind of text. The period, which is the likely record length, is found
 * by autocorrelation of the places where the class changes.
 */
#include <unicode/utf8.h>

#include "core/detect/content.h"

#define MAX_PERIOD 32767
#define MAX_EDGES 1500

typedef enum ByteKind
{
	OTHER,
	ZERO,
	EBCDIC_BLANK,
	EBCDIC_LETTER,
	EBCDIC_DIGIT,
	ASCII_BLANK,
	ASCII_LETTER,
	ASCII_DIGIT,
} ByteKind;

_Static_assert(EBCDIC_BLANK == ZERO + 1 && ASCII_BLANK == EBCDIC_DIGIT + 1 && ASCII_DIGIT < 8,
			   "family_of() compares kinds, and mark_edges() keeps two in six bits");
_Static_assert(OBS_TEXT_UTF8 > OBS_TEXT_EBCDIC && OBS_TEXT_UTF8 > OBS_TEXT_ASCII,
			   "the families index the votes");

static ByteKind
kind_of(uint8_t byte)
{
	int zone = byte >> 4;
	int digit = byte & 0x0F;

	if (byte == 0)
		return ZERO;
	if (byte == 0x40)
		return EBCDIC_BLANK;
	if (byte == ' ')
		return ASCII_BLANK;
	if (digit <= 9 && (zone == 0xF || zone == 0x3))
		return zone == 0xF ? EBCDIC_DIGIT : ASCII_DIGIT;
	if (zone >= 0x8 && zone != 0xB && digit <= 9 && digit >= ((zone & 3) == 2 ? 2 : 1))
		return EBCDIC_LETTER;
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z' ? ASCII_LETTER : OTHER;
}

static ObsTextKind
family_of(ByteKind kind)
{
	return kind >= ASCII_BLANK	  ? OBS_TEXT_ASCII
		   : kind >= EBCDIC_BLANK ? OBS_TEXT_EBCDIC
								  : OBS_TEXT_UNKNOWN;
}

static bool
is_utf8_beyond_ascii(const ObsSample *sample)
{
	int32_t length = (int32_t) sample->length;
	bool beyond = false;

	for (int32_t at = 0; at < length;)
	{
		UChar32 character;

		U8_NEXT(sample->data, at, length, character);
		if (character < 0 && at < length)
			return false;
		beyond |= character > 0x7F;
	}
	return beyond;
}

ObsTextKind
obs_sniff_text(const ObsSample *sample)
{
	size_t votes[OBS_TEXT_UTF8] = {0};
	ObsTextKind last = OBS_TEXT_UNKNOWN;
	int run = 0;

	if (is_utf8_beyond_ascii(sample))
		return OBS_TEXT_UTF8;

	/* Binary numbers hold letters of both families, but seldom four in a row. */
	for (size_t at = 0; at < sample->length; at++)
	{
		ObsTextKind family = family_of(kind_of(sample->data[at]));

		run = family == last ? run + 1 : 1;
		last = family;
		votes[family] += run >= 4;
	}

	size_t floor = sample->length / 50;

	if (votes[OBS_TEXT_EBCDIC] > floor && votes[OBS_TEXT_EBCDIC] > 3 * votes[OBS_TEXT_ASCII])
		return OBS_TEXT_EBCDIC;
	if (votes[OBS_TEXT_ASCII] > floor && votes[OBS_TEXT_ASCII] > 3 * votes[OBS_TEXT_EBCDIC])
		return OBS_TEXT_ASCII;
	return OBS_TEXT_UNKNOWN;
}

static bool
ends_line(uint8_t byte, bool ebcdic)
{
	return ebcdic ? byte == 0x15 || byte == 0x25 : byte == '\n';
}

/* Tabs, carriage returns, shifts and an end-of-file mark are at home in text. */
static bool
is_binary(uint8_t byte, bool ebcdic)
{
	if (byte == '\r' || byte == OBS_END_OF_FILE_MARK)
		return false;
	return ebcdic ? byte < 0x40 && byte != 0x05 && byte != 0x0E && byte != 0x0F
				  : byte < ' ' && byte != '\t';
}

bool
obs_sniff_lines(const ObsSample *sample, bool ebcdic, ObsLineSurvey *lines)
{
	size_t start = 0;
	int binary = 0;

	*lines = (ObsLineSurvey){0};
	for (size_t at = 0; at < sample->length; at++)
	{
		if (!ends_line(sample->data[at], ebcdic))
		{
			binary += is_binary(sample->data[at], ebcdic);
			continue;
		}

		int length = (int) (at - start) - (at > start && sample->data[at - 1] == '\r');

		if (lines->count++ == 0 || length < lines->shortest)
			lines->shortest = length;
		if (length > lines->longest)
			lines->longest = length;
		start = at + 1;
	}

	/* The last line may lack its end. */
	int rest = (int) (sample->length - start) - (sample->last_byte == OBS_END_OF_FILE_MARK);

	if (rest > lines->longest)
		lines->longest = rest;
	return binary * 8 < lines->count && lines->longest > 0;
}

int
obs_sniff_record_ends(const ObsSample *sample, int length)
{
	if (length < 2 || (size_t) length > sample->length)
		return 0;

	uint8_t last = sample->data[length - 1];
	bool returns = length > 2;

	if (!ends_line(last, false) && !ends_line(last, true))
		return 0;
	for (size_t end = length; end <= sample->length; end += length)
	{
		if (sample->data[end - 1] != last)
			return 0;
		returns &= sample->data[end - 2] == '\r';
	}
	return returns ? 2 : 1;
}

/*
 * Fields begin at the same places in every record, and there the kind of byte often changes.
 * Counting those edges, and not equal bytes, keeps long runs of blanks from favouring short lags.
 */
typedef struct Echoes
{
	int longest;					 /* lag */
	uint8_t percent[MAX_PERIOD + 1]; /* of the edges that come again after each lag */
	int usual;						 /* percent, over all lags */
} Echoes;

/* For each place, 0 or a code for the change of kind there. Returns how many are not 0. */
static int
mark_edges(const ObsSample *sample, int length, uint8_t *edges)
{
	ObsTextKind text = obs_sniff_text(sample);
	ObsTextKind foreign = text == OBS_TEXT_EBCDIC ? OBS_TEXT_ASCII : OBS_TEXT_EBCDIC;
	ByteKind last = OTHER;
	int count = 0;

	for (int at = 0; at < length; at++)
	{
		ByteKind kind = kind_of(sample->data[at]);

		if (text == OBS_TEXT_UNKNOWN ? kind != ZERO : family_of(kind) == foreign)
			kind = OTHER;
		edges[at] = at > 0 && kind != last ? last << 3 | kind : 0;
		count += edges[at] != 0;
		last = kind;
	}
	return count;
}

static void
measure_echoes(const ObsSample *sample, Echoes *echoes)
{
	uint8_t edges[OBS_SAMPLE_SIZE];
	int places[MAX_EDGES];
	int length = sample->length < OBS_SAMPLE_SIZE ? (int) sample->length : OBS_SAMPLE_SIZE;
	int count = mark_edges(sample, length, edges);
	int chosen = 0;
	int64_t sum = 0;

	/* Take the first edges, and not every nth one, which could fall in step with the records. */
	for (int at = 0; at < length && chosen < count && chosen < MAX_EDGES; at++)
		if (edges[at] != 0)
			places[chosen++] = at;

	echoes->longest = length / 2 < MAX_PERIOD ? length / 2 : MAX_PERIOD;
	for (int lag = 1; lag <= echoes->longest; lag++)
	{
		int hits = 0;

		while (chosen > 0 && places[chosen - 1] + lag >= length)
			chosen--;
		for (int i = 0; i < chosen; i++)
			hits += edges[places[i]] == edges[places[i] + lag];
		echoes->percent[lag] = chosen < 2 ? 0 : (uint8_t) (hits * 100 / chosen);
		sum += echoes->percent[lag];
	}
	echoes->usual = echoes->longest == 0 ? 0 : (int) (sum / echoes->longest);
}

/* A period echoes at its multiples too, and their mean is steadier than one lag's figure. */
static int
strength(const Echoes *echoes, int lag)
{
	int sum = echoes->percent[lag];
	int count = 1;

	for (int multiple = 2 * lag; multiple <= echoes->longest && count < 8; multiple += lag, count++)
		sum += echoes->percent[multiple];
	return sum / count;
}

static bool
divides(const ObsSample *sample, int length)
{
	int64_t total = obs_sample_total(sample);

	return total < 0 || total % length == 0 ||
		   (total % length == 1 && sample->last_byte == OBS_END_OF_FILE_MARK);
}

/* The shortest lag that is nearly as strong as the strongest, or 0 if none stands out. */
static int
best_lag(const ObsSample *sample, const Echoes *echoes, bool dividing, int nearly)
{
	int best = 0;

	for (int lag = 2; lag <= echoes->longest; lag++)
		if ((!dividing || divides(sample, lag)) && strength(echoes, lag) > best)
			best = strength(echoes, lag);
	if (best < echoes->usual + 15 || best < echoes->usual * 3 / 2)
		return 0;

	for (int lag = 2; lag <= echoes->longest; lag++)
		if ((!dividing || divides(sample, lag)) &&
			(strength(echoes, lag) - echoes->usual) * 100 >= (best - echoes->usual) * nearly)
			return lag;
	return 0;
}

int
obs_sniff_periods(const ObsSample *sample, ObsPeriod periods[OBS_MAX_PERIODS])
{
	int64_t total = obs_sample_total(sample);
	Echoes echoes;
	int count = 0;

	measure_echoes(sample, &echoes);

	/*
	 * The strongest period may be a cycle of record types, or there may be a header that spoils the
	 * size; so also try the strongest that divides the size, and a weaker and shorter one.
	 * Half the true period scores about 50, since every second multiple of it is a true one. So
	 * the bar for the weaker one is set above that.
	 */
	int strongest = best_lag(sample, &echoes, false, 80);
	int fitting = best_lag(sample, &echoes, true, 80);
	int weaker = best_lag(sample, &echoes, true, 62);
	bool related = strongest != 0 && fitting != 0 && strongest % fitting == 0;
	int lags[OBS_MAX_PERIODS] = {related ? fitting : strongest, related ? weaker : fitting, weaker};

	for (int i = 0; i < OBS_MAX_PERIODS; i++)
	{
		if (lags[i] == 0 || (i > 0 && (lags[i] == lags[0] || lags[i] == lags[i - 1])))
			continue;
		periods[count++] = (ObsPeriod){.length = lags[i],
									   .percent = strength(&echoes, lags[i]),
									   .left = total < 0 ? -1 : total % lags[i]};
	}
	if (count > 0)
		periods[0].likely = count == 1 && total >= 0 && divides(sample, periods[0].length) &&
							sample->length / periods[0].length >= 4;
	return count;
}
