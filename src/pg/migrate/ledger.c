/*
 * ledger.c
 *		The tables that obs_migrate keeps in the target schema.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "utils/lsyscache.h"

#include "pg/migrate/ledger.h"
#include "pg/migrate/step.h"

static const struct
{
	const char *name;
	const char *columns;
	const char *index; /* besides the primary key, or NULL */
	const char *comment;
} ledger_tables[] = {
	{"obs_loads",
	 "table_name text, file_name text, file_bytes bigint, sha256 text, records bigint,"
	 " loaded bigint, rejected bigint, elsewhere bigint, unclaimed bigint,"
	 " status text NOT NULL CHECK (status IN ('loading', 'verified', 'failed')), problem text,"
	 " started_at timestamptz, finished_at timestamptz, loaded_rows bigint,"
	 " proven boolean NOT NULL DEFAULT false, definition text, file_stamp text,"
	 " stretch_bytes bigint, PRIMARY KEY (table_name, file_name)",
	 "table_name, sha256", "What obs_migrate has done with each table and file."},
	{"obs_rejects",
	 "table_name text, file_name text NOT NULL, record_number bigint NOT NULL, column_name text,"
	 " problem text NOT NULL, record_bytes bytea,"
	 " reject_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
	 "file_name, table_name, record_number",
	 "The bad fields and unclaimed records that obs_migrate has left out."},
	{"obs_stretches",
	 "table_name text, file_name text, stretch bigint, records bigint NOT NULL,"
	 " loaded_rows bigint, PRIMARY KEY (table_name, file_name, stretch)",
	 NULL, "The parts of each file that obs_migrate has loaded, and will not load again."},
	{"obs_tables", "table_name text PRIMARY KEY, has_keys boolean NOT NULL", NULL,
	 "The tables that obs_migrate has created."},
};

bool
obs_is_ledger_name(const char *name)
{
	for (size_t i = 0; i < lengthof(ledger_tables); i++)
		if (strcmp(name, ledger_tables[i].name) == 0)
			return true;
	return false;
}

static void
create_tables(const ObsMigration *migration)
{
	for (size_t i = 0; i < lengthof(ledger_tables); i++)
	{
		const char *name = psprintf("%s.%s", migration->schema, ledger_tables[i].name);
		Oid relid = get_relname_relid(ledger_tables[i].name, migration->target);

		if (OidIsValid(relid) && get_rel_persistence(relid) != RELPERSISTENCE_PERMANENT)
			ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
							errmsg("%s is unlogged, so a crash would empty it", name)));
		if (OidIsValid(relid))
			continue;
		obs_sql("CREATE TABLE %s (%s); COMMENT ON TABLE %s IS '%s'", name, ledger_tables[i].columns,
				name, ledger_tables[i].comment);
		if (ledger_tables[i].index)
			obs_sql("CREATE INDEX ON %s (%s)", name, ledger_tables[i].index);
	}
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(((ObsLoad *) lfirst(a))->name, ((ObsLoad *) lfirst(b))->name);
}

static int
compare_name_with_load(const void *name, const void *cell)
{
	return strcmp(name, ((ObsLoad *) lfirst((const ListCell *) cell))->name);
}

/* The first "present" loads are those of the files that are there, sorted. */
static ObsLoad *
load_named(ObsMigrationTable *table, int present, const char *name)
{
	const ListCell *found = present == 0 ? NULL
										 : bsearch(name, table->loads->elements, present,
												   sizeof(ListCell), compare_name_with_load);

	if (found)
		return lfirst(found);

	ObsLoad *load = palloc(sizeof(ObsLoad));

	*load = (ObsLoad){table, name};
	table->loads = lappend(table->loads, load);
	return load;
}

static void
read_entries(const ObsMigration *migration, ObsMigrationTable *table)
{
	uint64 count =
		obs_sql("SELECT file_name, status = 'verified', proven, stretches > 0, stretch_rows > 0,"
				" file_bytes IS NOT NULL, sha256, definition, file_stamp, stretch_bytes"
				" FROM %s.obs_loads l, LATERAL (SELECT count(*) AS stretches, sum(s.loaded_rows) AS"
				"  stretch_rows FROM %s.obs_stretches s WHERE (s.table_name, s.file_name) ="
				"  (l.table_name, l.file_name)) done WHERE table_name = %s",
				migration->schema, migration->schema, obs_sql_literal(table->name));
	MemoryContext caller = MemoryContextSwitchTo(migration->context);
	int present = list_length(table->loads);

	list_sort(table->loads, compare_names);
	for (uint64 i = 0; i < count; i++)
	{
		ObsLoad *load = load_named(table, present, obs_sql_text(i, 0));

		load->has_entry = true;
		load->verified = obs_sql_bool(i, 1);
		load->proven = obs_sql_bool(i, 2);
		load->begun = load->proven || obs_sql_bool(i, 3);
		load->has_rows = obs_sql_bool(i, 4);
		load->was_opened = obs_sql_bool(i, 5);
		load->sha256 = obs_sql_text(i, 6);
		load->definition = obs_sql_text(i, 7);
		load->old_stamp = obs_sql_text(i, 8);
		load->stretch_bytes = obs_sql_int(i, 9);
	}
	list_sort(table->loads, compare_names);
	MemoryContextSwitchTo(caller);
}

