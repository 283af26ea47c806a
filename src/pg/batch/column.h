/*
 * column.h
 *		One field decoded for a slice of the selected records, by the quickest means that it allows.
 */
#ifndef OBS_BATCH_COLUMN_H
#define OBS_BATCH_COLUMN_H

#include "pg/batch/selection.h"
#include "pg/kernel/ints.h"
#include "pg/kernel/strings.h"

/* So many rows, with their values, stay in the processor's first cache. */
#define OBS_SLICE_ROWS 64

typedef struct ObsColumn
{
	int place; /* in the row */
	int size;  /* the memory that one value needs */
	uint8 cells[OBS_SLICE_ROWS];
	Datum datums[OBS_SLICE_ROWS];

	const ObsField *field;
	ObsIntLoader *ints;
	ObsTextLoader *text;
} ObsColumn;

extern void obs_column_init(ObsColumn *column, const ObsField *field);

/* Fills cells and datums. Values go in "memory", which is aligned; returns where they end. */
extern char *obs_column_load(ObsColumn *column, ObsSelection *selection, int first, int count,
							 char *memory);

/* Decodes a field of "count" selected records with a loader, or gives their record numbers. */
extern void obs_load_ints(const ObsIntLoader *loader, ObsSelection *selection, int first, int count,
						  int64 *ints, uint8 *cells);
extern void obs_load_record_numbers(const ObsField *field, const ObsSelection *selection, int first,
									int count, int64 *ints, uint8 *cells);

#endif
