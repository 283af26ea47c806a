/*
 * Splits program text into words, literals, pseudo-text and periods. A period,
 * comma or semicolon separates only if a blank follows it, which is what lets a
 * picture such as ZZ,ZZ9.99 be one word. A scanner is a plain value, so a caller
 * looks ahead by scanning a copy.
 */
#include "core/import/cobol/source.h"
#include "core/import/cobol/tokens.h"

#define LONGEST_LITERAL_PREFIX 2 /* as in NX'0041' */

/* The character "at" bytes ahead; the text ends as a line does. */
static char
peek(const ObsCobolScanner *scanner, size_t at)
{
	return at < scanner->rest.length ? scanner->rest.text[at] : (char) '\n';
}

static bool
is_comma(const ObsCobolScanner *scanner, size_t at)
{
	char next = peek(scanner, at + 1);

	return (peek(scanner, at) == ',' || peek(scanner, at) == ';') &&
		   (obs_cobol_is_space(next) || obs_cobol_is_quote(next));
}

static bool
is_period(const ObsCobolScanner *scanner, size_t at)
{
	return peek(scanner, at) == '.' && obs_cobol_is_space(peek(scanner, at + 1));
}

static ObsSlice
take(ObsCobolScanner *scanner, size_t length)
{
	ObsSlice taken = scanner->rest;

	scanner->rest = obs_slice_skip(scanner->rest, length);
	taken.length -= scanner->rest.length;
	for (size_t i = 0; i < taken.length; i++)
		scanner->line_ends += taken.text[i] == '\n';
	return taken;
}

/* Where the literal ends whose opening quote is "at" bytes ahead. */
static size_t
literal_end(const ObsCobolScanner *scanner, size_t at)
{
	char quote = peek(scanner, at);

	/* A doubled quote looks like one literal that directly follows another. */
	while (peek(scanner, at) == quote)
	{
		at++;
		while (at < scanner->rest.length && peek(scanner, at) != quote)
			at++;
		at++;
	}
	return at;
}

static void
scan_pseudo_text(ObsCobolScanner *scanner)
{
	size_t length = 0;

	take(scanner, 2);
	while (length < scanner->rest.length &&
		   !(peek(scanner, length) == '=' && peek(scanner, length + 1) == '='))
		length++;
	scanner->token.kind = OBS_TOKEN_PSEUDO_TEXT;
	scanner->token.text = take(scanner, length);
	take(scanner, 2);
}

void
obs_cobol_scan(ObsCobolScanner *scanner)
{
	ObsCobolToken *token = &scanner->token;
	size_t length = 0;

	while (scanner->rest.length > 0 &&
		   (obs_cobol_is_space(peek(scanner, 0)) || is_comma(scanner, 0)))
		take(scanner, 1);
	token->place.line += scanner->line_ends;
	scanner->line_ends = 0;
	if (obs_slice_starts(scanner->rest, "=="))
	{
		scan_pseudo_text(scanner);
		return;
	}

	while (!obs_cobol_is_space(peek(scanner, length)) &&
		   !obs_cobol_is_quote(peek(scanner, length)) && !is_comma(scanner, length) &&
		   !is_period(scanner, length))
		length++;
	token->kind = scanner->rest.length > 0 ? OBS_TOKEN_WORD : OBS_TOKEN_END;
	if (length <= LONGEST_LITERAL_PREFIX && obs_cobol_is_quote(peek(scanner, length)))
	{
		token->kind = OBS_TOKEN_LITERAL;
		length = literal_end(scanner, length);
	}
	else if (is_period(scanner, 0))
	{
		token->kind = OBS_TOKEN_PERIOD;
		length = 1;
	}
	token->text = take(scanner, length);
}

bool
obs_cobol_token_in(const ObsCobolToken *token, const char *words)
{
	return token->kind == OBS_TOKEN_WORD && obs_slice_in(token->text, words);
}
