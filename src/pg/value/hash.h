/*
 * hash.h
 *		Quick hashes of 64 bits. None is stored, so they may differ between releases.
 */
#ifndef OBS_VALUE_HASH_H
#define OBS_VALUE_HASH_H

/*
 * Every bit of the result depends on every bit of the argument, and no two arguments give the same
 * result. The shifts and multipliers are those of the generator SplitMix64.
 */
static inline uint64
obs_mix(uint64 bits)
{
	bits = (bits ^ bits >> 30) * UINT64CONST(0xBF58476D1CE4E5B9);
	bits = (bits ^ bits >> 27) * UINT64CONST(0x94D049BB133111EB);
	return bits ^ bits >> 31;
}

/* Extends the hash of a sequence by that of its next item. */
static inline uint64
obs_mix_next(uint64 before, uint64 item)
{
	return obs_mix(before + item + UINT64CONST(0x9E3779B97F4A7C15));
}

#endif
