/*
 * geometry.c
 *		DSPJRN's ENTDTALEN and NULLINDLEN, and the record that they make.
 *
 * A record is the header, the null indicators (JONVI, from TYPE3 on) and the entry's data (JOESD).
 * Each of the last two is either fixed, or varying with a 2-byte length before it, and takes its
 * full width either way. The two parameters are parsed as they were typed on the command. With the
 * TYPE they give each part's offset, and the record's length unless ENTDTALEN is *CALC; detect.c
 * then finds that in the file.
 */
#include <stdio.h>
#include <string.h>

#include "core/journal/geometry.h"
#include "core/journal/header.h"

#define MAX_WORDS 3
#define BLANKS " \t\r\n"

/* Any number above this is out of every range, so counting stops there. */
#define NUMBER_CEILING 1000000

typedef struct Word
{
	const char *text;
	size_t length;
} Word;

/* Splits at blanks and parentheses. Returns the count, or -1 for too many or unpaired ones. */
static int
split_words(const char *text, Word words[MAX_WORDS])
{
	int count = 0;
	int depth = 0;

	while (*text != '\0')
	{
		size_t length = strcspn(text, BLANKS "()");

		if (length > 0)
		{
			if (count == MAX_WORDS)
				return -1;
			words[count++] = (Word){text, length};
			text += length;
			continue;
		}
		depth += (*text == '(') - (*text == ')');
		if (depth < 0)
			return -1;
		text++;
	}
	return depth == 0 ? count : -1;
}

/* Not strncasecmp, which in a Turkish locale would refuse "outfilfmt". */
static bool
is_keyword(Word word, const char *keyword)
{
	size_t star = word.text[0] == '*';

	if (word.length - star != strlen(keyword))
		return false;
	for (size_t i = 0; keyword[i] != '\0'; i++)
		if ((word.text[star + i] & ~0x20) != keyword[i])
			return false;
	return true;
}

/* -1 if the word is not a number. */
static int
word_number(Word word)
{
	int number = 0;

	for (size_t i = 0; i < word.length; i++)
	{
		if (word.text[i] < '0' || word.text[i] > '9')
			return -1;
		if (number < NUMBER_CEILING)
			number = number * 10 + (word.text[i] - '0');
	}
	return number;
}

static const char *
check_allocation(Word word, int maximum, const char *usage)
{
	int allocated = word_number(word);

	if (is_keyword(word, "FLDLEN"))
		return NULL;
	if (allocated < 0)
		return usage;
	if (allocated > (maximum > 0 ? maximum : OBS_JOURNAL_MAX_RECORD))
		return "The allocated length cannot be greater than the maximum length.";
	return NULL;
}

static const char *
parse_length(const char *text, bool may_calculate, const char *usage, ObsJournalLength *result)
{
	Word words[MAX_WORDS];
	int count = split_words(text, words);

	*result = (ObsJournalLength){0};
	if (count < 1)
		return usage;
	if (count == 1 && is_keyword(words[0], "OUTFILFMT"))
		return NULL;

	result->given = true;
	result->varying = is_keyword(words[0], "VARLEN");
	if (!result->varying && count > 1)
		return usage;

	int place = result->varying ? 1 : 0;

	if (place == count || is_keyword(words[place], "CALC"))
	{
		if (!may_calculate)
			return usage;
	}
	else if ((result->length = word_number(words[place])) < 0)
		return usage;
	else if (result->length == 0)
		return "The length must be at least 1.";

	return count == 3 ? check_allocation(words[2], result->length, usage) : NULL;
}

const char *
obs_journal_parse_entdtalen(const char *text, ObsJournalLength *result)
{
	const char *problem =
		parse_length(text, true,
					 "Valid values are *OUTFILFMT, a length, *CALC, and *VARLEN with a maximum "
					 "length or *CALC and then an allocated length or *FLDLEN, both optional.",
					 result);
	if (problem == NULL && result->length > OBS_JOURNAL_MAX_RECORD - obs_journal_header_length(1))
		return "No outfile holds more than 32641 bytes of data in an entry.";
	return problem;
}

