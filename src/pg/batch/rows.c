/*
 * rows.c
 *		Records as rows, decoded a batch at a time, with the table's policy for bad ones.
 *
 * A batch of records is narrowed to a selection, by match and the early filter. A slice of that is
 * decoded a column at a time. Rows are then handed out one by one, and only at that point are their
 * unsure cells decoded by the complete rules, so a fault is raised no sooner than its row is due.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/batch/column.h"
#include "pg/batch/rows.h"
#include "pg/record/problem.h"

/* A slice has fewer rows if their values could need more than this. */
#define SLICE_MEMORY (512 * 1024)

struct ObsReader
{
	/* The slice, which ends at selected record number "decoded" */
	int next_row;
	int nrows;
	int decoded;
	uint8 unsure[OBS_SLICE_ROWS]; /* each row's cells, ORed */

	/* Made for each pass, so that a finished partition holds no memory */
	MemoryContext pass_context;
	MemoryContext row_context;
	ObsSelection *selection;
	ObsColumn *columns; /* the needed ones, then those that are only judged */
	char *memory;
	int slice_rows;

	MemoryContext context;
	const ObsLayout *layout;
	ObsScanner *records;
	const ObsField **fields; /* of the columns */
	int nneeded;
	int ncolumns;
	bool need_image;
	List *tests;

	ObsCounts own_counts;
	ObsCounts *counts;
	bool finished_pass;
	uint64 most_rejected; /* in one of the earlier passes */
};

static void
add_field(ObsReader *reader, const ObsField *field)
{
	reader->fields[reader->ncolumns++] = field;
	if (field->origin == OBS_FROM_IMAGE || field->origin == OBS_FROM_OMITTED_COLUMNS)
		reader->need_image = true;
}

ObsReader *
obs_reader_create(const ObsLayout *layout, ObsScanner *records, const Bitmapset *needed)
{
	ObsReader *reader = palloc0(sizeof(ObsReader));

	reader->context = CurrentMemoryContext;
	reader->layout = layout;
	reader->records = records;
	reader->fields = palloc(layout->nfields * sizeof(ObsField *));
	reader->counts = &reader->own_counts;
	obs_counts_init(reader->counts, NULL);

	for (int i = -1; (i = bms_next_member(needed, i)) >= 0;)
	{
		const ObsField *field = &layout->fields[i];

		/* A missing option is no fault of a record, for on_error to pass over. */
		if (field->lacks_date_format)
			obs_problem_report(ERROR, layout, &(ObsRecord){0},
							   &(ObsProblem){OBS_NO_DATE_FORMAT, field, -1, 0});
		add_field(reader, field);
	}
	reader->nneeded = reader->ncolumns;

	for (int i = 0; i < layout->nfields && layout->options.on_error != OBS_ON_ERROR_STOP; i++)
		if (!bms_is_member(i, needed) && obs_field_can_be_bad(&layout->fields[i]))
			add_field(reader, &layout->fields[i]);
	return reader;
}

static void
begin_pass(ObsReader *reader)
{
	Size row_size = 1;

	reader->pass_context =
		AllocSetContextCreate(reader->context, "obs_fdw pass", ALLOCSET_DEFAULT_SIZES);
	reader->row_context =
		AllocSetContextCreate(reader->pass_context, "obs_fdw row", ALLOCSET_DEFAULT_SIZES);

	MemoryContext caller = MemoryContextSwitchTo(reader->pass_context);

	reader->selection = obs_selection_create(reader->layout, reader->need_image);
	reader->columns = palloc(reader->ncolumns * sizeof(ObsColumn));
	for (int i = 0; i < reader->ncolumns; i++)
	{
		obs_column_init(&reader->columns[i], reader->fields[i]);
		row_size += reader->columns[i].size;
	}
	reader->slice_rows = (int) Max(Min(SLICE_MEMORY / row_size, OBS_SLICE_ROWS), 1);
	reader->memory = palloc(reader->slice_rows * row_size);
	MemoryContextSwitchTo(caller);
}

static void
end_pass(ObsReader *reader)
{
	if (reader->pass_context)
		MemoryContextDelete(reader->pass_context);
	reader->pass_context = NULL;
	reader->next_row = reader->nrows = reader->decoded = 0;
}

static void
note_matches(ObsReader *reader)
{
	const ObsSelection *selection = reader->selection;

	for (int i = 0; i < selection->count && pg_atomic_read_u64(&reader->counts->matched) == 0; i++)
		if (obs_record_names_any_object(reader->layout, selection->records[i]))
			pg_atomic_fetch_add_u64(&reader->counts->matched, 1);
}

