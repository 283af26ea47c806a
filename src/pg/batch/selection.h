/*
 * selection.h
 *		The records of a batch that are still in the running, made ready for the batch decoders.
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
	const ObsLayout *layout;
	bool need_image;
	int image_fields;	/* the highest field_number */
	const uint8 *zeros; /* stands in for a record that is too short for a field */

	const ObsRecordBatch *batch;
	bool all_plain;
	bool any_faulty;
	uint8 shapes[OBS_BATCH_RECORDS]; /* ObsShapes, by index in the batch */

	int count;
	uint8 indexes[OBS_BATCH_RECORDS];
	const uint8 *records[OBS_BATCH_RECORDS];
	const uint8 *substitutes[OBS_BATCH_RECORDS];
} ObsSelection;

extern ObsSelection *obs_selection_create(const ObsLayout *layout, bool need_image);

/* Selects the rows of the table in a batch. May leave garbage in the current memory context. */
extern void obs_selection_start(ObsSelection *selection, const ObsRecordBatch *batch);

/* Drops the records for which "keep" is 0; it must be 1 for the others. */
extern void obs_selection_keep(ObsSelection *selection, uint8 keep[OBS_BATCH_RECORDS]);

/* What to give a batch decoder of "field" for "count" selected records from "first" on. */
extern const uint8 *const *obs_selection_records(ObsSelection *selection, const ObsField *field,
												 int first, int count);

/* Corrects the cells that it gave for them, by what it could not see. */
extern void obs_selection_correct(const ObsSelection *selection, const ObsField *field, int first,
								  int count, uint8 *cells);

#endif
