/*
 * step.c
 *		One piece of a migration: a transaction of its own, whose failure does not end the call.
 *
 * The work runs in a subtransaction, since a procedure can go on after an error only so. The caller
 * is always in a transaction, which it ends through SPI. A worker is in none between steps.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "pg/migrate/step.h"

static void
run_work(ObsStepWork work, void *argument)
{
	/* An error's context is then the step's alone. */
	ErrorContextCallback *outer = error_context_stack;

	error_context_stack = NULL;
	PushActiveSnapshot(GetTransactionSnapshot());
	SPI_connect();
	work(argument);
	SPI_finish();
	PopActiveSnapshot();
	ReleaseCurrentSubTransaction();
	error_context_stack = outer;
}

ErrorData *
obs_step_try(ObsStepWork work, void *argument)
{
	MemoryContext caller = CurrentMemoryContext;
	bool is_worker = !IsTransactionState();
	ErrorData *volatile error = NULL;

	CHECK_FOR_INTERRUPTS();
	if (is_worker)
		StartTransactionCommand();
	Assert(!FirstSnapshotSet);
	XactIsoLevel = XACT_READ_COMMITTED;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		run_work(work, argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	if (error && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);

	MemoryContextSwitchTo(caller);
	if (is_worker)
		CommitTransactionCommand();
	else
	{
		SPI_commit();
		SPI_start_transaction();
	}
	MemoryContextSwitchTo(caller);
	return error;
}

void
obs_step(ObsStepWork work, void *argument)
{
	ErrorData *error = obs_step_try(work, argument);

	if (error)
		ReThrowError(error);
}

char *
obs_error_text(const ErrorData *error)
{
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfoString(&text, error->message);
	if (error->context)
	{
		/* Our own statements mean nothing to the user. */
		const char *ours = strstr(error->context, "SQL statement \"");
		char *context = pchomp(pnstrdup(error->context, ours ? ours - error->context : INT_MAX));

		for (char *end = context; (end = strchr(end, '\n')) != NULL;)
			*end = ' ';
		if (*context)
			appendStringInfo(&text, " (%s)", context);
	}
	appendStringInfoChar(&text, '.');
	if (error->detail)
		appendStringInfo(&text, " %s", error->detail);
	if (error->hint)
		appendStringInfo(&text, " %s", error->hint);
	return text.data;
}
