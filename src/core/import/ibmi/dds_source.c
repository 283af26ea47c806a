/*
 * Reads DDS by its columns. A line with a name starts an entry: the record
 * format, a field or a key. The keywords of that line and of the nameless lines
 * after it belong to that entry, and those before the first name to the file.
 * Keywords that are continued are joined before dds_keywords.c reads them.
 *
 * Columns 1-6 hold a sequence number and a form type. Both are only
 * documentation to IBM's compiler, so they may hold anything but a tab.
 */
#include <string.h>

#include "core/import/ibmi/dds_source.h"
#include "core/import/lines.h"

#define FIRST_KEYWORD_COLUMN 45
#define LAST_COLUMN 80
#define MAX_FIELDS 8000 /* IBM i's own limit */

typedef struct SourceReader
{
	ObsImport *import;
	ObsDdsSource *source;
	ObsLines lines;
	ObsSlice line;
	ObsDdsEntry *entry; /* the one that keywords belong to */
	ObsDdsEntry *last_field;
	ObsDdsEntry key; /* takes the keywords of every key */
	ObsDdsKey *last_key;
	char *joined; /* room for keywords that go on over several lines */
} SourceReader;

#define FAIL(reader, ...) OBS_IMPORT_FAIL((reader)->import, (reader)->lines.place, __VA_ARGS__)

static ObsSlice
columns(const SourceReader *reader, int first, int last)
{
	return obs_slice_trim(obs_slice_columns(reader->line, first, last));
}

/* Moves to the next line that is neither empty nor a comment. */
static bool
next_line(SourceReader *reader)
{
	while (obs_lines_next(&reader->lines, &reader->line))
	{
		ObsSlice margin = columns(reader, 1, 6);
		ObsSlice body = obs_slice_from_column(reader->line, 7);

		/* Tabs may put anything in the first six characters: leave those lines to be refused. */
		if (memchr(reader->line.text, '\t', (size_t) (body.text - reader->line.text)) != NULL &&
			!obs_slice_starts(margin, "*"))
			return true;
		if (body.length > 0 && body.text[0] != '*')
			return true;
	}
	return false;
}

static bool
check_columns(SourceReader *reader)
{
	ObsSlice beyond = obs_slice_from_column(reader->line, LAST_COLUMN + 1);

	if (!obs_lines_refuse_tabs(&reader->lines,
							   obs_slice_columns(reader->line, 1, FIRST_KEYWORD_COLUMN - 1)))
		return false;
	if (!obs_lines_refuse_controls(reader->import, reader->lines.place,
								   columns(reader, 7, FIRST_KEYWORD_COLUMN - 1)))
		return false;
	if (columns(reader, 7, 16).length > 0 || columns(reader, 18, 18).length > 0 ||
		strchr(" B", obs_slice_letter(reader->line, 38)) == NULL ||
		columns(reader, 39, 44).length > 0)
		return FAIL(reader, "The line is not in DDS's columns: * in 7 for a comment, the kind of "
							"entry in 17, its name from 19 and keywords from 45.");
	if (obs_dds_keywords_matter(beyond))
		return FAIL(reader, "A keyword stands past column 80. Move it to a line of its own.");
	return true;
}

/*
 * Reads a length or a number of decimals. In a field that is defined by
 * reference it may be +n or -n, a change to that of the referenced field.
 */
static bool
read_size(const ObsDdsEntry *field, ObsSlice text, int *size, int *change)
{
	bool less = obs_slice_starts(text, "-");

	*size = OBS_DDS_BLANK;
	if (text.length == 0)
		return true;
	if (!field->by_reference || !(less || obs_slice_starts(text, "+")))
		return obs_slice_number(text, size);
	if (!obs_slice_number(obs_slice_trim(obs_slice_skip(text, 1)), change))
		return false;
	*change *= less ? -1 : 1;
	return true;
}

