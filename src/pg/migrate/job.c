/*
 * job.c
 *		The work of one round of loading or proving, as one block of memory that workers can share.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"

#include "pg/layout/build.h"
#include "pg/migrate/job.h"
#include "pg/migrate/sources.h"
#include "pg/migrate/step.h"

/* How many numbers of rejected records are fetched at once */
#define REJECTS_AT_ONCE 4096

void
obs_round_begin(ObsRoundDraft *draft, const ObsMigration *migration)
{
	initStringInfo(&draft->block);
	initStringInfo(&draft->jobs);
	initStringInfo(&draft->tasks);
	draft->loads = NIL;
	(void) obs_round_put(draft, NULL, sizeof(ObsRound));

	Size schema = obs_round_put(draft, migration->schema, strlen(migration->schema) + 1);

	((ObsRound *) draft->block.data)->schema = schema;
}

Size
obs_round_put(ObsRoundDraft *draft, const void *data, Size size)
{
	Size offset = draft->block.len;

	enlargeStringInfo(&draft->block, (int) MAXALIGN(size));
	memset(draft->block.data + offset, 0, MAXALIGN(size));
	if (data)
		memcpy(draft->block.data + offset, data, size);
	draft->block.len += (int) MAXALIGN(size);
	return offset;
}

int
obs_round_add_job(ObsRoundDraft *draft, ObsLoad *load)
{
	const ObsMigrationTable *table = load->table;
	ObsJob job = {.source = table->relid,
				  .target = table->target,
				  .file_name = obs_round_put(draft, load->file->name, strlen(load->file->name) + 1),
				  .version = load->file->version,
				  .program = load->file->program,
				  .has_rejects = load->rejected > 0,
				  .balances = obs_round_put(
					  draft, NULL, (table->layout->nfields + 1) * sizeof(pg_atomic_uint64))};

	Assert(load->checked);
	namestrcpy(&job.table_name, table->name);
	namestrcpy(&job.file_column, table->file_column ? table->file_column : "");
	strlcpy(job.definition, table->definition, sizeof(job.definition));
	appendBinaryStringInfo(&draft->jobs, (char *) &job, sizeof(job));
	draft->loads = lappend(draft->loads, load);
	return list_length(draft->loads) - 1;
}

void
obs_round_add_task(ObsRoundDraft *draft, ObsTask task)
{
	Assert(task.njobs > 0 && task.job + task.njobs <= list_length(draft->loads));
	appendBinaryStringInfo(&draft->tasks, (char *) &task, sizeof(task));
}

void
obs_round_finish(ObsRoundDraft *draft)
{
	Size jobs = obs_round_put(draft, draft->jobs.data, draft->jobs.len);
	Size tasks = obs_round_put(draft, draft->tasks.data, draft->tasks.len);
	ObsRound *round = (ObsRound *) draft->block.data;

	*round = (ObsRound){round->schema, jobs, list_length(draft->loads), tasks,
						(int) (draft->tasks.len / sizeof(ObsTask))};
}

/* Where the server has real atomic operations, as obs_fdw requires, these are plain numbers. */
StaticAssertDecl(sizeof(pg_atomic_uint64) == sizeof(uint64), "zero bytes are an atomic zero");

const ObsLayout *
obs_job_layout(const ObsJob *job)
{
	const ObsLayout *layout = obs_layout_open(
		job->source, list_make1(makeDefElem("on_error", (Node *) makeString("stop"), -1)));

	if (strcmp(obs_definition_hash(job->source), job->definition) != 0)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_IN_USE),
						errmsg("the table's definition has changed during the call")));
	obs_warnings_silence(layout->warnings);
	return layout;
}

ObsScanner *
obs_job_scanner(ObsRound *round, const ObsJob *job, const ObsLayout *layout)
{
	ObsFileName *file = palloc(sizeof(ObsFileName));

	*file = (ObsFileName){.name = obs_round_at(round, job->file_name),
						  .program = job->program,
						  .version = job->version};
	return obs_scanner_from_files(layout, list_make1(file));
}

char *
obs_job_condition(ObsRound *round, const ObsJob *job)
{
	return psprintf("table_name = %s AND file_name = %s", obs_sql_literal(NameStr(job->table_name)),
					obs_sql_literal(obs_file_label(obs_round_at(round, job->file_name))));
}

/* Records are asked about in order, so a few of the rejected ones are enough at any time. */
typedef struct Rejects
{
	const char *schema;
	const char *condition;
	int64 first;
	int64 last;
	bool has_more;
	int count;
	int next;
	int64 numbers[REJECTS_AT_ONCE];
} Rejects;

static void
fetch_rejects(Rejects *rejects, int64 from)
{
	rejects->count = (int) obs_sql(
		"SELECT record_number FROM %s.obs_rejects WHERE %s AND record_number BETWEEN %lld AND %lld"
		" ORDER BY 1 LIMIT %d",
		rejects->schema, rejects->condition, (long long) from, (long long) rejects->last,
		REJECTS_AT_ONCE);
	for (int i = 0; i < rejects->count; i++)
		rejects->numbers[i] = obs_sql_int(i, 0);
	SPI_freetuptable(SPI_tuptable);
	rejects->next = 0;
	rejects->has_more = rejects->count == REJECTS_AT_ONCE;
}

static inline bool
is_rejected(Rejects *rejects, int64 number)
{
	while (rejects->next < rejects->count && rejects->numbers[rejects->next] < number)
		rejects->next++;
	if (rejects->next == rejects->count && rejects->has_more)
		fetch_rejects(rejects, number);
	return rejects->next < rejects->count && rejects->numbers[rejects->next] == number;
}

static void
keep_accepted(void *argument, ObsSelection *selection)
{
	Rejects *rejects = argument;
	const ObsFrames *frames = &selection->batch->frames;
	uint8 keep[OBS_BATCH_RECORDS];

	if (rejects->count == 0 && !rejects->has_more && frames->first_number >= rejects->first &&
		frames->first_number + frames->count - 1 <= rejects->last)
		return;
	for (int i = 0; i < selection->count; i++)
	{
		int64 number = frames->first_number + selection->indexes[i];

		keep[i] =
			number >= rejects->first && number <= rejects->last && !is_rejected(rejects, number);
	}
	obs_selection_keep(selection, keep);
}

void
obs_job_leave_out_rejects(ObsRound *round, const ObsJob *job, ObsBatchReader *reader, int64 first,
						  int64 last)
{
	Rejects *rejects = palloc(sizeof(Rejects));

	*rejects = (Rejects){obs_round_at(round, round->schema), obs_job_condition(round, job), first,
						 last, job->has_rejects};
	obs_batch_reader_narrow(reader, keep_accepted, rejects);
}
