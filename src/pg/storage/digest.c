/*
 * digest.c
 *		The SHA-256 of a file's uncompressed content, taken while something else reads it.
 */
#include "postgres.h"

#include "common/sha2.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "pg/storage/digest.h"
#include "pg/storage/program.h"

#define BUFFER_SIZE (256 * 1024)

static void
check_hash(int status)
{
	if (status < 0)
		elog(ERROR, "could not compute SHA-256");
}

static size_t
read_and_hash(void *state, int64_t offset, uint8_t *buffer, size_t size)
{
	ObsDigest *digest = state;

	Assert(offset == digest->length);
	size = digest->content.read(digest->content.state, offset, buffer, size);
	check_hash(pg_cryptohash_update(digest->hash, buffer, size));
	digest->length += (int64) size;
	return size;
}

ObsStream
obs_digest_tap(ObsDigest *digest, const ObsFileName *name, ObsFile *file, ObsCompression option)
{
	*digest = (ObsDigest){file ? obs_stream_of_file(file, option)
							   : obs_stream_create(obs_program_read, name->program, option, NULL),
						  pg_cryptohash_create(PG_SHA256)};
	check_hash(pg_cryptohash_init(digest->hash));
	return (ObsStream){read_and_hash, digest, digest->content.plain_file};
}

char *
obs_digest_finish(ObsDigest *digest)
{
	uint8 *buffer = palloc(BUFFER_SIZE);
	char *text = palloc0(2 * PG_SHA256_DIGEST_LENGTH + 1);

	while (read_and_hash(digest, digest->length, buffer, BUFFER_SIZE) > 0)
		CHECK_FOR_INTERRUPTS();
	check_hash(pg_cryptohash_final(digest->hash, buffer, PG_SHA256_DIGEST_LENGTH));
	pg_cryptohash_free(digest->hash);
	hex_encode((const char *) buffer, PG_SHA256_DIGEST_LENGTH, text);
	pfree(buffer);
	return text;
}
