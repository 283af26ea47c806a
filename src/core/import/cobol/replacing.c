/*
 * Replacing works on program text, before it is split into tokens, because it
 * can change a part of a word (the :TAG: of :TAG:-NAME) or several words.
 *
 * The text is passed once. At each position the pairs are tried in order, and
 * the first that matches is replaced; what was put in is not looked at again.
 * A match begins and ends where COBOL's text-words do, except at the end of a
 * LEADING operand and at the start of a TRAILING one. Letter case and the
 * spacing between words do not count, and nothing inside a literal is changed.
 */
#include <assert.h>
#include <string.h>

#include "core/import/cobol/replacing.h"
#include "core/import/cobol/source.h"

#define MAX_PAIRS 100
#define LONGEST_SOUGHT 255

typedef struct Pair
{
	const struct Pair *next;
	ObsSlice from;
	ObsSlice to;
	bool leading;
	bool trailing;
} Pair;

struct ObsCobolReplacing
{
	const ObsCobolReplacing *earlier;
	const Pair *pairs; /* its own, which lead on to the earlier ones */
	int count;		   /* of all those */
};

/* The changed text. With no memory yet, it is only measured. */
typedef struct Output
{
	char *text;
	size_t length;
	size_t inserted;  /* how many of those bytes came from the pairs */
	size_t line_ends; /* of replaced text, held back until they cannot split a word */
	bool changed;
} Output;

/* The character at a position; the text is surrounded by blanks. */
static char
character_at(ObsSlice text, size_t at)
{
	return at < text.length ? text.text[at] : (char) ' ';
}

/* Is the character one of these marks, with a blank after it to make it a separator? */
static bool
is_separator(ObsSlice text, size_t at, const char *marks)
{
	return strchr(marks, character_at(text, at)) != NULL &&
		   obs_cobol_is_space(character_at(text, at + 1));
}

static bool
is_spacing(ObsSlice text, size_t at)
{
	return obs_cobol_is_space(character_at(text, at)) || is_separator(text, at, ",;");
}

static size_t
skip_spacing(ObsSlice text, size_t at)
{
	while (at < text.length && is_spacing(text, at))
		at++;
	return at;
}

/* Colons and parentheses are text-words of their own: that is how :TAG:-NAME gets its prefix. */
static bool
parts_words(char c)
{
	return strchr(":()", c) != NULL || obs_cobol_is_space(c) || obs_cobol_is_quote(c);
}

/* Does one text-word end, or another begin, just before this position? */
static bool
is_boundary(ObsSlice text, size_t at)
{
	return at == 0 || parts_words(text.text[at - 1]) || parts_words(character_at(text, at)) ||
		   is_separator(text, at, ".,;");
}

/* Where the pair's operand ends if it begins at "at"; 0 if it is not there. */
static size_t
match_end(const Pair *pair, ObsSlice text, size_t at)
{
	for (size_t i = 0; i < pair->from.length; i++, at++)
	{
		if (i > 0 && is_boundary(pair->from, i))
		{
			if (!is_boundary(text, at))
				return 0;
			i = skip_spacing(pair->from, i);
			at = skip_spacing(text, at);
			if (i == pair->from.length)
				return at;
		}
		if (at == text.length || obs_upper(text.text[at]) != obs_upper(pair->from.text[i]))
			return 0;
	}
	return pair->leading || is_boundary(text, at) ? at : 0;
}

static const Pair *
find_pair(const ObsCobolReplacing *replacing, ObsSlice text, size_t at, size_t *end)
{
	bool starts_word = is_boundary(text, at);

	for (const Pair *pair = replacing->pairs; pair != NULL; pair = pair->next)
		if ((starts_word || pair->trailing) && (*end = match_end(pair, text, at)) != 0)
			return pair;
	return NULL;
}

static void
put(Output *output, char c)
{
	if (output->text != NULL)
		output->text[output->length] = c;
	output->length++;
}

static void
put_replacement(Output *output, const Pair *pair, ObsSlice replaced)
{
	if (output->text != NULL)
		memcpy(output->text + output->length, pair->to.text, pair->to.length);
	output->length += pair->to.length;
	output->inserted += pair->to.length;
	output->changed = true;
	for (size_t i = 0; i < replaced.length; i++)
		output->line_ends += replaced.text[i] == '\n';
}

static void
rewrite(ObsImport *import, const ObsCobolReplacing *replacing, ObsSlice text, Output *output)
{
	char quote = '\0';

	for (size_t at = 0, end = 0; at < text.length; at = end)
	{
		char c = text.text[at];
		bool is_gap = quote == '\0' && obs_cobol_is_space(c);
		const Pair *pair = is_gap || quote != '\0' ? NULL : find_pair(replacing, text, at, &end);

		import->poll(import->host);
		if (pair != NULL)
		{
			assert(end > at && end <= text.length);
			put_replacement(output, pair, (ObsSlice){text.text + at, end - at});
			continue;
		}
		for (; is_gap && output->line_ends > 0; output->line_ends--)
			put(output, '\n');
		if (quote == '\0' ? obs_cobol_is_quote(c) : c == quote)
			quote = (char) (quote == '\0' ? c : '\0');
		put(output, c);
		end = at + 1;
	}
}

