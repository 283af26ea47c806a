/*
 * batch.c
 *		A table's rows as batches of decoded columns.
 *
 * The scanner's next records are narrowed to a selection, by match and by the consumer. That is cut
 * into batches that fit the processor's cache, each decoded one column at a time.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/batch/batch.h"
#include "pg/batch/policy.h"
#include "pg/record/image.h"
#include "pg/record/judge.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"

/* A batch has fewer rows if their values could need more than this. */
#define BATCH_MEMORY (512 * 1024)

typedef struct Request
{
	const ObsField *field;
	ObsColumnForm form;
} Request;

struct ObsBatchReader
{
	ObsColumnBatch batch;

	/* These are made for each pass, so that a finished partition holds no memory. */
	MemoryContext pass_context;
	MemoryContext narrowing_context;
	char *memory;
	int batch_rows;

	MemoryContext context;
	const ObsLayout *layout;
	ObsScanner *scanner;
	int most_rows;
	List *requests;
	bool has_all_requests; /* the fields that are only judged have been added */
	bool need_image;
	ObsNarrower narrow;
	void *narrow_argument;
	ObsPolicy policy;
};

ObsBatchReader *
obs_batch_reader_create(const ObsLayout *layout, ObsScanner *scanner, int most_rows)
{
	ObsBatchReader *reader = palloc0(sizeof(ObsBatchReader));

	Assert(most_rows > 0 && most_rows <= OBS_BATCH_RECORDS && most_rows % sizeof(uint64) == 0);
	reader->context = CurrentMemoryContext;
	reader->layout = layout;
	reader->scanner = scanner;
	reader->most_rows = most_rows;
	obs_policy_init(&reader->policy, layout);
	return reader;
}

int
obs_batch_reader_add(ObsBatchReader *reader, const ObsField *field, ObsColumnForm form)
{
	Assert(!reader->has_all_requests);

	/* A missing option is no fault of a record, for on_error to pass over. */
	if (field->lacks_date_format)
		obs_problem_report(ERROR, reader->layout, &(ObsRecord){0},
						   &(ObsProblem){OBS_NO_DATE_FORMAT, field, -1, 0});

	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	Request *request = palloc(sizeof(Request));

	*request = (Request){field, form};
	reader->requests = lappend(reader->requests, request);
	reader->need_image |=
		field->origin == OBS_FROM_IMAGE || field->origin == OBS_FROM_OMITTED_COLUMNS;
	MemoryContextSwitchTo(caller);
	return list_length(reader->requests) - 1;
}

void
obs_batch_reader_narrow(ObsBatchReader *reader, ObsNarrower narrow, void *argument)
{
	reader->narrow = narrow;
	reader->narrow_argument = argument;
}

static void
add_judged_fields(ObsBatchReader *reader)
{
	const ObsLayout *layout = reader->layout;
	Bitmapset *requested = NULL;
	ListCell *cell;

	foreach(cell, reader->requests)
		requested =
			bms_add_member(requested, (int) (((Request *) lfirst(cell))->field - layout->fields));
	for (int i = 0; i < layout->nfields; i++)
		if (!bms_is_member(i, requested) && obs_policy_judges(&reader->policy, &layout->fields[i]))
			(void) obs_batch_reader_add(reader, &layout->fields[i], OBS_AS_VERDICTS);
	reader->has_all_requests = true;
}

static void
begin_pass(ObsBatchReader *reader)
{
	ObsColumnBatch *batch = &reader->batch;
	Size row_size = 1;
	ListCell *cell;

	reader->pass_context =
		AllocSetContextCreate(reader->context, "obs_fdw pass", ALLOCSET_DEFAULT_SIZES);
	reader->narrowing_context =
		AllocSetContextCreate(reader->pass_context, "obs_fdw narrowing", ALLOCSET_DEFAULT_SIZES);

	MemoryContext caller = MemoryContextSwitchTo(reader->pass_context);

	if (!reader->has_all_requests)
		add_judged_fields(reader);
	batch->selection = obs_selection_create(reader->layout, reader->need_image);
	batch->columns = palloc(list_length(reader->requests) * sizeof(ObsColumn));
	foreach(cell, reader->requests)
	{
		const Request *request = lfirst(cell);
		ObsColumn *column = &batch->columns[foreach_current_index(cell)];

		obs_column_init(column, request->field, request->form, reader->most_rows);
		row_size += column->size;
	}
	reader->batch_rows = (int) Max(Min(BATCH_MEMORY / row_size, (Size) reader->most_rows), 1);
	reader->memory = palloc(reader->batch_rows * row_size);
	MemoryContextSwitchTo(caller);
}

