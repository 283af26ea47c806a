/*
 * framing.c
 *		Puts what the detectors find into words: guesses for a probe, advice for an error.
 */
#include <inttypes.h>
#include <string.h>

#include "core/detect/content.h"
#include "core/detect/descriptors.h"
#include "core/detect/framing.h"
#include "core/detect/guess.h"
#include "core/detect/length_prefix.h"

const char *
obs_sniff_packing(const ObsSample *sample)
{
	static const struct
	{
		const char *name;
		const char *magic;
	} formats[] = {
		{"gzip", "\x1F\x8B\x08"}, {"zstd", "\x28\xB5\x2F\xFD"}, {"zip", "PK\x03\x04"},
		{"xz", "\xFD\x37zXZ"},	  {"bzip2", "BZh91AY&SY"},
	};

	for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
	{
		size_t length = strlen(formats[i].magic);

		if (sample->length >= length && memcmp(sample->data, formats[i].magic, length) == 0)
			return formats[i].name;
	}
	return NULL;
}

bool
obs_sniff_advise_unpacking(const ObsSample *sample, char advice[OBS_ADVICE_SIZE])
{
	const char *name = obs_sniff_packing(sample);

	if (name == NULL)
		return false;
	if (strcmp(name, "gzip") == 0 || strcmp(name, "zstd") == 0)
		obs_add_sentence(advice, "The data is compressed with %s. Set compression '%s'.", name,
						 name);
	else
		obs_add_sentence(advice, "The data is compressed with %s. Unpack it first.", name);
	return true;
}

/* True if all that follows "offset" is an end-of-file mark. */
static bool
only_mark_after(const ObsSample *sample, int64_t offset)
{
	return sample->last_byte == OBS_END_OF_FILE_MARK && obs_sample_total(sample) == offset + 1;
}

/* Options that have their default are left out, unless "declared" has another value. */
static void
add_chain_options(char *options, const ObsFraming *found, const ObsFraming *declared)
{
	bool had_descriptors =
		declared != NULL && (declared->format == OBS_RDW || declared->format == OBS_BDW);

	obs_add_option(options, "record_format '%s'", found->format == OBS_BDW ? "bdw" : "rdw");
	if (found->little_endian || (had_descriptors && declared->little_endian))
		obs_add_option(options, "rdw_byte_order '%s'", found->little_endian ? "little" : "big");
	if (!found->includes_self || (had_descriptors && !declared->includes_self))
		obs_add_option(options, "rdw_includes_self '%s'", found->includes_self ? "true" : "false");
}

/* The longest record of a sample would be a wrong limit for the rest of the file. */
static void
add_lengths(const ObsSample *sample, int shortest, int longest, ObsGuess *guess)
{
	bool whole = obs_sample_total(sample) == (int64_t) sample->length;
	const char *scope = whole ? "" : " in the first 128 kB";

	if (whole)
		obs_add_option(guess->options, "record_length '%d'", longest);
	if (shortest == longest)
		obs_add_sentence(guess->evidence, "Records%s have %d byte%s.", scope, longest,
						 obs_plural(longest));
	else
		obs_add_sentence(guess->evidence, "Records%s have %d to %d bytes.", scope, shortest,
						 longest);
}

static void
guess_chain(const ObsSample *sample, const ObsChain *chain, ObsGuess *guess)
{
	add_chain_options(guess->options, &chain->framing, NULL);

	if (chain->framing.format == OBS_BDW)
		obs_add_sentence(guess->evidence, "BDWs and RDWs lead through %d record%s in %d block%s.",
						 chain->records, obs_plural(chain->records), chain->blocks,
						 obs_plural(chain->blocks));
	else
		obs_add_sentence(guess->evidence, "RDWs lead through %d record%s.", chain->records,
						 obs_plural(chain->records));
	add_lengths(sample, chain->shortest, chain->framing.record_length, guess);
	if (chain->spanned)
		obs_add_sentence(guess->evidence, "Some are spanned.");

	if (chain->end == OBS_CHAIN_BROKEN)
		obs_add_sentence(guess->evidence, "The descriptor at byte %zu is not valid.",
						 chain->end_offset);
	else if (chain->end == OBS_CHAIN_CUT && only_mark_after(sample, (int64_t) chain->end_offset))
	{
		obs_add_option(guess->options, "trailer_bytes '1'");
		obs_add_sentence(guess->evidence, "The file ends in X'1A'.");
	}
	else if (chain->end == OBS_CHAIN_CUT)
		obs_add_sentence(guess->evidence, "The file is cut short.");
}