static bool
select_next_batch(ObsReader *reader)
{
	const ObsRecordBatch *batch = obs_scanner_next_batch(reader->records);
	ObsSelection *selection = reader->selection;

	if (batch == NULL)
		return false;

	MemoryContextReset(reader->row_context);

	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);

	obs_selection_start(selection, batch);
	note_matches(reader);
	obs_filters_apply(reader->tests, selection);
	MemoryContextSwitchTo(caller);

	pg_atomic_fetch_add_u64(&reader->counts->read, batch->frames.count);
	if (selection->count < batch->frames.count)
		pg_atomic_fetch_add_u64(&reader->counts->discarded, batch->frames.count - selection->count);
	reader->decoded = 0;
	return true;
}

static pg_noinline bool
decode_next_slice(ObsReader *reader)
{
	if (reader->pass_context == NULL)
		begin_pass(reader);

	ObsSelection *selection = reader->selection;

	while (reader->decoded == selection->count)
		if (!select_next_batch(reader))
		{
			reader->finished_pass |= !obs_scanner_is_restricted(reader->records);
			end_pass(reader);
			return false;
		}

	int first = reader->decoded;
	int count = Min(selection->count - first, reader->slice_rows);
	char *memory = reader->memory;
	uint64 unsure[OBS_SLICE_ROWS / sizeof(uint64)] = {0};

	for (ObsColumn *column = reader->columns; column < reader->columns + reader->ncolumns; column++)
	{
		uint64 cells[lengthof(unsure)];

		memory = obs_column_load(column, selection, first, count, memory);
		memcpy(cells, column->cells, sizeof(cells));
		for (size_t i = 0; i < lengthof(unsure); i++)
			unsure[i] |= cells[i];
	}
	memcpy(reader->unsure, unsure, sizeof(unsure));
	for (int i = 0; selection->any_faulty && i < count; i++)
		if (selection->shapes[selection->indexes[first + i]] == OBS_SHAPE_FAULTY)
			reader->unsure[i] |= OBS_CELL_UNSURE;

	reader->next_row = 0;
	reader->nrows = count;
	reader->decoded += count;
	return true;
}

static uint64
rejected_in_this_pass(ObsReader *reader)
{
	return pg_atomic_read_u64(&reader->counts->rejected) -
		   pg_atomic_read_u64(&reader->counts->rejected_before);
}

/* Raises the error, or counts one more bad record. */
void
obs_reader_reject_record(ObsReader *reader, const ObsRecord *record, const ObsProblem *problem)
{
	const ObsOptions *options = &reader->layout->options;

	if (options->on_error == OBS_ON_ERROR_STOP)
		obs_problem_report(ERROR, reader->layout, record, problem);
	if (options->log_verbosity == OBS_LOG_VERBOSE)
		obs_problem_report(NOTICE, reader->layout, record, problem);

	pg_atomic_fetch_add_u64(&reader->counts->rejected, 1);
	if (options->reject_limit != OBS_UNSET &&
		rejected_in_this_pass(reader) > (uint64) options->reject_limit)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_EXCEPTION),
				 errmsg("foreign table \"%s\" has more bad records than its reject_limit of %d",
						reader->layout->name, options->reject_limit),
				 errhint("obs_check() lists every bad field."),
				 obs_errcontext_record(record->file_name, record->number, record->offset)));
}

bool
obs_reader_reject(ObsReader *reader, const ObsRecord *record, const ObsProblem *problem, bool first)
{
	bool set_null = reader->layout->options.on_error == OBS_ON_ERROR_SET_NULL;

	if (set_null && obs_field_refuses_null(problem->field))
		obs_problem_report(ERROR, reader->layout, record, problem);
	if (first)
		obs_reader_reject_record(reader, record, problem);
	return set_null;
}

static int
current_index(const ObsReader *reader)
{
	return reader->selection->indexes[reader->decoded - reader->nrows + reader->next_row - 1];
}

