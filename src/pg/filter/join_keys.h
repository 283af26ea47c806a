/*
 * join_keys.h
 *		The keys in a hash join's table, by which the scan on its other side can discard records.
 */
#ifndef OBS_FILTER_JOIN_KEYS_H
#define OBS_FILTER_JOIN_KEYS_H

#include "nodes/execnodes.h"

#include "pg/batch/column.h"

typedef struct ObsJoinKeys
{
	const ObsField *field;
	HashJoinState *join; /* it gives nothing for a row of the scan that has no match */
	AttrNumber inner_column;
	Oid inner_type;

	/* For this pass. A bit for the hash of each key, or NULL until the join has built its table. */
	uint64 *bits;
	int shift;
	bool is_useless;
	int64 seen;
	int64 discarded;
} ObsJoinKeys;

/* NULL unless the join's condition is an equality of the field with a column of its inner side. */
extern ObsJoinKeys *obs_join_keys_create(HashJoinState *join, const OpExpr *condition,
										 const ObsField *field);

extern void obs_join_keys_begin_pass(ObsJoinKeys *keys);

/* True if the keys are known, and worth testing. Their bits go into "memory". */
extern bool obs_join_keys_are_ready(ObsJoinKeys *keys, MemoryContext memory);

/* Sets keep[i] to 0 for rows that are sure to have no match. An unsure cell counts as NULL. */
extern void obs_join_keys_test(ObsJoinKeys *keys, const ObsColumn *column, int count, uint8 *keep);

#endif
