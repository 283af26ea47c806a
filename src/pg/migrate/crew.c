/*
 * crew.c
 *		Runs the tasks of a round, in the caller and in background workers.
 *
 * There are two phases. In the first, every process takes the next task from a shared counter, and
 * marks it if it succeeds. Once the workers have ended, the caller does whatever is not marked,
 * alone and in order. So a worker that fails, is killed or never starts loses nothing, a deadlock
 * between two tasks is no failure, and every error that the user sees is the caller's own.
 *
 * The caller holds no lock while it waits for the workers, apart from the one on the schema, which
 * they never ask for. They are not parallel workers, since each commits its own transactions.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "storage/ipc.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "pg/migrate/crew.h"
#include "pg/migrate/ledger.h"
#include "pg/migrate/load.h"
#include "pg/migrate/step.h"
#include "pg/migrate/tally_task.h"

/* The start of the shared memory. The round, the libraries and the settings follow. */
typedef struct Session
{
	Oid database;
	Oid authenticated_user;
	Oid session_user;
	Oid role; /* invalid if none is set */
	Oid current_user;
	Size libraries;
	Size settings;
} Session;

typedef struct Crew
{
	dsm_segment *segment;
	List *workers; /* BackgroundWorkerHandles */
} Crew;

extern PGDLLEXPORT void obs_migrate_worker(Datum argument);

static ObsRound *
round_of(Session *session)
{
	return (ObsRound *) ((char *) session + MAXALIGN(sizeof(Session)));
}

static ObsTask *
task_at(ObsRound *round, uint32 index)
{
	return (ObsTask *) obs_round_at(round, round->tasks) + index;
}

/* Returns what went wrong, or NULL. */
static const char *
run_task(ObsRound *round, ObsTask *task)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw task", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	const ErrorData *error =
		task->kind == OBS_TASK_LOAD ? obs_run_load(round, task) : obs_run_tally(round, task);

	MemoryContextSwitchTo(caller);

	const char *problem = error ? obs_error_text(error) : NULL;

	pg_atomic_write_u32(&task->done, error == NULL);
	MemoryContextDelete(context);
	return problem;
}

static void
take_tasks(ObsRound *round, bool is_worker)
{
	uint32 index;

	while ((index = pg_atomic_fetch_add_u32(&round->next_task, 1)) < (uint32) round->ntasks)
	{
		ObsTask *task = task_at(round, index);
		ObsJob *job = obs_round_job(round, task->job);
		bool needs_program = job->program && task->kind != OBS_TASK_TALLY_TARGET;

		if (!(is_worker && needs_program) && !pg_atomic_read_u32(&job->halted) &&
			run_task(round, task) != NULL)
			pg_atomic_write_u32(&job->halted, true);
	}
}

/* The same checks are made as when the caller chose its roles, so a worker gains no right. */
static void
become_caller(Session *session)
{
	BackgroundWorkerInitializeConnectionByOid(session->database, session->authenticated_user, 0);
	StartTransactionCommand();
	RestoreLibraryState((char *) session + session->libraries);
	RestoreGUCState((char *) session + session->settings);
	SetConfigOption("session_authorization", GetUserNameFromId(session->session_user, false),
					PGC_USERSET, PGC_S_SESSION);
	SetConfigOption("role",
					OidIsValid(session->role) ? GetUserNameFromId(session->role, false) : "none",
					PGC_USERSET, PGC_S_SESSION);
	CommitTransactionCommand();
	if (GetSessionUserId() != session->session_user || GetUserId() != session->current_user)
		elog(ERROR, "could not take the role of the caller");
}

void
obs_migrate_worker(Datum argument)
{
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();

	/* With no resource owner, the segment stays attached until the process ends. */
	dsm_segment *segment = dsm_attach(DatumGetUInt32(argument));

	if (segment == NULL)
		return;
	become_caller(dsm_segment_address(segment));
	MemoryContextSwitchTo(TopMemoryContext);
	SetCurrentStatementStartTimestamp();
	pgstat_report_activity(STATE_RUNNING, "obs_migrate");
	take_tasks(round_of(dsm_segment_address(segment)), true);
}

