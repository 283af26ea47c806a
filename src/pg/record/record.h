/*
 * record.h
 *		One record's bytes, with what has been worked out about them.
 *
 * This folder holds the complete rules for one record at a time:
 *
 *	 image.c	  what a journal entry's header says about its row image
 *	 locate.c	  where a field is, if it is there at all
 *	 placement.c  the counts and shifts that locate.c needs for a layout that is not flat
 *	 extent.c	  how long a record is, where that is for it to tell
 *	 judge.c	  whether the record is a row of the table, and whether it is sound as a whole
 *	 values.c	  the value of a column
 *	 problem.c	  the words for what is wrong
 *	 encoder.c	  the other direction, from a row to a record
 *
 * Values are allocated in the current memory context, and never point into the record.
 */
#ifndef OBS_RECORD_RECORD_H
#define OBS_RECORD_RECORD_H

#include "core/codec/status.h"
#include "core/journal/entry.h"
#include "pg/layout/layout.h"

/* For a count or a shift: some count is bad, so this cannot be known. */
#define OBS_UNKNOWN (-1)

/* For a count: it is NULL, or its field is not in this record. */
#define OBS_NO_COUNT (-2)

/*
 * One instance of an ObsRepeat in a record. A shift is the number of bytes by which a field lies
 * before its declared offset, because earlier arrays are not full.
 */
typedef struct ObsPlaced
{
	int count;
	int shift_before;
	int shift_after;
	struct ObsPlaced *inner; /* for each element in turn, one for each child of the repeat */
} ObsPlaced;

typedef struct ObsRecord
{
	const uint8 *data;
	int length;
	int64 number;		   /* from 1; 0 for a record that came from no file */
	int64 offset;		   /* in the file */
	const char *file_name; /* or NULL */

	/* These are set by obs_record_prepare. */
	ObsJournalEntry entry;
	ObsPlaced *placed; /* one for each child of the layout's root */

	/* For a field in an array, the element that is meant, from 0 in each dimension */
	int element[MAXDIM];

	/*
	 * For each of the layout's parent rules, its record or NULL. A scan sets this; otherwise it is
	 * NULL.
	 */
	const struct ObsRecord *const *parents;
	bool is_parent; /* it is such a record, and "placed" is by that rule's tree */

	/* The bytes are a writer's, and still at their declared offsets. */
	bool unshifted;
} ObsRecord;

/* The record that holds a field: this one or its parent. NULL if there is no such parent. */
static inline const ObsRecord *
obs_record_holder(const ObsRecord *record, const ObsField *field)
{
	if (field == NULL || field->parent_rule == NULL || record->is_parent)
		return record;
	return record->parents ? record->parents[field->parent_rule->index] : NULL;
}

typedef struct ObsProblem
{
	ObsStatus status;
	const ObsField *field; /* NULL for a fault of the whole record */
	int offset;			   /* of the bytes at fault, in the record that holds the field */
	int length;			   /* as far as the record has them */
} ObsProblem;

#endif
