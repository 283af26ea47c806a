/*
 * A picture is first read into runs of one symbol, in the default dialect: any
 * currency symbol becomes "$", and under a decimal comma the period and the comma
 * change places. Everything after that looks only at the runs. Which symbols
 * occur decides the kind, and their order the digits and the scale.
 *
 * An edited picture is a number only if a scan can read what it prints: digits,
 * one point, separators between thousands, a sign and a currency sign. Any other
 * editing leaves it text.
 */
#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "core/import/cobol/picture.h"
#include "core/import/parser.h"

#define MAX_RUNS 100
#define MAX_DIGITS 63
#define PICTURE_SYMBOLS "AXNGU9SVPZ*+-,.B0/E"
#define NO_CURRENCY_SYMBOLS "0123456789ABCDPRSVXZ*+-,./;:()=\"'"
#define NO_SYMBOL "it has a character that is no picture symbol"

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
	ObsCurrency currency; /* what "$" stands for; all zero if there is none */
	bool currency_is_guessed;
} Symbols;

/* Takes a character off the text, in upper case if it is ASCII; negative if it is not UTF-8. */
static int32_t
take_character(ObsSlice *text)
{
	int32_t length = (int32_t) (text->length < U8_MAX_LENGTH ? text->length : U8_MAX_LENGTH);
	int32_t taken = 0;
	UChar32 character;

	assert(length > 0);
	U8_NEXT(text->text, taken, length, character);
	*text = obs_slice_skip(*text, (size_t) taken);
	return character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character;
}

static bool
is_among(int32_t character, const char *set)
{
	return character > 0 && character <= SCHAR_MAX && strchr(set, character) != NULL;
}

static bool
is_currency_sign(int32_t character)
{
	return character > 0 && u_charType(character) == U_CURRENCY_SYMBOL;
}

static bool
may_be_currency_symbol(int32_t character)
{
	return character > 0 && u_isgraph(character) && !is_among(character, NO_CURRENCY_SYMBOLS);
}

static const ObsCurrency *
find_currency(const ObsPictureDialect *dialect, int32_t symbol)
{
	for (int i = 0; i < dialect->currency_count; i++)
		if (dialect->currencies[i].symbol == symbol)
			return &dialect->currencies[i];
	return NULL;
}

const char *
obs_picture_add_currency(ObsPictureDialect *dialect, ObsSlice symbol, ObsSlice sign, int width)
{
	ObsCurrency currency = {symbol.length > 0 ? take_character(&symbol) : 0, width};

	if (symbol.length > 0 || !may_be_currency_symbol(currency.symbol))
		return "its symbol must be one character that has no other meaning in a picture";
	if (width < 1)
		return "its sign is empty";
	if (find_currency(dialect, currency.symbol) != NULL)
		return "an earlier clause has the same symbol";
	if (dialect->currency_count == OBS_MAX_CURRENCIES)
		return "there can be at most 16 such clauses";
	currency.is_readable = width == 1 && sign.length > 0 && is_currency_sign(take_character(&sign));
	dialect->currencies[dialect->currency_count++] = currency;
	return NULL;
}

static char
exchange_points(char symbol)
{
	return (char) (symbol == '.' ? ',' : symbol == ',' ? '.' : symbol);
}

/*
 * Takes one symbol off the text, and gives it as the default dialect spells it,
 * or '\0' if it is none. A copybook seldom comes with its program's CURRENCY
 * SIGN clause, so a character that could be a currency symbol is taken as one.
 */
