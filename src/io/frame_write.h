/*
 * frame_write.h
 *		Joins records into a stream of bytes: the inverse of frame.h.
 */
#ifndef OBS_IO_FRAME_WRITE_H
#define OBS_IO_FRAME_WRITE_H

#include "io/frame.h"

/* Takes all the bytes. It may leave by longjmp, after which the writer must not be used. */
typedef void (*ObsWriteFunction)(void *stream, const uint8_t *bytes, size_t size);

typedef struct ObsLineEnd
{
	bool carriage_return;
	uint8_t last;
} ObsLineEnd;

typedef struct ObsFrameWriter
{
	ObsFraming framing;
	ObsLineEnd line_end; /* the usual one, unless the caller sets another */
	ObsWriteFunction write;
	void *stream;
	uint8_t *buffer;
	size_t filled;
	uint8_t *block; /* the BDW of the block being filled, or NULL */
} ObsFrameWriter;

/* The longest record that this framing can hold. */
extern int obs_frame_writer_limit(const ObsFraming *framing);

/* The writer works in "memory", and takes records of up to framing->record_length bytes. */
extern size_t obs_frame_writer_size(const ObsFraming *framing);
extern void obs_frame_writer_init(ObsFrameWriter *writer, const ObsFraming *framing, void *memory,
								  ObsWriteFunction write, void *stream);

/* A record too long for one RDW or block is cut into spanned segments. */
extern void obs_frame_writer_put(ObsFrameWriter *writer, const uint8_t *record, int length);

/* Ends the block, if any, and writes all that is held. More records may follow. */
extern void obs_frame_writer_flush(ObsFrameWriter *writer);

static inline ObsLineEnd
obs_usual_line_end(const ObsFraming *framing)
{
	return (ObsLineEnd){.last = framing->ebcdic ? 0x15 : '\n'};
}

static inline bool
obs_byte_ends_line(const ObsFraming *framing, uint8_t byte)
{
	return framing->ebcdic ? byte == 0x15 || byte == 0x25 : byte == '\n';
}

/* Where a record has something that would not survive in a line; -1 if it has none. */
extern int obs_find_line_break(const ObsFraming *framing, const uint8_t *record, int length);

#endif
