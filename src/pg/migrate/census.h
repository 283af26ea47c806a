/*
 * census.h
 *		One reading of a file that says, for each table over it, what becomes of every record.
 */
#ifndef OBS_MIGRATE_CENSUS_H
#define OBS_MIGRATE_CENSUS_H

#include "pg/migrate/migration.h"

/* Past reject_limit, obs_rejects gets so many more records of a file, and the rest are counted. */
#define OBS_REJECTS_PAST_LIMIT 10000

typedef struct ObsCensus
{
	char *sha256;
	int64 file_bytes;
	int64 records;
	int64 refused; /* records that are unclaimed, or that some table of the call has rejected */
} ObsCensus;

/*
 * Within a step. "loads" are those of one file whose tables cut it into the same records, parents
 * first. Each gets its counts. Those that are due also get their stretches and rows in obs_rejects.
 */
extern ObsCensus obs_take_census(const ObsMigration *migration, List *loads);

#endif
