/*
 * scanner.c
 *		The records of a table's files, or of a stream, in order and not yet decoded.
 *
 * The scanner reads one claim after another. Alone, a claim is a whole file, or the part of it that
 * a condition on record_number leaves. In a parallel scan it is a stretch that the process takes
 * from the share when it has the turn (see share.h), or a whole file if that is compressed. Each
 * process opens the files itself, and checks that it has the same version as the others.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/frame/framer.h"
#include "pg/input/input.h"
#include "pg/input/progress.h"
#include "pg/input/scanner.h"
#include "pg/record/judge.h"
#include "pg/storage/program.h"

/*
 * A scan that may be run again keeps its last file open, and with it the version that it read. The
 * limit is for a table of many partitions, each with a descriptor and a buffer.
 */
#define MOST_KEPT_OPEN 16
static int kept_open = 0;

struct ObsScanner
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
	const ObsFramePosition *first_place; /* NULL unless obs_scanner_begin_at was called */
	const void *first_parents;
	ObsChooseRecord choose;
	void *choose_argument;

	int next_file;
	int input_file;
	ObsInput *input;
	bool reading; /* the input has more to give, as far as we know */
	bool kept;

	ObsRecordBatch *batch;
	int next_record; /* in the batch, for obs_scanner_next */
};

static void
set_kept(ObsScanner *scanner, bool kept)
{
	kept_open += kept - scanner->kept;
	scanner->kept = kept;
}

static void
release(void *arg)
{
	ObsScanner *scanner = arg;

	set_kept(scanner, false);
	obs_progress_end(&scanner->progress);
}

ObsScanner *
obs_scanner_from_files(const ObsLayout *layout, List *files)
{
	ObsScanner *scanner = palloc0(sizeof(ObsScanner));

	scanner->context = CurrentMemoryContext;
	scanner->layout = layout;
	scanner->files = files;
	obs_warnings_give(layout->warnings);
	scanner->progress = (ObsProgress){.relid = layout->relid, .files = files};
	scanner->first = 1;
	scanner->last = PG_INT64_MAX;
	scanner->releaser.func = release;
	scanner->releaser.arg = scanner;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &scanner->releaser);
	return scanner;
}

ObsScanner *
obs_scanner_from_stream(const ObsLayout *layout, ObsReadFunction read, void *stream,
						const char *name)
{
	ObsScanner *scanner = obs_scanner_from_files(layout, NIL);

	scanner->input = obs_input_open_stream(layout, read, stream, name);
	scanner->reading = true;
	return scanner;
}

List *
obs_layout_files(const ObsLayout *layout)
{
	if (layout->options.program != NULL)
	{
		ObsFileName *output = palloc0(sizeof(ObsFileName));

		output->name = layout->options.program;
		output->program = obs_program_create(output->name, OBS_KEEP_NOTHING);
		return list_make1(output);
	}
	if (layout->options.filename == NULL)
		ereport(ERROR, (errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
						errmsg("foreign table \"%s\" has no filename", layout->name),
						errhint("Without that option it serves only as a layout, for COPY and "
								"obs_decode().")));
	return obs_file_expand(layout->options.filename, false);
}

static void
close_input(ObsScanner *scanner)
{
	if (scanner->input)
		obs_input_close(scanner->input);
	scanner->input = NULL;
	scanner->reading = false;
	set_kept(scanner, false);
}

/* False if the file is no longer the one that this query read before. */
static bool
open_file(ObsScanner *scanner, int index)
{
	ObsFileName *name = list_nth(scanner->files, index);
	ObsFileVersion *known = scanner->share ? &scanner->share->versions[index] : &name->version;

	set_kept(scanner, false);
	if (scanner->input == NULL || scanner->input_file != index || !scanner->input->seekable)
	{
		close_input(scanner);
		scanner->input = obs_input_open_file(scanner->layout, name);
		scanner->input_file = index;
	}

	return obs_input_is_version(scanner->input, known);
}

static void __attribute__((noreturn)) report_replaced(const ObsScanner *scanner)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_IN_USE),
					errmsg("file \"%s\" was replaced between two readings by one query",
						   obs_file_label(scanner->input->name)),
					errhint("Run the query again.")));
}

static int
next_wanted_file(const ObsScanner *scanner, int index)
{
	if (scanner->first > scanner->last)
		return list_length(scanner->files);
	while (index < list_length(scanner->files) && scanner->skipped && scanner->skipped[index])
		index++;
	return index;
}