static void
end_pass(ObsBatchReader *reader)
{
	if (reader->pass_context)
		MemoryContextDelete(reader->pass_context);
	reader->pass_context = NULL;
	reader->batch.first = reader->batch.count = 0;
}

static bool
names_object(const ObsSelection *selection)
{
	if (selection->layout->rows_of)
		return selection->records_selected > 0;
	for (int i = 0; i < selection->count; i++)
		if (obs_record_names_any_object(selection->layout, selection->records[i]))
			return true;
	return false;
}

/* Any entry of code R shows that the object is a file, even if it has no image. */
static void
note_images(const ObsSelection *selection, ObsCounts *counts)
{
	bool found = false;

	for (int i = 0; i < selection->count; i++)
		found |= selection->batch->entries[selection->indexes[i]].code == 'R';
	pg_atomic_fetch_or_u64(&counts->images,
						   OBS_IMAGE_WAS_NEEDED | (found ? OBS_IMAGE_WAS_FOUND : 0));
}

static bool
select_next_records(ObsBatchReader *reader)
{
	const ObsRecordBatch *records =
		reader->scanner ? obs_scanner_next_batch(reader->scanner) : NULL;
	ObsSelection *selection = reader->batch.selection;
	ObsCounts *counts = reader->policy.counts;

	if (records == NULL)
		return false;

	obs_selection_start(selection, records);
	if (pg_atomic_read_u64(&counts->matched) == 0 && names_object(selection))
		pg_atomic_fetch_add_u64(&counts->matched, 1);
	if (reader->need_image && reader->layout->image_length > 0 && !reader->layout->options.entry &&
		!(pg_atomic_read_u64(&counts->images) & OBS_IMAGE_WAS_FOUND))
		note_images(selection, counts);
	pg_atomic_fetch_add_u64(&counts->read, records->frames.count);
	if (selection->records_selected < records->frames.count)
		pg_atomic_fetch_add_u64(&counts->discarded,
								records->frames.count - selection->records_selected);
	return true;
}

/* Makes the next selection, which may be empty. False at the end of the records. */
static bool
select_next(ObsBatchReader *reader)
{
	ObsSelection *selection = reader->batch.selection;

	CHECK_FOR_INTERRUPTS();
	if (!obs_selection_refill(selection) && !select_next_records(reader))
		return false;
	if (reader->narrow == NULL)
		return true;

	MemoryContext caller = MemoryContextSwitchTo(reader->narrowing_context);
	int before = selection->count;

	MemoryContextReset(reader->narrowing_context);
	reader->narrow(reader->narrow_argument, selection);
	MemoryContextSwitchTo(caller);
	if (selection->count < before)
		pg_atomic_fetch_add_u64(&reader->policy.counts->discarded, before - selection->count);
	return true;
}

/* ORs "cells" into "all", eight at a time. Both have room up to the next multiple of 8. */
static inline void
merge_cells(uint8 *all, const uint8 *cells, int count)
{
	for (int i = 0; i < count; i += sizeof(uint64))
	{
		uint64 old;
		uint64 new;

		memcpy(&old, all + i, sizeof(old));
		memcpy(&new, cells + i, sizeof(new));
		old |= new;
		memcpy(all + i, &old, sizeof(old));
	}
}

