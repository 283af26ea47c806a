/*
 * output.h
 *		Records, framed and then compressed, on their way to a file, a program or the client.
 */
#ifndef OBS_STORAGE_OUTPUT_H
#define OBS_STORAGE_OUTPUT_H

#include "core/frame/framer.h"
#include "pg/storage/compress.h"

typedef struct ObsOutputFormat
{
	ObsFraming framing;
	ObsCompression compression; /* resolved */
	ObsLineEnd line_end;		/* all zero for the framing's usual one */
} ObsOutputFormat;

typedef struct ObsOutput
{
	ObsFrameWriter frames;
	ObsCompressor *compressor; /* or NULL */
} ObsOutput;

/* It lives as long as the current memory context. */
extern ObsOutput *obs_output_create(const ObsOutputFormat *format, ObsWriteFunction write,
									void *stream);

/* Returns the record's offset in this output, before compression. */
static inline int64
obs_output_record(ObsOutput *output, const uint8 *record, int length)
{
	return obs_frame_writer_put(&output->frames, record, length);
}

/* Bytes that are framed already. */
extern void obs_output_bytes(ObsOutput *output, const uint8 *bytes, size_t size);

/* Writes all that is held, so that the stream is whole, or whole again if it was appended to. */
extern void obs_output_finish(ObsOutput *output);

#endif
