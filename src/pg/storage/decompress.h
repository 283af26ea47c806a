/*
 * decompress.h
 *		A gzip or zstd stream as a stream of its contents.
 */
#ifndef OBS_STORAGE_DECOMPRESS_H
#define OBS_STORAGE_DECOMPRESS_H

#include "core/frame/compression.h"
#include "core/frame/framer.h"

typedef struct ObsDecompressor ObsDecompressor;

/* Never gives OBS_COMPRESSION_BY_NAME. "name" may be NULL. */
extern ObsCompression obs_compression_resolve(ObsCompression option, const char *name);

/*
 * Reads members or frames one after another, and passes over zero bytes after the last, as tapes
 * and fixed-length transfers add. It lives as long as the current memory context. "name" is for
 * messages.
 */
extern ObsDecompressor *obs_decompressor_create(ObsCompression method, ObsReadFunction read,
												void *stream, const char *name);

/* An ObsReadFunction that cannot seek. Damaged or cut input is an error. */
extern size_t obs_decompressor_read(void *decompressor, int64_t offset, uint8_t *buffer,
									size_t size);

/* Once the end has been read: true if zero bytes came before it. */
extern bool obs_decompressor_met_padding(const ObsDecompressor *self);

#endif
