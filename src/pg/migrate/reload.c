/*
 * reload.c
 *		Forgets the files that are to be loaded again.
 */
#include "postgres.h"

#include "pg/migrate/ledger.h"
#include "pg/migrate/reload.h"
#include "pg/migrate/step.h"
#include "pg/migrate/target.h"

typedef struct Reload
{
	ObsMigration *migration;
	List *names;
	bool *found; /* for each name */
} Reload;

static List *
named_loads(const Reload *reload, const ObsMigrationTable *table)
{
	List *loads = NIL;
	ListCell *cell;
	ListCell *name;

	foreach(cell, table->loads)
		foreach(name, reload->names)
			if (strcmp(((ObsLoad *) lfirst(cell))->name, lfirst(name)) == 0)
			{
				reload->found[foreach_current_index(name)] = true;
				loads = list_append_unique_ptr(loads, lfirst(cell));
			}
	return loads;
}

/* Without a column for the file, the rows are ours only if the ledger says that we began. */
static void
delete_rows(ObsMigrationTable *table, List *loads)
{
	bool begun = false;
	ListCell *cell;

	foreach(cell, loads)
	{
		const ObsLoad *load = lfirst(cell);

		begun |= load->begun;
		if (load->file == NULL && load->proven && table->is_pattern)
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
							errmsg("file \"%s\" cannot be reloaded, since it is gone", load->name),
							errdetail("Its rows in %s are verified, and have been kept.",
									  table->target_name)));
	}
	if (!OidIsValid(table->target))
		return;
	obs_migration_find_file_column(table);
	if (begun || table->file_column)
		obs_sql("DELETE FROM %s WHERE %s", table->target_name,
				obs_migration_rows_condition(table, loads));
}

static bool
has_any_file(const ObsMigrationTable *table)
{
	ListCell *cell;

	foreach(cell, table->loads)
		if (((ObsLoad *) lfirst(cell))->file)
			return true;
	return false;
}

static void
forget_files(void *argument)
{
	const Reload *reload = argument;
	const ObsMigration *migration = reload->migration;
	ListCell *cell;

	/* Children go first, for the sake of their foreign keys. */
	for (int i = list_length(migration->tables) - 1; i >= 0; i--)
	{
		ObsMigrationTable *table = list_nth(migration->tables, i);
		List *loads = table->wanted ? named_loads(reload, table) : NIL;

		if (loads == NIL)
			continue;
		if (table->layout == NULL || (!table->is_pattern && !has_any_file(table)))
			ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
							errmsg("table \"%s\" cannot be reloaded: %s", table->name,
								   table->layout ? "its file is gone" : table->problem)));
		delete_rows(table, loads);
		foreach(cell, loads)
			obs_ledger_forget(migration, lfirst(cell));
	}

	foreach(cell, reload->names)
	{
		const char *name = obs_sql_literal(lfirst(cell));

		if (!reload->found[foreach_current_index(cell)])
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_FILE),
					 errmsg("\"%s\" in reload is no file of these tables", (char *) lfirst(cell)),
					 errhint("Name each file as obs_loads.file_name does.")));
		obs_sql("DELETE FROM %s.obs_rejects WHERE table_name IS NULL AND file_name = %s"
				" AND NOT EXISTS (SELECT FROM %s.obs_loads WHERE file_name = %s)",
				migration->schema, name, migration->schema, name);
	}
}

void
obs_reload_files(ObsMigration *migration, List *names)
{
	if (names != NIL)
		obs_step(forget_files,
				 &(Reload){migration, names, palloc0(list_length(names) * sizeof(bool))});
}
