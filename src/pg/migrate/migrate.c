/*
 * migrate.c
 *		obs_migrate: takes every load through the phases that migration.h lists.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/compat/compat.h"
#include "pg/compat/result.h"
#include "pg/layout/privileges.h"
#include "pg/migrate/admit.h"
#include "pg/migrate/check.h"
#include "pg/migrate/crew.h"
#include "pg/migrate/keys.h"
#include "pg/migrate/ledger.h"
#include "pg/migrate/load.h"
#include "pg/migrate/prove.h"
#include "pg/migrate/reload.h"
#include "pg/migrate/sources.h"
#include "pg/migrate/step.h"
#include "pg/migrate/target.h"
#include "pg/storage/program.h"

PG_FUNCTION_INFO_V1(obs_migrate);

int obs_stretch_size;

typedef struct Creation
{
	const ObsMigration *migration;
	ObsMigrationTable *table;
} Creation;

static void
create_target(void *argument)
{
	const Creation *creation = argument;

	obs_migration_create_target(creation->migration, creation->table);
}

/* Both tables' loads are in the order of their names. */
static void
fail_with_parents(ObsMigration *migration, const ObsMigrationTable *table)
{
	List *parents = table->parent ? table->parent->loads : NIL;
	int next = 0;
	ListCell *cell;

	foreach(cell, table->loads)
	{
		ObsLoad *load = lfirst(cell);
		const ObsLoad *parent = NULL;

		while (next < list_length(parents) &&
			   strcmp((parent = list_nth(parents, next))->name, load->name) < 0)
			next++;
		if (obs_load_is_due(load) && parent && parent->failed &&
			strcmp(parent->name, load->name) == 0)
			obs_load_fail(migration, load,
						  psprintf("its parent \"%s\" has failed.", table->parent->name));
	}
}

static void
plan_table(ObsMigration *migration, ObsRoundDraft *draft, ObsMigrationTable *table)
{
	ListCell *cell;

	fail_with_parents(migration, table);
	foreach(cell, table->loads)
	{
		const ErrorData *error = obs_load_is_due(lfirst(cell)) && !OidIsValid(table->target)
									 ? obs_step_try(create_target, &(Creation){migration, table})
									 : NULL;

		if (error)
			obs_table_fail(migration, table, obs_error_text(error));
		if (obs_load_is_due(lfirst(cell)))
			obs_plan_load(draft, lfirst(cell));
	}
}

/*
 * There is a round for each depth of the tables, so that parents are whole before their children.
 */
static void
load_tables(ObsMigration *migration)
{
	for (int i = 0; i < list_length(migration->tables);)
	{
		int depth = ((ObsMigrationTable *) list_nth(migration->tables, i))->depth;
		ObsRoundDraft draft;

		obs_round_begin(&draft, migration);
		for (; i < list_length(migration->tables) &&
			   ((ObsMigrationTable *) list_nth(migration->tables, i))->depth == depth;
			 i++)
			plan_table(migration, &draft, list_nth(migration->tables, i));
		pfree(obs_crew_run(migration, &draft));
	}
}

static bool
has_good_load(const ObsMigrationTable *table)
{
	ListCell *cell;

	foreach(cell, table->loads)
		if (obs_load_is_due(lfirst(cell)) || ((ObsLoad *) lfirst(cell))->proven)
			return table->wanted && table->problem == NULL && OidIsValid(table->target);
	return false;
}

static void
run_phases(ObsMigration *migration, List *const *names, List *reload)
{
	ListCell *cell;

	obs_find_sources(migration, names);
	obs_ledger_open(migration);
	obs_reload_files(migration, reload);
	foreach(cell, migration->tables)
		if (((ObsMigrationTable *) lfirst(cell))->wanted)
			obs_admit_table(migration, lfirst(cell));
	foreach(cell, obs_loads_by_file(migration))
	{
		obs_admit_file(migration, lfirst(cell));
		obs_check_file(migration, lfirst(cell));
	}
	load_tables(migration);
	foreach(cell, migration->tables)
		if (has_good_load(lfirst(cell)))
			obs_add_keys(migration, lfirst(cell));
	obs_prove_loads(migration);
}

static void
report_failures(const ObsMigration *migration)
{
	int count = list_length(migration->failures);
	StringInfoData lines;
	ListCell *cell;

	initStringInfo(&lines);
	foreach(cell, migration->failures)
		appendStringInfo(&lines, "%s%s", lines.len > 0 ? "\n" : "", (char *) lfirst(cell));
	ereport(ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg_plural("the migration has %d failure", "the migration has %d failures", count,
						   count),
			 errdetail_internal("%s", lines.data),
			 errhint("%s.obs_loads shows what is verified. The same call goes on from there.",
					 migration->schema)));
}

