/*
 * tally_task.c
 *		The tasks of a proof: reading a file again, or a part of the target.
 *
 * A file is read from its start, so that the proof owes nothing to the way it was cut into
 * stretches.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/compat/compat.h"
#include "pg/migrate/step.h"
#include "pg/migrate/tally_task.h"
#include "pg/proof/tally.h"

typedef struct Tallies
{
	MemoryContext context;
	ObsRound *round;
	const ObsTask *task;
	const ObsLayout *layout;
	ObsTally **by_job;

	/* The names of the jobs' files, which are in order, and the one that the last row had */
	const char **names;
	int current;
} Tallies;

static int
compare_name(const char *name, const text *value)
{
	int length = (int) VARSIZE_ANY_EXHDR(value);
	int order = strncmp(name, VARDATA_ANY(value), length);

	return order != 0 ? order : name[length] != '\0';
}

static int
compare_value_with_name(const void *value, const void *name)
{
	return -compare_name(*(const char *const *) name, value);
}

static void
add_row_of_some_file(void *argument, TupleTableSlot *row)
{
	Tallies *tallies = argument;
	const text *name = DatumGetTextPP(row->tts_values[row->tts_nvalid - 1]);

	if (compare_name(tallies->names[tallies->current], name) != 0)
	{
		const char **found = bsearch(name, tallies->names, tallies->task->njobs, sizeof(char *),
									 compare_value_with_name);

		if (found == NULL)
			elog(ERROR, "the target gave a row of a file that was not asked for");
		tallies->current = (int) (found - tallies->names);
	}
	obs_tally_add_row(tallies->by_job[tallies->current], row);
}

static void
tally_target(Tallies *tallies, const ObsSide *target, List *columns)
{
	const ObsTask *task = tallies->task;
	const char *condition = obs_round_at(tallies->round, task->condition);
	const char *file_column = NameStr(obs_round_job(tallies->round, task->job)->file_column);

	if (task->njobs == 1)
	{
		obs_side_visit(target, columns, NULL, condition, obs_tally_add_row, tallies->by_job[0]);
		return;
	}
	tallies->names = palloc(task->njobs * sizeof(char *));
	for (int i = 0; i < task->njobs; i++)
		tallies->names[i] = obs_file_label(
			obs_round_at(tallies->round, obs_round_job(tallies->round, task->job + i)->file_name));
	obs_side_visit(target, columns, psprintf("%s::text", quote_identifier(file_column)), condition,
				   add_row_of_some_file, tallies);
}

static void
take_tallies(void *argument)
{
	Tallies *tallies = argument;
	const ObsTask *task = tallies->task;
	const ObsJob *job = obs_round_job(tallies->round, task->job);
	MemoryContext caller = MemoryContextSwitchTo(tallies->context);
	const ObsLayout *layout = tallies->layout = obs_job_layout(job);
	ObsSide sides[] = {obs_side_open(job->source), obs_side_open(job->target)};
	int side = task->kind == OBS_TASK_TALLY_FILE ? OBS_SOURCE : OBS_TARGET;
	List *columns = NIL;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (!obs_field_is_locator(field) || obs_side_has_column(&sides[OBS_TARGET], field->name))
			columns = lappend(columns, obs_sides_column(sides, field->name));
	for (int i = 0; i < task->njobs; i++)
		tallies->by_job[i] = obs_tally_create(columns, side, false);
	MemoryContextSwitchTo(caller);

	if (side == OBS_TARGET)
	{
		tally_target(tallies, &sides[OBS_TARGET], columns);
		return;
	}

	ObsBatchReader *reader = obs_batch_reader_create(
		layout, obs_job_scanner(tallies->round, job, layout), OBS_BATCH_RECORDS);

	obs_job_leave_out_rejects(tallies->round, job, reader, 1, PG_INT64_MAX);
	obs_tally_add_reader(tallies->by_job[0], layout, reader);
}

static void
add_to_balances(const Tallies *tallies, int index)
{
	ObsJob *job = obs_round_job(tallies->round, tallies->task->job + index);
	pg_atomic_uint64 *balances = obs_round_at(tallies->round, job->balances);
	const ObsTally *tally = tallies->by_job[index];
	int side = tallies->task->kind == OBS_TASK_TALLY_FILE ? OBS_SOURCE : OBS_TARGET;
	uint64 sign = side == OBS_SOURCE ? 1 : PG_UINT64_MAX;

	pg_atomic_fetch_add_u64(&job->rows[side], tally->rows);
	pg_atomic_fetch_add_u64(&balances[0], (int64) (sign * tally->digest));
	for (int c = 0; c < tally->ncolumns; c++)
	{
		const ObsField *field = obs_layout_find(tallies->layout, tally->columns[c].column->name);

		pg_atomic_fetch_add_u64(&balances[1 + (field - tallies->layout->fields)],
								(int64) (sign * tally->columns[c].digest));
	}
}

static void
analyze_target(void *argument)
{
	const Tallies *tallies = argument;

	obs_sql(
		"ANALYZE %s.%s", (char *) obs_round_at(tallies->round, tallies->round->schema),
		quote_identifier(NameStr(obs_round_job(tallies->round, tallies->task->job)->table_name)));
}

ErrorData *
obs_run_tally(ObsRound *round, const ObsTask *task)
{
	Tallies tallies = {CurrentMemoryContext, round, task};

	if (task->kind == OBS_TASK_ANALYZE)
		return obs_step_try(analyze_target, &tallies);
	tallies.by_job = palloc(task->njobs * sizeof(ObsTally *));

	ErrorData *error = obs_step_try(take_tallies, &tallies);

	/* No interrupt is heeded from here until the task is marked, so nothing is added twice. */
	for (int i = 0; error == NULL && i < task->njobs; i++)
		add_to_balances(&tallies, i);
	return error;
}
