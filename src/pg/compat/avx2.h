/*
 * avx2.h
 *		Marks the functions that may use AVX2. They are called only if obs_use_avx2() allows it.
 */
#ifndef OBS_COMPAT_AVX2_H
#define OBS_COMPAT_AVX2_H

#ifdef __x86_64__

#include <immintrin.h>

#define OBS_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt")))
#define OBS_AVX2_INLINE inline __attribute__((always_inline)) OBS_AVX2

/* A table for a shuffle, which looks in each half of a vector apart. */
static OBS_AVX2_INLINE __m256i
obs_load_twice(const unsigned char table[16])
{
	return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *) table));
}

#endif

/* So many 64-bit numbers go in one vector. */
#define OBS_LANES 4

#endif
