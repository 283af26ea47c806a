/*
 * The keywords of a physical file's DDS. One that is not listed here is an
 * error, since it may be a misspelling of one that changes the record.
 */
#include <string.h>

#include "core/import/ibmi/dds_source.h"
#include "core/import/ibmi/ibmi_field.h"
#include "core/import/lines.h"

/* Keys, defaults, checks and editing. Dates and times are read with any separator. */
#define WITHOUT_EFFECT                                                                             \
	"ABSVAL ALTSEQ CHECK CHKMSGID CMP COMP DATSEP DESCEND DFT DIGIT EDTCDE EDTWRD FCFO FIFO LIFO " \
	"NOALTSEQ RANGE REFSHIFT SIGNED TIMSEP UNSIGNED VALUES ZONE"
#define WITH_EFFECT "CCSID DATFMT FLTPCN FORMAT REF REFFLD TIMFMT VARLEN"
#define OF_LOGICAL_FILES "DYNSLT JDFTVAL JFILE PFILE REFACCPTH"

typedef struct Keyword
{
	ObsImport *import;
	ObsImportPlace place;
	ObsSlice name;
	ObsSlice arguments;
} Keyword;

/* Takes NAME or NAME(arguments) off the front of the text. */
static bool
take_keyword(ObsSlice *rest, Keyword *keyword)
{
	ObsSlice text = obs_slice_trim(*rest);
	size_t at = 0;
	bool in_string = false;

	while (at < text.length && strchr(" \t(", text.text[at]) == NULL)
		at++;
	keyword->name = (ObsSlice){text.text, at};
	keyword->arguments = obs_slice("");
	text = *rest = obs_slice_trim(obs_slice_skip(text, at));
	if (!obs_slice_starts(text, "("))
		return true;
	for (at = 1; at < text.length && (in_string || text.text[at] != ')'); at++)
		in_string ^= text.text[at] == '\'';
	keyword->arguments = obs_slice_trim((ObsSlice){text.text + 1, at - 1});
	*rest = obs_slice_skip(text, at + 1);
	return at < text.length;
}

/* The quoted strings among the arguments, joined by blanks; NULL if they are empty. */
static const char *
read_strings(const Keyword *keyword)
{
	ObsSlice from = keyword->arguments;
	char *text = obs_import_allocate(keyword->import, from.length + 1);
	size_t length = 0;
	bool in_string = false;

	for (size_t i = 0; i < from.length; i++)
	{
		if (from.text[i] != '\'')
		{
			if (in_string || (length > 0 && text[length - 1] != ' '))
				text[length++] = from.text[i];
		}
		else if (in_string && i + 1 < from.length && from.text[i + 1] == '\'')
			text[length++] = from.text[i++];
		else
			in_string = !in_string;
	}

	ObsSlice trimmed = obs_slice_trim((ObsSlice){text, length});

	if (trimmed.length == 0)
		return NULL;
	return obs_lines_printable(keyword->import, obs_import_copy(keyword->import, trimmed));
}

/* The name in "qualifier/name". A library is not a folder here: sources lie side by side. */
static const char *
read_name(const Keyword *keyword, ObsSlice word)
{
	const char *slash = memchr(word.text, '/', word.length);

	if (slash != NULL && slash != word.text && word.text[0] != '.')
		word = obs_slice_skip(word, (size_t) (slash - word.text) + 1);
	return word.length > 0 ? obs_import_copy(keyword->import, word) : NULL;
}

/* *JOB is refused only if its field is imported, since it may be in a file of references. */
static const char *
read_form(const Keyword *keyword, char type)
{
	if (obs_slice_is(keyword->arguments, OBS_DDS_JOB_FORM))
		return OBS_DDS_JOB_FORM;
	return obs_ibmi_form(type, keyword->arguments);
}