static void
report_totals(const ObsMigration *migration)
{
	long long loaded = 0;
	long long rejected = 0;
	long long unclaimed = 0;
	int verified = 0;
	int earlier = 0;
	ListCell *file;
	ListCell *cell;

	foreach(file, obs_loads_by_file(migration))
	{
		int64 unclaimed_here = 0;

		foreach(cell, (List *) lfirst(file))
		{
			const ObsLoad *load = lfirst(cell);

			earlier += load->table->wanted && load->proven;
			if (!load->checked)
				continue;
			verified++;
			loaded += load->accepted;
			rejected += load->rejected;
			unclaimed_here = Max(unclaimed_here, load->unclaimed);
		}
		unclaimed += unclaimed_here;
	}
	ereport(NOTICE, (errmsg("loads verified: %d; records loaded: %lld, rejected: %lld, unclaimed: "
							"%lld; loads verified before: %d",
							verified, loaded, rejected, unclaimed, earlier)));
}

/* A worker must load the very library that the procedure came from. */
static char *
own_library(FunctionCallInfo fcinfo)
{
	HeapTuple procedure = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
	bool isnull;
	char *library =
		TextDatumGetCString(SysCacheGetAttr(PROCOID, procedure, Anum_pg_proc_probin, &isnull));

	ReleaseSysCache(procedure);
	return library;
}

static void
check_call(FunctionCallInfo fcinfo)
{
	if (fcinfo->context == NULL || !IsA(fcinfo->context, CallContext) ||
		castNode(CallContext, fcinfo->context)->atomic || IsSubTransaction())
		ereport(ERROR, (errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
						errmsg("obs_migrate cannot run inside a transaction block"),
						errdetail("It commits as it goes, so it must be called by itself.")));
	PreventCommandIfReadOnly("obs_migrate");
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(3) || PG_ARGISNULL(4))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("source, target, workers and reject_limit must not be null")));
	if (PG_GETARG_INT32(3) < 0 || PG_GETARG_INT64(4) < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("workers and reject_limit must not be negative")));
	if (PG_GETARG_OID(0) == PG_GETARG_OID(1))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the source and the target must be different schemas")));
	obs_require_schema(PG_GETARG_OID(0));
	obs_require_schema(PG_GETARG_OID(1));
	if (isAnyTempNamespace(PG_GETARG_OID(1)))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the target must not be a temporary schema")));
}

/*
 * The lock lasts through commits, and an error releases it. No command locks this part of a schema.
 */
static LOCKTAG
lock_target(const ObsMigration *migration)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, NamespaceRelationId, migration->target, 1);
	if (LockAcquire(&tag, ExclusiveLock, true, true) == LOCKACQUIRE_NOT_AVAIL)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_IN_USE),
				 errmsg("another call of obs_migrate is running on schema %s", migration->schema)));
	return tag;
}

static void
close_programs(const ObsMigration *migration)
{
	ListCell *cell;

	foreach(cell, migration->programs)
		obs_program_close(((ObsFileName *) lfirst(cell))->program);
}

Datum
obs_migrate(PG_FUNCTION_ARGS)
{
	check_call(fcinfo);

	/* The memory of such a connection outlasts commits. */
	SPI_connect_ext(SPI_OPT_NONATOMIC);

	ObsMigration *migration = palloc(sizeof(ObsMigration));
	List *names = PG_ARGISNULL(2) ? NIL : obs_text_array_items(PG_GETARG_DATUM(2), "tables");
	List *reload = PG_ARGISNULL(5) ? NIL : obs_text_array_items(PG_GETARG_DATUM(5), "reload");

	*migration =
		(ObsMigration){CurrentMemoryContext, PG_GETARG_OID(0),
					   PG_GETARG_OID(1),	 quote_identifier(get_namespace_name(PG_GETARG_OID(1))),
					   own_library(fcinfo),	 PG_GETARG_INT32(3),
					   PG_GETARG_INT64(4)};

	LOCKTAG tag = lock_target(migration);

	SPI_commit();
	SPI_start_transaction();
	PG_TRY();
	{
		run_phases(migration, PG_ARGISNULL(2) ? NULL : &names, reload);
	}
	PG_FINALLY();
	{
		close_programs(migration);
	}
	PG_END_TRY();
	LockRelease(&tag, ExclusiveLock, true);

	if (migration->failures != NIL)
		report_failures(migration);
	report_totals(migration);
	SPI_finish();
	PG_RETURN_VOID();
}
