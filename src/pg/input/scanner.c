/*
 * scanner.c
 *		The records of a table's files, or of a stream, in order and not yet decoded.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/input/progress.h"
#include "pg/input/scanner.h"

/*
 * A scan that may be run again keeps its last file open, and with it the version that it read. The
 * limit is for a table of many partitions, each with a descriptor and a buffer.
 */
#define MOST_KEPT_OPEN 16
static int kept_open = 0;

struct ObsRecords
{
	MemoryContext context;
	MemoryContextCallback releaser;
	const ObsLayout *layout;
	List *files;

	ObsShare *share;
	ObsProgress progress;

	int64 first;
	int64 last;
	const bool *skipped;

	int next_file;
	int input_file;
	ObsInput *input;
	bool reading; /* the input has more to give, as far as we know */
	bool kept;

	ObsRecordBatch *batch;
	int next_record; /* in the batch, for obs_records_next */
};

static void
set_kept(ObsRecords *records, bool kept)
{
	kept_open += kept - records->kept;
	records->kept = kept;
}

static void
release(void *arg)
{
	ObsRecords *records = arg;

	set_kept(records, false);
	obs_progress_end(&records->progress);
}

ObsRecords *
obs_records_from_files(const ObsLayout *layout, List *files)
{
	ObsRecords *records = palloc0(sizeof(ObsRecords));

	records->context = CurrentMemoryContext;
	records->layout = layout;
	records->files = files;
	obs_warnings_give(layout->warnings);
	records->progress = (ObsProgress){.relid = layout->relid, .files = files};
	records->first = 1;
	records->last = PG_INT64_MAX;
	records->releaser.func = release;
	records->releaser.arg = records;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &records->releaser);
	return records;
}

ObsRecords *
obs_records_from_stream(const ObsLayout *layout, ObsReadFunction read, void *stream,
						const char *name)
{
	ObsRecords *records = obs_records_from_files(layout, NIL);

	records->input = obs_input_open_stream(layout, read, stream, name);
	records->reading = true;
	return records;
}

List *
obs_layout_files(const ObsLayout *layout)
{
	if (layout->options.filename == NULL)
		ereport(ERROR, (errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
						errmsg("foreign table \"%s\" has no filename", layout->name),
						errhint("Without that option it serves only as a layout, for COPY and "
								"obs_decode().")));
	return obs_file_expand(layout->options.filename, false);
}

static void
close_input(ObsRecords *records)
{
	if (records->input)
		obs_input_close(records->input);
	records->input = NULL;
	records->reading = false;
	set_kept(records, false);
}

/* False if the file is no longer the one that this query read before. */
static bool
open_file(ObsRecords *records, int index)
{
	ObsFileName *name = list_nth(records->files, index);
	ObsFileVersion *known = records->share ? &records->share->versions[index] : &name->version;

	set_kept(records, false);
	if (records->input == NULL || records->input_file != index || !records->input->seekable)
	{
		close_input(records);
		records->input = obs_input_open_file(records->layout, name);
		records->input_file = index;
	}

	return obs_input_is_version(records->input, known);
}

static void __attribute__((noreturn)) report_replaced(const ObsRecords *records)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_IN_USE),
					errmsg("file \"%s\" was replaced between two readings by one query",
						   obs_file_label(records->input->name)),
					errhint("Run the query again.")));
}

static int
next_wanted_file(const ObsRecords *records, int index)
{
	if (records->first > records->last)
		return list_length(records->files);
	while (index < list_length(records->files) && records->skipped && records->skipped[index])
		index++;
	return index;
}

static bool
claim_alone(ObsRecords *records)
{
	records->next_file = next_wanted_file(records, records->next_file);
	if (records->next_file == list_length(records->files))
		return false;
	if (!open_file(records, records->next_file++))
		report_replaced(records);
	if (records->input->seekable)
	{
		ObsFramePosition from = obs_input_place(records->input, records->first);

		obs_input_seek(records->input, &from, records->last);
	}
	return true;
}

typedef enum Claim
{
	CLAIM_NOTHING,
	CLAIM_STRETCH,
	CLAIM_WHOLE_FILE, /* the one before share->file, still to be opened */
} Claim;

