/*
 * outfile_options.c
 *		The DSPJRN options that an outfile may have been made with.
 *
 * The headers give the TYPE and the record length. Where JONVI ends and JOESD begins is written
 * nowhere, and has to be judged from padding and from what looks like a length prefix.
 *
 * First the indicators and their padding put bounds on the length of JONVI. Each length within them
 * is then tried with a varying JOESD, whose prefix JOENTL can confirm. Only such a guess is called
 * likely. A fixed JOESD leaves no mark, so a guess at one says what to check.
 */
#include <inttypes.h>

#include "core/detect/framing.h"
#include "core/detect/outfile_length.h"
#include "core/detect/outfile_options.h"
#include "core/journal/entry.h"
#include "core/journal/header.h"

#define BLANK 0x40
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* The whole records of a sample. */
typedef struct Outfile
{
	const ObsSample *sample;
	int type;
	int header_length;
	int stride;
	int count;
	bool doubtful; /* even the TYPE or the stride is */
} Outfile;

/* The lengths that JONVI may have, in one of its two forms. */
typedef struct Indicators
{
	bool varying;
	int least;
	int padded; /* it holds nothing but indicators and padding up to this length */
	int most;	/* unless the unused part of a varying one holds junk */
} Indicators;

/* What the sample says to a guess at the place of JOESD's length prefix */
typedef enum Support
{
	CONTRADICTED,
	ALLOWED,
	CONFIRMED,
} Support;

static const uint8_t *
record_at(const Outfile *file, int index)
{
	return file->sample->data + (size_t) index * file->stride;
}

static int
run_of_indicators(const uint8_t *bytes, int from, int to)
{
	while (from < to && (bytes[from] == 0xF0 || bytes[from] == 0xF1 || bytes[from] == 0xF9))
		from++;
	return from;
}

static int
run_of(uint8_t byte, const uint8_t *bytes, int from, int to)
{
	while (from < to && bytes[from] == byte)
		from++;
	return from;
}

/* False if JONVI cannot have this form. */
static bool
bound_indicators(const Outfile *file, bool varying, Indicators *bounds)
{
	int start = file->header_length + varying * OBS_JOURNAL_PREFIX;
	int room = MIN(file->stride - start - 1, OBS_JOURNAL_MAX_INDICATORS);
	int by_blanks = room;
	int by_zeros = room;
	bool blank_seen = false;

	*bounds = (Indicators){.varying = varying, .least = 1, .most = room};
	for (int i = 0; i < file->count && room > 0; i++)
	{
		const uint8_t *bytes = record_at(file, i) + start;
		int used = varying ? bytes[-2] << 8 | bytes[-1] : run_of_indicators(bytes, 0, room);

		if (used > room || run_of(BLANK, bytes, run_of_indicators(bytes, 0, used), used) < used)
			return false;
		if (varying)
			bounds->least = MAX(bounds->least, used);
		blank_seen |= used == 0 && bytes[0] == BLANK;
		by_blanks = MIN(by_blanks, run_of(BLANK, bytes, used, room));
		by_zeros = MIN(by_zeros, run_of(0, bytes, used, room));
	}
	bounds->padded = blank_seen ? by_blanks : MAX(by_blanks, by_zeros);
	if (!varying)
		bounds->most = bounds->padded;
	return bounds->least <= bounds->most;
}

static bool
make_geometry(const Outfile *file, const ObsJournalLength *nullindlen, bool varying,
			  ObsJournalGeometry *geometry)
{
	int prefixes = (nullindlen->varying + varying) * OBS_JOURNAL_PREFIX;
	ObsJournalLength entdtalen = {
		true, varying, file->stride - file->header_length - nullindlen->length - prefixes};
	char problem[OBS_GEOMETRY_PROBLEM_SIZE];

	return entdtalen.length > 0 &&
		   obs_journal_geometry(file->type, &entdtalen, nullindlen, 0, geometry, problem);
}

/* Whether the two bytes before the data are its length. */
static Support
judge_prefix(const Outfile *file, const ObsJournalGeometry *geometry)
{
	int between = geometry->esd_offset - geometry->header_length;
	bool agrees = true;
	bool any_data = false;

	for (int i = 0; i < file->count; i++)
	{
		ObsJournalEntry entry;

		if (!obs_journal_entry_read(geometry, record_at(file, i), file->stride, &entry) ||
			(entry.has_image && entry.data_kept == 0))
			return CONTRADICTED;

		int rest =
			obs_journal_entry_length(record_at(file, i)) - file->header_length - entry.data_kept;

		/* What else JOENTL counts is known only for the default options. */
		agrees &= entry.data_length < 0
					  ? rest >= 0
					  : rest == OBS_JOURNAL_USUAL_OVERHEAD || rest == 0 || rest == between ||
							rest == between - OBS_JOURNAL_PREFIX;
		any_data |= entry.data_kept > 0;
	}
	return !any_data ? CONTRADICTED : agrees ? CONFIRMED : ALLOWED;
}