static char
take_symbol(ObsSlice *text, const ObsPictureDialect *dialect, Symbols *symbols)
{
	if (obs_slice_starts(*text, "CR") || obs_slice_starts(*text, "DB"))
	{
		*text = obs_slice_skip(*text, 2);
		return 'C';
	}

	int32_t character = take_character(text);
	const ObsCurrency *declared = find_currency(dialect, character);

	if (declared == NULL && is_among(character, PICTURE_SYMBOLS))
		return (char) (dialect->decimal_comma ? exchange_points((char) character) : character);
	if (!may_be_currency_symbol(character) ||
		(symbols->currency.symbol != 0 && symbols->currency.symbol != character))
		return '\0';
	symbols->currency =
		declared != NULL ? *declared : (ObsCurrency){character, 1, is_currency_sign(character)};
	symbols->currency_is_guessed = declared == NULL && !symbols->currency.is_readable;
	return '$';
}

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
read_symbols(ObsSlice text, const ObsPictureDialect *dialect, Symbols *symbols)
{
	while (text.length > 0)
	{
		Run run = {take_symbol(&text, dialect, symbols), 1};

		if (run.symbol == '\0')
			return NO_SYMBOL;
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

/* Counts the digits and the decimal places. Each P moves the point without storing a digit. */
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

/*
 * Are there only signs and blanks around the digits, and only thousands' commas
 * among them? A currency sign may follow the digits unless it is "$": imports
 * have always made such an item text, and a column's type must not change.
 */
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
		else if (more > 0 ? past_digits
						  : run.symbol == '$' && digits > 0 && symbols->currency.symbol == '$')
			return false;
		else if (more == 0)
			past_digits = digits > 0;
		else if (since_comma >= 0 && !past_point)
			since_comma += more;
		digits += more;
	}
	return since_comma < 0 || (since_comma == 3 && count_of(symbols, "VP") == 0);
}

/* Would a compiler take it as a number too? It suppresses zeros past the point only if all are. */
static bool
is_well_formed_number(const Symbols *symbols)
{
	bool past_point = false;

	if (count_of(symbols, "9Z*+-$") == 0 || !is_plainly_edited(symbols))
		return false;
	for (int i = 0; i < symbols->run_count && count_of(symbols, "9") > 0; i++)
	{
		past_point |= symbols->runs[i].symbol == '.';
		if (past_point && symbols->runs[i].symbol != '9' && digits_of(symbols, i) > 0)
			return false;
	}
	return true;
}

/* Tries the picture under the other choice of decimal point. */
static void
compare_points(const Symbols *symbols, ObsPicture *picture)
{
	if (count_of(symbols, ",.") == 0)
		return;

	Symbols other = *symbols;

	for (int i = 0; i < other.run_count; i++)
		other.runs[i].symbol = exchange_points(other.runs[i].symbol);
	other.totals[','] = symbols->totals['.'];
	other.totals['.'] = symbols->totals[','];
	picture->fits_other_point = is_well_formed_number(&other);
	picture->fits_only_other_point = picture->fits_other_point && !is_well_formed_number(symbols);
}

/* An unknown letter is more likely a slip, unless it floats or the number has other editing. */
static bool
is_likely_currency(const Symbols *symbols, const ObsPicture *picture)
{
	return (picture->kind == OBS_PICTURE_EDITED || picture->fits_other_point) &&
		   count_of(symbols, "9Z*") > 0 && count_of(symbols, "$Z*+-,.") > 1;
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
obs_picture_parse(ObsSlice text, const ObsPictureDialect *dialect, ObsPicture *picture)
{
	Symbols symbols = {0};
	const char *why = read_symbols(text, dialect, &symbols);

	if (why != NULL)
		return why;
	*picture = (ObsPicture){
		.kind = find_kind(&symbols),
		.positions = symbols.total - count_of(&symbols, "SVP") + count_of(&symbols, "C"),
		.is_signed = count_of(&symbols, "S") > 0,
		.point_is_written = count_of(&symbols, ".") > 0,
		.hides_zero = count_of(&symbols, "9*") == 0,
	};
	compare_points(&symbols, picture);
	if (symbols.currency_is_guessed && !is_likely_currency(&symbols, picture))
		return NO_SYMBOL;
	if (picture->kind == OBS_PICTURE_NONE)
		return "its symbols do not go together";
	if (symbols.currency.symbol != 0 && !symbols.currency.is_readable)
	{
		/* The first symbol stands for the whole sign, and each further one for a digit. */
		picture->positions += symbols.currency.width - 1;
		picture->kind = OBS_PICTURE_ODDLY_EDITED;
		picture->has_unreadable_currency = true;
		picture->fits_other_point = false;
	}
	if (count_of(&symbols, "S") > (symbols.runs[0].symbol == 'S') || count_of(&symbols, "V") > 1)
		return "S can only come first, and V only once";
	if (picture->kind == OBS_PICTURE_NUMBER || picture->kind == OBS_PICTURE_EDITED)
		return find_scale(&symbols, picture);
	return NULL;
}
