#include "import/copybook_stream.h"

#include "import/copybook_source.h"

static bool
start_source(ObsCobolStream *stream, int depth, const char *member, ObsSlice text)
{
	ObsCobolScanner *scanner = &stream->sources[depth].scanner;

	*scanner = (ObsCobolScanner){.token.place = {member, 1}};
	stream->depth = depth;
	return obs_cobol_program_text(stream->import, member, text, &scanner->rest);
}

/* Takes the name of a member or library, which may be quoted. */
static bool
read_name(ObsImport *import, ObsCobolScanner *scanner, ObsSlice *name)
{
	obs_cobol_scan(scanner);

	ObsCobolToken token = scanner->token;

	*name = token.text;
	if (token.kind == OBS_TOKEN_LITERAL && name->length >= 2 && obs_cobol_is_quote(name->text[0]))
		*name = (ObsSlice){name->text + 1, name->length - 2};
	else if (token.kind != OBS_TOKEN_WORD)
		return OBS_IMPORT_FAIL(import, token.place, "COPY lacks a name.");
	obs_cobol_scan(scanner);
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

static bool
copy_member(ObsCobolStream *stream)
{
	ObsImport *import = stream->import;
	ObsCobolScanner *scanner = &stream->sources[stream->depth].scanner;
	const ObsCobolReplacing *replacing = stream->sources[stream->depth].replacing;
	ObsImportPlace place = scanner->token.place;
	ObsSlice name;
	ObsSlice library;
	ObsSlice text;

	if (!read_name(import, scanner, &name))
		return false;
	if (obs_cobol_token_in(&scanner->token, "OF IN"))
	{
		if (!read_name(import, scanner, &library))
			return false;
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
		if ((replacing = obs_cobol_replacing_read(import, scanner)) == NULL)
			return false;
	}
	if (scanner->token.kind != OBS_TOKEN_PERIOD)
		return OBS_IMPORT_FAIL(import, place, "COPY %.*s must end with a period.",
							   OBS_QUOTED(name));
	if (is_being_copied(stream, name))
		return OBS_IMPORT_FAIL(import, place,
							   "COPY %.*s is circular: the member ends up copying itself. Remove "
							   "one COPY of the circle.",
							   OBS_QUOTED(name));

	const char *member = obs_import_copy(import, name);

	if (!obs_import_load(import, place, member, stream->depth + 1, &text))
		return false;
	stream->sources[stream->depth + 1].replacing = replacing;
	return start_source(stream, stream->depth + 1, member, text);
}

/* EJECT and SKIPn stand alone on a line, where a period after them ends no entry. */
static bool
skip_listing_control(ObsCobolScanner *scanner)
{
	ObsCobolScanner ahead = *scanner;

	if (!obs_cobol_token_in(&scanner->token, "EJECT SKIP1 SKIP2 SKIP3"))
		return false;
	obs_cobol_scan(&ahead);
	if (ahead.token.kind == OBS_TOKEN_PERIOD && ahead.token.place.line == scanner->token.place.line)
	{
		*scanner = ahead;
		return true;
	}
	return ahead.token.kind == OBS_TOKEN_END || ahead.token.place.line > scanner->token.place.line;
}

/* False if the scanner's next token is not one for the parser. */
static bool
next_token(ObsCobolStream *stream)
{
	ObsCobolScanner *scanner = &stream->sources[stream->depth].scanner;
	const ObsCobolReplacing *replacing = stream->sources[stream->depth].replacing;
	int previous_line = scanner->token.text.text != NULL ? scanner->token.place.line : 0;

	obs_cobol_scan(scanner);
	stream->token = scanner->token;
	if (stream->token.kind == OBS_TOKEN_END && stream->depth > 0)
	{
		stream->depth--;
		return false;
	}
	if (stream->token.kind != OBS_TOKEN_WORD)
		return true;
	if (obs_slice_is(stream->token.text, "COPY"))
	{
		copy_member(stream);
		return false;
	}
	if (stream->token.place.line > previous_line && skip_listing_control(scanner))
		return false;
	return replacing == NULL || (obs_cobol_replace(stream->import, replacing, &stream->token) &&
								 stream->token.text.length > 0);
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
	start_source(stream, 0, NULL, text);
	obs_cobol_advance(stream);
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
