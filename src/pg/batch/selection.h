/*
 * selection.h
 *		The rows of a batch of records that are still wanted, made ready for the batch decoders.
 *
 * A selection begins as the records that are rows of the table. Filters then drop some, and the
 * rest close up. A "position" counts the selected rows from 0, and an "index" counts the batch's
 * records. Under rows_of a record has many rows, so one batch can fill the selection many times.
 *
 * A batch decoder reads a field at its declared offset from a list of addresses. For a field with a
 * fixed place those are the records. For one that has moved, they are the records less the shift,
 * which fields that move alike have in common; such a list is called an anchor. What the decoder
 * cannot see, such as a record that is too short or a null indicator, is put right afterwards.
 */
#ifndef OBS_BATCH_SELECTION_H
#define OBS_BATCH_SELECTION_H

#include "pg/input/input.h"

/* What a batch decoder cannot see for itself about a record */
typedef enum ObsShape
{
	OBS_SHAPE_PLAIN,
	OBS_SHAPE_NO_IMAGE,
	OBS_SHAPE_PARTIAL_IMAGE, /* cut, or with null indicators to look at */
	OBS_SHAPE_FAULTY,		 /* obs_record_check has something to say */
} ObsShape;

typedef struct ObsSelection
{
	/* By position */
	int count;
	uint8 indexes[OBS_BATCH_RECORDS];
	const uint8 *records[OBS_BATCH_RECORDS];

	int (*elements)[MAXDIM]; /* under rows_of, else NULL */

	/* By index */
	int records_selected;
	const ObsRecordBatch *batch;
	bool all_plain;
	bool any_faulty;
	uint8 shapes[OBS_BATCH_RECORDS]; /* ObsShapes */

	/* The rest is private. */
	const ObsLayout *layout;
	bool need_image;
	int image_fields;			 /* the highest field_number */
	MemoryContext batch_context; /* for the placements of this batch's records */
	bool is_prepared[OBS_BATCH_RECORDS];
	ObsRecord *prepared;
	struct ObsUnfolding *unfolding; /* under rows_of */
	struct ObsAnchor **anchors;		/* for each field of the layout, once it has been asked for */
	uint64 version;					/* changes whenever the positions do */
	const uint8 *zeros;				/* stands in for a record that lacks a field */
	const uint8 *substitutes[OBS_BATCH_RECORDS];
} ObsSelection;

StaticAssertDecl(OBS_BATCH_RECORDS <= PG_UINT8_MAX + 1, "an index fits a byte");

/* It lives in the current memory context. Without "need_image", row images are not judged. */
extern ObsSelection *obs_selection_create(const ObsLayout *layout, bool need_image);

/* Selects the rows of the table in a batch. */
extern void obs_selection_start(ObsSelection *selection, const ObsRecordBatch *batch);

/* Under rows_of, selects the next rows of the same batch. False if there are no more. */
extern bool obs_selection_refill(ObsSelection *selection);

/* The indexes of the "records_selected" records that are the table's, until a row is dropped. */
extern const uint8 *obs_selection_claimed(const ObsSelection *selection);

/* True if some row is a child that has no parent. */
extern bool obs_selection_has_orphan(const ObsSelection *selection);

/* Drops the rows for which "keep" is 0; it must be 1 for the others. */
extern void obs_selection_keep(ObsSelection *selection, uint8 keep[OBS_BATCH_RECORDS]);

/* The prepared record of a row, for the complete rules. It is valid until the next call. */
extern const ObsRecord *obs_selection_record(ObsSelection *selection, int position);

static inline bool
obs_selection_is_faulty(const ObsSelection *selection, int position)
{
	return selection->shapes[selection->indexes[position]] == OBS_SHAPE_FAULTY;
}

/* What to give a batch decoder of "field" for "count" rows from position "first" on. */
extern const uint8 *const *obs_selection_addresses(ObsSelection *selection, const ObsField *field,
												   int first, int count);

/* True if every row has the field, so that the decoder's cells need no correction. */
extern bool obs_selection_all_have(ObsSelection *selection, const ObsField *field);

/* Corrects the cells that the decoder gave for those rows, by what it could not see. */
extern void obs_selection_correct(ObsSelection *selection, const ObsField *field, int first,
								  int count, uint8 *cells);

#endif
