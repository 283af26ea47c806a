/*
 * groups.h
 *		Numbers the groups of a scan's rows, from 1 in the order in which they are met.
 *
 * Rows are in one group only if their keys are stored alike. Core's final aggregate joins the
 * groups that are equal in other ways, such as minus zero and zero, and shows the one that was met
 * first.
 */
#ifndef OBS_AGGREGATE_GROUPS_H
#define OBS_AGGREGATE_GROUPS_H

#include "pg/batch/column.h"

#define OBS_MOST_GROUP_KEYS 32

typedef struct ObsGroups ObsGroups;

/* "columns" are the indexes of the keys among a batch's. It lives in the current memory context. */
extern ObsGroups *obs_groups_create(const int *columns, int nkeys);

/* Gives each row its group, or 0 if it is not wanted. Returns how many groups there now are. */
extern uint32 obs_groups_find(ObsGroups *groups, const ObsColumn *columns, const uint8 *wanted,
							  int count, uint32 *numbers);

/* A numeric may be newly allocated. */
extern Datum obs_groups_key(const ObsGroups *groups, uint32 group, int key, bool *isnull);

#endif
