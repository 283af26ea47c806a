/*
 * sync_targets.h
 *		Finds, creates and opens the targets of a library's journal tables.
 */
#ifndef OBS_REPLAY_SYNC_TARGETS_H
#define OBS_REPLAY_SYNC_TARGETS_H

#include "pg/replay/change.h"

/*
 * Sets each table's target. Returns the OIDs of those that were created. Use it within SPI_connect.
 */
extern List *obs_open_library_targets(List *tables, Oid schema, bool create_missing);

#endif
