/*
 * frame_writer.h
 *		Joins records into a stream of bytes: the inverse of framer.h.
 */
#ifndef OBS_FRAME_FRAME_WRITER_H
#define OBS_FRAME_FRAME_WRITER_H

#include "core/frame/framer.h"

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
	int64_t written; /* bytes that have left the buffer */
	uint8_t *block;	 /* the BDW of the block being filled, or NULL */
} ObsFrameWriter;

/* The longest record that this framing can hold. */
extern int obs_frame_writer_limit(const ObsFraming *framing);

/* The writer works in "memory", and takes records of up to framing->record_length bytes. */
extern size_t obs_frame_writer_size(const ObsFraming *framing);
extern void obs_frame_writer_init(ObsFrameWriter *writer, const ObsFraming *framing, void *memory,
								  ObsWriteFunction write, void *stream);

/*
 * Returns the record's offset in what this writer has framed: that of its RDW, if it has one. A
 * record too long for one RDW or block is cut into spanned segments.
 */
extern int64_t obs_frame_writer_put(ObsFrameWriter *writer, const uint8_t *record, int length);

/* Ends the block, if any, and writes all that is held. More records may follow. */
extern void obs_frame_writer_flush(ObsFrameWriter *writer);

static inline ObsLineEnd
obs_usual_line_end(const ObsFraming *framing)
{
	ObsLineEnding ending = framing->line_ending;
	bool is_nl = ending == OBS_LINE_END_NL || (ending == OBS_LINE_END_ANY && framing->ebcdic);

	return (ObsLineEnd){.carriage_return = ending == OBS_LINE_END_CRLF,
						.last = is_nl			  ? OBS_EBCDIC_NL
								: framing->ebcdic ? OBS_EBCDIC_LF
												  : '\n'};
}

/* Where a record has something that would not survive in a line; -1 if it has none. */
extern int obs_find_line_break(const ObsFraming *framing, const uint8_t *record, int length);

#endif
