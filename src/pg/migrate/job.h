/*
 * job.h
 *		The work of one round of loading or proving, as one block of memory that workers can share.
 *
 * A job stands for a load. A task is a piece of work on jobs that one process does. The block holds
 * offsets from its own start where pointers would be.
 */
#ifndef OBS_MIGRATE_JOB_H
#define OBS_MIGRATE_JOB_H

#include "common/sha2.h"
#include "port/atomics.h"

#include "pg/batch/batch.h"
#include "pg/migrate/migration.h"

typedef struct ObsJob
{
	Oid source;
	Oid target;
	NameData table_name;
	NameData file_column; /* empty if there is none */
	char definition[PG_SHA256_DIGEST_STRING_LENGTH];

	Size file_name;
	ObsFileVersion version;
	struct ObsProgram *program; /* only the caller can use it */
	bool has_rejects;

	pg_atomic_uint32 halted; /* one of its tasks has failed */

	/* For the proof: the rows of each side, and the file's digests less the target's */
	pg_atomic_uint64 rows[2];
	Size balances; /* a pg_atomic_uint64 for the rows, and then one for each field of the layout */
} ObsJob;

typedef enum ObsTaskKind
{
	OBS_TASK_LOAD,
	OBS_TASK_TALLY_FILE,
	OBS_TASK_TALLY_TARGET,
	OBS_TASK_ANALYZE,
} ObsTaskKind;

typedef struct ObsTask
{
	ObsTaskKind kind;
	int job;
	int njobs; /* from that one on, which are all of one table */

	Size stretches; /* ObsStretches, in which "parents" means nothing */
	int nstretches;
	Size parents;	/* the lineage's state for the first of them, or 0 */
	Size condition; /* SQL that selects rows of the target */

	pg_atomic_uint32 done;
} ObsTask;

typedef struct ObsRound
{
	Size schema; /* the target's name, quoted */
	Size jobs;
	int njobs;
	Size tasks;
	int ntasks;
	pg_atomic_uint32 next_task;
} ObsRound;

static inline void *
obs_round_at(ObsRound *round, Size offset)
{
	return (char *) round + offset;
}

static inline ObsJob *
obs_round_job(ObsRound *round, int index)
{
	Assert(index >= 0 && index < round->njobs);
	return (ObsJob *) obs_round_at(round, round->jobs) + index;
}

/* A round that is being put together */
typedef struct ObsRoundDraft
{
	StringInfoData block;
	StringInfoData jobs;
	StringInfoData tasks;
	List *loads; /* for each job */
} ObsRoundDraft;

extern void obs_round_begin(ObsRoundDraft *draft, const ObsMigration *migration);

/* Returns the offset of a copy; or if "data" is NULL, of so many zeros. */
extern Size obs_round_put(ObsRoundDraft *draft, const void *data, Size size);
extern int obs_round_add_job(ObsRoundDraft *draft, ObsLoad *load);
extern void obs_round_add_task(ObsRoundDraft *draft, ObsTask task);

/* The round is then draft->block, which may be copied to another place. */
extern void obs_round_finish(ObsRoundDraft *draft);

/* The rest is for a task, within a step. */

/* It is an error if the definition is no longer the one that was checked. */
extern const ObsLayout *obs_job_layout(const ObsJob *job);

/* A scanner of the version of the file that was checked. */
extern ObsScanner *obs_job_scanner(ObsRound *round, const ObsJob *job, const ObsLayout *layout);

/* Makes the reader give only the records from "first" to "last" that are not in obs_rejects. */
extern void obs_job_leave_out_rejects(ObsRound *round, const ObsJob *job, ObsBatchReader *reader,
									  int64 first, int64 last);

/* An SQL condition for the job's rows in any table of the ledger. */
extern char *obs_job_condition(ObsRound *round, const ObsJob *job);

#endif
