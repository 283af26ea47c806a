/*
 * The sources that are being copied form a stack. Each is read as passages of
 * ordinary text, with a statement between one passage and the next: COPY or
 * one of its equivalents, which pushes a source, or REPLACE.
 *
 * A passage is changed as a whole, by its member's REPLACING, the import option
 * and the REPLACE in force, in that order, and is then scanned for the parser's
 * tokens. So none changes the words of a statement, or matches across one.
 */
#include <assert.h>

#include "core/import/cobol/source.h"
#include "core/import/cobol/stream.h"
#include "core/import/lines.h"

typedef enum Statement
{
	NO_STATEMENT,
	COPY,
	REPLACE,
	SQL_INCLUDE,
	PANVALET_INCLUDE,
} Statement;

/* Scans on, and says whether the new token is one of these words. */
static bool
scan_for(ObsCobolScanner *scanner, const char *words)
{
	obs_cobol_scan(scanner);
	return obs_cobol_token_in(&scanner->token, words);
}

/* The statement that starts at the scanner's token. A data item may be named REPLACE. */
static Statement
statement_at(const ObsCobolScanner *scanner)
{
	ObsCobolScanner ahead = *scanner;

	if (obs_cobol_token_in(&scanner->token, "COPY"))
		return COPY;
	if (obs_cobol_token_in(&scanner->token, "++INCLUDE"))
		return PANVALET_INCLUDE;
	if (obs_cobol_token_in(&scanner->token, "EXEC"))
		return scan_for(&ahead, "SQL") && scan_for(&ahead, "INCLUDE") ? SQL_INCLUDE : NO_STATEMENT;
	if (!obs_cobol_token_in(&scanner->token, "REPLACE"))
		return NO_STATEMENT;
	if (scan_for(&ahead, "OFF ALSO LAST"))
		return REPLACE;
	if (obs_cobol_token_in(&ahead.token, "LEADING TRAILING"))
		obs_cobol_scan(&ahead);
	return ahead.token.kind == OBS_TOKEN_PSEUDO_TEXT ? REPLACE : NO_STATEMENT;
}

/* Takes the text after the innermost source's token, up to its next statement or its end. */
static void
start_passage(ObsCobolStream *stream)
{
	ObsImport *import = stream->import;
	ObsCobolSource *source = &stream->sources[stream->depth];
	ObsCobolScanner *scanner = &source->scanner;
	ObsCobolScanner *passage = &stream->passage;

	*passage = *scanner;
	do
	{
		import->poll(import->host);
		obs_cobol_scan(scanner);
	} while (scanner->token.kind != OBS_TOKEN_END && statement_at(scanner) == NO_STATEMENT);
	passage->rest.length = (size_t) (scanner->token.text.text - passage->rest.text);
	if (obs_cobol_replace(import, source->replacing, passage->token.place, &passage->rest) &&
		obs_cobol_replace(import, stream->option, passage->token.place, &passage->rest))
		obs_cobol_replace(import, stream->replace, passage->token.place, &passage->rest);
}

static bool
start_source(ObsCobolStream *stream, int depth, const char *member, ObsSlice text)
{
	ObsCobolScanner *scanner = &stream->sources[depth].scanner;

	*scanner = (ObsCobolScanner){.token.place = {member, 1}};
	stream->depth = depth;
	return obs_cobol_program_text(stream->import, member, text, &scanner->rest);
}

/* Scans the name of a member or library, which may be quoted, for the statement "verb". */
static bool
read_name(ObsImport *import, ObsCobolScanner *scanner, const char *verb, ObsSlice *name)
{
	obs_cobol_scan(scanner);

	ObsCobolToken token = scanner->token;

	*name = token.text;
	if (token.kind == OBS_TOKEN_LITERAL && name->length >= 2 && obs_cobol_is_quote(name->text[0]))
		*name = (ObsSlice){name->text + 1, name->length - 2};
	else if (token.kind != OBS_TOKEN_WORD)
		return OBS_IMPORT_FAIL(import, token.place, "%s lacks a name.", verb);
	return true;
}

static bool
is_being_copied(const ObsCobolStream *stream, ObsSlice name)
{
	for (int i = 1; i <= stream->depth; i++)
		if (obs_slice_is(name, stream->sources[i].scanner.token.place.member))
			return true;
	return false;
}