static void
open_ledger(void *argument)
{
	const ObsMigration *migration = argument;
	ListCell *cell;

	create_tables(migration);
	foreach(cell, migration->tables)
		read_entries(migration, lfirst(cell));
}

void
obs_ledger_open(ObsMigration *migration)
{
	obs_step(open_ledger, migration);
}

char *
obs_ledger_condition(const ObsLoad *load)
{
	return psprintf("table_name = %s AND file_name = %s", obs_sql_literal(load->table->name),
					obs_sql_literal(load->name));
}

/* Makes sure that the load has a row, and then sets its columns. */
static void
put_entry(const ObsMigration *migration, const ObsLoad *load, const char *assignments)
{
	obs_sql("INSERT INTO %s.obs_loads (table_name, file_name, status, started_at)"
			" VALUES (%s, %s, 'loading', now()) ON CONFLICT DO NOTHING;"
			"UPDATE %s.obs_loads SET %s WHERE %s",
			migration->schema, obs_sql_literal(load->table->name), obs_sql_literal(load->name),
			migration->schema, assignments, obs_ledger_condition(load));
}

/* Assignments that bring the two counts of what is loaded up to date. */
static char *
count_stretches(const ObsMigration *migration, const ObsLoad *load)
{
	return psprintf("(loaded, loaded_rows) = (SELECT coalesce(sum(records), 0),"
					" coalesce(sum(loaded_rows), 0) FROM %s.obs_stretches WHERE %s)",
					migration->schema, obs_ledger_condition(load));
}

void
obs_ledger_put_check(const ObsMigration *migration, const ObsLoad *load, const char *sha256,
					 int64 file_bytes)
{
	put_entry(
		migration, load,
		psprintf(
			"file_bytes = %lld, sha256 = %s, records = %lld, rejected = %lld,"
			" elsewhere = %lld, unclaimed = %lld, status = 'loading', problem = NULL,"
			" finished_at = NULL, definition = %s, file_stamp = %s, stretch_bytes = %lld, %s%s",
			(long long) file_bytes, obs_sql_literal(sha256),
			(long long) load->accepted + load->rejected + load->elsewhere + load->unclaimed,
			(long long) load->rejected, (long long) load->elsewhere, (long long) load->unclaimed,
			obs_sql_literal(load->table->definition), obs_sql_literal(load->stamp),
			(long long) load->stretch_bytes, count_stretches(migration, load),
			load->begun ? "" : ", started_at = now()"));
}

void
obs_ledger_put_failure(const ObsMigration *migration, const ObsLoad *load, const char *problem)
{
	int64 size = load->file && !load->file->program ? obs_file_size(load->file) : -1;

	put_entry(migration, load,
			  psprintf("status = 'failed', problem = %s, proven = %s,"
					   " finished_at = clock_timestamp(),"
					   " file_bytes = coalesce(file_bytes, nullif(%lld, -1)), %s",
					   obs_sql_literal(problem), load->proven ? "true" : "false", (long long) size,
					   count_stretches(migration, load)));
}

bool
obs_ledger_put_verified(const ObsMigration *migration, const ObsLoad *load)
{
	obs_sql("SELECT sum(records), sum(loaded_rows) FROM %s.obs_stretches WHERE %s",
			migration->schema, obs_ledger_condition(load));
	if (obs_sql_int(0, 0) != load->accepted || obs_sql_int(0, 1) != load->rows)
		return false;
	put_entry(migration, load,
			  psprintf("status = 'verified', proven = true, finished_at = clock_timestamp(), %s",
					   count_stretches(migration, load)));
	return true;
}

void
obs_ledger_forget(const ObsMigration *migration, ObsLoad *load)
{
	const char *condition = obs_ledger_condition(load);

	obs_sql("DELETE FROM %s.obs_loads WHERE %s; DELETE FROM %s.obs_stretches WHERE %s;"
			"DELETE FROM %s.obs_rejects WHERE %s",
			migration->schema, condition, migration->schema, condition, migration->schema,
			condition);
	*load = (ObsLoad){load->table, load->name, load->file, load->identity, load->stamp};
}

typedef struct Failure
{
	const ObsMigration *migration;
	List *loads;
	const char *problem;
} Failure;

static void
put_failures(void *argument)
{
	const Failure *failure = argument;
	ListCell *cell;

	foreach(cell, failure->loads)
	{
		((ObsLoad *) lfirst(cell))->failed = true;
		obs_ledger_put_failure(failure->migration, lfirst(cell), failure->problem);
	}
}

void
obs_load_fail(ObsMigration *migration, ObsLoad *load, const char *problem)
{
	obs_step(put_failures, &(Failure){migration, list_make1(load), problem});
	migration->failures =
		lappend(migration->failures,
				psprintf("Table \"%s\", file \"%s\": %s", load->table->name, load->name, problem));
}

void
obs_table_fail(ObsMigration *migration, ObsMigrationTable *table, const char *problem)
{
	Failure failure = {migration, NIL, problem};
	ListCell *cell;

	foreach(cell, table->loads)
		if (obs_load_is_due(lfirst(cell)))
			failure.loads = lappend(failure.loads, lfirst(cell));
	obs_step(put_failures, &failure);
	table->problem = problem;
	migration->failures =
		lappend(migration->failures, psprintf("Table \"%s\": %s", table->name, problem));
}
