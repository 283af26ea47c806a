/*
 * admit.c
 *		Fails the loads that the ledger or the target rules out, before their records are read.
 *
 * A load that fails for a changed file or definition stays proven, since its rows are untouched. It
 * is verified again as soon as the cause is gone.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/migrate/admit.h"
#include "pg/migrate/ledger.h"
#include "pg/migrate/step.h"
#include "pg/migrate/target.h"
#include "pg/storage/digest.h"

#define RELOAD_HINT "Name the file in reload to load it again."

typedef struct Admission
{
	ObsMigration *migration;
	ObsMigrationTable *table;
	bool is_empty;
	List *with_stray_rows; /* new loads that the target has rows for already */
} Admission;

static bool
is_new(const ObsLoad *load)
{
	return obs_load_is_due(load) && !load->begun;
}

static void
find_stray_rows(Admission *admission)
{
	const ObsMigrationTable *table = admission->table;
	List *loads = NIL;
	ListCell *cell;

	foreach(cell, table->loads)
		if (is_new(lfirst(cell)))
			loads = lappend(loads, lfirst(cell));
	if (loads == NIL || admission->is_empty || table->file_column == NULL)
		return;

	uint64 count = obs_sql("SELECT DISTINCT %s::text COLLATE \"C\" FROM %s WHERE %s",
						   quote_identifier(table->file_column), table->target_name,
						   obs_migration_rows_condition(table, loads));
	MemoryContext caller = MemoryContextSwitchTo(admission->migration->context);

	for (uint64 i = 0; i < count; i++)
	{
		const char *name = obs_sql_text(i, 0);

		foreach(cell, loads)
			if (strcmp(((ObsLoad *) lfirst(cell))->name, name) == 0)
				admission->with_stray_rows = lappend(admission->with_stray_rows, lfirst(cell));
	}
	MemoryContextSwitchTo(caller);
}

static void
look_at_target(void *argument)
{
	Admission *admission = argument;
	ObsMigrationTable *table = admission->table;
	bool any_due = false;
	ListCell *cell;

	if (obs_is_ledger_name(table->name))
		ereport(ERROR, (errcode(ERRCODE_RESERVED_NAME),
						errmsg("its name is that of a table of the ledger"),
						errhint("Rename the foreign table.")));
	foreach(cell, table->loads)
	{
		ObsLoad *load = lfirst(cell);

		/* Such an entry only said that the table had no file. */
		if (load->file == NULL && !load->was_opened && !load->begun)
			obs_ledger_forget(admission->migration, load);
		any_due |= obs_load_is_due(load);
	}
	obs_migration_find_file_column(table);
	admission->is_empty = true;
	if (!OidIsValid(table->target))
		return;
	if (any_due)
		obs_migration_check_target(table);
	admission->is_empty = obs_sql("SELECT FROM %s LIMIT 1", table->target_name) == 0;
	find_stray_rows(admission);
}

/* So that the ledger shows that the table is missing, it gets an entry for what should be there. */
static void
fail_without_file(ObsMigration *migration, ObsMigrationTable *table, const char *problem)
{
	ObsLoad *load = palloc(sizeof(ObsLoad));

	*load = (ObsLoad){table, obs_file_label(table->options.filename ? table->options.filename
																	: table->options.program)};
	obs_load_fail(migration, load, problem);
}

/* False if the rows that the ledger tells of are not there. */
static bool
admit_earlier_rows(const Admission *admission)
{
	ObsMigrationTable *table = admission->table;
	bool is_gone = !OidIsValid(table->target);
	bool lost = false;
	ListCell *cell;

	foreach(cell, table->loads)
	{
		ObsLoad *load = lfirst(cell);

		if (is_gone ? !load->begun : !load->has_rows || !admission->is_empty)
			continue;
		load->proven = false;
		obs_load_fail(admission->migration, load,
					  psprintf("the target has been loaded, but is now %s. " RELOAD_HINT,
							   is_gone ? "gone" : "empty"));
		lost = true;
	}
	if (lost)
		obs_table_fail(admission->migration, table,
					   "nothing more is loaded while the target lacks earlier rows.");
	return !lost;
}

static void
admit_to_target_without_names(const Admission *admission)
{
	ObsMigrationTable *table = admission->table;
	int files = 0;
	ListCell *cell;

	foreach(cell, table->loads)
		files += is_new(lfirst(cell)) || ((ObsLoad *) lfirst(cell))->begun;
	foreach(cell, table->loads)
		if (is_new(lfirst(cell)) && (files > 1 || !admission->is_empty))
			obs_load_fail(admission->migration, lfirst(cell),
						  files > 1 ? "a target without the column file_name takes only one file."
									: "a target without the column file_name must start empty.");
}

