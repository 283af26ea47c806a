/*
 * tally_task.h
 *		The tasks of a proof: reading a file again, or a part of the target.
 */
#ifndef OBS_MIGRATE_TALLY_TASK_H
#define OBS_MIGRATE_TALLY_TASK_H

#include "pg/migrate/job.h"

/* Adds to the balances of its jobs. After an error, which it returns, they are as they were. */
extern ErrorData *obs_run_tally(ObsRound *round, const ObsTask *task);

#endif