static bool
claim_alone(ObsScanner *scanner)
{
	scanner->next_file = next_wanted_file(scanner, scanner->next_file);
	if (scanner->next_file == list_length(scanner->files))
		return false;
	if (!open_file(scanner, scanner->next_file++))
		report_replaced(scanner);
	if (scanner->input->seekable && scanner->first_place)
		obs_input_resume(scanner->input, scanner->first_place, scanner->first_parents);
	else if (scanner->input->seekable)
	{
		ObsFramePosition from = obs_input_place(scanner->input, scanner->first);

		obs_input_seek(scanner->input, &from, scanner->last);
	}
	return true;
}

typedef struct Claim
{
	enum
	{
		CLAIM_NOTHING,
		CLAIM_RECORDS,
		CLAIM_BYTES,	  /* still to be walked */
		CLAIM_WHOLE_FILE, /* still to be opened */
	} kind;
	int file;

	/* For bytes */
	int64 start;
	int64 end;
	uint64 walks_before;
} Claim;

static void
end_shared_file(ObsShare *share)
{
	share->begun = false;
	share->file++;
}

/* At the end of a file the stretch may be empty, and the caller asks again. */
static Claim
claim_in_turn(ObsScanner *scanner, ObsShare *share)
{
	share->file = next_wanted_file(scanner, share->file);
	if (share->file == share->nfiles)
		return (Claim){CLAIM_NOTHING};
	if (!obs_input_can_seek(scanner->layout, list_nth(scanner->files, share->file)))
		return (Claim){CLAIM_WHOLE_FILE, share->file++};

	/* If the file has just been replaced, leave it to those that have the old one open. */
	if (!open_file(scanner, share->file))
	{
		if (!share->begun)
			report_replaced(scanner);
		close_input(scanner);
		return (Claim){CLAIM_NOTHING};
	}
	if (!share->begun)
		share->position = obs_input_place(scanner->input, scanner->first);
	share->begun = true;
	if (scanner->input->fixed_records >= 0)
	{
		if (!obs_input_take_records(scanner->input, &share->position, scanner->last))
			end_shared_file(share);
		return (Claim){CLAIM_RECORDS};
	}

	Claim claim = {CLAIM_BYTES, share->file, share->position.offset,
				   obs_input_stretch_end(scanner->input, share->position.offset),
				   share->walks_claimed++};

	share->position.offset = claim.end;
	if (claim.end == PG_INT64_MAX)
		end_shared_file(share);
	return claim;
}

static void
walk_claim(ObsScanner *scanner, ObsShare *share, const Claim *claim)
{
	ObsInput *input = scanner->input;

	obs_framer_read_ahead(&input->framer, claim->start);
	obs_share_begin_walk(share, claim->walks_before);
	if (claim->start == input->start.offset)
		share->walked = input->start;
	obs_input_walk(input, &share->walked, (char *) share + share->parents_offset, claim->end,
				   scanner->last);

	bool has_last = share->walked.records >= scanner->last;

	obs_share_end_walk(share);
	if (!has_last)
		return;
	obs_share_take_turn(share);
	if (share->file == claim->file)
		end_shared_file(share);
	obs_share_end_turn(share);
}

static bool
claim_sample(ObsScanner *scanner)
{
	int64 number = 0;

	while (scanner->input == NULL ||
		   (number = scanner->choose(scanner->choose_argument, scanner->input->fixed_records)) == 0)
		if (!claim_alone(scanner))
			return false;

	ObsFramePosition place = obs_input_place(scanner->input, number);

	Assert(number <= scanner->input->fixed_records);
	obs_input_seek(scanner->input, &place, number);
	return true;
}

static bool
claim_shared(ObsScanner *scanner)
{
	ObsShare *share = scanner->share;

	obs_share_take_turn(share);

	Claim claim = claim_in_turn(scanner, share);

	obs_share_end_turn(share);
	if (claim.kind == CLAIM_BYTES)
		walk_claim(scanner, share, &claim);
	if (claim.kind == CLAIM_WHOLE_FILE && !open_file(scanner, claim.file))
		report_replaced(scanner);
	return claim.kind != CLAIM_NOTHING;
}

static void
end_pass(ObsScanner *scanner)
{
	if (scanner->input && scanner->input->seekable && kept_open < MOST_KEPT_OPEN)
		set_kept(scanner, true);
	if (!scanner->kept)
		close_input(scanner);
	if (scanner->batch)
		pfree(scanner->batch);
	scanner->batch = NULL;
	obs_progress_end(&scanner->progress);
}

