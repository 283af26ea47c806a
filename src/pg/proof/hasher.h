/*
 * hasher.h
 *		Hashes a column's values so that two sides get the same hash just when the values are equal.
 *
 * Equal means equal in the source's type: 1.50 is 1.5, and the bigint 7 is the integer 7. A value
 * of another type is cast to the source's and back. If that fails or changes it, it gets a hash
 * that no value of the source has. Text is equal only byte for byte, whatever its collation.
 */
#ifndef OBS_PROOF_HASHER_H
#define OBS_PROOF_HASHER_H

#include "pg/value/hash.h"
#include "pg/value/sum.h"

/* What both sides of a column have in common */
typedef struct ObsEquality
{
	Oid type;			/* the source's */
	int scale;			/* numbers with no more places are hashed quickly */
	bool empty_is_null; /* for text and bytea */
	uint64 seed;
} ObsEquality;

#define OBS_NULL_HASH UINT64CONST(0x6E756C6C5F686173)

typedef struct ObsHasher ObsHasher;

/* For values of "type". It lives in the current memory context. */
extern ObsHasher *obs_hasher_create(const ObsEquality *equality, Oid type);

/* True if the source's type is an integer or numeric, under any domains. */
extern bool obs_equality_has_total(const ObsEquality *equality);

/*
 * Gives OBS_NULL_HASH and false for a value that counts as NULL. A number is added to "total", if
 * that is not NULL. It leaves garbage in the current memory context.
 */
extern bool obs_hasher_hash(const ObsHasher *hasher, Datum value, uint64 *hash, ObsSum *total);

/*
 * True if a value that a batch holds as an integer, with a numeric's in units of 10^-scale, has the
 * hash obs_hash_integer(equality, that integer).
 */
extern bool obs_hasher_takes_ints(const ObsHasher *hasher, int scale);

static inline uint64
obs_hash_integer(const ObsEquality *equality, int64 number)
{
	return obs_mix_next(equality->seed, (uint64) number);
}

#endif
