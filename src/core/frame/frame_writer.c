/*
 * frame_writer.c
 *		Joins records into a stream of bytes.
 */
#include <string.h>

#include "core/frame/frame_writer.h"

#define WRITE_SIZE ((size_t) 128 * 1024)

/* The third byte of an RDW */
#define SEGMENT_CONTINUES 1
#define SEGMENT_CONTINUED 2

/* The most data that one RDW may describe. */
static int
longest_segment(const ObsFraming *framing)
{
	if (framing->format == OBS_BDW)
		return OBS_MAX_BLOCK_LENGTH - 2 * OBS_DESCRIPTOR_LENGTH;
	return (framing->little_endian ? UINT16_MAX : OBS_MAX_BLOCK_LENGTH) - OBS_DESCRIPTOR_LENGTH;
}

int
obs_frame_writer_limit(const ObsFraming *framing)
{
	bool described = obs_format_has_descriptors(framing->format);

	/* A little-endian RDW has no place for the segment's flags. */
	return described && framing->little_endian ? longest_segment(framing) : OBS_MAX_RECORD_LENGTH;
}

size_t
obs_frame_writer_size(const ObsFraming *framing)
{
	return WRITE_SIZE + OBS_MAX_BLOCK_LENGTH + framing->record_length + OBS_DESCRIPTOR_LENGTH;
}

void
obs_frame_writer_init(ObsFrameWriter *writer, const ObsFraming *framing, void *memory,
					  ObsWriteFunction write, void *stream)
{
	*writer = (ObsFrameWriter){.framing = *framing,
							   .line_end = obs_usual_line_end(framing),
							   .write = write,
							   .stream = stream,
							   .buffer = memory};
}

static void
put_descriptor(const ObsFraming *framing, uint8_t *word, size_t following, unsigned flags)
{
	size_t length = following + (framing->includes_self ? OBS_DESCRIPTOR_LENGTH : 0);
	uint8_t high = (uint8_t) (length >> 8);
	uint8_t low = (uint8_t) length;
	const uint8_t big[] = {high, low, (uint8_t) flags, 0};
	const uint8_t little[] = {0, 0, low, high};

	memcpy(word, framing->little_endian ? little : big, OBS_DESCRIPTOR_LENGTH);
}

static size_t
block_size(const ObsFrameWriter *writer)
{
	return (size_t) (writer->buffer + writer->filled - writer->block);
}

static void
end_block(ObsFrameWriter *writer)
{
	if (writer->block != NULL)
		put_descriptor(&writer->framing, writer->block, block_size(writer) - OBS_DESCRIPTOR_LENGTH,
					   0);
	writer->block = NULL;
}

void
obs_frame_writer_flush(ObsFrameWriter *writer)
{
	end_block(writer);
	if (writer->filled > 0)
		writer->write(writer->stream, writer->buffer, writer->filled);
	writer->written += (int64_t) writer->filled;
	writer->filled = 0;
}

/* Returns the offset of the segment's RDW. */
static int64_t
put_segment(ObsFrameWriter *writer, const uint8_t *data, int length, unsigned flags)
{
	size_t size = (size_t) length + OBS_DESCRIPTOR_LENGTH;

	if (writer->block != NULL && block_size(writer) + size > OBS_MAX_BLOCK_LENGTH)
		end_block(writer);
	if (writer->block == NULL && writer->filled >= WRITE_SIZE)
		obs_frame_writer_flush(writer);
	if (writer->block == NULL && writer->framing.format == OBS_BDW)
	{
		writer->block = writer->buffer + writer->filled;
		writer->filled += OBS_DESCRIPTOR_LENGTH;
	}
	put_descriptor(&writer->framing, writer->buffer + writer->filled, length, flags);
	memcpy(writer->buffer + writer->filled + OBS_DESCRIPTOR_LENGTH, data, length);
	writer->filled += size;
	return writer->written + (int64_t) (writer->filled - size);
}

static int64_t
put_segments(ObsFrameWriter *writer, const uint8_t *record, int length)
{
	int most = longest_segment(&writer->framing);

	if (length <= most)
		return put_segment(writer, record, length, 0);

	int64_t offset = put_segment(writer, record, most, SEGMENT_CONTINUES);

	for (record += most, length -= most; length > most; record += most, length -= most)
		(void) put_segment(writer, record, most, SEGMENT_CONTINUED | SEGMENT_CONTINUES);
	(void) put_segment(writer, record, length, SEGMENT_CONTINUED);
	return offset;
}

int64_t
obs_frame_writer_put(ObsFrameWriter *writer, const uint8_t *record, int length)
{
	if (obs_format_has_descriptors(writer->framing.format))
		return put_segments(writer, record, length);

	if (writer->filled >= WRITE_SIZE)
		obs_frame_writer_flush(writer);

	int64_t offset = writer->written + (int64_t) writer->filled;

	memcpy(writer->buffer + writer->filled, record, length);
	writer->filled += length;
	if (writer->framing.format == OBS_LINES)
	{
		if (writer->line_end.carriage_return)
			writer->buffer[writer->filled++] = '\r';
		writer->buffer[writer->filled++] = writer->line_end.last;
	}
	return offset;
}

int
obs_find_line_break(const ObsFraming *framing, const uint8_t *record, int length)
{
	/* On the first line this would be taken for a byte order mark. */
	if (framing->utf8 && length >= 3 && memcmp(record, "\xEF\xBB\xBF", 3) == 0)
		return 0;
	for (int i = 0; i < length; i++)
		if (obs_ends_line(framing, i > 0 ? record[i - 1] : 0, record[i]) ||
			(record[i] == '\r' && framing->line_ending == OBS_LINE_END_ANY))
			return i;
	return -1;
}
