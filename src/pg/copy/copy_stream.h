/*
 * copy_stream.h
 *		The client or a program, as one end of a COPY of raw bytes.
 */
#ifndef OBS_COPY_COPY_STREAM_H
#define OBS_COPY_COPY_STREAM_H

typedef struct ObsCopyStream ObsCopyStream;

/* Starts the program or, if that is NULL, tells the client to begin. Checks no role. */
extern ObsCopyStream *obs_copy_stream_open(const char *program, bool reading);

/* An ObsReadFunction. The end comes only once the client or program has reported success. */
extern size_t obs_copy_stream_read(void *stream, int64_t offset, uint8_t *buffer, size_t size);

/* An ObsWriteFunction, and the call that ends the writing. */
extern void obs_copy_stream_write(void *stream, const uint8_t *bytes, size_t size);
extern void obs_copy_stream_finish(ObsCopyStream *self);

#endif