static void
guess_period(const ObsSample *sample, const ObsPeriod *period, ObsGuess *guess)
{
	int64_t total = obs_sample_total(sample);
	int line_end = obs_sniff_record_ends(sample, period->length);

	obs_add_option(guess->options, "record_format 'fixed', record_length '%d'", period->length);
	obs_add_sentence(guess->evidence, "%d%% of the pattern of bytes repeats every %d bytes.",
					 period->percent, period->length);
	if (period->left == 0)
		obs_add_sentence(guess->evidence, "That divides the file into %" PRId64 " records.",
						 total / period->length);
	else if (only_mark_after(sample, total - period->left))
	{
		obs_add_option(guess->options, "trailer_bytes '1'");
		obs_add_sentence(guess->evidence, "That divides the file, but for a final X'1A'.");
	}
	else if (period->left > 0)
		obs_add_sentence(guess->evidence,
						 "That leaves %" PRId64 " byte%s over: the file is cut short, or needs "
						 "header_bytes or trailer_bytes.",
						 period->left, obs_plural(period->left));
	if (line_end > 0)
		obs_add_sentence(guess->evidence, "Each record has a line end after %d bytes of data.",
						 period->length - line_end);
}

/* The option hidden_columns declares the field, so that the guess can be used as it is. */
static void
add_prefix_options(char *options, const ObsLengthPrefix *prefix)
{
	obs_add_option(options, "record_format 'length_field', length_column 'length_prefix'");
	if (prefix->adjust != 0)
		obs_add_option(options, "length_adjust '%d'", prefix->adjust);
	obs_add_option(
		options, "hidden_columns $$length_prefix integer OPTIONS (%s, offset '%d', length '%d')$$",
		prefix->options, prefix->offset, prefix->length);
}

static void
guess_prefix(const ObsSample *sample, const ObsLengthPrefix *prefix, ObsGuess *guess)
{
	add_prefix_options(guess->options, prefix);
	obs_add_sentence(guess->evidence,
					 "A length in the %d bytes at offset %d leads through %d records.",
					 prefix->length, prefix->offset, prefix->records);
	add_lengths(sample, prefix->shortest, prefix->longest, guess);
}

/* For a file that has neither plain descriptors nor lines. */
static void
guess_by_content(const ObsSample *sample, ObsGuesses *guesses)
{
	ObsPeriod periods[OBS_MAX_PERIODS];
	ObsLengthPrefix prefix;
	int count = obs_sniff_periods(sample, periods);
	bool has_prefix = !(count > 0 && periods[0].likely) && obs_sniff_length_prefix(sample, &prefix);

	if (has_prefix && prefix.likely)
		guess_prefix(sample, &prefix, obs_guess_add(guesses, true));
	for (int i = 0; i < count; i++)
		guess_period(sample, &periods[i], obs_guess_add(guesses, periods[i].likely));
	if (has_prefix && !prefix.likely)
		guess_prefix(sample, &prefix, obs_guess_add(guesses, false));
}

static void
add_text(ObsTextKind text, ObsGuess *guess)
{
	static const struct
	{
		int ccsid;
		const char *evidence;
	} kinds[] = {
		[OBS_TEXT_UNKNOWN] = {0, "There is too little text to tell EBCDIC from ASCII."},
		[OBS_TEXT_EBCDIC] = {37, "The text is EBCDIC; the bytes cannot say which CCSID."},
		[OBS_TEXT_ASCII] = {819, "The text is ASCII; the bytes cannot say which CCSID."},
		[OBS_TEXT_UTF8] = {1208, "The text is UTF-8."},
	};

	if (kinds[text].ccsid != 0 && guess->options[0] != '\0')
		obs_add_option(guess->options, "ccsid '%d'", kinds[text].ccsid);
	obs_add_sentence(guess->evidence, "%s", kinds[text].evidence);
}