/* Makes the member the innermost source. */
static bool
push_member(ObsCobolStream *stream, ObsImportPlace place, const char *verb, ObsSlice name,
			const ObsCobolReplacing *replacing)
{
	ObsImport *import = stream->import;
	const char *member = obs_import_copy(import, name);
	ObsSlice text;

	if (is_being_copied(stream, name))
		return OBS_IMPORT_FAIL(import, place,
							   "%s %.*s is circular: the member ends up copying itself. Remove "
							   "one %s of the circle.",
							   verb, OBS_QUOTED(name), verb);
	if (!obs_import_load(import, place, member, stream->depth + 1, &text))
		return false;
	assert(stream->depth < OBS_IMPORT_MAX_NESTING);
	stream->sources[stream->depth + 1].replacing = replacing;
	return start_source(stream, stream->depth + 1, member, text);
}

/* These obey the statement at the source's token, and leave the scanner on its last token. */
static bool
obey_copy(ObsCobolStream *stream, ObsCobolSource *source)
{
	ObsImport *import = stream->import;
	ObsCobolScanner *scanner = &source->scanner;
	const ObsCobolReplacing *replacing = source->replacing;
	ObsImportPlace place = scanner->token.place;
	ObsSlice name;
	ObsSlice library;

	if (!read_name(import, scanner, "COPY", &name))
		return false;
	if (scan_for(scanner, "OF IN"))
	{
		if (!read_name(import, scanner, "COPY", &library))
			return false;
		obs_cobol_scan(scanner);
		obs_import_warn(import, place, "%.*s is taken from beside the layout, not from %.*s.",
						OBS_QUOTED(name), OBS_QUOTED(library));
	}
	if (obs_cobol_token_in(&scanner->token, "SUPPRESS"))
		obs_cobol_scan(scanner);
	if (obs_cobol_token_in(&scanner->token, "REPLACING"))
	{
		if (replacing != NULL)
			return OBS_IMPORT_FAIL(import, place,
								   "Only one of a chain of COPY statements can have REPLACING.");
		obs_cobol_scan(scanner);
		if ((replacing = obs_cobol_replacing_read(import, scanner, NULL)) == NULL)
			return false;
	}
	if (scanner->token.kind != OBS_TOKEN_PERIOD)
		return OBS_IMPORT_FAIL(import, place, "COPY %.*s must end with a period.",
							   OBS_QUOTED(name));
	return push_member(stream, place, "COPY", name, replacing);
}

static bool
obey_sql_include(ObsCobolStream *stream, ObsCobolSource *source)
{
	ObsCobolScanner *scanner = &source->scanner;
	ObsImportPlace place = scanner->token.place;
	ObsSlice name;

	obs_cobol_scan(scanner);
	obs_cobol_scan(scanner);
	assert(obs_cobol_token_in(&scanner->token, "INCLUDE"));
	if (!read_name(stream->import, scanner, "INCLUDE", &name))
		return false;
	if (!scan_for(scanner, "END-EXEC"))
		return OBS_IMPORT_FAIL(stream->import, place, "INCLUDE %.*s must end with END-EXEC.",
							   OBS_QUOTED(name));

	/* The precompiler makes these two for its own use. They are no member, and no file's record. */
	return obs_slice_in(name, "SQLCA SQLDA") ||
		   push_member(stream, place, "INCLUDE", name, source->replacing);
}

static bool
obey_panvalet_include(ObsCobolStream *stream, ObsCobolSource *source)
{
	ObsImportPlace place = source->scanner.token.place;
	ObsSlice name;

	return read_name(stream->import, &source->scanner, "++INCLUDE", &name) &&
		   push_member(stream, place, "++INCLUDE", name, source->replacing);
}

static bool
obey_replace(ObsCobolStream *stream, ObsCobolScanner *scanner)
{
	bool also = scan_for(scanner, "ALSO");
	bool last = obs_cobol_token_in(&scanner->token, "LAST");

	if (also || last)
		obs_cobol_scan(scanner);
	if (!last && !obs_cobol_token_in(&scanner->token, "OFF"))
	{
		stream->replace =
			obs_cobol_replacing_read(stream->import, scanner, also ? stream->replace : NULL);
		return stream->replace != NULL;
	}

	bool is_off = !also && obs_cobol_token_in(&scanner->token, "OFF");

	stream->replace = last ? obs_cobol_replacing_earlier(stream->replace) : NULL;
	obs_cobol_scan(scanner);
	return (is_off && scanner->token.kind == OBS_TOKEN_PERIOD) ||
		   OBS_IMPORT_FAIL(stream->import, scanner->token.place,
						   "Write REPLACE OFF or REPLACE LAST OFF, and then a period.");
}

