/*
 * target.h
 *		The table that a replay changes: the columns that the journal fills, and what finds a row.
 */
#ifndef OBS_REPLAY_TARGET_H
#define OBS_REPLAY_TARGET_H

#include "utils/typcache.h"

#include "pg/record/single.h"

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
	AttrNumber attnum;
	Oid typid;
	Oid collation;
	TypeCacheEntry *type;

	const ObsField *field; /* gives the target's type; NULL for rrn_column */
	ObsSingleDecoder decoder;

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

typedef struct ObsRowCounts
{
	int64 inserted;
	int64 updated;
	int64 deleted;
} ObsRowCounts;

/* A table as one journal table sees it. Several of these may have the same "rel". */
typedef struct ObsTarget
{
	const ObsLayout *journal;
	Relation rel;
	List *tables; /* the OIDs of the table and its descendants */
	bool may_show_values;

	int ncolumns;
	ObsTargetColumn *columns;
	int nkeys;
	int *keys; /* indexes into columns; rrn_column comes first */
	bool by_rrn;
	ObsType rrn_type;
	List *left_out; /* the names of the image columns that it does not take */

	/* The state of the replay */
	ObsRowCounts counts;
	bool is_shared; /* another ObsTarget has the same table */
	int group;		/* all the edits of one group are made before those of the next */
	struct ObsMembers *members;
	struct ObsTies *ties;
	struct ObsWriter *writer;
	struct ObsPostponed *postponed; /* NULL if all its foreign keys act at once */
	int64 joined;
} ObsTarget;

/*
 * Checks privileges and locks out other writers. "key" is a list of names; if it is NIL and
 * rrn_column is NULL, the primary key is used.
 */
extern ObsTarget *obs_target_open(Oid relid, const ObsLayout *journal, List *key,
								  const char *rrn_column);

/*
 * The same for obs_journal_sync, where the journal table's option key, or else the primary key,
 * finds the rows. Only the member columns in either of those tell members apart.
 */
extern ObsTarget *obs_target_open_for_library(Oid relid, const ObsLayout *journal);
extern void obs_target_close(ObsTarget *target);

/* The names in a journal table's option key. There, rrn need not be a column. */
extern List *obs_journal_key_names(const ObsLayout *journal);

/* True of a name in a key that stands for the relative record number. */
extern bool obs_is_rrn_key(const ObsLayout *journal, const char *name);

/* The index of a column that the journal fills, or -1. */
extern int obs_target_find(const ObsTarget *target, const char *name);

#endif
