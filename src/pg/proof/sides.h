/*
 * sides.h
 *		The two tables or views of a comparison: the columns that they share, and their rows.
 */
#ifndef OBS_PROOF_SIDES_H
#define OBS_PROOF_SIDES_H

#include "executor/tuptable.h"

#include "pg/layout/layout.h"
#include "pg/proof/hasher.h"

#define OBS_SOURCE 0
#define OBS_TARGET 1

typedef struct ObsSide
{
	Oid relid;
	const char *sql_name;
	TupleDesc columns;
	const ObsLayout *layout; /* NULL unless it is a table of this wrapper */
} ObsSide;

typedef struct ObsSharedColumn
{
	const char *name;
	Oid types[2]; /* the target's is invalid if it lacks the column */
	ObsEquality equality;
	ObsHasher *hashers[2];
} ObsSharedColumn;

/* Locks the relation. It checks no privilege: reading the rows does. */
extern ObsSide obs_side_open(Oid relid);

extern bool obs_side_has_column(const ObsSide *side, const char *name);

/* The names in the source's option key, or else those of the target's primary key. */
extern List *obs_sides_default_key(const ObsSide sides[2]);

/*
 * An ObsSharedColumn for each column of the source, in its order. A column that tells where a
 * record was, and not what it holds, is left out unless it is among the names in "key".
 */
extern List *obs_sides_columns(const ObsSide sides[2], List *key);

/* The same for one column of the source, whatever it holds. */
extern ObsSharedColumn *obs_sides_column(const ObsSide sides[2], const char *name);

/* True of record_number, record_offset, parent_record and file_name, by any name. */
extern bool obs_field_is_locator(const ObsField *field);

/* It may leave garbage in the current memory context. All the slot's values are there. */
typedef void (*ObsRowVisitor)(void *argument, TupleTableSlot *row);

/*
 * Selects the ObsSharedColumns under the active snapshot, with the user's rights and row security.
 * "more" is SQL for another output column, and "condition" for WHERE; either may be NULL.
 */
extern void obs_side_visit(const ObsSide *side, List *columns, const char *more,
						   const char *condition, ObsRowVisitor visit, void *argument);

#endif
