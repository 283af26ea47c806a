/*
 * compress.h
 *		Bytes into gzip members or zstd frames.
 */
#ifndef OBS_STORAGE_COMPRESS_H
#define OBS_STORAGE_COMPRESS_H

#include "core/frame/frame_writer.h"
#include "pg/storage/decompress.h"

typedef struct ObsCompressor ObsCompressor;

/* "method" is gzip or zstd. It lives as long as the current memory context. */
extern ObsCompressor *obs_compressor_create(ObsCompression method, ObsWriteFunction write,
											void *stream);

/* An ObsWriteFunction. */
extern void obs_compressor_write(void *compressor, const uint8_t *bytes, size_t size);

/* Ends the member or frame, even an empty one, and writes all that is held. */
extern void obs_compressor_finish(ObsCompressor *self);

#endif
