/*
 * target.h
 *		The table that a replay changes: the columns that the journal fills, and what finds a row.
 */
#ifndef OBS_REPLAY_TARGET_H
#define OBS_REPLAY_TARGET_H

#include "utils/typcache.h"

#include "layout/layout.h"

typedef struct ObsTargetColumn
{
	const char *name;
	Oid typid;
	Oid collation;
	TypeCacheEntry *type;

	const ObsField *field;	  /* gives the target's type; NULL for rrn_column */
	const ObsField *declared; /* if the target's type is a float that may lose this one's digits */
	bool describes_entry;	  /* rather than the row: it is written, but never compared */
	bool seldom_set;		  /* part of the key, or an identity: UPDATE names it only if it must */
} ObsTargetColumn;

typedef struct ObsTarget
{
	Relation rel;
	List *tables; /* the OIDs of the table and its descendants */
	bool may_show_values;

	int ncolumns;
	ObsTargetColumn *columns;
	int nkeys;
	int *keys; /* indexes into columns */
	bool by_rrn;
	ObsType rrn_type;
} ObsTarget;

/*
 * Checks privileges and locks out other writers. "key" is a list of names; if it is NIL and
 * rrn_column is NULL, the primary key is used.
 */
extern ObsTarget *obs_target_open(Oid relid, const ObsLayout *journal, List *key,
								  const char *rrn_column);
extern void obs_target_close(ObsTarget *target);

/* The index of a column that the journal fills, or -1. */
extern int obs_target_find(const ObsTarget *target, const char *name);

#endif
