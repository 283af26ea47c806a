/*
 * insert.h
 *		Puts rows into a table as the current user, with all that an INSERT would check.
 */
#ifndef OBS_MIGRATE_INSERT_H
#define OBS_MIGRATE_INSERT_H

#include "utils/relcache.h"

#include "pg/copy/feed.h"

/* Within a step. Returns how many rows the table has taken. */
extern uint64 obs_insert_rows(ObsFeed *feed, Relation target);

#endif
