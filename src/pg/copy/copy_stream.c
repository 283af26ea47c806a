/*
 * copy_stream.c
 *		The client or a program, as one end of a COPY of raw bytes.
 */
#include "postgres.h"

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "pg/copy/copy_stream.h"

/* Message types of the protocol */
#define COPY_IN_RESPONSE 'G'
#define COPY_OUT_RESPONSE 'H'
#define COPY_DATA 'd'
#define COPY_DONE 'c'
#define COPY_FAIL 'f'
#define FLUSH 'H'
#define SYNC 'S'

struct ObsCopyStream
{
	const char *program;
	FILE *pipe;
	StringInfoData message;
	bool ended;
};

/* Unless it is told that the data is binary, psql looks for lines in it, and for "\." in those. */
static void
announce_binary_copy(char response)
{
	StringInfoData message;

	if (whereToSendOutput != DestRemote)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("FORMAT obs needs a client for STDIN and STDOUT")));
	pq_beginmessage(&message, response);
	pq_sendint8(&message, 1);
	pq_sendint16(&message, 0); /* no columns to give formats for */
	pq_endmessage(&message);
	pq_flush();
}

ObsCopyStream *
obs_copy_stream_open(const char *program, bool reading)
{
	ObsCopyStream *self = palloc0(sizeof(ObsCopyStream));

	self->program = program;
	if (program == NULL)
	{
		initStringInfo(&self->message);
		announce_binary_copy(reading ? COPY_IN_RESPONSE : COPY_OUT_RESPONSE);
	}
	else if ((self->pipe = OpenPipeStream(program, reading ? PG_BINARY_R : PG_BINARY_W)) == NULL)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not start program \"%s\": %m", program)));
	return self;
}

static void
wait_for_program(ObsCopyStream *self)
{
	int status = ClosePipeStream(self->pipe);
	const char *cause = status == -1 ? strerror(errno) : wait_result_to_str(status);

	self->ended = true;
	CHECK_FOR_INTERRUPTS();
	if (status != 0)
		ereport(ERROR,
				(errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				 errmsg("program \"%s\" failed", self->program), errdetail_internal("%s", cause)));
}

static size_t
read_program(ObsCopyStream *self, uint8 *buffer, size_t size)
{
	size_t count = fread(buffer, 1, size, self->pipe);

	if (ferror(self->pipe))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read from program \"%s\": %m", self->program)));
	if (count == 0)
		wait_for_program(self);
	return count;
}

/* Reads a whole message, which a cancel must not cut in two, and returns its type. */
static int
receive_message(StringInfo message)
{
	HOLD_CANCEL_INTERRUPTS();
	pq_startmsgread();

	int type = pq_getbyte();

	if (type != EOF && type != COPY_DATA && type != COPY_DONE && type != COPY_FAIL &&
		type != FLUSH && type != SYNC)
		ereport(ERROR, (errcode(ERRCODE_PROTOCOL_VIOLATION),
						errmsg("client sent a message of type 0x%02X during COPY", type)));
	if (type == EOF || pq_getmessage(message, type == COPY_DATA ? PQ_LARGE_MESSAGE_LIMIT
																: PQ_SMALL_MESSAGE_LIMIT) != 0)
		ereport(ERROR, (errcode(ERRCODE_CONNECTION_FAILURE),
						errmsg("connection to the client was lost during COPY")));
	RESUME_CANCEL_INTERRUPTS();
	return type;
}

static size_t
read_client(ObsCopyStream *self, uint8 *buffer, size_t size)
{
	StringInfo message = &self->message;

	while (message->cursor == message->len && !self->ended)
	{
		int type = receive_message(message);

		if (type == COPY_FAIL)
			ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED),
							errmsg("client gave up the COPY: %s", pq_getmsgstring(message))));
		if (type != COPY_DATA)
			resetStringInfo(message);
		self->ended = type == COPY_DONE;
		CHECK_FOR_INTERRUPTS();
	}
	size = Min(size, (size_t) (message->len - message->cursor));
	pq_copymsgbytes(message, (char *) buffer, size);
	return size;
}

size_t
obs_copy_stream_read(void *stream, int64_t offset, uint8_t *buffer, size_t size)
{
	ObsCopyStream *self = stream;

	CHECK_FOR_INTERRUPTS();
	if (self->ended)
		return 0;
	return self->program ? read_program(self, buffer, size) : read_client(self, buffer, size);
}

void
obs_copy_stream_write(void *stream, const uint8_t *bytes, size_t size)
{
	ObsCopyStream *self = stream;

	if (self->program == NULL)
		(void) pq_putmessage(COPY_DATA, (const char *) bytes, size);
	else if (fwrite(bytes, 1, size, self->pipe) != size || fflush(self->pipe) != 0)
	{
		int cause = errno;

		/* If the program has failed, that says more than a broken pipe does. */
		if (cause == EPIPE)
			wait_for_program(self);
		errno = cause;
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not write to program \"%s\": %m", self->program)));
	}
}

void
obs_copy_stream_finish(ObsCopyStream *self)
{
	if (self->program == NULL)
		pq_putemptymessage(COPY_DONE);
	else
		wait_for_program(self);
}
