/*
 * digest.h
 *		The SHA-256 of a file's uncompressed content, taken while something else reads it.
 */
#ifndef OBS_STORAGE_DIGEST_H
#define OBS_STORAGE_DIGEST_H

#include "common/cryptohash.h"

#include "pg/storage/stream.h"

typedef struct ObsDigest
{
	ObsStream content;
	pg_cryptohash_ctx *hash;
	int64 length; /* how much of the content has been read */
} ObsDigest;

/*
 * Starts the digest, and returns the content of "file", or if that is NULL, of the name's program.
 * It must be read in order, within one transaction.
 */
extern ObsStream obs_digest_tap(ObsDigest *digest, const ObsFileName *name, ObsFile *file,
								ObsCompression option);

/* Reads what is left of the content, and returns the digest in hexadecimal. */
extern char *obs_digest_finish(ObsDigest *digest);

#endif
