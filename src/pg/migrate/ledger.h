/*
 * ledger.h
 *		The tables that obs_migrate keeps in the target schema. They are a stored format.
 *
 * obs_loads and obs_rejects are for the user. obs_stretches has a row for each stretch that has
 * been loaded, and obs_tables one for each target that was created here.
 */
#ifndef OBS_MIGRATE_LEDGER_H
#define OBS_MIGRATE_LEDGER_H

#include "pg/migrate/migration.h"

extern bool obs_is_ledger_name(const char *name);

/* Creates the tables that are missing, and tells each load what obs_loads says of it. */
extern void obs_ledger_open(ObsMigration *migration);

/* Ends a load, in a step of its own. The call will list the problem. */
extern void obs_load_fail(ObsMigration *migration, ObsLoad *load, const char *problem);

/* The same for each load of a table that is due, with one line in the call's error. */
extern void obs_table_fail(ObsMigration *migration, ObsMigrationTable *table, const char *problem);

/* The rest is for use within a step. */

/* An SQL condition for the load's rows in any table of the ledger. */
extern char *obs_ledger_condition(const ObsLoad *load);

/* Records what the check has found, with the status "loading". */
extern void obs_ledger_put_check(const ObsMigration *migration, const ObsLoad *load,
								 const char *sha256, int64 file_bytes);

extern void obs_ledger_put_failure(const ObsMigration *migration, const ObsLoad *load,
								   const char *problem);

/* False, and nothing is changed, if the stretches do not add up to what the check has found. */
extern bool obs_ledger_put_verified(const ObsMigration *migration, const ObsLoad *load);

/* Deletes all that the ledger has on a load, and makes it a new one. */
extern void obs_ledger_forget(const ObsMigration *migration, ObsLoad *load);

#endif