static void
add_length_option(char *options, const char *name, bool varying, int length)
{
	obs_add_option(options, "%s '%s%d'", name, varying ? "*VARLEN " : "", length);
}

static ObsGuess *
add_guess(const Outfile *file, const ObsJournalGeometry *geometry, bool likely, ObsGuesses *guesses)
{
	ObsGuess *guess = obs_guess_add(guesses, likely && !file->doubtful);
	int data = file->stride - geometry->esd_offset;
	int64_t total = obs_sample_total(file->sample);

	obs_add_option(guess->options, "format 'journal', outfilfmt '*TYPE%d'", file->type);
	if (data != OBS_JOURNAL_DEFAULT_DATA || geometry->esd_varying != (file->type >= 3))
		add_length_option(guess->options, "entdtalen", geometry->esd_varying, data);
	if (file->type >= 3 &&
		(!geometry->nvi_varying || geometry->nvi_length != OBS_JOURNAL_DEFAULT_INDICATORS))
		add_length_option(guess->options, "nullindlen", geometry->nvi_varying,
						  geometry->nvi_length);

	if (total == file->stride)
		obs_add_sentence(guess->evidence, "The file has one *TYPE%d header in its %d bytes.",
						 file->type, file->stride);
	else
		obs_add_sentence(guess->evidence, "A *TYPE%d header comes every %d bytes.", file->type,
						 file->stride);

	if (total > 0 && total % file->stride == 1 && file->sample->last_byte == OBS_END_OF_FILE_MARK)
	{
		obs_add_option(guess->options, "trailer_bytes '1'");
		obs_add_sentence(guess->evidence, "The file ends in X'1A'.");
	}
	else if (total > 0 && total % file->stride != 0)
		obs_add_sentence(guess->evidence, "The last record is cut short, at %" PRId64 " byte%s.",
						 total % file->stride, obs_plural(total % file->stride));
	return guess;
}

/* Adds the places at which a varying JOESD has this support. Returns how many. */
static int
guess_varying_data(const Outfile *file, const Indicators *bounds, Support wanted,
				   ObsGuesses *guesses)
{
	int last = wanted == CONFIRMED ? bounds->most : bounds->padded;
	int found = 0;

	for (int length = bounds->least; length <= last && found < 2; length++)
	{
		ObsJournalLength nullindlen = {true, bounds->varying, length};
		ObsJournalGeometry geometry;

		if (!make_geometry(file, &nullindlen, true, &geometry) ||
			judge_prefix(file, &geometry) != wanted)
			continue;

		/* Past the padding, a number in the data may pass for a prefix by chance. */
		ObsGuess *guess =
			add_guess(file, &geometry,
					  wanted == CONFIRMED && found == 0 && length <= bounds->padded, guesses);

		obs_add_sentence(guess->evidence, "The two bytes at offset %d %s.",
						 geometry.esd_offset - OBS_JOURNAL_PREFIX,
						 wanted == CONFIRMED ? "are a length that agrees with JOENTL"
											 : "could be a length, but JOENTL does not confirm it");
		found++;
		if (guess->likely)
			break;
	}
	return found;
}

static void
guess_fixed_data(const Outfile *file, const Indicators *bounds, ObsGuesses *guesses)
{
	ObsJournalLength nullindlen = {true, bounds->varying, MAX(bounds->padded, bounds->least)};
	ObsJournalGeometry geometry;

	/* The default is the best bet if the padding reaches it. */
	if (bounds->varying && bounds->least <= OBS_JOURNAL_DEFAULT_INDICATORS &&
		bounds->padded >= OBS_JOURNAL_DEFAULT_INDICATORS)
		nullindlen.length = OBS_JOURNAL_DEFAULT_INDICATORS;
	if (!make_geometry(file, &nullindlen, false, &geometry))
		return;

	ObsGuess *guess = add_guess(file, &geometry, false, guesses);

	obs_add_sentence(guess->evidence,
					 "The data has no length prefix to show where it begins. The null indicators "
					 "and their padding end by offset %d, but data can look like either: check "
					 "nullindlen against the DSPJRN command.",
					 geometry.nvi_offset + MAX(bounds->padded, bounds->least));
}

/* With no data in any entry, there is only the record length to go by. */
static void
guess_default(const Outfile *file, const Indicators *bounds, ObsGuesses *guesses)
{
	ObsJournalLength unset = {0};
	ObsJournalGeometry geometry;
	char problem[OBS_GEOMETRY_PROBLEM_SIZE];

	if (!bounds->varying || bounds->padded < OBS_JOURNAL_DEFAULT_INDICATORS ||
		!obs_journal_geometry(file->type, &unset, &unset, file->stride, &geometry, problem))
		return;
	for (int i = 0; i < file->count; i++)
	{
		ObsJournalEntry entry;

		if (!obs_journal_entry_read(&geometry, record_at(file, i), file->stride, &entry) ||
			entry.data_kept > 0 || entry.has_image)
			return;
	}
	obs_add_sentence(add_guess(file, &geometry, false, guesses)->evidence,
					 "That is the default length, but no entry has data to confirm it.");
}