/* NULL if no shared memory can be had. */
static dsm_segment *
share_round(const StringInfoData *block)
{
	Size libraries = MAXALIGN(sizeof(Session)) + block->len;
	Size settings = libraries + MAXALIGN(EstimateLibraryStateSpace());
	Size size = settings + EstimateGUCStateSpace();
	dsm_segment *segment = dsm_create(size, DSM_CREATE_NULL_IF_MAXSEGMENTS);

	if (segment == NULL)
		return NULL;

	Session *session = dsm_segment_address(segment);

	*session = (Session){MyDatabaseId,
						 GetAuthenticatedUserId(),
						 GetSessionUserId(),
						 GetCurrentRoleId(),
						 GetUserId(),
						 libraries,
						 settings};
	memcpy(round_of(session), block->data, block->len);
	SerializeLibraryState(settings - libraries, (char *) session + libraries);
	SerializeGUCState(size - settings, (char *) session + settings);
	dsm_pin_mapping(segment);
	return segment;
}

static void
start_workers(Crew *crew, const char *library, int count)
{
	BackgroundWorker worker = {
		.bgw_name = "obs_migrate worker",
		.bgw_type = "obs_migrate worker",
		.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
		.bgw_start_time = BgWorkerStart_RecoveryFinished,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_function_name = "obs_migrate_worker",
		.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(crew->segment)),
		.bgw_notify_pid = MyProcPid,
	};
	BackgroundWorkerHandle *handle;

	strlcpy(worker.bgw_library_name, library, sizeof(worker.bgw_library_name));
	while (list_length(crew->workers) < count && RegisterDynamicBackgroundWorker(&worker, &handle))
		crew->workers = lappend(crew->workers, handle);
}

static void
wait_for_workers(const Crew *crew)
{
	ListCell *cell;

	foreach(cell, crew->workers)
		(void) WaitForBackgroundWorkerShutdown(lfirst(cell));
}

static void
dismiss_crew(int code, Datum argument)
{
	Crew *crew = (Crew *) DatumGetPointer(argument);
	ListCell *cell;

	HOLD_INTERRUPTS();
	foreach(cell, crew->workers)
		TerminateBackgroundWorker(lfirst(cell));
	wait_for_workers(crew);
	dsm_detach(crew->segment);
	RESUME_INTERRUPTS();
}

/* The first phase. Afterwards the block has the results. */
static void
run_together(const ObsMigration *migration, StringInfo block, int workers)
{
	Crew *crew = palloc0(sizeof(Crew));

	if ((crew->segment = share_round(block)) == NULL)
		return;

	PG_ENSURE_ERROR_CLEANUP(dismiss_crew, PointerGetDatum(crew));
	{
		ObsRound *round = round_of(dsm_segment_address(crew->segment));

		start_workers(crew, migration->library, workers);
		if (crew->workers != NIL)
			take_tasks(round, false);
		wait_for_workers(crew);
		memcpy(block->data, round, block->len);
	}
	PG_END_ENSURE_ERROR_CLEANUP(dismiss_crew, PointerGetDatum(crew));
	dismiss_crew(0, PointerGetDatum(crew));
}

ObsRound *
obs_crew_run(ObsMigration *migration, ObsRoundDraft *draft)
{
	obs_round_finish(draft);

	ObsRound *round = (ObsRound *) draft->block.data;

	if (migration->workers > 0 && round->ntasks > 1)
		run_together(migration, &draft->block, Min(migration->workers, round->ntasks - 1));

	for (int i = 0; i < round->ntasks; i++)
	{
		ObsTask *task = task_at(round, i);
		List *loads = NIL;
		ListCell *cell;

		for (int job = task->job; job < task->job + task->njobs; job++)
			if (obs_load_is_due(list_nth(draft->loads, job)))
				loads = lappend(loads, list_nth(draft->loads, job));

		const char *problem =
			loads != NIL && !pg_atomic_read_u32(&task->done) ? run_task(round, task) : NULL;

		foreach(cell, problem ? loads : NIL)
			obs_load_fail(migration, lfirst(cell), problem);
		list_free(loads);
	}
	return round;
}