bool
obs_cobol_replace(ObsImport *import, const ObsCobolReplacing *replacing, ObsImportPlace place,
				  ObsSlice *text)
{
	Output measured = {0};

	if (replacing != NULL)
		rewrite(import, replacing, *text, &measured);
	if (!measured.changed)
		return true;
	import->text_loaded += measured.inserted;
	if (import->text_loaded > OBS_IMPORT_MAX_TEXT)
		return OBS_IMPORT_FAIL(import, place,
							   "Replacing text makes the layout larger than 16 MiB. Import it in "
							   "parts.");

	Output output = {.text = obs_import_allocate(import, measured.length + 1)};

	rewrite(import, replacing, *text, &output);
	assert(output.length == measured.length);
	*text = (ObsSlice){output.text, output.length};
	return true;
}

/* Takes a word, a literal or pseudo-text, and gives it on one line with no spacing around it. */
static bool
read_operand(ObsImport *import, ObsCobolScanner *scanner, ObsSlice *operand)
{
	ObsCobolToken token = scanner->token;

	if (token.kind == OBS_TOKEN_END || token.kind == OBS_TOKEN_PERIOD)
		return OBS_IMPORT_FAIL(import, token.place,
							   "A text to replace, or to put in its place, is missing. Write pairs "
							   "such as ==OLD== BY ==NEW==, and then a period.");
	obs_cobol_scan(scanner);

	char *line = obs_import_copy(import, token.text);

	for (char *c = strchr(line, '\n'); c != NULL; c = strchr(c, '\n'))
		*c = ' ';
	*operand = obs_slice_trim_end(obs_slice_skip(obs_slice(line), skip_spacing(token.text, 0)));
	return true;
}

static bool
read_pair(ObsImport *import, ObsCobolScanner *scanner, Pair *pair)
{
	ObsImportPlace place = scanner->token.place;

	pair->leading = obs_cobol_token_in(&scanner->token, "LEADING");
	pair->trailing = obs_cobol_token_in(&scanner->token, "TRAILING");
	if (pair->leading || pair->trailing)
		obs_cobol_scan(scanner);
	if (!read_operand(import, scanner, &pair->from))
		return false;
	if (pair->from.length == 0 || pair->from.length > LONGEST_SOUGHT)
		return OBS_IMPORT_FAIL(import, place, "A text to replace must have from 1 to %d bytes.",
							   LONGEST_SOUGHT);
	if (!obs_cobol_token_in(&scanner->token, "BY"))
		return OBS_IMPORT_FAIL(import, scanner->token.place,
							   "BY must follow \"%.*s\", or a period come before it.",
							   OBS_QUOTED(pair->from));
	obs_cobol_scan(scanner);
	return read_operand(import, scanner, &pair->to);
}

const ObsCobolReplacing *
obs_cobol_replacing_read(ObsImport *import, ObsCobolScanner *scanner,
						 const ObsCobolReplacing *earlier)
{
	ObsCobolReplacing *replacing = OBS_IMPORT_NEW(import, ObsCobolReplacing);
	const Pair **link = &replacing->pairs;

	replacing->earlier = earlier;
	replacing->count = earlier != NULL ? earlier->count : 0;
	while (replacing->count++ < MAX_PAIRS)
	{
		Pair *pair = OBS_IMPORT_NEW(import, Pair);

		pair->next = earlier != NULL ? earlier->pairs : NULL;
		*link = pair;
		link = &pair->next;
		if (!read_pair(import, scanner, pair))
			return NULL;
		if (scanner->token.kind == OBS_TOKEN_PERIOD)
			return replacing;
	}
	obs_import_problem(import, scanner->token.place,
					   "There are more than %d pairs to replace. Make the changes in the text "
					   "itself.",
					   MAX_PAIRS);
	return NULL;
}

const ObsCobolReplacing *
obs_cobol_replacing_parse(ObsImport *import, const char *option)
{
	ObsCobolReplacing *replacing = OBS_IMPORT_NEW(import, ObsCobolReplacing);
	const Pair **link = &replacing->pairs;
	char *text = obs_import_copy(import, obs_slice(option));

	for (char *c = strpbrk(text, "\r\n"); c != NULL; c = strpbrk(c, "\r\n"))
		*c = ' ';
	while (!obs_slice_is_blank(obs_slice(text)) || replacing->count == 0)
	{
		Pair *pair = OBS_IMPORT_NEW(import, Pair);
		size_t length = strcspn(text, ";");
		size_t sought = strcspn(text, "=;");

		pair->from = obs_slice_trim((ObsSlice){text, sought});
		pair->to = obs_slice_trim(obs_slice_skip((ObsSlice){text, length}, sought + 1));
		if (sought == length || pair->from.length == 0 || pair->from.length > LONGEST_SOUGHT ||
			++replacing->count > MAX_PAIRS)
		{
			obs_import_problem(import, OBS_IMPORT_NOWHERE,
							   "The option replacing must be up to %d pairs such as :TAG:=NEW, "
							   "with semicolons between them and up to %d bytes before each \"=\".",
							   MAX_PAIRS, LONGEST_SOUGHT);
			return NULL;
		}
		*link = pair;
		link = &pair->next;
		text += length + (text[length] == ';');
	}
	return replacing;
}

const ObsCobolReplacing *
obs_cobol_replacing_earlier(const ObsCobolReplacing *replacing)
{
	return replacing != NULL ? replacing->earlier : NULL;
}
