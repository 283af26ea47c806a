/*
 * sieve.h
 *		Discards records by predicates and join keys, without ever hiding a bad field.
 *
 * A record that fails is discarded only once every field that the scan would judge is known to be
 * good. That costs less than decoding them, and much less than making a row.
 */
#ifndef OBS_FILTER_SIEVE_H
#define OBS_FILTER_SIEVE_H

#include "pg/filter/decide.h"
#include "pg/filter/join_keys.h"

typedef struct ObsSieve ObsSieve;

/*
 * For one pass, in the current memory context. "needed" has the indexes of the fields that the scan
 * decodes, and "tested" those for which the decider, if there is one, was made. "joins" are
 * ObsJoinKeys, whose fields are among the tested.
 */
extern ObsSieve *obs_sieve_create(const ObsLayout *layout, const Bitmapset *needed,
								  Bitmapset *tested, const ObsDecider *decider, List *joins);

/* May leave garbage in the current memory context. */
extern void obs_sieve_apply(ObsSieve *sieve, ObsSelection *selection);

#endif
