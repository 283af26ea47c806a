/*
 * crew.h
 *		Runs the tasks of a round, in the caller and in background workers.
 */
#ifndef OBS_MIGRATE_CREW_H
#define OBS_MIGRATE_CREW_H

#include "pg/migrate/job.h"

/*
 * Finishes the draft and runs it. Each load with a task that cannot be done is failed. No worker is
 * left when this returns or raises an error. Returns the round as it ended.
 */
extern ObsRound *obs_crew_run(ObsMigration *migration, ObsRoundDraft *draft);

#endif
