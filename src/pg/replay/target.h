/*
 * target.h
 *		The table that a replay changes: the columns that the journal fills, and what finds a row.
 */
#ifndef OBS_REPLAY_TARGET_H
#define OBS_REPLAY_TARGET_H

#include "utils/typcache.h"

#include "pg/layout/layout.h"

/* A member column says which member a row came from. These are the kinds. */
typedef enum ObsMemberPart
{
	OBS_MEMBER_NONE,
	OBS_MEMBER_CONSTANT,
	OBS_MEMBER_JOOBJ,
	OBS_MEMBER_JOLIB,
	OBS_MEMBER_JOMBR,
} ObsMemberPart;

typedef struct ObsTargetColumn
{
	const char *name;
	Oid typid;
	Oid collation;
	TypeCacheEntry *type;

	const ObsField *field; /* gives the target's type; NULL for rrn_column */

	bool describes_entry; /* a header field, say: it is written, but never compared */
	bool in_key;
	bool seldom_set; /* part of the key, or an identity: UPDATE names it only if it changes */

	ObsMemberPart member_part;

	/*
	 * A member column that neither "key" nor a unique index names. A snapshot may have left it
	 * NULL, so a row with NULL there counts as any member's.
	 */
	bool is_label;
} ObsTargetColumn;

typedef struct ObsTarget
{
	Relation rel;
	List *tables; /* the OIDs of the table and its descendants */
	bool may_show_values;

	int ncolumns;
	ObsTargetColumn *columns;
	int nkeys;
	int *keys; /* indexes into columns; rrn_column comes first */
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