const char *
obs_journal_parse_nullindlen(const char *text, ObsJournalLength *result)
{
	const char *problem =
		parse_length(text, false,
					 "Valid values are *OUTFILFMT, a length, and *VARLEN with a maximum length "
					 "and then an optional allocated length or *FLDLEN.",
					 result);

	if (problem == NULL && result->length > OBS_JOURNAL_MAX_INDICATORS)
		return "No outfile holds more than 8000 null indicators in an entry.";
	return problem;
}

static void
place_parts(int type, const ObsJournalLength *entdtalen, const ObsJournalLength *nullindlen,
			ObsJournalGeometry *geometry)
{
	/* IBM's limits, which leave out the prefixes, by the number of varying fields */
	static const int limits[] = {OBS_JOURNAL_MAX_RECORD, 32740, 32738};

	*geometry = (ObsJournalGeometry){.type = type};
	geometry->header_length = obs_journal_header_length(type);
	if (type >= 3)
	{
		geometry->nvi_varying = !nullindlen->given || nullindlen->varying;
		geometry->nvi_length =
			nullindlen->given ? nullindlen->length : OBS_JOURNAL_DEFAULT_INDICATORS;
		geometry->esd_varying = !entdtalen->given || entdtalen->varying;
	}
	geometry->nvi_offset = geometry->header_length + geometry->nvi_varying * OBS_JOURNAL_PREFIX;
	geometry->esd_offset =
		geometry->nvi_offset + geometry->nvi_length + geometry->esd_varying * OBS_JOURNAL_PREFIX;
	geometry->calculated = entdtalen->given && entdtalen->length == 0;

	int prefixes = geometry->nvi_varying + geometry->esd_varying;

	geometry->longest_record = limits[prefixes] + prefixes * OBS_JOURNAL_PREFIX;
}

bool
obs_journal_geometry(int type, const ObsJournalLength *entdtalen,
					 const ObsJournalLength *nullindlen, int record_length,
					 ObsJournalGeometry *geometry, char problem[OBS_GEOMETRY_PROBLEM_SIZE])
{
	place_parts(type, entdtalen, nullindlen, geometry);

	int shortest = geometry->esd_offset + OBS_JOURNAL_CALC_DATA;
	int made =
		geometry->esd_offset + (entdtalen->given ? entdtalen->length : OBS_JOURNAL_DEFAULT_DATA);

	geometry->record_length = geometry->calculated ? record_length : made;
	problem[0] = '\0';

	if (type <= 2 && nullindlen->given)
		snprintf(problem, OBS_GEOMETRY_PROBLEM_SIZE,
				 "*TYPE%d has no null indicators: nullindlen needs *TYPE3, *TYPE4 or *TYPE5.",
				 type);
	else if (type <= 2 && entdtalen->varying)
		snprintf(problem, OBS_GEOMETRY_PROBLEM_SIZE,
				 "*TYPE%d has no varying data: *VARLEN needs *TYPE3, *TYPE4 or *TYPE5.", type);
	else if (made > geometry->longest_record)
		snprintf(problem, OBS_GEOMETRY_PROBLEM_SIZE, "With *TYPE%d%s, entdtalen can be at most %d.",
				 type, type <= 2 ? "" : " and this nullindlen",
				 geometry->longest_record - geometry->esd_offset);
	else if (record_length != 0 && !geometry->calculated && record_length != made)
		snprintf(problem, OBS_GEOMETRY_PROBLEM_SIZE,
				 "These options make records of %d bytes, but record_length is %d.", made,
				 record_length);
	else if (record_length != 0 && geometry->calculated &&
			 (record_length < shortest || record_length > geometry->longest_record))
		snprintf(problem, OBS_GEOMETRY_PROBLEM_SIZE,
				 "These options make records of %d to %d bytes, but record_length is %d.", shortest,
				 geometry->longest_record, record_length);

	return problem[0] == '\0';
}
