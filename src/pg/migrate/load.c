/*
 * load.c
 *		Inserts the stretches of a file, each in one transaction with the note that it is done.
 *
 * A task has one stretch if the file can seek. Otherwise it has them all, and its reader goes on
 * from one transaction to the next.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "commands/progress.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/batch/rows.h"
#include "pg/migrate/insert.h"
#include "pg/migrate/load.h"
#include "pg/migrate/step.h"
#include "pg/value/cast.h"

typedef struct Conversion
{
	int place; /* in the row */
	ObsCast *cast;
} Conversion;

typedef struct Loader
{
	ObsFeed feed; /* its row has the layout's columns, and then the file's name */
	MemoryContext context;
	ObsRound *round;
	const ObsTask *task;
	const ObsJob *job;

	const ObsLayout *layout; /* these two are made for the first stretch that is not done */
	ObsRows *rows;
	bool is_ahead; /* the feed has a row that belongs to a later stretch */

	/* For this stretch */
	const ObsStretch *stretch;
	List *conversions;
	MemoryContext row_context;
} Loader;

void
obs_plan_load(ObsRoundDraft *draft, ObsLoad *load)
{
	const ObsLayout *layout = load->table->layout;
	bool can_seek = obs_input_can_seek(layout, load->file);
	ObsTask task = {OBS_TASK_LOAD, obs_round_add_job(draft, load), 1};
	ListCell *cell;

	StaticAssertStmt(sizeof(ObsStretch) == MAXALIGN(sizeof(ObsStretch)), "copies form an array");
	foreach(cell, load->stretches)
	{
		const ObsStretch *stretch = lfirst(cell);
		Size copy = obs_round_put(draft, stretch, sizeof(ObsStretch));

		if (task.nstretches++ == 0)
			task.stretches = copy;
		if (can_seek && stretch->parents)
			task.parents = obs_round_put(draft, stretch->parents, obs_lineage_state_size(layout));
		if (!can_seek && lnext(load->stretches, cell))
			continue;
		obs_round_add_task(draft, task);
		task.nstretches = 0;
	}
}

static void
open_rows(Loader *loader)
{
	MemoryContext caller = MemoryContextSwitchTo(loader->context);
	const ObsTask *task = loader->task;
	const ObsStretch *stretches = obs_round_at(loader->round, task->stretches);
	int64 last = stretches[task->nstretches - 1].last_record;
	const ObsLayout *layout = loader->layout = obs_job_layout(loader->job);
	ObsScanner *scanner = obs_job_scanner(loader->round, loader->job, layout);

	obs_scanner_restrict(scanner, 1, last, NULL);
	obs_scanner_begin_at(scanner, &stretches[0].place,
						 task->parents ? obs_round_at(loader->round, task->parents) : NULL);
	loader->rows = obs_rows_create(layout, scanner, bms_add_range(NULL, 0, layout->nfields - 1));
	obs_job_leave_out_rejects(loader->round, loader->job, obs_rows_reader(loader->rows),
							  loader->stretch->first_record, last);
	loader->feed.values = palloc0((layout->ncolumns + 1) * sizeof(Datum));
	loader->feed.isnull = palloc0((layout->ncolumns + 1) * sizeof(bool));
	loader->feed.row_size =
		Max(layout->framing.format == OBS_FIXED ? layout->framing.record_length : 0, layout->end);
	MemoryContextSwitchTo(caller);
}

/* Returns the cast to the column's type, or NULL. A generated column is left to the target. */
static ObsCast *
feed_column(Loader *loader, Relation target, const char *name, int place, Oid type, int32 typmod)
{
	AttrNumber attnum = get_attnum(RelationGetRelid(target), name);

	if (attnum <= 0 || TupleDescAttr(RelationGetDescr(target), attnum - 1)->attgenerated)
		return NULL;

	const FormData_pg_attribute *column = TupleDescAttr(RelationGetDescr(target), attnum - 1);

	loader->feed.names = lappend(loader->feed.names, makeString(pstrdup(name)));
	loader->feed.places = lappend_int(loader->feed.places, place);
	return obs_cast_create(type, typmod, column->atttypid, column->atttypmod);
}

