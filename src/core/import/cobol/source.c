/*
 * Turns lines into program text, in two passes. The first decides between fixed
 * and free form: a source is free if some entry starts before column 8. The
 * second appends each line's code to the text, without its sequence number, its
 * identification area (columns 73-80) and its comments.
 *
 * The text has a line end for each line of the source, so that the scanner can
 * count lines. Line ends are held back until the next line that has code, since a
 * continuation line must join the one before it with nothing in between.
 */
#include <string.h>

#include "core/import/cobol/source.h"
#include "core/import/cobol/words.h"
#include "core/import/lines.h"

#define INDICATOR_COLUMN 7
#define IDENTIFICATION_COLUMN 73
#define IDENTIFICATION_WIDTH 8
#define TAB_WIDTH 8

typedef struct Source
{
	ObsLines lines;
	bool is_free;
	int free_line;	 /* the line whose indentation showed the form, if one did */
	bool identified; /* some line plainly has an identification area */
	char quote;		 /* of a literal that is still open */
	char *text;
	size_t length;
	size_t line_ends; /* held back, in case a continuation follows */
} Source;

/* A line by the areas of fixed form. */
typedef struct Areas
{
	char indicator;
	ObsSlice rest; /* from column 8 */
	ObsSlice code; /* columns 8 to 72 */
	ObsSlice tail; /* from column 73 */
} Areas;

#define FAIL(source, ...)                                                                          \
	OBS_IMPORT_FAIL((source)->lines.import, (source)->lines.place, __VA_ARGS__)

/* Gives the line from a column on, and the column in which that really starts after a tab. */
static ObsSlice
from_column(ObsSlice line, int wanted, int *column)
{
	for (*column = 1; *column < wanted && line.length > 0; line = obs_slice_from_column(line, 2))
		*column += line.text[0] == '\t' ? TAB_WIDTH - (*column - 1) % TAB_WIDTH : 1;
	return line;
}

static Areas
split_areas(ObsSlice line)
{
	int column;
	ObsSlice indicator = from_column(line, INDICATOR_COLUMN, &column);
	Areas areas = {.indicator = ' '};

	if (column == INDICATOR_COLUMN && !obs_slice_starts(indicator, "\t"))
		areas.indicator = obs_slice_letter(indicator, 1);
	areas.rest = from_column(line, INDICATOR_COLUMN + 1, &column);
	areas.tail = from_column(line, IDENTIFICATION_COLUMN, &column);
	areas.code = (ObsSlice){areas.rest.text, areas.rest.length - areas.tail.length};
	return areas;
}

static bool
is_level(ObsSlice word)
{
	int level;

	return word.length <= 2 && obs_slice_number(word, &level);
}

/* Does the text start as an entry, a clause or a COPY does? A short sequence number does not. */
static bool
looks_like_code(ObsSlice text)
{
	ObsSlice first = obs_slice_word(&text);
	ObsSlice second = obs_slice_word(&text);

	if (is_level(first))
		return second.length > 0 && !is_level(second) && strchr("*/-", second.text[0]) == NULL;
	first.length -= obs_slice_ends(first, '.');
	return obs_cobol_starts_clause(first) || obs_slice_is(first, "COPY");
}

/* A source in free form may indent all its entries, and start only its statements at the left. */
static bool
starts_statement(ObsSlice text)
{
	ObsSlice first = obs_slice_word(&text);

	first.length -= obs_slice_ends(first, '.');
	return obs_slice_in(first, "IDENTIFICATION ENVIRONMENT SPECIAL-NAMES DECIMAL-POINT CURRENCY "
							   "REPLACE") ||
		   (obs_slice_is(first, "EXEC") && obs_slice_is(obs_slice_word(&text), "SQL"));
}

static void
find_form(Source *source)
{
	ObsLines lines = source->lines;
	ObsSlice line;

	while (obs_lines_next(&lines, &line))
	{
		Areas areas = split_areas(line);

		if (source->free_line == 0 && obs_slice_trim(line).length > areas.rest.length &&
			(looks_like_code(line) || starts_statement(line)))
			source->free_line = lines.place.line;
		if (areas.indicator == ' ' && areas.tail.length > 0 && obs_slice_ends(areas.code, ' ') &&
			obs_slice_ends(obs_slice_trim_end(areas.code), '.'))
			source->identified = true;
	}
	source->is_free = source->free_line != 0;
}

