/*
 * probe.c
 *		obs_probe(): the options that fit a file that nobody has described.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/detect/framing.h"
#include "core/detect/outfile_length.h"
#include "core/detect/outfile_options.h"
#include "pg/compat/result.h"
#include "pg/layout/privileges.h"
#include "pg/storage/decompress.h"
#include "pg/storage/file.h"
#include "pg/storage/stream.h"

/* A compressed file has to be read through for its size, but only so far. */
#define MAX_DECOMPRESSED (INT64CONST(256) * 1024 * 1024)

PG_FUNCTION_INFO_V1(obs_probe);

/* A compressed file does not tell its size, so it is read on to its end, if that is not too far. */
static ObsSample
sample_file(ObsFile *file, ObsCompression method)
{
	ObsStream stream = obs_stream_of_file(file, method);
	ObsFramer framer;

	ObsSample sample;

	(void) obs_stream_start(&stream, &(ObsFraming){OBS_FIXED, 1}, &framer, &sample);
	for (int64 total = 0; sample.total < 0 && total <= MAX_DECOMPRESSED;)
	{
		size_t length;
		bool at_end;
		const uint8 *next = obs_framer_peek(&framer, &length, &at_end);

		CHECK_FOR_INTERRUPTS();
		if (at_end)
			return (ObsSample){sample.data, sample.length, total + (int64) length,
							   next[length - 1]};

		/* One byte is left in the buffer, as it may be the last. */
		total += (int64) length - 1;
		obs_framer_seek(&framer, &(ObsFramePosition){total}, PG_INT64_MAX);
	}
	return sample;
}

/* The content decides, since a wrong name is among the things that a probe should find. */
static ObsCompression
find_compression(const ObsSample *sample, const char **option)
{
	*option = obs_sniff_packing(sample);
	if (*option != NULL && strcmp(*option, "gzip") == 0)
		return OBS_COMPRESSION_GZIP;
	if (*option != NULL && strcmp(*option, "zstd") == 0)
		return OBS_COMPRESSION_ZSTD;
	*option = "none";
	return OBS_COMPRESSION_NONE;
}

static void
guess_sample(const ObsSample *sample, ObsGuesses *guesses)
{
	const char *packing = obs_sniff_packing(sample);

	if (sample->length == 0)
		obs_add_sentence(obs_guess_add(guesses, false)->evidence, "The file holds no data.");
	else if (packing != NULL)
		obs_add_sentence(obs_guess_add(guesses, false)->evidence,
						 "The data is compressed with %s. Unpack it first.", packing);
	else
		obs_journal_guess(sample, guesses);
	if (guesses->count == 0)
		obs_sniff_guess(sample, guesses);
}

static ObsFile *
open_one_file(const char *filename)
{
	obs_require_read_role("probe a file");
	if (!is_absolute_path(filename))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("file name \"%s\" is not an absolute path", filename)));

	List *names = obs_file_expand(filename, false);

	if (list_length(names) > 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("pattern \"%s\" matches %d files", filename, list_length(names)),
						errhint("Probe one file at a time.")));
	return obs_file_open(linitial(names));
}

static void
probe_file(const char *filename, ObsGuesses *guesses)
{
	ObsFile *file = open_one_file(filename);
	ObsSample sample = sample_file(file, OBS_COMPRESSION_NONE);
	const char *option;
	ObsCompression method = find_compression(&sample, &option);
	bool named_so = method == obs_compression_resolve(OBS_COMPRESSION_BY_NAME, file->name->name);

	if (method != OBS_COMPRESSION_NONE)
		sample = sample_file(file, method);
	obs_file_close(file);
	guess_sample(&sample, guesses);

	for (ObsGuess *guess = guesses->items; guess < guesses->items + guesses->count; guess++)
	{
		if (!named_so && guess->options[0] != '\0')
			obs_add_option(guess->options, "compression '%s'", option);
		if (sample.total < 0)
			obs_add_sentence(guess->evidence, "The file was too long to unpack for its size.");
	}
}

Datum
obs_probe(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = obs_result_begin(fcinfo);
	ObsGuesses guesses = {0};

	probe_file(text_to_cstring(PG_GETARG_TEXT_PP(0)), &guesses);
	for (int i = 0; i < guesses.count; i++)
	{
		const ObsGuess *guess = &guesses.items[i];
		bool none = guess->options[0] == '\0';
		bool isnull[] = {false, none, none, false};
		Datum values[] = {Int32GetDatum(i + 1), CStringGetTextDatum(guess->options),
						  CStringGetTextDatum(guess->likely ? "likely" : "possible"),
						  CStringGetTextDatum(guess->evidence)};

		tuplestore_putvalues(result->setResult, result->setDesc, values, isnull);
	}
	return (Datum) 0;
}