/* The target is looked at anew in each transaction, since it is not locked between them. */
static void
match_columns(Loader *loader, Relation target)
{
	const ObsLayout *layout = loader->layout;
	const char *file_column = NameStr(loader->job->file_column);

	loader->feed.names = loader->feed.places = loader->conversions = NIL;
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		const ObsType *type = field->array ? field->array : &field->type;
		Conversion *conversion = palloc(sizeof(Conversion));

		*conversion = (Conversion){
			field->column, feed_column(loader, target, field->name, field->column, type->declared,
									   type->declared == type->base ? type->typmod : -1)};
		if (conversion->cast)
			loader->conversions = lappend(loader->conversions, conversion);
	}
	if (*file_column && obs_layout_find(layout, file_column) == NULL)
	{
		int place = layout->ncolumns;
		ObsCast *cast = feed_column(loader, target, file_column, place, TEXTOID, -1);
		Datum name = CStringGetTextDatum(
			obs_file_label(obs_round_at(loader->round, loader->job->file_name)));

		loader->feed.values[place] =
			cast ? obs_cast_apply(cast, name, &loader->feed.isnull[place]) : name;
	}
	if (loader->feed.names == NIL)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN), errmsg("the target has no column to load")));
}

static void
report_progress(ObsFeed *feed)
{
	const Loader *loader = (Loader *) feed;

	pgstat_progress_update_param(PROGRESS_COPY_TYPE, PROGRESS_COPY_TYPE_FILE);
	if (loader->task->nstretches == 1)
		pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, loader->job->version.size);
}

static void
name_record(void *feed)
{
	errcontext("record %lld", (long long) ((ObsFeed *) feed)->record_number);
}

static void
convert_row(Loader *loader)
{
	ObsFeed *feed = &loader->feed;
	ErrorContextCallback where = {error_context_stack, name_record, feed};
	MemoryContext caller = MemoryContextSwitchTo(loader->row_context);
	ListCell *cell;

	error_context_stack = &where;
	MemoryContextReset(loader->row_context);
	foreach(cell, loader->conversions)
	{
		const Conversion *conversion = lfirst(cell);
		int place = conversion->place;

		feed->values[place] =
			obs_cast_apply(conversion->cast, feed->values[place], &feed->isnull[place]);
	}
	error_context_stack = where.previous;
	MemoryContextSwitchTo(caller);
}

/* Rows of stretches that were done in an earlier call are passed over. */
static bool
next_row(ObsFeed *feed)
{
	Loader *loader = (Loader *) feed;

	while (!loader->is_ahead || feed->record_number < loader->stretch->first_record)
	{
		if (!(loader->is_ahead = obs_rows_next(loader->rows, feed->values, feed->isnull)))
			return false;
		obs_rows_place(loader->rows, &feed->record_number, &feed->record_offset);
	}
	if (feed->record_number > loader->stretch->last_record)
		return false;
	loader->is_ahead = false;
	if (loader->conversions != NIL)
		convert_row(loader);
	return true;
}

static void
load_stretch(void *argument)
{
	Loader *loader = argument;
	const ObsJob *job = loader->job;
	const char *schema = obs_round_at(loader->round, loader->round->schema);

	/* This waits for any other transaction that is loading the same stretch. */
	if (obs_sql("INSERT INTO %s.obs_stretches VALUES (%s, %s, %lld, %lld) ON CONFLICT DO NOTHING",
				schema, obs_sql_literal(NameStr(job->table_name)),
				obs_sql_literal(obs_file_label(obs_round_at(loader->round, job->file_name))),
				(long long) loader->stretch->number, (long long) loader->stretch->records) == 0)
		return;
	if (loader->rows == NULL)
		open_rows(loader);

	Relation target = table_open(job->target, RowExclusiveLock);

	loader->row_context = AllocSetContextCreate(CurrentMemoryContext, "obs_fdw converted row",
												ALLOCSET_DEFAULT_SIZES);
	match_columns(loader, target);

	uint64 rows = obs_insert_rows(&loader->feed, target);

	table_close(target, NoLock);

	/* Deferred constraints must fail here, where the failure is this load's alone. */
	obs_sql("SET CONSTRAINTS ALL IMMEDIATE;"
			"UPDATE %s.obs_stretches SET loaded_rows = %llu WHERE %s AND stretch = %lld",
			schema, (unsigned long long) rows, obs_job_condition(loader->round, job),
			(long long) loader->stretch->number);

	/*
	 * A crash may lose the stretch, but only with its note. The commit of "verified" waits for all.
	 */
	(void) set_config_option("synchronous_commit", "off", PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_LOCAL, true, 0, false);
}

ErrorData *
obs_run_load(ObsRound *round, const ObsTask *task)
{
	const ObsStretch *stretches = obs_round_at(round, task->stretches);
	Loader loader = {{.begin = report_progress, .next = next_row},
					 CurrentMemoryContext,
					 round,
					 task,
					 obs_round_job(round, task->job)};
	ErrorData *error = NULL;

	for (int i = 0; error == NULL && i < task->nstretches; i++)
	{
		loader.stretch = &stretches[i];
		error = obs_step_try(load_stretch, &loader);
	}
	return error;
}