/* Does what follows a passage: a statement, or the return from a member that has ended. */
static bool
end_passage(ObsCobolStream *stream)
{
	ObsCobolSource *source = &stream->sources[stream->depth];

	switch (statement_at(&source->scanner))
	{
		case COPY:
			return obey_copy(stream, source);
		case REPLACE:
			return obey_replace(stream, &source->scanner);
		case SQL_INCLUDE:
			return obey_sql_include(stream, source);
		case PANVALET_INCLUDE:
			return obey_panvalet_include(stream, source);
		case NO_STATEMENT:
			break;
	}
	assert(source->scanner.token.kind == OBS_TOKEN_END && stream->depth > 0);
	stream->depth--;
	return true;
}

/*
 * Passes over EJECT, SKIPn, or TITLE and its literal. Each stands alone on a
 * line, where a period after it ends no entry; otherwise the word is a name.
 */
static bool
skip_listing_control(ObsCobolScanner *scanner)
{
	ObsCobolScanner last = *scanner;

	if (obs_cobol_token_in(&scanner->token, "TITLE"))
	{
		obs_cobol_scan(&last);
		if (last.token.kind != OBS_TOKEN_LITERAL)
			return false;
	}
	else if (!obs_cobol_token_in(&scanner->token, "EJECT SKIP1 SKIP2 SKIP3"))
		return false;

	ObsCobolScanner ahead = last;

	obs_cobol_scan(&ahead);

	bool ends_line =
		ahead.token.kind == OBS_TOKEN_END || ahead.token.place.line > last.token.place.line;

	if (!ends_line && ahead.token.kind != OBS_TOKEN_PERIOD)
		return false;
	*scanner = ends_line ? last : ahead;
	return true;
}

/* False if the passage's next token is not one for the parser. */
static bool
next_token(ObsCobolStream *stream)
{
	ObsCobolScanner *passage = &stream->passage;
	int previous_line = passage->token.text.text != NULL ? passage->token.place.line : 0;

	obs_cobol_scan(passage);
	stream->token = passage->token;
	if (stream->token.kind == OBS_TOKEN_END &&
		(stream->depth > 0 || stream->sources[0].scanner.token.kind != OBS_TOKEN_END))
	{
		if (end_passage(stream))
			start_passage(stream);
		return false;
	}
	if (stream->token.kind != OBS_TOKEN_WORD)
		return true;
	if (stream->token.place.line > previous_line && skip_listing_control(passage))
		return false;
	return obs_lines_refuse_controls(stream->import, stream->token.place, stream->token.text);
}

void
obs_cobol_advance(ObsCobolStream *stream)
{
	while (stream->import->table->problem == NULL)
	{
		stream->import->poll(stream->import->host);
		if (next_token(stream))
			return;
	}
	stream->token.kind = OBS_TOKEN_END;
}

void
obs_cobol_stream_open(ObsCobolStream *stream, ObsImport *import, ObsSlice text)
{
	*stream = (ObsCobolStream){.import = import};
	if (import->replacing != NULL)
		stream->option = obs_cobol_replacing_parse(import, import->replacing);
	if (start_source(stream, 0, NULL, text))
		start_passage(stream);
	obs_cobol_advance(stream);
}

bool
obs_cobol_next_in(const ObsCobolStream *stream, const char *words)
{
	ObsCobolScanner ahead = stream->passage;

	return stream->token.kind != OBS_TOKEN_END && scan_for(&ahead, words);
}

bool
obs_cobol_accept(ObsCobolStream *stream, const char *words)
{
	if (!obs_cobol_token_in(&stream->token, words))
		return false;
	obs_cobol_advance(stream);
	return true;
}

bool
obs_cobol_expected(ObsCobolStream *stream, const char *what)
{
	if (stream->token.kind == OBS_TOKEN_END)
		return OBS_IMPORT_FAIL(stream->import, stream->token.place,
							   "The copybook ends where %s should follow.", what);
	return OBS_IMPORT_FAIL(stream->import, stream->token.place, "\"%.*s\" stands where %s should.",
						   OBS_QUOTED(stream->token.text), what);
}
