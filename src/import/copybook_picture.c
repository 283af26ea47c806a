#include "import/copybook_picture.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"

#define MAX_RUNS 100
#define MAX_DIGITS 63

/* A symbol and its repeats. 'C' stands for CR and for DB. */
typedef struct Run
{
	char symbol;
	int count;
} Run;

typedef struct Symbols
{
	Run runs[MAX_RUNS];
	int run_count;
	int totals[SCHAR_MAX + 1];
	int total;
} Symbols;

/* Takes a repeat count such as "(12)" off the text, if it starts with one. */
static bool
read_count(ObsSlice *text, int *count)
{
	*count = 1;
	if (!obs_slice_starts(*text, "("))
		return true;

	const char *close = memchr(text->text, ')', text->length);

	if (close == NULL)
		return false;

	ObsSlice digits = {text->text + 1, (size_t) (close - text->text) - 1};

	*text = obs_slice_skip(*text, digits.length + 2);
	return obs_slice_number(digits, count) && *count > 0;
}

static const char *
read_symbols(ObsSlice text, Symbols *symbols)
{
	while (text.length > 0)
	{
		bool is_credit = obs_slice_starts(text, "CR") || obs_slice_starts(text, "DB");
		Run run = {is_credit ? (char) 'C' : obs_upper(text.text[0]), 1};

		if (!is_credit && strchr("AXNGU9SVPZ*+-$,.B0/E", run.symbol) == NULL)
			return "it has a character that is no picture symbol";
		text = obs_slice_skip(text, is_credit ? 2 : 1);
		if (!read_count(&text, &run.count))
			return "a repeat count must be a number above 0, in parentheses";
		if (run.count > OBS_IMPORT_MAX_RECORD - symbols->total)
			return "it is longer than the longest record, 1 MiB";
		symbols->totals[(int) run.symbol] += run.count;
		symbols->total += run.count;
		if (symbols->run_count > 0 && symbols->runs[symbols->run_count - 1].symbol == run.symbol)
			symbols->runs[symbols->run_count - 1].count += run.count;
		else if (symbols->run_count == MAX_RUNS)
			return "it has too many symbols";
		else
			symbols->runs[symbols->run_count++] = run;
	}
	return NULL;
}

static int
count_of(const Symbols *symbols, const char *set)
{
	int count = 0;

	for (; *set != '\0'; set++)
		count += symbols->totals[(int) *set];
	return count;
}

static bool
only(const Symbols *symbols, const char *set)
{
	return count_of(symbols, set) == symbols->total;
}

/* How many digits a run holds. The first of a floating +, - or $ holds none. */
static int
digits_of(const Symbols *symbols, int index)
{
	const Run *run = &symbols->runs[index];

	if (strchr("+-$", run->symbol) == NULL)
		return strchr("9Z*", run->symbol) != NULL ? run->count : 0;
	for (int i = 0; i < index; i++)
		if (symbols->runs[i].symbol == run->symbol)
			return run->count;
	return run->count - 1;
}

static const char *
find_scale(const Symbols *symbols, ObsPicture *picture)
{
	int leading = 0;
	int trailing = 0;
	int before_point = -1;

	for (int i = 0; i < symbols->run_count; i++)
	{
		const Run *run = &symbols->runs[i];
		int digits = digits_of(symbols, i);

		if (run->symbol == 'V' || run->symbol == '.')
			before_point = leading + picture->digits + trailing;
		else if (run->symbol == 'P')
			*(picture->digits == 0 ? &leading : &trailing) += run->count;
		else if (digits > 0 && trailing > 0)
			return "P can only stand at one end of the digits";
		picture->digits += digits;
	}

	int places = leading + picture->digits + trailing;

	if (before_point < 0)
		before_point = leading > 0 ? 0 : places;
	if ((leading > 0 && before_point != 0) || (trailing > 0 && before_point != places))
		return "P can only stand between the digits and the point";
	picture->decimals = places - before_point - trailing;
	if (picture->digits == 0)
		return "it has no digit";
	if (picture->digits > MAX_DIGITS || abs(picture->decimals) > MAX_DIGITS)
		return "a number has at most 63 digits and decimal places";
	return NULL;
}

/* Are there only signs and blanks around the digits, and only thousands' commas among them? */
static bool
is_plainly_edited(const Symbols *symbols)
{
	int digits = 0;
	int since_comma = -1;
	bool past_point = false;
	bool past_digits = false;

	if (!only(symbols, "9Z*+-$,.BCVP") || count_of(symbols, ".V") > 1)
		return false;
	for (int i = 0; i < symbols->run_count; i++)
	{
		Run run = symbols->runs[i];
		int more = digits_of(symbols, i);

		if (run.symbol == ',')
		{
			if (run.count > 1 || past_point || (since_comma < 0 ? digits > 3 : since_comma != 3))
				return false;
			since_comma = 0;
		}
		else if (run.symbol == '.' || run.symbol == 'V')
			past_point = true;
		else if (more > 0 ? past_digits : run.symbol == '$' && digits > 0)
			return false;
		else if (more == 0)
			past_digits = digits > 0;
		else if (since_comma >= 0 && !past_point)
			since_comma += more;
		digits += more;
	}
	return since_comma < 0 || (since_comma == 3 && count_of(symbols, "VP") == 0);
}

static ObsPictureKind
find_kind(const Symbols *symbols)
{
	static const struct
	{
		const char *needed;
		const char *allowed;
		ObsPictureKind kind;
	} kinds[] = {
		{"AX", "AX9B0/", OBS_PICTURE_TEXT},
		{"N", "NB0/", OBS_PICTURE_NATIONAL},
		{"G", "GB", OBS_PICTURE_DBCS},
		{"U", "U", OBS_PICTURE_UTF8},
		{"9SVP", "9SVP", OBS_PICTURE_NUMBER},
		{"9Z*+-$", "9SVPZ*+-$,.B0/CE", OBS_PICTURE_ODDLY_EDITED},
	};

	if (count_of(symbols, "9Z*+-$") > 0 && !only(symbols, "9SVP") && is_plainly_edited(symbols))
		return OBS_PICTURE_EDITED;
	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
		if (count_of(symbols, kinds[i].needed) > 0 && only(symbols, kinds[i].allowed))
			return kinds[i].kind;
	return OBS_PICTURE_NONE;
}

const char *
obs_picture_parse(ObsSlice text, ObsPicture *picture)
{
	Symbols symbols = {0};
	const char *why = read_symbols(text, &symbols);

	if (why != NULL)
		return why;
	*picture = (ObsPicture){
		.kind = find_kind(&symbols),
		.positions = symbols.total - count_of(&symbols, "SVP") + count_of(&symbols, "C"),
		.is_signed = count_of(&symbols, "S") > 0,
		.point_is_written = count_of(&symbols, ".") > 0,
		.hides_zero = count_of(&symbols, "9*") == 0,
	};
	if (picture->kind == OBS_PICTURE_NONE)
		return "its symbols do not go together";
	if (count_of(&symbols, "S") > (symbols.runs[0].symbol == 'S') || count_of(&symbols, "V") > 1)
		return "S can only come first, and V only once";
	if (picture->kind == OBS_PICTURE_NUMBER || picture->kind == OBS_PICTURE_EDITED)
		return find_scale(&symbols, picture);
	return NULL;
}
