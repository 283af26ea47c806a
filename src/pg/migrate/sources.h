/*
 * sources.h
 *		The tables of a migration, their files, and the order in which they are loaded.
 */
#ifndef OBS_MIGRATE_SOURCES_H
#define OBS_MIGRATE_SOURCES_H

#include "pg/migrate/migration.h"

/* Fills migration->tables. "names" is NULL for all; one that is no such table is an error. */
extern void obs_find_sources(ObsMigration *migration, List *const *names);

/* The loads whose files are there, as a List with a List for each file, parents first in it. */
extern List *obs_loads_by_file(const ObsMigration *migration);

/* Within a step: a hash of all in a table's definition that decides its rows and values. */
extern char *obs_definition_hash(Oid relid);

/* The column that has the source file_name, or NULL. A program's output has no name. */
extern const ObsField *obs_file_name_field(const ObsLayout *layout);

#endif