/* Cuts off a "*>" comment, and follows the literals in what is left. */
static ObsSlice
drop_comment(ObsSlice code, char *quote)
{
	for (size_t i = 0; i < code.length; i++)
	{
		char c = code.text[i];

		if (*quote == c)
			*quote = '\0';
		else if (*quote == '\0' && obs_cobol_is_quote(c))
			*quote = c;
		else if (*quote == '\0' && c == '*' && obs_slice_starts(obs_slice_skip(code, i), "*>"))
			code.length = i;
	}
	return code;
}

/*
 * A compiler ignores what stands past column 72, but a copybook that has been
 * through an editor may have code there. That is taken where it ends an entry
 * that nothing else does, and refused where both readings are possible.
 */
static bool
take_overflow(Source *source, ObsSlice line, const Areas *areas, ObsSlice *code)
{
	char quote = source->quote;
	ObsSlice before = drop_comment(*code, &quote);

	if (areas->tail.length == 0 || before.length < code->length)
		return true;

	ObsSlice tail = obs_slice_trim_end(drop_comment(areas->tail, &(char){quote}));
	ObsSlice whole = {code->text, code->length + tail.length};
	bool too_long = obs_slice_from_column(tail, IDENTIFICATION_WIDTH + 1).length > 0;
	bool cuts_word = tail.length > 0 && !obs_slice_is_blank((ObsSlice){tail.text, 1}) &&
					 obs_slice_trim_end(before).length == before.length;
	bool may_be_code = quote == '\0' &&
					   (too_long || looks_like_code(tail) ||
						(cuts_word && !source->identified && tail.length != IDENTIFICATION_WIDTH));

	if (quote == '\0' && obs_slice_ends(obs_slice_trim_end(before), '.') &&
		!(cuts_word && !too_long && obs_slice_ends(tail, '.')))
	{
		if (too_long && looks_like_code(tail))
			*code = whole;
	}
	else if (obs_slice_ends(tail, '.') || (may_be_code && memchr(line.text, '\t', line.length)))
		*code = whole;
	else if (may_be_code)
		return FAIL(source,
					"\"%.*s\" stands past column 72, where it may be code or a remark. Move or "
					"remove it, or start the copybook with >>SOURCE FORMAT FREE.",
					OBS_QUOTED(obs_slice_trim(tail)));
	return true;
}

static bool
contains(ObsSlice text, const char *word)
{
	while (text.length > 0 && !obs_slice_starts(text, word))
		text = obs_slice_skip(text, 1);
	return text.length > 0;
}

static bool
is_directive(ObsSlice text)
{
	text = obs_slice_trim(text);
	return obs_slice_starts(text, ">>") || obs_slice_starts(text, "$SET ");
}

/* The only directive that is obeyed is one that sets the source's form. */
static bool
obey_directive(Source *source, ObsSlice text)
{
	ObsSlice rest = drop_comment(text, &(char){'\0'});
	ObsSlice words = rest;
	int count = 0;

	while (obs_slice_word(&words).length > 0)
		count++;
	source->is_free = contains(rest, "FREE");
	source->free_line = 0;

	/* Other settings on a $SET line could change how items are stored. */
	if (contains(rest, "SOURCE") && source->is_free != contains(rest, "FIXED") &&
		(count <= 2 || !contains(rest, "SET ") || (count == 3 && contains(rest, "SOURCEFORMAT "))))
		return true;
	return FAIL(source, "The directive \"%.*s\" cannot be honoured. Keep the lines that apply.",
				OBS_QUOTED(obs_slice_trim(text)));
}

static void
append(Source *source, ObsSlice code)
{
	code = obs_slice_trim(drop_comment(code, &source->quote));
	memcpy(source->text + source->length, code.text, code.length);
	source->length += code.length;
}

static bool
refuse_open_literal(Source *source, ObsImportPlace place)
{
	return source->quote == '\0' ||
		   OBS_IMPORT_FAIL(source->lines.import, place,
						   "A literal has no closing quote, and no continuation line follows it.");
}

/* Begins a line that continues none: writes the line ends that were held back. */
static bool
start_line(Source *source)
{
	ObsImportPlace previous = source->lines.place;

	previous.line -= (int) source->line_ends;
	memset(source->text + source->length, '\n', source->line_ends);
	source->length += source->line_ends;
	source->line_ends = 0;
	return refuse_open_literal(source, previous);
}

