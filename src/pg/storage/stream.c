/*
 * stream.c
 *		A file's or a client's bytes as one stream, decompressed if need be, and a sample of it.
 */
#include "postgres.h"

#include "pg/storage/decompress.h"
#include "pg/storage/stream.h"

ObsStream
obs_stream_create(ObsReadFunction read, void *state, ObsCompression option, const char *name)
{
	ObsCompression method = obs_compression_resolve(option, name);

	if (method == OBS_COMPRESSION_NONE)
		return (ObsStream){read, state, NULL};
	return (ObsStream){obs_decompressor_read, obs_decompressor_create(method, read, state, name),
					   NULL};
}

ObsStream
obs_stream_of_file(ObsFile *file, ObsCompression option)
{
	/* A draft that has not been written to yet has no bytes, whatever its name says. */
	bool is_new_draft = file->name->staged_path != NULL && file->version.size == 0;
	ObsStream stream = obs_stream_create(
		obs_file_read, file, is_new_draft ? OBS_COMPRESSION_NONE : option, file->name->name);

	if (stream.read == obs_file_read)
		stream.plain_file = file;
	return stream;
}

bool
obs_stream_met_padding(const ObsStream *stream)
{
	return stream->read == obs_decompressor_read && obs_decompressor_met_padding(stream->state);
}

bool
obs_stream_start(const ObsStream *stream, const ObsFraming *framing, ObsFramer *framer,
				 ObsSample *sample)
{
	size_t length;
	bool at_end;
	uint8 last;

	*sample = (ObsSample){.total = -1, .last_byte = -1};
	obs_framer_init(framer, framing, palloc(obs_framer_size(framing)), stream->read, stream->state);
	if (obs_framer_start(framer) != OBS_FRAME_OK)
		return false;

	const uint8 *start = obs_framer_peek(framer, &length, &at_end);

	sample->length = Min(length, OBS_SAMPLE_SIZE);
	sample->data = memcpy(palloc(sample->length), start, sample->length);
	if (at_end)
	{
		sample->total = (int64) length;
		sample->last_byte = length > 0 ? start[length - 1] : -1;
	}
	else if (stream->plain_file)
	{
		int64 end = stream->plain_file->version.size - framing->trailer_bytes;

		sample->total = end - framer->position.offset;
		if (obs_file_read(stream->plain_file, end - 1, &last, 1) == 1)
			sample->last_byte = last;
	}
	return true;
}