static void
admit_load(const Admission *admission, ObsLoad *load)
{
	ObsMigration *migration = admission->migration;
	const char *definition = load->definition ? load->definition : "";

	if (load->file && load->begun && strcmp(definition, load->table->definition) != 0)
		obs_load_fail(migration, load,
					  "the table's definition has changed since the load. " RELOAD_HINT);
	else if (list_member_ptr(admission->with_stray_rows, load))
		obs_load_fail(migration, load,
					  "the target has rows of this file that the ledger does not know. Name the "
					  "file in reload to replace them.");
	else if (load->file == NULL && load->begun && !load->proven)
		obs_load_fail(migration, load,
					  "the file is gone, and its rows have not been verified. Put it back, or name "
					  "it in reload to delete them.");
	else if (load->file == NULL && load->has_entry && !load->begun)
		ereport(WARNING, (errmsg("file \"%s\" is gone, and was never loaded into \"%s\"",
								 load->name, load->table->name),
						  errhint("Name it in reload to remove its entry from obs_loads.")));
}

typedef struct Recognition
{
	const ObsMigration *migration;
	List *loads;
} Recognition;

/* The loads are proven, and nothing that their proof rested on has changed. */
static void
confirm_loads(void *argument)
{
	const Recognition *recognition = argument;
	ListCell *cell;

	foreach(cell, recognition->loads)
	{
		const ObsLoad *load = lfirst(cell);

		obs_sql("UPDATE %s.obs_loads SET status = 'verified', problem = NULL, file_stamp = %s"
				" WHERE %s",
				recognition->migration->schema, obs_sql_literal(load->stamp),
				obs_ledger_condition(load));
	}
}

void
obs_admit_table(ObsMigration *migration, ObsMigrationTable *table)
{
	Admission admission = {migration, table};
	const ErrorData *error = table->layout ? obs_step_try(look_at_target, &admission) : NULL;
	bool has_any = false;
	ListCell *cell;

	foreach(cell, table->loads)
	{
		const ObsLoad *load = lfirst(cell);

		has_any |= load->file || load->begun;
	}
	if (!has_any)
		fail_without_file(migration, table,
						  table->problem	  ? table->problem
						  : table->is_pattern ? "no file matches the pattern."
											  : "the file does not exist.");
	else if (error || table->layout == NULL)
		obs_table_fail(migration, table, error ? obs_error_text(error) : table->problem);
	if (!has_any || table->problem || !admit_earlier_rows(&admission))
		return;

	if (table->file_column == NULL)
		admit_to_target_without_names(&admission);
	foreach(cell, table->loads)
	{
		ObsLoad *load = lfirst(cell);

		if (!load->failed)
			admit_load(&admission, load);
		if (load->file == NULL && load->proven && !load->verified)
			obs_step(confirm_loads, &(Recognition){migration, list_make1(load)});
	}
}

static bool
stamp_is_same(const ObsLoad *load)
{
	return load->stamp && load->old_stamp && strcmp(load->stamp, load->old_stamp) == 0;
}

/* Raises an error if the content is not what it was. */
static void
recognize_file(void *argument)
{
	const char *sha256 = NULL;
	ListCell *cell;

	foreach(cell, (List *) argument)
	{
		const ObsLoad *load = lfirst(cell);
		ObsDigest digest;

		if (!load->begun || stamp_is_same(load))
			continue;
		if (sha256 == NULL)
		{
			(void) obs_digest_tap(&digest, load->file,
								  load->file->program ? NULL : obs_file_open(load->file),
								  load->table->options.compression);
			sha256 = obs_digest_finish(&digest);
		}
		obs_require_same_content(load, sha256);
	}
}

void
obs_require_same_content(const ObsLoad *load, const char *sha256)
{
	if (load->begun && (load->sha256 == NULL || strcmp(load->sha256, sha256) != 0))
		ereport(ERROR,
				(errcode(ERRCODE_DATA_EXCEPTION),
				 errmsg("the file has changed since it was loaded into \"%s\"", load->table->name),
				 errhint(RELOAD_HINT)));
}

void
obs_admit_file(ObsMigration *migration, List *loads)
{
	Recognition unconfirmed = {migration};
	List *wanted = NIL;
	bool any_due = false;
	bool any_doubt = false;
	ListCell *cell;

	foreach(cell, loads)
	{
		ObsLoad *load = lfirst(cell);

		if (!load->table->wanted || load->failed)
			continue;
		wanted = lappend(wanted, load);
		any_due |= obs_load_is_due(load);
		any_doubt |= load->begun && !stamp_is_same(load);
		if (load->proven && (!load->verified || (load->stamp && !stamp_is_same(load))))
			unconfirmed.loads = lappend(unconfirmed.loads, load);
	}

	/* If a load is due, the check compares the content as it reads it. */
	const ErrorData *error =
		any_doubt && (!any_due || unconfirmed.loads) ? obs_step_try(recognize_file, wanted) : NULL;

	foreach(cell, error ? wanted : NIL)
		obs_load_fail(migration, lfirst(cell), obs_error_text(error));
	if (error == NULL && unconfirmed.loads != NIL)
		obs_step(confirm_loads, &unconfirmed);
}
