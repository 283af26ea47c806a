/*
 * keys.h
 *		The primary and foreign keys of the targets that obs_migrate has created.
 */
#ifndef OBS_MIGRATE_KEYS_H
#define OBS_MIGRATE_KEYS_H

#include "pg/migrate/migration.h"

/* Adds those that are still missing, or fails the table. Parents must come first. */
extern void obs_add_keys(ObsMigration *migration, ObsMigrationTable *table);

#endif