static bool
read_batch(ObsScanner *scanner)
{
	for (;;)
	{
		ObsInput *input = scanner->input;

		/*
		 * A plain file is not framed past the last record that is wanted, by any plan. A stream is
		 * asked once more, since its checksum or its program's status may come next.
		 */
		if (scanner->reading &&
			(!input->seekable || input->framer.position.records < scanner->last) &&
			obs_input_next(input, scanner->batch) &&
			scanner->batch->frames.first_number <= scanner->last)
		{
			if (input->file)
				obs_progress_update(&scanner->progress, scanner->input_file, input->file->position);
			return true;
		}
		if (scanner->reading && input->file && !scanner->choose)
			obs_file_check_unchanged(input->file);
		scanner->reading = scanner->share	 ? claim_shared(scanner)
						   : scanner->choose ? claim_sample(scanner)
											 : claim_alone(scanner);
		if (!scanner->reading)
			return false;
	}
}

const ObsRecordBatch *
obs_scanner_next_batch(ObsScanner *scanner)
{
	MemoryContext caller = MemoryContextSwitchTo(scanner->context);

	if (scanner->batch == NULL)
		scanner->batch = palloc(sizeof(ObsRecordBatch));
	scanner->next_record = 0;
	if (!read_batch(scanner))
		end_pass(scanner);
	MemoryContextSwitchTo(caller);
	return scanner->batch;
}

bool
obs_scanner_next(ObsScanner *scanner, ObsRecord *record)
{
	const ObsLayout *layout = scanner->layout;
	MemoryContext scratch = NULL;
	bool selected = false;

	/* However many records are left out, they must not pile up in the caller's memory. */
	if (layout->matches != NIL || !obs_layout_is_flat(layout))
		scratch =
			AllocSetContextCreate(CurrentMemoryContext, "obs_fdw match", ALLOCSET_SMALL_SIZES);

	while (!selected && ((scanner->batch && scanner->next_record < scanner->batch->frames.count) ||
						 obs_scanner_next_batch(scanner)))
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch ? scratch : CurrentMemoryContext);

		obs_batch_record(layout, scanner->batch, scanner->next_record++, record);
		selected = obs_record_selected(layout, record);
		MemoryContextSwitchTo(caller);
		if (scratch)
			MemoryContextReset(scratch);
	}
	if (scratch)
		MemoryContextDelete(scratch);
	if (scratch && selected)
		obs_batch_record(layout, scanner->batch, scanner->next_record - 1, record);
	return selected;
}

void
obs_scanner_restrict(ObsScanner *scanner, int64 first, int64 last, const bool *skipped)
{
	scanner->first = Max(first, 1);
	scanner->last = last;
	scanner->skipped = skipped;
}

void
obs_scanner_begin_at(ObsScanner *scanner, const ObsFramePosition *place, const void *parents)
{
	Assert(list_length(scanner->files) == 1 && scanner->share == NULL);
	scanner->first = place->records + 1;
	scanner->first_place = place;
	scanner->first_parents = parents;
}

bool
obs_scanner_is_restricted(const ObsScanner *scanner)
{
	for (int i = 0; scanner->skipped && i < list_length(scanner->files); i++)
		if (scanner->skipped[i])
			return true;
	return scanner->first > 1 || scanner->last < PG_INT64_MAX;
}

void
obs_scanner_sample(ObsScanner *scanner, ObsChooseRecord choose, void *argument)
{
	scanner->choose = choose;
	scanner->choose_argument = argument;
}

void
obs_scanner_rewind(ObsScanner *scanner)
{
	end_pass(scanner);
	scanner->next_file = 0;
	scanner->reading = false;
}

void
obs_scanner_share(ObsScanner *scanner, ObsShare *share)
{
	/* What was shared has been read, by one process or another. */
	if (share == NULL && scanner->share)
	{
		scanner->next_file = list_length(scanner->files);
		scanner->reading = false;
	}
	scanner->share = share;
	obs_warnings_share(scanner->layout->warnings, share ? &share->warnings : NULL);
}

void
obs_scanner_close(ObsScanner *scanner)
{
	const ObsFileName *first = scanner->files != NIL ? linitial(scanner->files) : NULL;

	if (first && first->program)
		obs_program_close(first->program);
	close_input(scanner);
	end_pass(scanner);
}
