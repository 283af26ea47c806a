/*
 * unfold.h
 *		Under rows_of, steps through the elements of one record after another.
 */
#ifndef OBS_BATCH_UNFOLD_H
#define OBS_BATCH_UNFOLD_H

#include "pg/record/record.h"

typedef struct ObsUnfolding
{
	/* The records of the batch that have rows in the table, by their indexes */
	int nrecords;
	uint8 indexes[OBS_BATCH_RECORDS];

	int current; /* among those */
	bool begun;	 /* "element" and "counts" are for the current record */
	int element[MAXDIM];
	int counts[MAXDIM];
} ObsUnfolding;

/*
 * Gives the next elements of the current record, at most "room" of them, in the order of their
 * bytes. Once it has none left, it goes on to the next record. The record's counts must be known to
 * be good.
 */
extern int obs_unfold_record(ObsUnfolding *unfolding, const ObsLayout *layout, ObsRecord *record,
							 int (*elements)[MAXDIM], int room);

#endif
