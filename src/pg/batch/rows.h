/*
 * rows.h
 *		Column batches as rows, for the executor, COPY and ANALYZE.
 */
#ifndef OBS_BATCH_ROWS_H
#define OBS_BATCH_ROWS_H

#include "nodes/bitmapset.h"

#include "pg/batch/batch.h"

typedef struct ObsRows ObsRows;

/*
 * "needed" holds indexes into layout->fields. A field's value goes to place field->column of the
 * row, so COPY may change that, and the field's type, first. It lives in the current memory
 * context.
 */
extern ObsRows *obs_rows_create(const ObsLayout *layout, ObsScanner *scanner,
								const Bitmapset *needed);

/* The reader underneath, to narrow, share and close. */
extern ObsBatchReader *obs_rows_reader(const ObsRows *rows);

/*
 * Sets the needed places of the row and no others; false at the end. The values are valid until the
 * next call, whatever memory context is current.
 */
extern bool obs_rows_next(ObsRows *rows, Datum *values, bool *isnull);

/* The number and offset of the record that the last row came from. */
extern void obs_rows_place(const ObsRows *rows, int64 *number, int64 *offset);

extern void obs_rows_rewind(ObsRows *rows);

/* Gives the reader's notices, and closes it. */
extern void obs_rows_end(ObsRows *rows);

#endif