static void
decode_batch(ObsBatchReader *reader)
{
	ObsColumnBatch *batch = &reader->batch;
	ObsSelection *selection = batch->selection;
	const ObsColumn *end = batch->columns + list_length(reader->requests);
	char *memory = reader->memory;
	int count = batch->count;
	uint8 any = 0;

	memset(batch->unsure, 0, TYPEALIGN(sizeof(uint64), count));
	for (ObsColumn *column = batch->columns; column < end; column++)
	{
		memory = obs_column_load(column, selection, batch->first, count, memory);
		merge_cells(batch->unsure, column->cells, count);
	}
	for (int i = 0; selection->any_faulty && i < count; i++)
		if (obs_selection_is_faulty(selection, batch->first + i))
			batch->unsure[i] |= OBS_CELL_UNSURE;

	for (int i = 0; i < count; i++)
		any |= batch->unsure[i];
	batch->any_unsure = any & OBS_CELL_UNSURE;
}

const ObsSelection *
obs_batch_reader_give(ObsBatchReader *reader, const ObsRecordBatch *records)
{
	Assert(reader->scanner == NULL && reader->narrow == NULL);
	if (reader->pass_context == NULL)
		begin_pass(reader);
	reader->batch.first = reader->batch.count = 0;
	obs_selection_start(reader->batch.selection, records);
	return reader->batch.selection;
}

const ObsColumnBatch *
obs_batch_next(ObsBatchReader *reader)
{
	ObsColumnBatch *batch = &reader->batch;

	if (reader->pass_context == NULL)
		begin_pass(reader);

	for (batch->first += batch->count; batch->first == batch->selection->count; batch->first = 0)
		if (!select_next(reader))
		{
			batch->count = 0;
			if (reader->scanner == NULL)
				return NULL;
			reader->policy.saw_every_record |= !obs_scanner_is_restricted(reader->scanner);
			end_pass(reader);
			return NULL;
		}

	batch->count = Min(batch->selection->count - batch->first, reader->batch_rows);
	decode_batch(reader);
	return batch;
}

/*
 * The cursor is 0 before the record as a whole is judged, and then one more than the next column.
 */
bool
obs_batch_next_problem(ObsBatchReader *reader, int row, int *cursor, ObsProblem *problem)
{
	const ObsColumnBatch *batch = &reader->batch;
	const ObsRecord *record = obs_batch_row_record(batch, row);
	int ncolumns = list_length(reader->requests);

	if (*cursor == 0 && obs_selection_is_faulty(batch->selection, batch->first + row) &&
		!obs_record_check(reader->layout, record, reader->need_image, problem))
	{
		*cursor = PG_INT32_MAX;
		return true;
	}

	for (*cursor = Max(*cursor, 1); *cursor <= ncolumns;)
	{
		ObsColumn *column = &batch->columns[(*cursor)++ - 1];
		Datum datum;
		bool isnull;

		if (column->cells[row] != OBS_CELL_UNSURE)
			continue;

		bool good =
			obs_record_field(reader->layout, record, column->field, &datum, &isnull, problem);

		obs_column_set(column, row, datum, isnull || !good);
		if (!good)
			return true;
	}
	return false;
}

bool
obs_batch_settle(ObsBatchReader *reader, int row)
{
	ObsProblem problem;
	int cursor = 0;

	CHECK_FOR_INTERRUPTS();
	for (bool first = true; obs_batch_next_problem(reader, row, &cursor, &problem); first = false)
		if (!obs_policy_apply(&reader->policy, obs_batch_row_record(&reader->batch, row), &problem,
							  obs_batch_problem_column(cursor) < 0, first))
			return false;
	return true;
}

void
obs_batch_reader_rewind(ObsBatchReader *reader)
{
	obs_policy_next_pass(&reader->policy);
	end_pass(reader);
	obs_scanner_rewind(reader->scanner);
}

void
obs_batch_reader_share(ObsBatchReader *reader, ObsShare *share)
{
	obs_policy_share(&reader->policy, share ? &share->counts : NULL);
	obs_scanner_share(reader->scanner, share);
}

ObsCounts *
obs_batch_reader_counts(ObsBatchReader *reader)
{
	return reader->policy.counts;
}

void
obs_batch_reader_report(ObsBatchReader *reader)
{
	obs_policy_report(&reader->policy);
}

void
obs_batch_reader_close(ObsBatchReader *reader)
{
	end_pass(reader);
	obs_scanner_close(reader->scanner);
}
