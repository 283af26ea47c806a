/*
 * fuzz_frame.c
 *		The framer: records lie where it says, and do not depend on how the bytes arrive.
 *
 * The input is two bytes for the framing, one each for header_bytes, trailer_bytes and the size of
 * a read, and the file.
 */
#include "stream.h"

typedef struct Outcome
{
	ObsFrameStatus status;
	int64_t records;
	int64_t bytes;
	uint64_t digest; /* of every record's offset, length and data */
} Outcome;

static void
check_place(const ObsFraming *framing, const Input *file, const ObsFrames *batch, int index)
{
	bool described = framing->format == OBS_RDW || framing->format == OBS_BDW;
	int64_t offset = batch->offset[index];
	int64_t start = offset + (described ? OBS_DESCRIPTOR_LENGTH : 0);
	int length = batch->length[index];

	assert(length >= batch->min_length && length <= batch->max_length);
	assert(offset >= framing->header_bytes);
	assert(start + length + framing->trailer_bytes <= (int64_t) file->size);
	assert(framing->format != OBS_FIXED || length == framing->record_length);

	bool spanned = described && !framing->little_endian && file->data[offset + 2] != 0;

	assert(spanned || memcmp(batch->data[index], file->data + start, length) == 0);
	if (obs_format_is_self_measured(framing->format))
		assert(length % 256 == file->data[offset]);
	if (framing->format == OBS_LINES)
		assert(memchr(batch->data[index], framing->ebcdic ? 0x15 : '\n', length) == NULL);
}

/* The first byte, and any second, make the length. A length of 0 is a bad one. */
static int
measure(void *argument, const uint8_t *bytes, int held)
{
	assert(held >= 1 && held <= 2);
	return bytes[0] + (held == 2 && bytes[1] == 0xFF ? 256 : 0);
}

/* With "hop", goes away to the start and back after each batch, as a rescan or a worker might. */
static Outcome
frame_all(const ObsFraming *framing, Input file, size_t most, bool hop)
{
	static ObsFrames batch;
	Stream stream = {file, most};
	ObsFramer framer;
	Outcome outcome = {.status = start_framer(&framer, framing, &stream)};
	ObsFramePosition first = framer.position;

	framer.measure = measure;
	while (outcome.status == OBS_FRAME_OK &&
		   (outcome.status = obs_framer_next(&framer, &batch)) == OBS_FRAME_OK && batch.count > 0)
	{
		ObsFramePosition position = framer.position;

		assert(batch.first_number == outcome.records + 1);
		for (int i = 0; i < batch.count; i++)
		{
			check_place(framing, &file, &batch, i);
			outcome.digest = (outcome.digest * 31 + batch.offset[i]) * 31 + batch.length[i];
			for (int at = 0; at < batch.length[i]; at++)
				outcome.digest = outcome.digest * 31 + batch.data[i][at];
			outcome.bytes += batch.length[i];
		}
		outcome.records += batch.count;
		if (hop)
		{
			obs_framer_seek(&framer, &first, INT64_MAX);
			obs_framer_seek(&framer, &position, INT64_MAX);
		}
	}
	return outcome;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	ObsFraming framing = take_framing(&input);

	if (size > 0 && data[0] >= 0xC0)
	{
		framing.format = OBS_LENGTH_FIELD;
		framing.measure_length = 2;
	}
	framing.header_bytes = take_byte(&input);
	framing.trailer_bytes = take_byte(&input);

	size_t most = take_byte(&input) + 1;
	Outcome whole = frame_all(&framing, input, SIZE_MAX, false);
	Outcome pieces = frame_all(&framing, input, most, true);
	int64_t body = (int64_t) input.size - framing.header_bytes - framing.trailer_bytes;

	assert(whole.status == pieces.status && whole.records == pieces.records &&
		   whole.digest == pieces.digest);
	assert((whole.status == OBS_FRAME_NO_ENVELOPE) == (body < 0));
	if (framing.format == OBS_LENGTH_FIELD && body >= 0)
		assert((whole.status == OBS_FRAME_OK) == (whole.bytes == body));
	if (framing.format == OBS_FIXED && body >= 0)
		assert((whole.status == OBS_FRAME_OK) == (whole.bytes == body) &&
			   whole.records == body / framing.record_length);
	return 0;
}