/* Decodes the unsure cells of the current row. False if the record is dropped. */
static bool
settle_cells(ObsReader *reader, Datum *values, bool *isnull)
{
	const ObsLayout *layout = reader->layout;
	int index = current_index(reader);
	bool rejected = false;
	ObsRecord record;
	ObsProblem problem;

	obs_batch_record(layout, reader->selection->batch, index, &record);
	if (reader->selection->shapes[index] == OBS_SHAPE_FAULTY &&
		!obs_record_check(layout, &record, reader->need_image, &problem))
	{
		obs_reader_reject_record(reader, &record, &problem);
		return false;
	}

	for (int i = 0; i < reader->ncolumns; i++)
	{
		const ObsColumn *column = &reader->columns[i];
		Datum datum;
		bool null;

		if (column->cells[reader->next_row - 1] != OBS_CELL_UNSURE)
			continue;
		if (!obs_record_field(layout, &record, column->field, &datum, &null, &problem))
		{
			if (!obs_reader_reject(reader, &record, &problem, !rejected))
				return false;
			rejected = null = true;
		}
		if (i < reader->nneeded)
		{
			values[column->place] = datum;
			isnull[column->place] = null;
		}
	}
	return true;
}

static pg_noinline bool
settle_row(ObsReader *reader, Datum *values, bool *isnull)
{
	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(reader->row_context);

	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);
	bool kept = settle_cells(reader, values, isnull);

	MemoryContextSwitchTo(caller);
	return kept;
}

bool
obs_reader_next(ObsReader *reader, Datum *values, bool *isnull)
{
	for (;;)
	{
		if (unlikely(reader->next_row == reader->nrows) && !decode_next_slice(reader))
			return false;

		int row = reader->next_row++;
		const ObsColumn *end = reader->columns + reader->nneeded;

		for (const ObsColumn *column = reader->columns; column < end; column++)
		{
			int place = column->place;

			values[place] = column->datums[row];
			isnull[place] = column->cells[row] & OBS_CELL_NULL;
		}
		if (likely(!(reader->unsure[row] & OBS_CELL_UNSURE)) || settle_row(reader, values, isnull))
			return true;
	}
}

void
obs_reader_position(const ObsReader *reader, ObsRecord *record)
{
	memset(record, 0, sizeof(*record));
	if (reader->next_row == 0)
		return;

	const ObsRecordBatch *batch = reader->selection->batch;

	record->number = batch->frames.first_number + current_index(reader);
	record->offset = batch->frames.offset[current_index(reader)];
	record->file_name = batch->file_name;
}

void
obs_reader_filter(ObsReader *reader, List *tests)
{
	reader->tests = tests;
}

void
obs_reader_rewind(ObsReader *reader)
{
	reader->most_rejected = Max(reader->most_rejected, rejected_in_this_pass(reader));
	if (reader->counts == &reader->own_counts)
		obs_counts_next_pass(reader->counts);
	end_pass(reader);
	obs_scanner_rewind(reader->records);
}

void
obs_reader_share(ObsReader *reader, ObsShare *share)
{
	if (share == NULL)
		obs_counts_init(&reader->own_counts, reader->counts);
	reader->counts = share ? &share->counts : &reader->own_counts;
	obs_scanner_share(reader->records, share);
}

ObsCounts *
obs_reader_counts(ObsReader *reader)
{
	return reader->counts;
}

/* With a wrong CCSID or offset nothing matches, and an empty result would look like an answer. */
static void
mention_no_match(ObsReader *reader)
{
	const ObsLayout *layout = reader->layout;

	if (reader->finished_pass && pg_atomic_read_u64(&reader->counts->read) > 0 &&
		pg_atomic_read_u64(&reader->counts->matched) == 0)
		ereport(NOTICE,
				(layout->matches != NIL
					 ? errmsg("the match of \"%s\" leaves out every record", layout->name)
					 : errmsg("no entry names the object of \"%s\"", layout->name),
				 errhint("If there should be rows, check the option ccsid and %s.",
						 layout->matches != NIL ? "the field's offset"
												: "the options object, library and member")));
}

void
obs_reader_end(ObsReader *reader)
{
	const ObsLayout *layout = reader->layout;
	unsigned long long count = Max(reader->most_rejected, rejected_in_this_pass(reader));

	end_pass(reader);
	obs_scanner_close(reader->records);
	if (layout->options.log_verbosity == OBS_LOG_SILENT)
		return;
	mention_no_match(reader);
	if (count == 0)
		return;
	ereport(
		NOTICE,
		(layout->options.on_error == OBS_ON_ERROR_IGNORE
			 ? errmsg_plural("%llu bad record of \"%s\" was skipped",
							 "%llu bad records of \"%s\" were skipped", count, count, layout->name)
			 : errmsg_plural("%llu bad record of \"%s\" had fields set to NULL or was skipped",
							 "%llu bad records of \"%s\" had fields set to NULL or were skipped",
							 count, count, layout->name)));
}