/* Short lines may hold too little text to vote on, but then their ends tell the family. */
static bool
find_lines(const ObsSample *sample, ObsTextKind *text, ObsLineSurvey *lines)
{
	if (*text != OBS_TEXT_UNKNOWN)
		return obs_sniff_lines(sample, *text == OBS_TEXT_EBCDIC, lines);
	if (obs_sniff_lines(sample, false, lines))
		*text = OBS_TEXT_ASCII;
	else if (obs_sniff_lines(sample, true, lines))
		*text = OBS_TEXT_EBCDIC;
	return *text != OBS_TEXT_UNKNOWN;
}

void
obs_sniff_guess(const ObsSample *sample, ObsGuesses *guesses)
{
	ObsTextKind text = obs_sniff_text(sample);
	int first = guesses->count;
	ObsChain chain;
	ObsLineSurvey lines;
	bool has_chain = obs_chain_find(sample, &chain);

	if (has_chain && chain.plain)
		guess_chain(sample, &chain, obs_guess_add(guesses, true));
	else if (find_lines(sample, &text, &lines))
	{
		ObsGuess *guess = obs_guess_add(guesses, lines.count > 1);

		obs_add_option(guess->options, "record_format 'lines'");
		obs_add_sentence(guess->evidence, "The bytes are text, with %d line end%s.", lines.count,
						 obs_plural(lines.count));
		add_lengths(sample, lines.shortest, lines.longest, guess);
	}
	else
	{
		guess_by_content(sample, guesses);
		if (has_chain)
			guess_chain(sample, &chain, obs_guess_add(guesses, false));
	}

	if (guesses->count == first)
		obs_add_sentence(obs_guess_add(guesses, false)->evidence,
						 "There are no descriptors, line ends or repeating pattern. The records "
						 "may be too few, or of varying length and sent without their RDWs. If "
						 "their layout has DEPENDING ON, record_format 'computed' reads those.");
	for (int i = first; i < guesses->count; i++)
		add_text(text, &guesses->items[i]);
}

static bool
advise_descriptors(const ObsSample *sample, const ObsFraming *declared, char *advice)
{
	bool expected = declared->format == OBS_RDW || declared->format == OBS_BDW;
	char options[OBS_ADVICE_SIZE] = "";
	ObsChain chain;

	if (!obs_chain_find(sample, &chain) || !(chain.plain || expected))
		return false;

	if (chain.framing.format != declared->format ||
		chain.framing.little_endian != declared->little_endian ||
		chain.framing.includes_self != declared->includes_self)
	{
		add_chain_options(options, &chain.framing, declared);
		obs_add_sentence(advice, "The file %s with %s. Try %s.",
						 chain.plain ? "begins" : "may begin",
						 chain.framing.format == OBS_BDW ? "BDWs" : "RDWs", options);
		if (declared->format == OBS_FIXED && declared->record_length > 0 &&
			obs_sample_total(sample) % declared->record_length <= 0)
			obs_add_sentence(advice, "If its records only look so, set record_format 'fixed'.");
	}
	return true;
}

static bool
advise_final_mark(const ObsSample *sample, const ObsFraming *declared, char *advice)
{
	int64_t total = obs_sample_total(sample);
	ObsChain chain;

	if (sample->last_byte != OBS_END_OF_FILE_MARK || declared->format == OBS_LINES)
		return false;
	if (declared->format == OBS_FIXED)
	{
		if (declared->record_length < 2 || total % declared->record_length != 1)
			return false;
	}
	else
	{
		/* Past the sample the chain cannot be followed, so the mark is only a suspect. */
		obs_chain_follow(sample, declared, &chain);
		if (total == (int64_t) sample->length ? !only_mark_after(sample, (int64_t) chain.end_offset)
											  : chain.end != OBS_CHAIN_SOUND)
			return false;
	}
	obs_add_sentence(advice,
					 "The file ends in X'1A', which some transfers add. Try trailer_bytes '%" PRId64
					 "'.",
					 (int64_t) declared->trailer_bytes + 1);
	return true;
}

static bool
advise_lines(const ObsSample *sample, const ObsFraming *declared, char *advice)
{
	ObsTextKind text = obs_sniff_text(sample);
	ObsLineSurvey lines;

	if (!find_lines(sample, &text, &lines))
		return false;

	bool ebcdic = text == OBS_TEXT_EBCDIC;

	if (declared->format != OBS_LINES)
		obs_add_sentence(advice, "The file is text with line ends. Try record_format 'lines'.");
	if (ebcdic != declared->ebcdic)
		obs_add_sentence(advice, "The text is %s, and the table's ccsid is not.",
						 ebcdic ? "EBCDIC" : "ASCII");
	return true;
}

