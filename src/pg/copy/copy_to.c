/*
 * copy_to.c
 *		COPY TO with FORMAT obs: runs the query, and writes its rows as records.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "utils/backend_progress.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/compat/compat_copy.h"
#include "pg/copy/copy_stream.h"
#include "pg/copy/hook.h"
#include "pg/record/encoder.h"
#include "pg/storage/staged.h"

typedef struct Unload
{
	DestReceiver receiver; /* first, so that it leads to the rest */
	ObsOutputFormat format;
	ObsEncoder *encoder;
	MemoryContext per_row;
	uint64 rows;

	/* a file, or else a stream and the output to it */
	ObsStagedFile *file;
	ObsCopyStream *stream;
	ObsOutput *output;
} Unload;

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	Unload *unload = (Unload *) receiver;
	int length;

	slot_getallattrs(slot);
	MemoryContextReset(unload->per_row);

	MemoryContext caller = MemoryContextSwitchTo(unload->per_row);
	const uint8 *record =
		obs_encoder_record(unload->encoder, slot->tts_values, slot->tts_isnull, &length);

	if (unload->file != NULL)
		obs_staged_record(unload->file, &unload->format, record, length);
	else
		obs_output_record(unload->output, record, length);
	MemoryContextSwitchTo(caller);
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, ++unload->rows);
	return true;
}

static PlannedStmt *
plan_query(ParseState *pstate, RawStmt *raw)
{
	List *queries = pg_analyze_and_rewrite_fixedparams(raw, pstate->p_sourcetext, NULL, 0, NULL);
	Query *query = list_length(queries) == 1 ? linitial(queries) : NULL;

	if (query == NULL || query->utilityStmt != NULL ||
		(query->commandType != CMD_SELECT && query->returningList == NIL))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("the query of COPY must be one statement that returns rows"),
						errhint("It needs RETURNING if it changes rows, and cannot have INTO, or "
								"rules that add to it.")));
	return pg_plan_query(query, pstate->p_sourcetext, CURSOR_OPT_PARALLEL_OK, NULL);
}

static void
mention_unwritten_columns(const ObsLayout *layout, TupleDesc row)
{
	for (int i = 0; i < row->natts; i++)
	{
		const char *name = NameStr(TupleDescAttr(row, i)->attname);

		if (obs_layout_find(layout, name) == NULL)
			ereport(NOTICE, (errmsg("column \"%s\" is not written: layout \"%s\" has no such field",
									name, layout->name)));
	}
}

static void
open_destination(Unload *unload, const CopyStmt *stmt, const char *file_name)
{
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, InvalidOid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND, PROGRESS_COPY_COMMAND_TO);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE, file_name			? PROGRESS_COPY_TYPE_FILE
													 : stmt->is_program ? PROGRESS_COPY_TYPE_PROGRAM
																		: PROGRESS_COPY_TYPE_PIPE);
	if (file_name != NULL)
		unload->file = obs_staged_open_private(file_name);
	else
	{
		unload->stream = obs_copy_stream_open(stmt->filename, false);
		unload->output = obs_output_create(&unload->format, obs_copy_stream_write, unload->stream);
	}
}

static void
close_destination(Unload *unload)
{
	if (unload->file != NULL)
	{
		obs_staged_finish(unload->file, &unload->format);
		obs_staged_publish(unload->file);
	}
	else
	{
		obs_output_finish(unload->output);
		obs_copy_stream_finish(unload->stream);
	}
	pgstat_progress_end_command();
}

uint64
obs_copy_to(ParseState *pstate, const CopyStmt *stmt, RawStmt *query, const ObsLayout *layout)
{
	const char *file_name = stmt->is_program ? NULL : stmt->filename;
	Unload unload = {.receiver = *None_Receiver};

	if (file_name != NULL && !is_absolute_path(file_name))
		ereport(ERROR, (errcode(ERRCODE_INVALID_NAME),
						errmsg("COPY TO needs an absolute path, not \"%s\"", file_name)));
	obs_layout_output_format(layout, file_name, &unload.format);
	unload.receiver.receiveSlot = receive_row;
	unload.per_row =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw row", ALLOCSET_DEFAULT_SIZES);

	PlannedStmt *plan = plan_query(pstate, query);

	/* The query must see what earlier commands of this transaction did. */
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();

	QueryDesc *running = CreateQueryDesc(plan, pstate->p_sourcetext, GetActiveSnapshot(),
										 InvalidSnapshot, &unload.receiver, NULL, NULL, 0);

	ExecutorStart(running, 0);
	unload.encoder = obs_encoder_create(layout, running->tupDesc);
	mention_unwritten_columns(layout, running->tupDesc);
	open_destination(&unload, stmt, file_name);

	obs_compat_run_to_end(running);
	ExecutorFinish(running);
	ExecutorEnd(running);
	FreeQueryDesc(running);
	PopActiveSnapshot();

	close_destination(&unload);
	return unload.rows;
}