/* At the end of a file the stretch is empty, and the caller asks again. */
static Claim
claim_in_turn(ObsRecords *records, ObsShare *share)
{
	share->file = next_wanted_file(records, share->file);
	if (share->file == share->nfiles)
		return CLAIM_NOTHING;
	if (!obs_input_can_seek(records->layout, list_nth(records->files, share->file)))
	{
		share->file++;
		return CLAIM_WHOLE_FILE;
	}

	/* If the file has just been replaced, leave it to those that have the old one open. */
	if (!open_file(records, share->file))
	{
		if (!share->begun)
			report_replaced(records);
		close_input(records);
		return CLAIM_NOTHING;
	}
	if (!share->begun)
		share->position = obs_input_place(records->input, records->first);
	share->begun = obs_input_take_stretch(records->input, &share->position, records->last);
	if (!share->begun)
		share->file++;
	return CLAIM_STRETCH;
}

static bool
claim_shared(ObsRecords *records)
{
	ObsShare *share = records->share;

	obs_share_take_turn(share);

	Claim claim = claim_in_turn(records, share);
	int taken = share->file - 1;

	obs_share_end_turn(share);
	if (claim == CLAIM_WHOLE_FILE && !open_file(records, taken))
		report_replaced(records);
	return claim != CLAIM_NOTHING;
}

static void
end_pass(ObsRecords *records)
{
	if (records->input && records->input->seekable && kept_open < MOST_KEPT_OPEN)
		set_kept(records, true);
	if (!records->kept)
		close_input(records);
	if (records->batch)
		pfree(records->batch);
	records->batch = NULL;
	obs_progress_end(&records->progress);
}

static bool
read_batch(ObsRecords *records)
{
	for (;;)
	{
		ObsInput *input = records->input;

		if (records->reading && obs_input_next(input, records->batch) &&
			records->batch->frames.first_number <= records->last)
		{
			if (input->file)
				obs_progress_update(&records->progress, records->input_file, input->file->position);
			return true;
		}
		if (records->reading && input->file)
			obs_file_check_unchanged(input->file);
		records->reading = records->share ? claim_shared(records) : claim_alone(records);
		if (!records->reading)
			return false;
	}
}

const ObsRecordBatch *
obs_records_next_batch(ObsRecords *records)
{
	MemoryContext caller = MemoryContextSwitchTo(records->context);

	if (records->batch == NULL)
		records->batch = palloc(sizeof(ObsRecordBatch));
	records->next_record = 0;
	if (!read_batch(records))
		end_pass(records);
	MemoryContextSwitchTo(caller);
	return records->batch;
}

bool
obs_records_next(ObsRecords *records, ObsRecord *record)
{
	const ObsLayout *layout = records->layout;
	MemoryContext scratch = NULL;
	bool selected = false;

	/* However many records are left out, they must not pile up in the caller's memory. */
	if (layout->matches != NIL || layout->ngroups > 0)
		scratch =
			AllocSetContextCreate(CurrentMemoryContext, "obs_fdw match", ALLOCSET_SMALL_SIZES);

	while (!selected && ((records->batch && records->next_record < records->batch->frames.count) ||
						 obs_records_next_batch(records)))
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch ? scratch : CurrentMemoryContext);

		obs_batch_record(layout, records->batch, records->next_record++, record);
		selected = obs_record_selected(layout, record);
		MemoryContextSwitchTo(caller);
		if (scratch)
			MemoryContextReset(scratch);
	}
	if (scratch)
		MemoryContextDelete(scratch);
	if (scratch && selected)
		obs_batch_record(layout, records->batch, records->next_record - 1, record);
	return selected;
}

void
obs_records_restrict(ObsRecords *records, int64 first, int64 last, const bool *skipped)
{
	records->first = Max(first, 1);
	records->last = last;
	records->skipped = skipped;
}

bool
obs_records_are_restricted(const ObsRecords *records)
{
	for (int i = 0; records->skipped && i < list_length(records->files); i++)
		if (records->skipped[i])
			return true;
	return records->first > 1 || records->last < PG_INT64_MAX;
}

void
obs_records_rewind(ObsRecords *records)
{
	end_pass(records);
	records->next_file = 0;
	records->reading = false;
}

void
obs_records_share(ObsRecords *records, ObsShare *share)
{
	/* What was shared has been read, by one process or another. */
	if (share == NULL && records->share)
	{
		records->next_file = list_length(records->files);
		records->reading = false;
	}
	records->share = share;
	obs_warnings_share(records->layout->warnings, share ? &share->warnings : NULL);
}

void
obs_records_close(ObsRecords *records)
{
	close_input(records);
	end_pass(records);
}
