/*
 * target.h
 *		The table that a foreign table's rows go to. All of this is for use within a step.
 */
#ifndef OBS_MIGRATE_TARGET_H
#define OBS_MIGRATE_TARGET_H

#include "pg/migrate/migration.h"

/* Sets table->file_column, for the target that there is or that will be created. */
extern void obs_migration_find_file_column(ObsMigrationTable *table);

/* Raises an error unless the target is one that can be loaded and proved. */
extern void obs_migration_check_target(const ObsMigrationTable *table);

extern void obs_migration_create_target(const ObsMigration *migration, ObsMigrationTable *table);

/* An SQL condition for the target's rows that came from these ObsLoads of the table. */
extern char *obs_migration_rows_condition(const ObsMigrationTable *table, List *loads);

#endif