static bool
read_field(SourceReader *reader, ObsSlice name)
{
	ObsDdsEntry *field = OBS_IMPORT_NEW(reader->import, ObsDdsEntry);
	ObsSlice length = columns(reader, 30, 34);
	ObsSlice decimals = columns(reader, 36, 37);
	char reference = obs_slice_letter(reader->line, 29);

	if (reader->source->record.name == NULL)
		return FAIL(reader,
					"A field comes before the record format, the line with R in column 17.");
	if (reference != ' ' && reference != 'R')
		return FAIL(reader, "Column 29 should be R or blank. A name has at most 10 characters.");
	field->place = reader->lines.place;
	field->name = obs_import_copy(reader->import, name);
	field->by_reference = reference == 'R';
	field->type = obs_slice_letter(reader->line, 35);
	field->number = reader->last_field != NULL ? reader->last_field->number + 1 : 1;
	if (field->number > MAX_FIELDS)
		return FAIL(reader, "There are more than %d fields, which IBM i does not allow.",
					MAX_FIELDS);
	if (!read_size(field, decimals, &field->decimals, &field->decimals_change))
		return FAIL(reader, "Columns 36-37 should hold the number of decimals, or be blank.");
	if (reader->last_field != NULL)
		reader->last_field->next = field;
	else
		reader->source->fields = field;
	reader->entry = reader->last_field = field;
	if (obs_name_index_find(&reader->source->names, name) == NULL)
		obs_name_index_put(reader->import, &reader->source->names, name, field);
	return read_size(field, length, &field->length, &field->length_change) ||
		   FAIL(reader, "Columns 30-34 should hold a length, not \"%.*s\".", OBS_QUOTED(length));
}

static void
add_key(SourceReader *reader, ObsSlice name)
{
	ObsDdsKey *key = OBS_IMPORT_NEW(reader->import, ObsDdsKey);

	*key = (ObsDdsKey){NULL, reader->lines.place, name};
	*(reader->last_key != NULL ? &reader->last_key->next : &reader->source->keys) = key;
	reader->last_key = key;
	reader->entry = &reader->key;
}

static bool
read_entry(SourceReader *reader)
{
	ObsSlice name = columns(reader, 19, 28);
	char kind = obs_slice_letter(reader->line, 17);

	if (kind == ' ' && name.length > 0)
	{
		if (reader->entry == &reader->key)
			return FAIL(reader, "A field follows the keys. Column 17 of a key should be K.");
		return read_field(reader, name);
	}
	if (kind != ' ' && kind != 'R' && kind != 'K')
		return FAIL(reader, "Column 17 should be R, K or blank, as in a physical file. For a "
							"logical file, import the physical file that it is over.");
	if (columns(reader, 29, 37).length > 0 || (kind != ' ' && name.length == 0))
		return FAIL(reader, "An entry needs a name in columns 19-28, and only a field has a "
							"length, type or decimals.");
	if (kind == 'K')
		add_key(reader, name);
	if (kind != 'R')
		return true;
	if (reader->source->record.name != NULL)
		return FAIL(reader, "This is a second record format. A physical file has one.");
	reader->entry = &reader->source->record;
	reader->entry->name = obs_import_copy(reader->import, name);
	reader->entry->place = reader->lines.place;
	return true;
}

/* Is a string open at the end of the text, given whether one was at its start? */
static bool
opens_string(ObsSlice text, bool open)
{
	for (size_t i = 0; i < text.length; i++)
		open ^= text.text[i] == '\'';
	return open;
}

/* A final + or - carries keywords on to the next line, as does a string that fills this one. */
static bool
read_keywords(SourceReader *reader)
{
	ObsImportPlace place = reader->lines.place;
	size_t length = 0;
	bool in_string = false;
	bool skip_blanks = false;

	for (;;)
	{
		ObsSlice part =
			obs_slice_trim_end(obs_slice_columns(reader->line, FIRST_KEYWORD_COLUMN, LAST_COLUMN));
		bool marked = obs_slice_ends(part, '+') || obs_slice_ends(part, '-');

		if (skip_blanks)
			part = obs_slice_trim(part);
		skip_blanks = obs_slice_ends(part, '+');
		part.length -= marked;
		in_string = opens_string(part, in_string);
		memcpy(reader->joined + length, part.text, part.length);
		length += part.length;
		if (!marked && !in_string)
			break;
		if (!next_line(reader) || columns(reader, 17, 37).length > 0)
			return OBS_IMPORT_FAIL(reader->import, place,
								   "The keywords do not end: a string is open, or a final + or - "
								   "has no line to go on in. They may use columns 45-80 only.");
		if (!check_columns(reader))
			return false;
	}
	return obs_dds_keywords_read(reader->import, place, (ObsSlice){reader->joined, length},
								 reader->entry);
}

bool
obs_dds_source_read(ObsImport *import, const char *member, ObsSlice text, ObsDdsSource *source)
{
	SourceReader reader = {.import = import, .source = source, .entry = &source->file};

	if (!obs_lines_open(&reader.lines, import, member, text))
		return false;
	reader.joined = obs_import_allocate(import, reader.lines.rest.length + 1);
	while (next_line(&reader))
		if (!check_columns(&reader) || !read_entry(&reader) || !read_keywords(&reader))
			return false;
	if (source->record.name == NULL)
		return OBS_IMPORT_FAIL(import, ((ObsImportPlace){member, 0}),
							   "There is no record format: no line has R in column 17.");
	return true;
}
