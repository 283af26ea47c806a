/*
 * column.h
 *		One field decoded for consecutive rows of a selection, by the quickest means that it allows.
 */
#ifndef OBS_BATCH_COLUMN_H
#define OBS_BATCH_COLUMN_H

#include "pg/batch/selection.h"
#include "pg/kernel/cells.h"

/* What a consumer wants of a column */
typedef enum ObsColumnForm
{
	OBS_AS_DATUMS,

	/*
	 * Integers, dates, times and booleans as their values, and a numeric as its value times ten to
	 * the field's "decimals". A field that has no such decoder comes as Datums all the same.
	 */
	OBS_AS_INTS,

	/* As OBS_AS_INTS, and short text also has codes for as long as it has few different values. */
	OBS_AS_KEYS,

	/* No values: the cells only tell the unsure ones from the rest. */
	OBS_AS_VERDICTS,
} ObsColumnForm;

typedef struct ObsColumn
{
	const ObsField *field;
	ObsColumnForm form; /* what it really has */

	/* By row. "ints" is NULL unless the form is OBS_AS_INTS. */
	uint8 *cells;
	Datum *datums;
	int64 *ints;

	/* NULL, or those of pg/kernel/memo.h, which hold for a pass. A row that has none has 0. */
	uint16 *codes;

	/* The rest is private. */
	int size; /* the memory that one value needs */
	struct ObsIntLoader *int_loader;
	struct ObsTextLoader *text_loader;
	struct ObsMemo *memo;

	/* The memory that the text loader has filled for this batch */
	const char *loaded;
	Size loaded_size;

	/* For the source file_name: the last name, and what it gave */
	const char *file_name;
	Datum file_name_datum;
	uint8 file_name_cell;
} ObsColumn;

/* True if a row's text has a header of four bytes, and 32 bytes after its end may be read. */
static inline bool
obs_column_has_slack(const ObsColumn *column, int row)
{
	return column->datums[row] - PointerGetDatum(column->loaded) < column->loaded_size;
}

/* Makes a column with room for so many rows, in the current memory context. */
extern void obs_column_init(ObsColumn *column, const ObsField *field, ObsColumnForm form, int rows);

/*
 * Decodes "count" rows from position "first" on. Values go in "memory", which is aligned and has
 * column->size bytes for each row. Returns where they end.
 */
extern char *obs_column_load(ObsColumn *column, ObsSelection *selection, int first, int count,
							 char *memory);

/* Stores what the complete rules have given for an unsure cell. */
extern void obs_column_set(ObsColumn *column, int row, Datum datum, bool isnull);

/* The Datum of a cell that has a value. In the form OBS_AS_INTS, a numeric is newly allocated. */
extern Datum obs_column_datum(const ObsColumn *column, int row);

#endif
