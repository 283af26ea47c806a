/*
 * prove.h
 *		The last phase: the targets are read back and compared with the files.
 */
#ifndef OBS_MIGRATE_PROVE_H
#define OBS_MIGRATE_PROVE_H

#include "pg/migrate/migration.h"

/* Each load that is due ends as verified or failed. */
extern void obs_prove_loads(ObsMigration *migration);

#endif
