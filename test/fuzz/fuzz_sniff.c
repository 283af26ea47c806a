/*
 * fuzz_sniff.c
 *		The detectors of framing, checked against the framer.
 *
 * The input is two bytes for the declared framing, and the file.
 */
#include "core/detect/content.h"
#include "core/detect/descriptors.h"
#include "core/detect/framing.h"
#include "core/detect/guess.h"
#include "stream.h"

/* A chain is sound just if the framer reads the file, and both find the same records. */
static void
check_chain(const ObsSample *sample, const ObsFraming *framing)
{
	static ObsFrames batch;
	Stream stream = {{sample->data, sample->length}, SIZE_MAX};
	ObsFramer framer;
	ObsFrameStatus status = start_framer(&framer, framing, &stream);
	ObsChain chain;
	int longest = 0;

	while (status == OBS_FRAME_OK && (status = obs_framer_next(&framer, &batch)) == OBS_FRAME_OK &&
		   batch.count > 0)
		longest = batch.max_length > longest ? batch.max_length : longest;

	obs_chain_follow(sample, framing, &chain);
	assert((chain.end == OBS_CHAIN_SOUND) == (status == OBS_FRAME_OK));
	if (status == OBS_FRAME_OK)
		assert(chain.records == framer.position.records && chain.framing.record_length == longest);
}

static void
check_words(const ObsSample *sample, const ObsFraming *declared)
{
	ObsGuesses guesses = {0};
	char advice[OBS_ADVICE_SIZE];

	obs_sniff_guess(sample, &guesses);
	assert(guesses.count > 0);
	for (int i = 0; i < guesses.count; i++)
	{
		const ObsGuess *guess = &guesses.items[i];

		assert(guess->evidence[strlen(guess->evidence) - 1] == '.');
		assert(guess->options[0] == '\0' || guess->options[strlen(guess->options) - 1] == '\'');
		assert(!guess->likely || (i == 0 && guess->options[0] != '\0'));
	}
	obs_sniff_advice(sample, declared, advice);
	assert(advice[0] == '\0' || advice[strlen(advice) - 1] == '.');
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size < OBS_SAMPLE_SIZE ? size : OBS_SAMPLE_SIZE};
	ObsFraming declared = take_framing(&input);
	ObsFraming found = {0};
	ObsSample sample = {input.data, input.size, (int64_t) input.size,
						input.size > 0 ? input.data[input.size - 1] : -1};

	if (declared.format == OBS_RDW || declared.format == OBS_BDW)
		check_chain(&sample, &declared);
	if (obs_sniff_descriptors(&sample, &found))
		check_chain(&sample, &found);

	/* Also as the start of a longer file. */
	if (declared.utf8)
		sample.total += declared.record_length;
	check_words(&sample, &declared);
	return 0;
}
