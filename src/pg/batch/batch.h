/*
 * batch.h
 *		A table's rows as batches of decoded columns, with its policy for bad records.
 *
 * This is what everything that reads many rows is built on. A consumer names its columns and their
 * forms, and then takes one batch after another:
 *
 *	 while ((batch = obs_batch_next(reader)) != NULL)
 *		 for (int row = 0; row < batch->count; row++)
 *			 if (!obs_batch_is_unsure(batch, row) || obs_batch_settle(reader, row))
 *				 ... use batch->columns[c].cells[row], and .ints[row] or .datums[row] ...
 *
 * The batch decoders leave a cell unsure if they cannot vouch for it. Settling a row decodes those
 * cells by the complete rules, which alone find faults. So a fault is raised no sooner than the
 * consumer reaches its row, and a consumer must settle the rows that it uses in order.
 */
#ifndef OBS_BATCH_BATCH_H
#define OBS_BATCH_BATCH_H

#include "pg/batch/column.h"
#include "pg/input/scanner.h"

typedef struct ObsBatchReader ObsBatchReader;

/* Consecutive rows of a selection. All of it is valid until the reader's next batch. */
typedef struct ObsColumnBatch
{
	int count;
	ObsColumn *columns; /* in the order in which they were added */

	bool any_unsure;
	uint8 unsure[OBS_BATCH_RECORDS]; /* each row's cells, ORed */

	ObsSelection *selection;
	int first; /* the position there of row 0 */
} ObsColumnBatch;

static inline bool
obs_batch_is_unsure(const ObsColumnBatch *batch, int row)
{
	return batch->unsure[row] & OBS_CELL_UNSURE;
}

/* How many rows from "row" on need no settling. */
static inline int
obs_batch_count_sure(const ObsColumnBatch *batch, int row)
{
	int end = batch->any_unsure ? row : batch->count;

	while (end < batch->count && !obs_batch_is_unsure(batch, end))
		end++;
	return end - row;
}

/* Drops rows that the consumer does not want, before their columns are decoded. */
typedef void (*ObsNarrower)(void *argument, ObsSelection *selection);

/*
 * A batch has at most "most_rows", which is a multiple of 8 up to OBS_BATCH_RECORDS, and fewer if
 * its values are wide. The reader lives in the current memory context.
 */
extern ObsBatchReader *obs_batch_reader_create(const ObsLayout *layout, ObsScanner *scanner,
											   int most_rows);

/*
 * Asks for one of layout->fields, before the first batch. Returns its index among a batch's
 * columns. Under on_error 'ignore' and 'set_null', the fields that nobody asks for are judged all
 * the same.
 */
extern int obs_batch_reader_add(ObsBatchReader *reader, const ObsField *field, ObsColumnForm form);

/* "narrow" may be NULL. It may leave garbage in the current memory context. */
extern void obs_batch_reader_narrow(ObsBatchReader *reader, ObsNarrower narrow, void *argument);

/*
 * For a reader that has no scanner: gives it the next records, whose rows obs_batch_next then
 * returns. So one reading of a file can serve several tables. Returns the new selection.
 */
extern const ObsSelection *obs_batch_reader_give(ObsBatchReader *reader,
												 const ObsRecordBatch *records);

/* NULL at the end. No batch is empty. */
extern const ObsColumnBatch *obs_batch_next(ObsBatchReader *reader);

/*
 * Decodes a row's unsure cells into the current memory context, and applies on_error to what is
 * bad. Raises the error, or returns whether the record is still a row.
 */
extern bool obs_batch_settle(ObsBatchReader *reader, int row);

/*
 * Instead of that, for a consumer with a policy of its own: gives the row's next problem, and makes
 * that cell NULL. False once the row is settled. *cursor starts at 0 for each row. After a fault of
 * the whole record, the cells mean nothing.
 */
extern bool obs_batch_next_problem(ObsBatchReader *reader, int row, int *cursor,
								   ObsProblem *problem);

/* The column of the problem that was just given, or -1 for a fault of the whole record. */
static inline int
obs_batch_problem_column(int cursor)
{
	return cursor == PG_INT32_MAX ? -1 : cursor - 2;
}

/* The index of a row's record among the selection's batch of records. */
static inline int
obs_batch_row_index(const ObsColumnBatch *batch, int row)
{
	return batch->selection->indexes[batch->first + row];
}

/* The prepared record that a row came from. It is valid until the next call. */
static inline const ObsRecord *
obs_batch_row_record(const ObsColumnBatch *batch, int row)
{
	return obs_selection_record(batch->selection, batch->first + row);
}

/* Begins another pass. A share is rewound apart from this, while no other process is reading. */
extern void obs_batch_reader_rewind(ObsBatchReader *reader);

/* Shares the records and the counts with other processes. NULL ends that, keeping the counts. */
extern void obs_batch_reader_share(ObsBatchReader *reader, ObsShare *share);

extern ObsCounts *obs_batch_reader_counts(ObsBatchReader *reader);

/* Gives the notices about rejected records and about a match that found nothing. */
extern void obs_batch_reader_report(ObsBatchReader *reader);

/* Closes the scanner, and frees the buffers ahead of the memory context. */
extern void obs_batch_reader_close(ObsBatchReader *reader);

#endif
