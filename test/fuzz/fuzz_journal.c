/*
 * fuzz_journal.c
 *		Outfile geometry, entries and detection.
 *
 * The input is a byte for the TYPE, a line each for ENTDTALEN and NULLINDLEN, and the file.
 */
#include "core/detect/outfile_length.h"
#include "core/detect/outfile_options.h"
#include "core/journal/entry.h"
#include "core/journal/header.h"
#include "input.h"

static bool
parse_geometry(int type, const char *data_text, const char *nulls_text,
			   ObsJournalGeometry *geometry)
{
	ObsJournalLength entdtalen;
	ObsJournalLength nullindlen;
	char problem[OBS_GEOMETRY_PROBLEM_SIZE];

	if (obs_journal_parse_entdtalen(data_text, &entdtalen) != NULL ||
		obs_journal_parse_nullindlen(nulls_text, &nullindlen) != NULL)
		return false;
	if (!obs_journal_geometry(type, &entdtalen, &nullindlen, 0, geometry, problem))
	{
		assert(problem[strlen(problem) - 1] == '.');
		return false;
	}
	assert(geometry->header_length <= geometry->nvi_offset);
	assert(geometry->nvi_offset + geometry->nvi_length <= geometry->esd_offset);
	assert(geometry->calculated ? geometry->record_length == 0
								: geometry->record_length > geometry->esd_offset);
	assert(geometry->record_length <= geometry->longest_record);
	assert(geometry->longest_record <= OBS_JOURNAL_MAX_RECORD);
	return true;
}

/* What the word-at-a-time checks accept must be digits byte by byte. */
static void
check_timestamp(int type, const uint8_t *record)
{
	static const char shape[] = "0000-00-00-00.00.00.000000";
	ObsHeaderField field;
	bool found = obs_journal_header_find(type, "jotstp", &field);

	assert(found);
	for (int i = 0; type >= 3 && i < field.length; i++)
	{
		uint8_t byte = record[field.offset + i];

		assert(shape[i] == '0' ? byte >= 0xF0 && byte <= 0xF9
							   : byte == (shape[i] == '-' ? 0x60 : 0x4B));
	}
}

/* Reads a copy of just the record's size, so that ASan sees any byte too many. */
static bool
read_record(const ObsJournalGeometry *geometry, const uint8_t *bytes, int length)
{
	uint8_t *record = memcpy(allocate(length), bytes, length);
	ObsJournalEntry entry;
	bool valid = obs_journal_entry_read(geometry, record, length, &entry);

	if (valid)
	{
		assert(entry.code >= 'A' && entry.code <= 'Z' && strlen(entry.type) == 2);
		assert(!entry.has_image || entry.code == 'R');
		assert(entry.minimized >= 0 && entry.minimized <= 2);
		assert(entry.data_kept >= 0 && entry.data_kept <= length - geometry->esd_offset);
		assert(entry.data_least >= 0);
		assert(entry.data_length == -1 ||
			   (entry.data_length >= entry.data_kept && entry.data_length == entry.data_least));
		assert(entry.indicators >= 0 && entry.indicators <= geometry->nvi_length);
		assert(obs_journal_entry_description(&entry)[0] != '\0');
		check_timestamp(geometry->type, record);
	}
	free(record);
	return valid;
}

static bool
read_file(const ObsJournalGeometry *geometry, const ObsSample *sample, int length)
{
	bool valid = true;

	for (size_t at = 0; at + length <= sample->length; at += length)
		valid &= read_record(geometry, sample->data + at, length);
	return valid;
}

/* The value of an option in a guess, to be freed. */
static char *
option_value(const char *options, const char *name)
{
	const char *start = strstr(options, name);

	start = start != NULL ? start + strlen(name) + 2 : "*OUTFILFMT";
	return strndup(start, strcspn(start, "'"));
}

/* Whatever is offered must read every record. */
static void
check_guesses(const ObsSample *sample)
{
	ObsGuesses guesses = {0};
	char advice[OBS_ADVICE_SIZE];

	obs_journal_guess(sample, &guesses);
	for (const ObsGuess *guess = guesses.items; guess < guesses.items + guesses.count; guess++)
	{
		assert(guess->evidence[0] != '\0');
		if (guess->options[0] == '\0')
			continue;

		char *data_text = option_value(guess->options, "entdtalen");
		char *nulls_text = option_value(guess->options, "nullindlen");
		int type = strstr(guess->options, "*TYPE")[5] - '0';
		ObsJournalGeometry geometry;
		bool fits = parse_geometry(type, data_text, nulls_text, &geometry) &&
					read_file(&geometry, sample, geometry.record_length);

		assert(fits);
		free(data_text);
		free(nulls_text);
	}
	obs_journal_advice(sample, advice);
	assert(advice[strlen(advice) - 1] == '.');
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size < OBS_SAMPLE_SIZE ? size : OBS_SAMPLE_SIZE};
	int type = take_byte(&input) % OBS_JOURNAL_TYPES + 1;
	char *data_text = take_line(&input);
	char *nulls_text = take_line(&input);
	ObsSample sample = {input.data, input.size, (int64_t) input.size,
						input.size > 0 ? input.data[input.size - 1] : -1};
	ObsJournalGeometry geometry;

	if (parse_geometry(type, data_text, nulls_text, &geometry))
	{
		int length = geometry.calculated ? obs_journal_find_record_length(&geometry, &sample)
										 : geometry.record_length;
		bool valid = length == 0 || read_file(&geometry, &sample, length);

		if (geometry.calculated && length != 0)
			assert(valid && length >= geometry.esd_offset + OBS_JOURNAL_CALC_DATA &&
				   length <= geometry.longest_record);
		read_record(&geometry, sample.data, (int) sample.length);
	}
	check_guesses(&sample);
	free(data_text);
	free(nulls_text);
	return 0;
}