/* Applies ALIAS or a keyword of WITH_EFFECT. Returns whether its arguments are right. */
static bool
apply_keyword(const Keyword *keyword, ObsDdsEntry *entry)
{
	ObsSlice name = keyword->name;
	ObsSlice rest = keyword->arguments;
	ObsSlice first = obs_slice_word(&rest);

	if (obs_slice_is(name, "ALIAS"))
		entry->alias = obs_import_copy(keyword->import, keyword->arguments);
	else if (obs_slice_is(name, "CCSID"))
		return obs_slice_number(first, &entry->ccsid) && entry->ccsid > 0;
	else if (obs_slice_is(name, "DATFMT"))
		return (entry->date_form = read_form(keyword, 'L')) != NULL;
	else if (obs_slice_is(name, "TIMFMT"))
		return (entry->time_form = read_form(keyword, 'T')) != NULL;
	else if (obs_slice_is(name, "FLTPCN"))
	{
		entry->float_bytes = obs_slice_is(first, "*DOUBLE") ? 8 : 4;
		return obs_slice_in(first, "*SINGLE *DOUBLE");
	}
	else if (obs_slice_is(name, "REFFLD"))
	{
		entry->referred_file = read_name(keyword, obs_slice_word(&rest));
		entry->referred_field = read_name(keyword, first);
		return entry->by_reference && entry->referred_field != NULL;
	}
	else
		return (entry->referred_file = read_name(keyword, first)) != NULL;
	return first.length > 0;
}

/* A keyword at the wrong level is most likely meant for a field whose line is missing. */
static bool
is_in_place(ObsSlice name, const ObsDdsEntry *entry)
{
	bool is_field = entry->number > 0;
	bool is_record = !is_field && entry->name != NULL;

	if (obs_slice_is(name, "FORMAT"))
		return is_record;
	if (obs_slice_is(name, "REF"))
		return !is_field && !is_record;
	if (obs_slice_is(name, "CCSID"))
		return !is_record;
	return is_field || !obs_slice_in(name, WITH_EFFECT);
}

static bool
refuse_logical_file(const Keyword *keyword)
{
	/* A referenced source says nothing about the file that refers to it. */
	if (keyword->place.member == NULL)
		keyword->import->table->file_type = OBS_IMPORT_LOGICAL;
	return OBS_IMPORT_FAIL(keyword->import, keyword->place,
						   "%.*s makes this a logical file. Import the physical file that it is "
						   "over.",
						   OBS_QUOTED(keyword->name));
}

static bool
read_keyword(const Keyword *keyword, ObsDdsEntry *entry)
{
	ObsSlice name = keyword->name;

	if (!obs_lines_refuse_controls(keyword->import, keyword->place, name))
		return false;
	if (!is_in_place(name, entry))
		return OBS_IMPORT_FAIL(keyword->import, keyword->place, "%.*s does not belong here.",
							   OBS_QUOTED(name));
	if (obs_slice_is(name, "TEXT"))
		entry->text = read_strings(keyword);
	else if (obs_slice_is(name, "COLHDG"))
		entry->heading = read_strings(keyword);
	else if (obs_slice_is(name, "VARLEN"))
		entry->varying = true;
	else if (obs_slice_is(name, "UNIQUE"))
		entry->unique = true;
	else if (obs_slice_is(name, "ALWNULL"))
		entry->nullable = true;
	else if (obs_slice_in(name, WITH_EFFECT " ALIAS"))
	{
		if (!obs_lines_refuse_controls(keyword->import, keyword->place, keyword->arguments))
			return false;
		if (!apply_keyword(keyword, entry))
			return OBS_IMPORT_FAIL(keyword->import, keyword->place, "%.*s(%.*s) is not valid here.",
								   OBS_QUOTED(name), OBS_QUOTED(keyword->arguments));
	}
	else if (obs_slice_in(name, OF_LOGICAL_FILES))
		return refuse_logical_file(keyword);
	else if (!obs_slice_in(name, WITHOUT_EFFECT))
		return OBS_IMPORT_FAIL(keyword->import, keyword->place,
							   "\"%.*s\" is no keyword of a physical file.", OBS_QUOTED(name));
	return true;
}

bool
obs_dds_keywords_read(ObsImport *import, ObsImportPlace place, ObsSlice keywords,
					  ObsDdsEntry *entry)
{
	Keyword keyword = {.import = import, .place = place};

	while (!obs_slice_is_blank(keywords))
	{
		if (!take_keyword(&keywords, &keyword))
			return OBS_IMPORT_FAIL(import, place,
								   "%.*s has no closing parenthesis by column 80. End a line with "
								   "+ to go on in the next.",
								   OBS_QUOTED(keyword.name));
		if (!read_keyword(&keyword, entry))
			return false;
	}
	return true;
}

bool
obs_dds_keywords_matter(ObsSlice text)
{
	Keyword keyword;

	while (!obs_slice_is_blank(text))
	{
		take_keyword(&text, &keyword);
		if (obs_slice_in(keyword.name, WITH_EFFECT))
			return true;
	}
	return false;
}
