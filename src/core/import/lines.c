/*
 * Opening a text makes a clean copy of it, in which every line ends in LF and
 * every character that looks like a blank is one. Lines are then slices of that
 * copy. If every line begins with the sequence number and date of an IBM i source
 * member, those are dropped, so that columns count from the source's own text.
 *
 * Control characters other than X'00' stay in the text, since comments and
 * descriptions from a 5250 editor have them for colours, and a transfer puts
 * X'1A' for a character that it cannot convert. Each parser refuses them in the
 * parts of a line that it acts on.
 */
#include <string.h>

#include "core/frame/framer.h"
#include "core/import/lines.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static const struct
{
	const char *from;
	char to; /* '\0' to drop it */
} replacements[] = {
	{"\r\n", '\n'},
	{"\r", '\n'},
	{"\xC2\x85", '\n'}, /* EBCDIC's NL */
	{"\f", ' '},
	{"\xC2\xA0", ' '},		/* no-break space, from a web page or a word processor */
	{"\xE2\x80\xAF", ' '},	/* narrow no-break space */
	{"\xE3\x80\x80", ' '},	/* double-byte blank */
	{"\xEF\xBB\xBF", '\0'}, /* byte order mark */
	{"\xE2\x80\x8B", '\0'}, /* zero-width space */
};

/* Gives what the start of the text stands for, and returns how many bytes that took. */
static size_t
translate(ObsSlice text, char *to)
{
	*to = text.text[0];
	if ((*to >= ' ' && *to <= '~') || *to == '\n')
		return 1;
	for (size_t i = 0; i < sizeof(replacements) / sizeof(replacements[0]); i++)
		if (*to == replacements[i].from[0] && obs_slice_starts(text, replacements[i].from))
		{
			*to = replacements[i].to;
			return strlen(replacements[i].from);
		}
	return 1;
}

static bool
is_control(char c)
{
	return (unsigned char) c < ' ' && c != '\n' && c != '\t' && c != '\r' && c != '\f';
}

static ObsSlice
drop_end_mark(ObsSlice text)
{
	while (obs_slice_ends(text, OBS_END_OF_FILE_MARK) || obs_slice_ends(text, '\n') ||
		   obs_slice_ends(text, '\r') || obs_slice_ends(text, ' '))
		text.length--;
	return text;
}

bool
obs_lines_refuse_controls(ObsImport *import, ObsImportPlace place, ObsSlice text)
{
	for (size_t i = 0; i < text.length; i++)
		if (is_control(text.text[i]))
			return OBS_IMPORT_FAIL(import, place,
								   "The text holds the control character X'%02X'. If the layout is "
								   "in EBCDIC or UTF-16, set layout_ccsid.",
								   (unsigned) text.text[i]);
	return true;
}

const char *
obs_lines_printable(ObsImport *import, const char *text)
{
	if (text == NULL)
		return NULL;

	char *copy = obs_import_allocate(import, strlen(text) * strlen(REPLACEMENT_CHARACTER) + 1);

	for (char *to = copy; *text != '\0'; text++)
		if (*text == OBS_END_OF_FILE_MARK)
			to = stpcpy(to, REPLACEMENT_CHARACTER);
		else
			*to++ = (char) (is_control(*text) ? ' ' : *text);
	return copy;
}

/* Does every line that is not blank begin with a source member's sequence number and date? */
static bool
has_member_prefixes(ObsLines lines)
{
	ObsSlice line;
	int number;

	while (obs_lines_next(&lines, &line))
		if (line.length > 0 &&
			(line.length < OBS_MEMBER_PREFIX ||
			 !obs_slice_number((ObsSlice){line.text, OBS_MEMBER_PREFIX}, &number)))
			return false;
	return true;
}

bool
obs_lines_open(ObsLines *lines, ObsImport *import, const char *member, ObsSlice text)
{
	ObsImportPlace place = {member, 1};

	import->text_loaded += text.length;
	if (import->text_loaded > OBS_IMPORT_MAX_TEXT)
		return OBS_IMPORT_FAIL(import, OBS_IMPORT_NOWHERE,
							   "The layout, with the sources that it draws in, is larger than "
							   "16 MiB. Import it in parts.");

	char *clean = obs_import_allocate(import, text.length + 1);
	size_t length = 0;

	for (text = drop_end_mark(text); text.length > 0;)
	{
		char c = text.text[0];

		if (c == '\0')
			return obs_lines_refuse_controls(import, place, text);
		text = obs_slice_skip(text, translate(text, &c));
		if (c != '\0')
			clean[length++] = c;
		if (c == '\n')
			place.line++;
	}
	*lines = (ObsLines){import, {clean, length}, {member, 0}};
	if (has_member_prefixes(*lines))
		lines->margin = OBS_MEMBER_PREFIX;
	return true;
}

bool
obs_lines_next(ObsLines *lines, ObsSlice *line)
{
	if (lines->rest.length == 0)
		return false;
	lines->import->poll(lines->import->host);

	const char *end = memchr(lines->rest.text, '\n', lines->rest.length);
	size_t length = end != NULL ? (size_t) (end - lines->rest.text) : lines->rest.length;

	*line = obs_slice_trim_end(obs_slice_skip((ObsSlice){lines->rest.text, length}, lines->margin));
	lines->rest = obs_slice_skip(lines->rest, length + 1);
	lines->place.line++;
	return true;
}

bool
obs_lines_refuse_tabs(ObsLines *lines, ObsSlice line)
{
	if (memchr(line.text, '\t', line.length) == NULL)
		return true;
	return OBS_IMPORT_FAIL(lines->import, lines->place,
						   "A tab leaves the columns uncertain. Replace tabs with blanks.");
}
