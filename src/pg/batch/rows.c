/*
 * rows.c
 *		Column batches as rows.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/batch/rows.h"

/* So many rows, with their values, stay in the processor's first cache. */
#define BATCH_ROWS 64

/* What the loop over a row needs of a column, close together */
typedef struct Source
{
	const Datum *datums;
	const uint8 *cells;
	int place;
} Source;

struct ObsRows
{
	int next_row;
	int count;
	const ObsColumnBatch *batch;
	int nsources;
	Source *sources;

	ObsBatchReader *reader;
	MemoryContext row_context; /* for the values of a settled row */
};

ObsRows *
obs_rows_create(const ObsLayout *layout, ObsScanner *scanner, const Bitmapset *needed)
{
	ObsRows *rows = palloc0(sizeof(ObsRows));

	rows->reader = obs_batch_reader_create(layout, scanner, BATCH_ROWS);
	rows->sources = palloc(bms_num_members(needed) * sizeof(Source));
	rows->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw row", ALLOCSET_SMALL_MINSIZE,
							  ALLOCSET_SMALL_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);
	for (int i = -1; (i = bms_next_member(needed, i)) >= 0; rows->nsources++)
		(void) obs_batch_reader_add(rows->reader, &layout->fields[i], OBS_AS_DATUMS);
	return rows;
}

ObsBatchReader *
obs_rows_reader(const ObsRows *rows)
{
	return rows->reader;
}

static pg_noinline bool
take_batch(ObsRows *rows)
{
	bool is_first = rows->batch == NULL;
	const ObsColumnBatch *batch = rows->batch = obs_batch_next(rows->reader);

	rows->next_row = 0;
	rows->count = batch ? batch->count : 0;
	if (batch == NULL)
		MemoryContextReset(rows->row_context);

	/* The columns stay where they are for the whole of a pass. */
	for (int i = 0; batch && is_first && i < rows->nsources; i++)
		rows->sources[i] = (Source){batch->columns[i].datums, batch->columns[i].cells,
									batch->columns[i].field->column};
	return batch != NULL;
}

static pg_noinline bool
settle_row(ObsRows *rows, int row)
{
	MemoryContextReset(rows->row_context);

	MemoryContext caller = MemoryContextSwitchTo(rows->row_context);
	bool kept = obs_batch_settle(rows->reader, row);

	MemoryContextSwitchTo(caller);
	return kept;
}

bool
obs_rows_next(ObsRows *rows, Datum *values, bool *isnull)
{
	int row;

	do
	{
		if (unlikely(rows->next_row == rows->count) && !take_batch(rows))
			return false;
		row = rows->next_row++;
	} while (unlikely(obs_batch_is_unsure(rows->batch, row)) && !settle_row(rows, row));

	const Source *end = rows->sources + rows->nsources;

	for (const Source *source = rows->sources; source < end; source++)
	{
		int place = source->place;

		values[place] = source->datums[row];
		isnull[place] = source->cells[row] & OBS_CELL_NULL;
	}
	return true;
}

void
obs_rows_place(const ObsRows *rows, int64 *number, int64 *offset)
{
	const ObsFrames *frames = &rows->batch->selection->batch->frames;
	int index = obs_batch_row_index(rows->batch, rows->next_row - 1);

	*number = frames->first_number + index;
	*offset = frames->offset[index];
}

void
obs_rows_rewind(ObsRows *rows)
{
	rows->batch = NULL;
	rows->next_row = rows->count = 0;
	obs_batch_reader_rewind(rows->reader);
}

void
obs_rows_end(ObsRows *rows)
{
	obs_batch_reader_close(rows->reader);
	obs_batch_reader_report(rows->reader);
}
