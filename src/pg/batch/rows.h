/*
 * rows.h
 *		Records as rows, decoded a batch at a time, with the table's policy for bad ones.
 */
#ifndef OBS_BATCH_ROWS_H
#define OBS_BATCH_ROWS_H

#include "nodes/bitmapset.h"

#include "pg/filter/filter.h"
#include "pg/input/scanner.h"

typedef struct ObsReader ObsReader;

/*
 * "needed" holds indexes into layout->fields; under ignore and set_null the others are judged all
 * the same. A field's value goes to place field->column of the row, so COPY may change that, and
 * the field's type, first. The reader lives in the current memory context.
 */
extern ObsReader *obs_reader_create(const ObsLayout *layout, ObsScanner *records,
									const Bitmapset *needed);

/*
 * Sets the needed places of the row and no others; false at the end. The values are valid until the
 * next call, whatever memory context is current.
 */
extern bool obs_reader_next(ObsReader *reader, Datum *values, bool *isnull);

/*
 * The table's on_error policy for a bad field or record. Raises the error, or returns whether the
 * record is still a row, with NULL for the field. "first" is false for a record's later problems.
 */
extern bool obs_reader_reject(ObsReader *reader, const ObsRecord *record, const ObsProblem *problem,
							  bool first);

extern void obs_reader_reject_record(ObsReader *reader, const ObsRecord *record,
									 const ObsProblem *problem);

/* Where the last row came from. Only its number, offset and file_name are set. */
extern void obs_reader_position(const ObsReader *reader, ObsRecord *record);

/* Discards records that are sure to fail one of these ObsFilters. Only under on_error 'stop'. */
extern void obs_reader_filter(ObsReader *reader, List *tests);

/* Begins another pass. A share is rewound apart from this, while no other process is reading. */
extern void obs_reader_rewind(ObsReader *reader);

/* Shares the records and the counts with other processes. NULL ends that, keeping the counts. */
extern void obs_reader_share(ObsReader *reader, ObsShare *share);

extern ObsCounts *obs_reader_counts(ObsReader *reader);

/* Gives the notice about rejected records, and closes the records. */
extern void obs_reader_end(ObsReader *reader);

#endif
