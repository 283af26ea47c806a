/*
 * load.h
 *		Inserts the stretches of a file, each in one transaction with the note that it is done.
 */
#ifndef OBS_MIGRATE_LOAD_H
#define OBS_MIGRATE_LOAD_H

#include "pg/migrate/job.h"

/* Adds the job and the tasks for a load that has been checked. */
extern void obs_plan_load(ObsRoundDraft *draft, ObsLoad *load);

/* Returns the error that has stopped the task, or NULL. It may be run any number of times. */
extern ErrorData *obs_run_load(ObsRound *round, const ObsTask *task);

#endif
