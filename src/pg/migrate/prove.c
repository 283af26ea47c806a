/*
 * prove.c
 *		The last phase: the targets are read back and compared with the files.
 *
 * A target is read once for all its new files. With workers it is cut into ranges of pages, whose
 * digests add up to the whole.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/rel.h"

#include "pg/migrate/crew.h"
#include "pg/migrate/ledger.h"
#include "pg/migrate/prove.h"
#include "pg/migrate/step.h"
#include "pg/migrate/target.h"
#include "pg/proof/sides.h"

/* So that the processes end at about the same time, each has several ranges to take. */
#define RANGES_PER_PROCESS 4

typedef struct Proof
{
	ObsMigration *migration;
	const ObsMigrationTable *table;
	BlockNumber pages; /* of the target or its largest partition; 0 if it is not to be cut */
	bool is_new;	   /* it was created here, and has had no verified load */

	ObsRoundDraft draft;
	ObsRound *round;
	const char **problems; /* for each job */
} Proof;

static void
measure_target(void *argument)
{
	Proof *proof = argument;
	const ObsMigrationTable *table = proof->table;
	const char *name = obs_sql_literal(table->name);
	ListCell *cell;

	proof->is_new = obs_sql("SELECT FROM %s.obs_tables WHERE table_name = %s AND NOT EXISTS"
							" (SELECT FROM %s.obs_loads WHERE table_name = %s AND proven)",
							proof->migration->schema, name, proof->migration->schema, name) > 0;

	/* A right to some columns does not cover ctid. */
	if (proof->migration->workers == 0 ||
		pg_class_aclcheck(table->target, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		return;
	foreach(cell, find_all_inheritors(table->target, AccessShareLock, NULL))
	{
		Relation rel = table_open(lfirst_oid(cell), AccessShareLock);

		if (rel->rd_rel->relkind == RELKIND_RELATION)
			proof->pages = Max(proof->pages, RelationGetNumberOfBlocks(rel));
		table_close(rel, NoLock);
	}
}

static void
plan_target_tallies(Proof *proof, List *loads, int first_job)
{
	const char *rows = obs_migration_rows_condition(proof->table, loads);
	int64 most = (int64) RANGES_PER_PROCESS * (Min(proof->migration->workers, 64) + 1);
	int64 ranges = Max(Min(most, (int64) proof->pages * (BLCKSZ / 1024) / obs_stretch_size), 1);

	for (int64 i = 0; i < ranges; i++)
	{
		const char *from =
			i == 0 ? "" : psprintf(" AND ctid >= '(%u,0)'", (uint32) (proof->pages * i / ranges));
		const char *to = i == ranges - 1 ? ""
										 : psprintf(" AND ctid < '(%u,0)'",
													(uint32) (proof->pages * (i + 1) / ranges));
		const char *condition = psprintf("%s%s%s", rows, from, to);

		obs_round_add_task(
			&proof->draft,
			(ObsTask){OBS_TASK_TALLY_TARGET, first_job, list_length(loads),
					  .condition = obs_round_put(&proof->draft, condition, strlen(condition) + 1)});
	}
}

static void
plan_table(Proof *proof, ObsMigrationTable *table)
{
	int first_job = list_length(proof->draft.loads);
	List *loads = NIL;
	ListCell *cell;

	foreach(cell, table->loads)
		if (obs_load_is_due(lfirst(cell)))
			loads = lappend(loads, lfirst(cell));
	if (loads == NIL)
		return;
	proof->table = table;
	proof->pages = 0;

	const ErrorData *error = obs_step_try(measure_target, proof);

	if (error)
	{
		obs_table_fail(proof->migration, table, obs_error_text(error));
		return;
	}
	foreach(cell, loads)
		obs_round_add_task(
			&proof->draft,
			(ObsTask){OBS_TASK_TALLY_FILE, obs_round_add_job(&proof->draft, lfirst(cell)), 1});
	if (proof->is_new)
		obs_round_add_task(&proof->draft,
						   (ObsTask){OBS_TASK_ANALYZE, first_job, list_length(loads)});
	plan_target_tallies(proof, loads, first_job);
}

/* NULL if the two sides agree. */
static const char *
describe_difference(ObsRound *round, ObsJob *job, const ObsLoad *load)
{
	const ObsLayout *layout = load->table->layout;
	pg_atomic_uint64 *balances = obs_round_at(round, job->balances);
	long long in_file = (long long) pg_atomic_read_u64(&job->rows[OBS_SOURCE]);
	long long in_target = (long long) pg_atomic_read_u64(&job->rows[OBS_TARGET]);
	List *names = NIL;

	if (in_file != load->rows)
		return psprintf("the check found %lld rows in the file, and a second reading %lld",
						(long long) load->rows, in_file);
	if (in_file != in_target)
		return psprintf("the file has %lld rows, and the target has %lld", in_file, in_target);
	for (int i = 0; i < layout->nfields; i++)
		if (pg_atomic_read_u64(&balances[1 + i]) != 0)
			names = lappend(names, unconstify(char *, layout->fields[i].name));
	if (names != NIL)
		return psprintf("the target's values differ from the file's in %s", obs_sql_names(names));
	return pg_atomic_read_u64(&balances[0]) != 0 ? "values have changed places between rows" : NULL;
}

static void
record_verdicts(void *argument)
{
	Proof *proof = argument;
	ListCell *cell;

	foreach(cell, proof->draft.loads)
	{
		int i = foreach_current_index(cell);

		if (obs_load_is_due(lfirst(cell)) && proof->problems[i] == NULL &&
			!obs_ledger_put_verified(proof->migration, lfirst(cell)))
			proof->problems[i] = "obs_stretches does not add up to the records of the file";
	}
}

void
obs_prove_loads(ObsMigration *migration)
{
	Proof proof = {migration};
	ListCell *cell;

	obs_round_begin(&proof.draft, migration);
	foreach(cell, migration->tables)
		plan_table(&proof, lfirst(cell));
	proof.round = obs_crew_run(migration, &proof.draft);

	proof.problems = palloc(proof.round->njobs * sizeof(char *));
	for (int i = 0; i < proof.round->njobs; i++)
		proof.problems[i] = describe_difference(proof.round, obs_round_job(proof.round, i),
												list_nth(proof.draft.loads, i));
	obs_step(record_verdicts, &proof);

	foreach(cell, proof.draft.loads)
		if (obs_load_is_due(lfirst(cell)) && proof.problems[foreach_current_index(cell)])
			obs_load_fail(migration, lfirst(cell),
						  psprintf("the proof has failed: %s. obs_diff() lists the rows. Once the "
								   "cause is gone, name the file in reload.",
								   proof.problems[foreach_current_index(cell)]));
}