/* Takes the indentation off a continuation line, and the quote that resumes a literal. */
static bool
resume(Source *source, ObsSlice *code)
{
	while (obs_slice_starts(*code, " ") || obs_slice_starts(*code, "\t"))
		*code = obs_slice_skip(*code, 1);

	bool quoted = code->length > 0 && obs_cobol_is_quote(code->text[0]);

	if (source->quote != '\0' && !(quoted && code->text[0] == source->quote))
		return FAIL(source, "The continuation of a literal must start with its quote.");

	/* The line before may have ended between the two halves of a doubled quote. */
	if (source->quote != '\0' || (quoted && code->length > 1 && code->text[1] == code->text[0]))
		*code = obs_slice_skip(*code, 1);
	return true;
}

/* Does the text so far end where a picture is due? */
static bool
follows_pic(const Source *source)
{
	ObsSlice word = {source->text + source->length, 0};

	while (word.length < source->length && word.length <= strlen("PICTURE") &&
		   strchr(" \t\n", word.text[-1]) == NULL)
		word = (ObsSlice){word.text - 1, word.length + 1};
	return obs_slice_in(word, "PIC PICTURE IS");
}

/* Editors move a comment's asterisk out of column 7; a picture can start with one too. */
static bool
is_stray_comment(const Source *source, ObsSlice text)
{
	ObsSlice word = obs_slice_word(&text);

	if (!obs_slice_starts(word, "*"))
		return false;
	return !follows_pic(source) || !(contains(word, "9") || contains(word, ","));
}

static bool
read_free_line(Source *source, ObsSlice line)
{
	ObsSlice rest = line;
	ObsSlice first = obs_slice_word(&rest);
	int number;

	if (first.length == 0 || is_stray_comment(source, line) || obs_slice_starts(first, "/"))
		return true;
	if (source->free_line != 0 && first.text == line.text && first.length >= 6 &&
		obs_slice_number((ObsSlice){first.text, 6}, &number))
		return FAIL(source,
					"This line has a sequence number, but line %d starts before column 8. Indent "
					"that line.",
					source->free_line);
	if (!start_line(source))
		return false;
	append(source, line);
	return true;
}

static bool
read_fixed_line(Source *source, ObsSlice line)
{
	Areas areas = split_areas(line);
	ObsSlice start = obs_slice_trim(line);
	ObsSlice code = areas.code;

	if (areas.indicator == '*' || areas.indicator == '/' || obs_slice_starts(start, "*>"))
		return true;
	if (obs_slice_starts(start, "*") && start.length > areas.rest.length)
		return areas.indicator != ' ' || !looks_like_code(code) ||
			   FAIL(source, "An asterisk before column 7 leaves it uncertain whether the line is a "
							"comment. Move it to column 7, or remove it.");
	if (areas.indicator == 'D')
	{
		obs_import_warn(source->lines.import, source->lines.place,
						"A debugging line, with D in column 7, is taken as a comment.");
		return true;
	}
	if (areas.indicator != ' ' && areas.indicator != '-')
		return FAIL(source,
					"Column 7 holds \"%c\", where a blank, \"*\" or \"-\" belongs. Start a comment "
					"with \"*\", and an entry with its level number.",
					areas.indicator);
	if (areas.indicator == ' ' && is_stray_comment(source, code))
		return true;
	if ((areas.indicator == '-' && !resume(source, &code)) ||
		!take_overflow(source, line, &areas, &code))
		return false;
	if (obs_slice_is_blank(code))
		return true;
	if (areas.indicator == ' ' && !start_line(source))
		return false;
	append(source, code);
	return true;
}

static bool
read_line(Source *source, ObsSlice line)
{
	int column;
	ObsSlice after_sequence = from_column(line, INDICATOR_COLUMN, &column);

	if (is_directive(line))
		return obey_directive(source, line);
	if (source->is_free)
		return read_free_line(source, line);
	if (is_directive(after_sequence) && !obs_slice_starts(obs_slice_trim(line), "*"))
		return obey_directive(source, after_sequence);
	return read_fixed_line(source, line);
}

bool
obs_cobol_program_text(ObsImport *import, const char *member, ObsSlice text, ObsSlice *program)
{
	Source source = {0};
	ObsSlice line;

	if (!obs_lines_open(&source.lines, import, member, text))
		return false;
	source.text = obs_import_allocate(import, source.lines.rest.length + 1);
	find_form(&source);
	for (; obs_lines_next(&source.lines, &line); source.line_ends++)
		if (!read_line(&source, line))
			return false;
	*program = (ObsSlice){source.text, source.length};
	source.lines.place.line -= (int) source.line_ends - 1;
	return refuse_open_literal(&source, source.lines.place);
}
