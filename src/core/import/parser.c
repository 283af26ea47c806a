/*
 * What the parsers share: memory, the list of tables, other sources, and notes.
 *
 * One table is current, and fields, warnings and the problem go to it. A parser
 * does not unwind at an error: it records the problem and returns false. Only
 * the first problem is kept, so a caller need not check whether there is one
 * before it reports its own.
 */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/import/parser.h"

#define MAX_WARNINGS_OF_A_KIND 20
#define LONGEST_NOTE 2048
#define LONGEST_FILE_NAME 255

void *
obs_import_allocate(ObsImport *import, size_t size)
{
	return import->allocate(import->host, size);
}

char *
obs_import_copy(ObsImport *import, ObsSlice slice)
{
	char *copy = obs_import_allocate(import, slice.length + 1);

	if (slice.length > 0)
		memcpy(copy, slice.text, slice.length);
	return copy;
}

ObsImportTable *
obs_import_add_table(ObsImport *import)
{
	ObsImportTable *table = OBS_IMPORT_NEW(import, ObsImportTable);

	if (import->last_table != NULL)
		import->last_table->next = table;
	else
		import->tables = table;
	import->last_table = import->table = table;
	import->fillers = 0;
	return table;
}

ObsImportField *
obs_import_add_field(ObsImport *import, ObsImportPlace place, const ObsImportField *field)
{
	ObsImportTable *table = import->table;

	assert(field->name != NULL && (field->syntax != NULL) != (field->constant != NULL));
	assert(field->repeat == NULL || field->repeat->dimensions <= OBS_IMPORT_MAX_DIMENSIONS);
	if (table->field_count == OBS_IMPORT_MAX_FIELDS)
	{
		obs_import_problem(import, place,
						   "There are more than %d fields, the most columns that a table can have. "
						   "Import the record in parts, from layouts that leave fields unnamed.",
						   OBS_IMPORT_MAX_FIELDS);
		return NULL;
	}

	ObsImportField *copy = OBS_IMPORT_NEW(import, ObsImportField);

	*copy = *field;
	copy->next = NULL;
	copy->line = place.member == NULL ? place.line : 0;
	if (table->last_field != NULL)
		table->last_field->next = copy;
	else
		table->fields = copy;
	table->last_field = copy;
	table->field_count++;
	return copy;
}

bool
obs_import_add_to_key(ObsImport *import, ObsImportPlace place, ObsSlice name)
{
	ObsImportTable *table = import->table;

	import->poll(import->host);
	for (ObsImportField *field = table->fields; field != NULL; field = field->next)
		if (obs_slice_is(name, field->short_name != NULL ? field->short_name : field->name))
		{
			if (field->key_place == 0)
				field->key_place = ++table->key_count;
			return true;
		}
	obs_import_warn(import, place, "The table gets no key, since its key field %.*s has no column.",
					OBS_QUOTED(name));
	table->key_count = table->parameter_count = 0;
	return false;
}

ObsImportField
obs_import_filler(ObsImport *import, int length)
{
	return (ObsImportField){.name = obs_import_format(import, "FILLER-%d", ++import->fillers),
							.value = OBS_IMPORT_BYTES,
							.syntax = "bytes",
							.length = length};
}

const char *
obs_import_check_name(const char *name)
{
	if (name[0] == '\0' || strcmp(name, ".") == 0)
		return "the name is empty";
	if (strpbrk(name, "/\\*?[]") != NULL || strstr(name, "..") != NULL)
		return "the name holds \"/\", \"..\" or a pattern character";
	if (strlen(name) > LONGEST_FILE_NAME)
		return "the name is too long for a file";
	return NULL;
}

bool
obs_import_load(ObsImport *import, ObsImportPlace place, const char *member, int depth,
				ObsSlice *text)
{
	if (depth > OBS_IMPORT_MAX_NESTING)
		return OBS_IMPORT_FAIL(import, place,
							   "References are nested more than %d deep. "
							   "Put the inner definitions in place of a reference.",
							   OBS_IMPORT_MAX_NESTING);
	if (++import->sources_loaded > OBS_IMPORT_MAX_SOURCES)
		return OBS_IMPORT_FAIL(import, place,
							   "The layout draws in more than %d sources. "
							   "Put their definitions in place of the references.",
							   OBS_IMPORT_MAX_SOURCES);

	const char *why = obs_import_check_name(member);

	if (why == NULL)
		why = import->load(import->host, member, text);
	if (why != NULL)
		return OBS_IMPORT_FAIL(import, place, "Cannot read \"%.*s\": %s.",
							   OBS_QUOTED(obs_slice(member)), why);
	return true;
}

static const char *__attribute__((format(printf, 2, 0)))
format_text(ObsImport *import, const char *format, va_list arguments)
{
	char buffer[LONGEST_NOTE] = "";
	int wanted = vsnprintf(buffer, sizeof(buffer), format, arguments);
	ObsSlice text = obs_slice(buffer);

	/* A text that was cut must not end in half a character. */
	if (wanted >= LONGEST_NOTE)
		while (text.length > 0 && (buffer[text.length - 1] & 0x80) != 0)
			text.length--;
	return obs_import_copy(import, text);
}

const char *
obs_import_format(ObsImport *import, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	const char *text = format_text(import, format, arguments);

	va_end(arguments);
	return text;
}

static ObsImportNote *__attribute__((format(printf, 3, 0)))
make_note(ObsImport *import, ObsImportPlace place, const char *format, va_list arguments)
{
	ObsImportNote *note = OBS_IMPORT_NEW(import, ObsImportNote);

	note->member = place.member;
	note->line = place.line;
	note->text = format_text(import, format, arguments);
	note->format = format;
	return note;
}

void
obs_import_problem(ObsImport *import, ObsImportPlace place, const char *format, ...)
{
	va_list arguments;

	/* The first one is the cause; any later one follows from it. */
	if (import->table->problem != NULL)
		return;
	va_start(arguments, format);
	import->table->problem = make_note(import, place, format, arguments);
	va_end(arguments);
}

void
obs_import_warn(ObsImport *import, ObsImportPlace place, const char *format, ...)
{
	ObsImportNote **end = &import->table->warnings;
	va_list arguments;
	int alike = 0;

	/* The limit is for each kind, so that a flood of one warning does not hide another. */
	import->table->warning_count++;
	for (; *end != NULL; end = &(*end)->next)
		if ((*end)->format == format && ++alike == MAX_WARNINGS_OF_A_KIND)
			return;
	va_start(arguments, format);
	*end = make_note(import, place, format, arguments);
	va_end(arguments);
}
