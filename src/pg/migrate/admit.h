/*
 * admit.h
 *		Fails the loads that the ledger or the target rules out, before their records are read.
 */
#ifndef OBS_MIGRATE_ADMIT_H
#define OBS_MIGRATE_ADMIT_H

#include "pg/migrate/migration.h"

extern void obs_admit_table(ObsMigration *migration, ObsMigrationTable *table);

/* "loads" are all those of one file. They fail if it has changed since one of them began. */
extern void obs_admit_file(ObsMigration *migration, List *loads);

/* Raises an error if the load has begun with other content than this. */
extern void obs_require_same_content(const ObsLoad *load, const char *sha256);

#endif
