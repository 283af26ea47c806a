/*
 * stream.h
 *		A framer on bytes in memory, and a framing chosen by the input.
 */
#ifndef OBS_FUZZ_STREAM_H
#define OBS_FUZZ_STREAM_H

#include "core/frame/framer.h"
#include "input.h"

typedef struct Stream
{
	Input bytes;
	size_t most; /* that one read gives */
} Stream;

static inline size_t
read_stream(void *argument, int64_t offset, uint8_t *buffer, size_t size)
{
	const Stream *stream = argument;

	assert(offset >= 0 && (size_t) offset <= stream->bytes.size);

	size_t left = stream->bytes.size - (size_t) offset;

	size = size < left ? size : left;
	size = size < stream->most ? size : stream->most;
	memcpy(buffer, stream->bytes.data + offset, size);
	return size;
}

/* Uses one block of memory again and again: ASan is slow to hand out megabytes. */
static inline ObsFrameStatus
start_framer(ObsFramer *framer, const ObsFraming *framing, Stream *stream)
{
	static uint8_t memory[4 * OBS_MAX_RECORD_LENGTH];
	size_t size = obs_framer_size(framing);

	assert(size <= sizeof memory);
	obs_framer_init(framer, framing, memory + sizeof memory - size, read_stream, stream);
	return obs_framer_start(framer);
}

/* Takes two bytes: the format with its switches, and the record length less one. */
static inline ObsFraming
take_framing(Input *input)
{
	int choice = take_byte(input);

	return (ObsFraming){.format = (ObsRecordFormat) (choice & 3),
						.little_endian = choice & 4,
						.includes_self = !(choice & 8),
						.ebcdic = !(choice & 16),
						.utf8 = (choice & 48) == 48,
						.record_length = take_byte(input) + 1};
}

#endif
