/*
 * stream.h
 *		A file's or a client's bytes as one stream, decompressed if need be, and a sample of it.
 */
#ifndef OBS_STORAGE_STREAM_H
#define OBS_STORAGE_STREAM_H

#include "core/detect/sample.h"
#include "core/frame/compression.h"
#include "core/frame/framer.h"
#include "pg/storage/file.h"

typedef struct ObsStream
{
	ObsReadFunction read;
	void *state;
	ObsFile *plain_file; /* set if the bytes are a file's own, so that any offset can be read */
} ObsStream;

/* These live as long as the current memory context. "name" is for messages, and may be NULL. */
extern ObsStream obs_stream_create(ObsReadFunction read, void *state, ObsCompression option,
								   const char *name);
extern ObsStream obs_stream_of_file(ObsFile *file, ObsCompression option);

/* Once the end has been read: true if zero bytes followed the compressed data. */
extern bool obs_stream_met_padding(const ObsStream *stream);

/*
 * Starts a framer on the stream, with its buffer in the current memory context, and copies a sample
 * from after the header. False, with an empty sample, if the header and trailer are not all there.
 */
extern bool obs_stream_start(const ObsStream *stream, const ObsFraming *framing, ObsFramer *framer,
							 ObsSample *sample);

#endif
