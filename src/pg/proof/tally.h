/*
 * tally.h
 *		Counts, totals and digests of one side's rows, in constant memory.
 *
 * A digest is the sum of the values' hashes, modulo 2^64. It does not depend on their order, and
 * the digests of parts add up to that of the whole. A row's hash covers its columns in order, so
 * the digest of the rows also sees values that have changed places.
 */
#ifndef OBS_PROOF_TALLY_H
#define OBS_PROOF_TALLY_H

#include "pg/batch/batch.h"
#include "pg/proof/sides.h"

typedef struct ObsColumnTally
{
	const ObsSharedColumn *column;
	const ObsHasher *hasher;
	bool in_row; /* both sides have it, so it is part of the row's hash */
	int64 count; /* of values that are not NULL */
	uint64 digest;
	ObsSum *total; /* NULL if none is kept */
} ObsColumnTally;

typedef struct ObsTally
{
	int64 rows;
	uint64 digest;
	int ncolumns;
	ObsColumnTally columns[FLEXIBLE_ARRAY_MEMBER];
} ObsTally;

/* For ObsSharedColumns that this side has. It lives in the current memory context. */
extern ObsTally *obs_tally_create(List *columns, int side, bool with_totals);

/* An ObsRowVisitor, for a row that begins with the tally's columns. */
extern void obs_tally_add_row(void *argument, TupleTableSlot *row);

/* Adds all the rows of a new reader, which has not been asked for any column. */
extern void obs_tally_add_reader(ObsTally *tally, const ObsLayout *layout, ObsBatchReader *reader);

#endif