static void
guess_parts(const Outfile *file, ObsGuesses *guesses)
{
	ObsJournalLength none = {0};
	ObsJournalGeometry geometry;
	Indicators bounds;

	if (file->type <= 2)
	{
		if (make_geometry(file, &none, false, &geometry))
			add_guess(file, &geometry, true, guesses);
		return;
	}

	/* A fixed JONVI begins with an indicator or a blank, which as a prefix is too long a length. */
	if (!bound_indicators(file, true, &bounds) && !bound_indicators(file, false, &bounds))
		return;

	int before = guesses->count;

	if (guess_varying_data(file, &bounds, CONFIRMED, guesses) > 0 && guesses->items[before].likely)
		return;
	guess_default(file, &bounds, guesses);
	guess_fixed_data(file, &bounds, guesses);
	guess_varying_data(file, &bounds, ALLOWED, guesses);
}

/* The distance to the second header, if there is one. */
static int
next_header(const Outfile *file)
{
	const ObsSample *sample = file->sample;

	for (size_t at = file->header_length + 1; at < sample->length && at <= OBS_JOURNAL_MAX_RECORD;
		 at++)
		if (obs_journal_header_valid(file->type, sample->data + at, sample->length - at))
			return (int) at;
	return 0;
}

static void
report_damage(const Outfile *file, int stride, ObsGuesses *guesses)
{
	const ObsSample *sample = file->sample;
	ObsGuess *guess = obs_guess_add(guesses, false);
	size_t at = 0;

	obs_add_sentence(guess->evidence, "The file begins with a *TYPE%d header.", file->type);
	while (stride > 0 && at < sample->length &&
		   obs_journal_header_valid(file->type, sample->data + at, sample->length - at))
		at += stride;
	if (stride > 0 && at + file->header_length <= sample->length)
		obs_add_sentence(guess->evidence,
						 "The second is at byte %d, but there is none at byte %zu. The file is "
						 "damaged, was not sent in binary, or joins exports of different lengths.",
						 stride, at);
	else
		obs_add_sentence(guess->evidence, "No options of DSPJRN make what follows it.");
}

void
obs_journal_guess(const ObsSample *sample, ObsGuesses *guesses)
{
	int64_t total = obs_sample_total(sample);
	Outfile files[OBS_JOURNAL_TYPES];
	int count = 0;
	int fitting = 0;
	int before = guesses->count;

	for (int type = 1; type <= OBS_JOURNAL_TYPES; type++)
	{
		if (!obs_journal_header_valid(type, sample->data, sample->length))
			continue;

		Outfile *file = &files[count++];

		*file = (Outfile){sample, type, obs_journal_header_length(type)};
		file->stride = obs_journal_find_stride(type, sample);
		if (file->stride == 0 && total <= OBS_JOURNAL_MAX_RECORD && next_header(file) == 0)
			file->stride = (int) MAX(total, 0);
		fitting += file->stride > 0;
	}

	for (Outfile *file = files; file < files + count; file++)
	{
		if (file->stride == 0)
			continue;
		file->count = (int) (sample->length / file->stride);
		file->doubtful = fitting > 1;
		guess_parts(file, guesses);
	}
	if (count > 0 && guesses->count == before)
		report_damage(&files[0], next_header(&files[0]), guesses);
}

static void
advise_on_other(const ObsSample *sample, char advice[OBS_ADVICE_SIZE])
{
	size_t digits = 0;

	while (digits < sample->length && sample->data[digits] >= '0' && sample->data[digits] <= '9')
		digits++;
	if (obs_sniff_advise_unpacking(sample, advice))
		return;
	if (digits >= 15)
		obs_add_sentence(advice, "The file has been converted to ASCII. Transfer it in binary.");
	else
		obs_add_sentence(advice, "The file does not begin with a journal header of any TYPE.");
}

void
obs_journal_advice(const ObsSample *sample, char advice[OBS_ADVICE_SIZE])
{
	ObsGuesses guesses = {0};
	const ObsGuess *best = &guesses.items[0];

	advice[0] = '\0';
	obs_journal_guess(sample, &guesses);
	if (guesses.count == 0)
		advise_on_other(sample, advice);
	else if (best->options[0] == '\0')
		obs_add_sentence(advice, "%s", best->evidence);
	else
	{
		obs_add_sentence(advice, "These options %s the file: %s.", best->likely ? "fit" : "may fit",
						 best->options);
		obs_add_sentence(advice, "%s", best->evidence);
	}
}
