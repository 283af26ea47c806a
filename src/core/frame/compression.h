/*
 * compression.h
 *		The ways in which a stream of records can be compressed.
 */
#ifndef OBS_FRAME_COMPRESSION_H
#define OBS_FRAME_COMPRESSION_H

typedef enum ObsCompression
{
	OBS_COMPRESSION_BY_NAME, /* the option is not set, so the file's ending decides */
	OBS_COMPRESSION_NONE,
	OBS_COMPRESSION_GZIP,
	OBS_COMPRESSION_ZSTD,
} ObsCompression;

#endif
