/*
 * postponed.h
 *		Postpones the foreign keys between a library's targets until all changes have been made.
 */
#ifndef OBS_REPLAY_POSTPONED_H
#define OBS_REPLAY_POSTPONED_H

#include "executor/spi.h"

#include "pg/replay/stop.h"
#include "pg/replay/target.h"

typedef struct ObsPostponed ObsPostponed;

/* "targets" are ObsTargets. Those that such a key ties to another get the result as "postponed". */
extern ObsPostponed *obs_postponed_begin(List *targets);

/* Names the entry that the next writes are for. */
extern void obs_postponed_set_entry(ObsPostponed *postponed, const ObsEntryId *entry);

/* Runs a statement that changes the target, and returns its count of rows. */
extern uint64 obs_postponed_write(const ObsTarget *target, SPIPlanPtr plan, Datum *values,
								  const char *nulls);

/* Makes every check that was postponed. */
extern void obs_postponed_finish(ObsPostponed *postponed);

#endif
