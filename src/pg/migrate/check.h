/*
 * check.h
 *		The first phase for a file: its census, and the decision whether it is loaded at all.
 */
#ifndef OBS_MIGRATE_CHECK_H
#define OBS_MIGRATE_CHECK_H

#include "pg/migrate/migration.h"

/* "loads" are all those of one file, parents first. Each that is due is then checked or failed. */
extern void obs_check_file(ObsMigration *migration, List *loads);

#endif