static bool
advise_record_ends(const ObsSample *sample, const ObsFraming *declared, char *advice)
{
	for (int extra = 1; extra <= 2 && declared->format == OBS_FIXED; extra++)
	{
		int length = declared->record_length + extra;

		if (obs_sniff_record_ends(sample, length) == extra &&
			obs_sample_total(sample) % length <= 0)
		{
			obs_add_sentence(advice,
							 "A line end follows each record. Try record_length '%d', but if the "
							 "file was transferred as text, its numbers may be damaged.",
							 length);
			return true;
		}
	}
	return false;
}

static bool
advise_prefix(const ObsSample *sample, const ObsFraming *declared, char *advice)
{
	char options[OBS_ADVICE_SIZE] = "";
	ObsLengthPrefix prefix;

	if (!obs_sniff_length_prefix(sample, &prefix) ||
		!(prefix.likely || declared->format == OBS_LENGTH_FIELD))
		return false;
	add_prefix_options(options, &prefix);
	obs_add_sentence(advice, "Each record seems to hold its own length. Try %s.", options);
	return true;
}

/* The nearest lengths that divide the size, for a file whose content shows nothing. */
static void
advise_divisors(int64_t total, int length, char *advice)
{
	int below = length - 1;
	int above = length + 1;

	while (below > length / 2 && total % below != 0)
		below--;
	while (above < 2 * length && total % above != 0)
		above++;
	if (below > length / 2 && above < 2 * length)
		obs_add_sentence(advice,
						 "A record_length of %d or %d would divide the file. It may also be cut "
						 "short, so check with obs_inspect().",
						 below, above);
	else if (below > length / 2 || above < 2 * length)
		obs_add_sentence(advice,
						 "A record_length of %d would divide the file. It may also be cut short, "
						 "so check with obs_inspect().",
						 below > length / 2 ? below : above);
}

static void
advise_fixed(const ObsSample *sample, const ObsFraming *declared, char *advice)
{
	int64_t total = obs_sample_total(sample);
	ObsPeriod periods[OBS_MAX_PERIODS];
	bool periodic = obs_sniff_periods(sample, periods) > 0;
	int length = periodic ? periods[0].length : 0;

	if (declared->format != OBS_FIXED)
		obs_add_sentence(advice, "The file does not %s. Try record_format 'fixed'.",
						 declared->format == OBS_LINES ? "consist of lines of text"
													   : "begin with a descriptor");

	if (periodic && periods[0].left > 0)
		obs_add_sentence(advice,
						 "The data repeats every %d bytes, which leaves %" PRId64 " over. The file "
						 "is cut short, or needs header_bytes or trailer_bytes.",
						 length, periods[0].left);
	else if (periodic && length != declared->record_length)
		obs_add_sentence(advice, "The data repeats every %d bytes. Try record_length '%d'.", length,
						 length);
	else if (!periodic && declared->format == OBS_FIXED && declared->record_length > 0 &&
			 total > 0 && total % declared->record_length != 0)
		advise_divisors(total, declared->record_length, advice);
}

void
obs_sniff_advice(const ObsSample *sample, const ObsFraming *declared, char advice[OBS_ADVICE_SIZE])
{
	advice[0] = '\0';
	if (sample->length == 0 || obs_sniff_advise_unpacking(sample, advice))
		return;

	bool settled = advise_descriptors(sample, declared, advice);

	if (advice[0] == '\0')
		settled |= advise_final_mark(sample, declared, advice);
	if (settled || advise_lines(sample, declared, advice) ||
		advise_record_ends(sample, declared, advice))
		return;

	if (declared->format == OBS_RDW || declared->format == OBS_BDW)
	{
		ObsChain chain;

		/* A file that begins as declared and goes wrong later is damaged, not otherwise framed. */
		obs_chain_follow(sample, declared, &chain);
		if (chain.records > 0 || chain.spanned || chain.end != OBS_CHAIN_BROKEN)
			return;
	}
	if (!advise_prefix(sample, declared, advice) && !obs_format_is_self_measured(declared->format))
		advise_fixed(sample, declared, advice);
}
