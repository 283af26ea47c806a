/*
 * reload.h
 *		Forgets the files that are to be loaded again.
 */
#ifndef OBS_MIGRATE_RELOAD_H
#define OBS_MIGRATE_RELOAD_H

#include "pg/migrate/migration.h"

/* Deletes their rows, rejects and entries in one transaction. Any error ends the call. */
extern void obs_reload_files(ObsMigration *migration, List *names);

#endif
