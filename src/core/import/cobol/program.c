/*
 * The parts of a program that stand around its data entries. A layout may be a
 * whole program, or a copybook with its program's SPECIAL-NAMES pasted above it.
 *
 * Headers and paragraphs are skipped up to the next entry. Only two clauses in
 * them are read, since they change what a picture means: DECIMAL-POINT IS COMMA
 * and CURRENCY SIGN.
 */
#include "core/import/cobol/item.h"
#include "core/import/cobol/source.h"

#define LONGEST_CURRENCY 160 /* the longest literal that IBM's compiler takes */

bool
obs_cobol_at_program_text(const ObsCobolStream *stream)
{
	return obs_cobol_token_in(&stream->token, "PROGRAM-ID SOURCE-COMPUTER OBJECT-COMPUTER "
											  "SPECIAL-NAMES DECIMAL-POINT CURRENCY") ||
		   (obs_cobol_token_in(&stream->token, "IDENTIFICATION ID ENVIRONMENT DATA") &&
			obs_cobol_next_in(stream, "DIVISION")) ||
		   (obs_cobol_token_in(&stream->token, "CONFIGURATION INPUT-OUTPUT FILE WORKING-STORAGE "
											   "LOCAL-STORAGE LINKAGE") &&
			obs_cobol_next_in(stream, "SECTION"));
}

/* Pictures are read as they come, so a clause that changes their meaning must come first. */
static bool
refuse_after_entries(const ObsCopybook *book, const ObsCobolToken *keyword)
{
	return book->root.children == NULL ||
		   OBS_IMPORT_FAIL(book->import, keyword->place, "%.*s must come before the first entry.",
						   OBS_QUOTED(keyword->text));
}

static bool
read_decimal_point(ObsCopybook *book, ObsCobolStream *stream)
{
	ObsImport *import = book->import;
	ObsCobolToken keyword = stream->token;

	obs_cobol_advance(stream);
	obs_cobol_accept(stream, "IS");
	if (!obs_cobol_accept(stream, "COMMA"))
		return obs_cobol_expected(stream, "COMMA");
	if (import->decimal_point_given && !import->decimal_comma)
		return OBS_IMPORT_FAIL(import, keyword.place,
							   "The copybook says DECIMAL-POINT IS COMMA, but the option "
							   "decimal_point is 'period'. Leave the option out.");
	book->dialect.decimal_comma = import->table->decimal_comma = true;
	return refuse_after_entries(book, &keyword);
}

/*
 * Takes a literal, and gives its text and its length in characters. What the
 * bytes of X'9F' mean depends on the CCSID, so its text is left empty.
 */
static bool
read_literal(ObsCobolStream *stream, ObsSlice *text, int *width)
{
	ObsSlice literal = stream->token.text;
	bool is_hex = obs_slice_starts(literal, "X");

	literal = obs_slice_skip(literal, is_hex);
	if (stream->token.kind != OBS_TOKEN_LITERAL || literal.length < 2 ||
		literal.length > LONGEST_CURRENCY + 2 || !obs_cobol_is_quote(literal.text[0]))
		return obs_cobol_expected(stream, "a currency sign in quotes");
	*text = (ObsSlice){literal.text + 1, is_hex ? 0 : literal.length - 2};
	*width = is_hex ? (int) (literal.length - 2) / 2 : 0;
	for (ObsSlice rest = *text; rest.length > 0; rest = obs_slice_from_column(rest, 2))
		(*width)++;
	obs_cobol_advance(stream);
	return true;
}

static bool
read_currency(ObsCopybook *book, ObsCobolStream *stream)
{
	ObsCobolToken keyword = stream->token;
	ObsSlice sign = {0};
	int width = 0;

	obs_cobol_advance(stream);
	obs_cobol_accept(stream, "SIGN");
	obs_cobol_accept(stream, "IS");
	if (!read_literal(stream, &sign, &width) || !refuse_after_entries(book, &keyword))
		return false;

	ObsSlice symbol = sign;

	obs_cobol_accept(stream, "WITH");
	if (obs_cobol_accept(stream, "PICTURE PIC"))
	{
		obs_cobol_accept(stream, "SYMBOL");
		if (!read_literal(stream, &symbol, &(int){0}))
			return false;
	}
	else if (sign.length == 0 && width == 1)
		return true; /* The pictures show that byte as a character, and are judged by it. */

	const char *why = obs_picture_add_currency(&book->dialect, symbol, sign, width);

	return why == NULL || OBS_IMPORT_FAIL(book->import, keyword.place,
										  "The CURRENCY SIGN clause cannot be honoured: %s.", why);
}

/* Passes over one clause that is read, or one word that is not. */
static bool
read_clause_or_word(ObsCopybook *book, ObsCobolStream *stream)
{
	if (obs_cobol_token_in(&stream->token, "DECIMAL-POINT"))
		return read_decimal_point(book, stream);
	if (obs_cobol_token_in(&stream->token, "CURRENCY"))
		return read_currency(book, stream);

	/* An entry must not be skipped because the period before it is missing. */
	if (obs_cobol_token_in(&stream->token, "PIC PICTURE"))
		return obs_cobol_expected(stream, "the period that ends a header or a paragraph");
	if (obs_cobol_token_in(&stream->token, "SIGN"))
		return OBS_IMPORT_FAIL(book->import, stream->token.place,
							   "A SIGN clause for the whole program cannot be honoured. Put it on "
							   "the record's 01 level.");
	obs_cobol_advance(stream);
	return true;
}

/* Its paragraphs hold free text, such as a date that looks like a level number. */
static void
skip_identification(ObsCobolStream *stream)
{
	do
		obs_cobol_advance(stream);
	while (stream->token.kind != OBS_TOKEN_END &&
		   !obs_cobol_token_in(&stream->token, "SPECIAL-NAMES PIC PICTURE") &&
		   !(obs_cobol_next_in(stream, "DIVISION SECTION") && obs_cobol_at_program_text(stream)));
}

static bool
at_entry(const ObsCobolStream *stream)
{
	int level;

	return obs_cobol_token_in(&stream->token, "FD SD EXEC PROCEDURE") ||
		   (stream->token.kind == OBS_TOKEN_WORD && obs_slice_number(stream->token.text, &level));
}

bool
obs_cobol_read_program_text(ObsCopybook *book, ObsCobolStream *stream)
{
	bool after_period = false;

	if (obs_cobol_token_in(&stream->token, "IDENTIFICATION ID PROGRAM-ID"))
		skip_identification(stream);
	while (stream->token.kind != OBS_TOKEN_END && !(after_period && at_entry(stream)))
	{
		after_period = stream->token.kind == OBS_TOKEN_PERIOD;
		if (!read_clause_or_word(book, stream))
			return false;
	}
	return true;
}
