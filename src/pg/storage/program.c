/*
 * program.c
 *		The output of a table's program, as a stream.
 *
 * Core's OpenPipeStream() will not do: its pipes close when a subtransaction aborts, which would
 * break a cursor. Ours is tied to the query's memory instead. The wait for output heeds a cancel,
 * whose signal also goes to the program, since that is in the backend's process group.
 */
#include "postgres.h"

#include <signal.h>
#include <unistd.h>

#include "access/parallel.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/buffile.h"
#include "storage/fd.h"
#include "storage/latch.h"

#include "pg/storage/program.h"

struct ObsProgram
{
	const char *command;
	ObsKeeping keep_output;
	MemoryContext context;
	MemoryContextCallback closer;

	FILE *pipe; /* NULL unless it is running */
	bool started;
	int64 output; /* how much it has written */
	BufFile *kept;
};

/* Returns the wait status. A program that is still writing ends by SIGPIPE. */
static int
close_pipe(ObsProgram *program)
{
	int status = 0;

	if (program->pipe != NULL)
	{
		status = pclose(program->pipe);
		ReleaseExternalFD();
	}
	program->pipe = NULL;
	return status;
}

static void
close_on_reset(void *program)
{
	(void) close_pipe(program);
}

ObsProgram *
obs_program_create(const char *command, ObsKeeping keep_output)
{
	ObsProgram *program = palloc(sizeof(ObsProgram));

	*program = (ObsProgram){command, keep_output, CurrentMemoryContext, {close_on_reset, program}};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &program->closer);
	return program;
}

static void
start(ObsProgram *program)
{
	struct sigaction usual = {.sa_handler = SIG_DFL};
	struct sigaction backends;

	if (IsParallelWorker())
		ereport(ERROR, (errcode(ERRCODE_INVALID_TRANSACTION_STATE),
						errmsg("a parallel worker cannot run the program of a foreign table"),
						errhint("Mark the function that reads the table PARALLEL RESTRICTED.")));
	(void) close_pipe(program);

	/* The backend ignores SIGPIPE, and the program must not inherit that. */
	if (AcquireExternalFD())
	{
		fflush(NULL);
		sigaction(SIGPIPE, &usual, &backends);
		program->pipe =
			popen(program->command, "re"); /* NOLINT(cert-env33-c): that is the feature */
		sigaction(SIGPIPE, &backends, NULL);
		if (program->pipe == NULL)
			ReleaseExternalFD();
	}
	if (program->pipe == NULL)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not start program \"%s\": %m", program->command)));
	program->started = true;
	program->output = 0;
}

static size_t
read_pipe(ObsProgram *program, uint8 *buffer, size_t size)
{
	int fd = fileno(program->pipe);
	int events = WL_LATCH_SET | WL_SOCKET_READABLE | WL_EXIT_ON_PM_DEATH;
	ssize_t count = -1;

	while (count < 0)
	{
		CHECK_FOR_INTERRUPTS();
		if (!(WaitLatchOrSocket(MyLatch, events, fd, -1, WAIT_EVENT_COPY_FILE_READ) &
			  WL_SOCKET_READABLE))
			ResetLatch(MyLatch);
		else if ((count = read(fd, buffer, size)) < 0 && errno != EINTR)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not read from program \"%s\": %m", program->command)));
	}
	if (count > 0)
		return (size_t) count;

	int status = close_pipe(program);

	CHECK_FOR_INTERRUPTS();
	if (status != 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("program \"%s\" failed", program->command),
						errdetail_internal("%s", wait_result_to_str(status))));
	return 0;
}

static void
seek_kept(ObsProgram *program, int64 offset)
{
	if (program->kept == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(program->context);

		program->kept = BufFileCreateTemp(program->keep_output == OBS_KEEP_UNTIL_CLOSED);
		MemoryContextSwitchTo(caller);
	}
	if (BufFileSeekBlock(program->kept, offset / BLCKSZ) != 0 ||
		BufFileSeek(program->kept, 0, offset % BLCKSZ, SEEK_CUR) != 0)
		elog(ERROR, "could not seek in the output of a program");
}

size_t
obs_program_read(void *stream, int64_t offset, uint8_t *buffer, size_t size)
{
	ObsProgram *program = stream;

	if (program->keep_output && offset < program->output)
	{
		seek_kept(program, offset);
		return BufFileRead(program->kept, buffer, Min((int64) size, program->output - offset));
	}
	if (!program->started || (offset == 0 && program->output > 0))
		start(program);
	Assert(offset == program->output);

	size_t count = program->pipe ? read_pipe(program, buffer, size) : 0;

	if (program->keep_output && count > 0)
	{
		seek_kept(program, offset);
		BufFileWrite(program->kept, buffer, count);
	}
	program->output += (int64) count;
	return count;
}

void
obs_program_close(ObsProgram *program)
{
	(void) close_pipe(program);
	if (program->kept != NULL)
		BufFileClose(program->kept);
	program->kept = NULL;
	program->started = false;
	program->output = 0;
}
