/*
 * input.c
 *		One open file or stream, framed by a layout. Every framing fault is raised from here.
 *
 * An input has a memory context of its own, with the framer's buffer and the file's descriptor.
 * Opening it takes a sample of the file. That serves to refuse at once a file that plainly does not
 * fit the layout, and later to say what would have fitted if the framing fails.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/detect/descriptors.h"
#include "core/detect/framing.h"
#include "core/detect/outfile_length.h"
#include "core/detect/outfile_options.h"
#include "pg/input/input.h"
#include "pg/record/extent.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"
#include "pg/record/problem.h"
#include "pg/storage/decompress.h"
#include "pg/storage/program.h"
#include "pg/record/image.h"

#define FIXED_STRETCH (1024 * 1024)

/* Under *CALC, until the file has shown its own */
#define LONGEST_JOURNAL_RECORD 32770

static const char *const frame_faults[] = {
	[OBS_FRAME_NO_ENVELOPE] = "file is shorter than its header_bytes and trailer_bytes",
	[OBS_FRAME_CUT_RECORD] = "file ends inside a record",
	[OBS_FRAME_CUT_BLOCK] = "file ends inside a block",
	[OBS_FRAME_BAD_RDW] = "invalid record descriptor word (RDW)",
	[OBS_FRAME_BAD_BDW] = "invalid block descriptor word (BDW)",
	[OBS_FRAME_PAST_BLOCK] = "record runs past the end of its block",
	[OBS_FRAME_BAD_SEGMENT] = "segments of a spanned record are out of order",
	[OBS_FRAME_TOO_LONG] = "record is longer than the limit of 1 MiB",
	[OBS_FRAME_BAD_LENGTH] = "record does not tell a valid length",
};

/* What the layout suggests, where the bytes alone cannot show it. */
static void
advise_by_layout(const ObsLayout *layout, char advice[OBS_ADVICE_SIZE])
{
	ObsRecordFormat format = layout->framing.format;

	if (format == OBS_LENGTH_FIELD)
		obs_add_sentence(
			advice,
			"The value of \"%s\" plus length_adjust must be the record's whole length. "
			"The fault may be in the record before.",
			layout->length_column->name);
	else if (format == OBS_COMPUTED)
		obs_add_sentence(
			advice,
			"Each count must be from 0 to its occurs%s. Check record_length too: the fault "
			"may be in the record before.",
			layout->ends_by_fields ? ", and some only_if must hold" : "");
	else if (!obs_layout_is_flat(layout) && !layout->options.odo_fixed &&
			 strstr(advice, "DWs") == NULL)
		obs_add_sentence(
			advice, "If records are only as long as their counts say, and have no descriptors, set "
					"record_format 'computed' instead.");
}

/* "place" is NULL for a fault of the whole file. */
static void __attribute__((noreturn))
refuse(const ObsInput *input, const char *fault, const ObsFramePosition *place)
{
	char advice[OBS_ADVICE_SIZE];

	if (obs_layout_is_journal(input->layout))
		obs_journal_advice(&input->sample, advice);
	else
	{
		obs_sniff_advice(&input->sample, &input->framer.framing, advice);
		advise_by_layout(input->layout, advice);
	}
	ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("%s", fault),
					advice[0] ? errhint("%s", advice) : 0,
					place ? obs_errcontext_record(input->name, place->records + 1, place->offset)
					: input->name ? errcontext("file \"%s\"", obs_file_label(input->name))
								  : 0));
}

static void __attribute__((noreturn)) refuse_size(const ObsInput *input)
{
	refuse(input,
		   psprintf("file size of %lld bytes is not a multiple of the record length, %d",
					(long long) input->sample.total, input->framer.framing.record_length),
		   NULL);
}

static void __attribute__((noreturn))
refuse_header(const ObsInput *input, const ObsFramePosition *place)
{
	refuse(input, psprintf("record has no valid *TYPE%d header", input->layout->geometry.type),
		   place);
}

static void
check_frame(ObsInput *input, ObsFrameStatus status)
{
	ObsFramer *framer = &input->framer;

	if (status == OBS_FRAME_CUT_RECORD && framer->framing.format == OBS_FIXED)
	{
		/* Only now do we know how long a stream is. */
		size_t length;
		bool at_end;
		const uint8 *rest = obs_framer_peek(framer, &length, &at_end);

		input->sample.total = framer->position.offset - input->start.offset + (int64) length;
		input->sample.last_byte = rest[length - 1];
		refuse_size(input);
	}
	/* Most EBCDIC text passes for the BDW of a huge block. Blame that, not what follows it. */
	if (status != OBS_FRAME_OK && framer->position.block_left > UINT16_MAX &&
		framer->position.offset == input->start.offset + OBS_DESCRIPTOR_LENGTH)
		refuse(input, frame_faults[OBS_FRAME_BAD_BDW], &input->start);
	if (status != OBS_FRAME_OK)
		refuse(input, frame_faults[status], &framer->position);
}

static void
check_fixed_start(ObsInput *input)
{
	const ObsLayout *layout = input->layout;
	ObsFraming *framing = &input->framer.framing;
	ObsFraming found = *framing;

	if (!obs_layout_is_journal(layout))
	{
		if (layout->options.record_format == OBS_UNSET &&
			obs_sniff_descriptors(&input->sample, &found))
			refuse(input,
				   psprintf("file begins with %s, but record_format is not set",
							found.format == OBS_BDW ? "block descriptor words (BDWs)"
													: "record descriptor words (RDWs)"),
				   NULL);
	}
	else if (layout->framing.record_length != 0)
	{
		if (obs_journal_skips_entries(&layout->geometry, &input->sample))
			refuse(input, "records of the declared length hold more than one journal entry", NULL);
	}
	else if (input->sample.length > 0)
	{
		int length = obs_journal_find_record_length(&layout->geometry, &input->sample);

		if (length == 0)
			refuse(input,
				   psprintf("valid *TYPE%d headers do not repeat at any record length",
							layout->geometry.type),
				   NULL);
		framing->record_length = length;
	}

	if (input->sample.total > 0 && input->sample.total % framing->record_length != 0)
		refuse_size(input);
	if (input->seekable && obs_layout_allows_jumps(layout))
		input->fixed_records = input->sample.total / framing->record_length;
}

/* Makes the input's own memory context current. */
static ObsInput *
begin_input(const ObsLayout *layout, const char *name)
{
	MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw input", ALLOCSET_SMALL_SIZES));

	ObsInput *input = palloc0(sizeof(ObsInput));

	input->context = CurrentMemoryContext;
	input->layout = layout;
	input->name = name;
	input->fixed_records = -1;
	return input;
}

static int
measure_record(void *argument, const uint8_t *bytes, int held)
{
	const ObsInput *input = argument;
	MemoryContext caller = MemoryContextSwitchTo(input->measuring_context);
	int length = obs_record_measure(input->layout, bytes, held);

	MemoryContextSwitchTo(caller);
	return length;
}

/* Makes the caller's memory context current again. */
static ObsInput *
finish_input(ObsInput *input, ObsStream stream)
{
	ObsFraming framing = input->layout->framing;

	if (framing.record_length == 0)
		framing.record_length = LONGEST_JOURNAL_RECORD;
	input->stream = stream;
	input->seekable = stream.plain_file != NULL;

	/* The sample is kept for the advice that a later fault is given. */
	if (!obs_stream_start(&stream, &framing, &input->framer, &input->sample))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("%s", frame_faults[OBS_FRAME_NO_ENVELOPE]),
						input->name ? errcontext("file \"%s\"", obs_file_label(input->name)) : 0));
	input->start = input->framer.position;
	if (obs_format_is_self_measured(framing.format))
	{
		input->measuring_context = AllocSetContextCreate(CurrentMemoryContext, "obs_fdw measuring",
														 ALLOCSET_DEFAULT_SIZES);
		input->framer.measure = measure_record;
		input->framer.measure_argument = input;
	}
	if (input->layout->parent_rules != NIL)
		input->lineage = obs_lineage_create(input->layout, input->name);
	if (framing.format == OBS_FIXED)
		check_fixed_start(input);

	MemoryContextSwitchTo(MemoryContextGetParent(input->context));
	return input;
}

bool
obs_input_can_seek(const ObsLayout *layout, const ObsFileName *name)
{
	return name->program == NULL &&
		   obs_compression_resolve(layout->options.compression, name->name) == OBS_COMPRESSION_NONE;
}

ObsInput *
obs_input_open_file(const ObsLayout *layout, const ObsFileName *name)
{
	if (name->program)
		return obs_input_open_stream(layout, obs_program_read, name->program, NULL);

	ObsInput *input = begin_input(layout, name->name);

	input->file = obs_file_open(name);
	return finish_input(input, obs_stream_of_file(input->file, layout->options.compression));
}

ObsInput *
obs_input_open_digested(const ObsLayout *layout, const ObsFileName *name, ObsDigest *digest)
{
	ObsInput *input = begin_input(layout, name->program ? NULL : name->name);

	input->file = name->program ? NULL : obs_file_open(name);
	return finish_input(input,
						obs_digest_tap(digest, name, input->file, layout->options.compression));
}

ObsInput *
obs_input_open_stream(const ObsLayout *layout, ObsReadFunction read, void *stream, const char *name)
{
	ObsInput *input = begin_input(layout, name);

	return finish_input(input, obs_stream_create(read, stream, layout->options.compression, name));
}

bool
obs_input_is_version(const ObsInput *input, ObsFileVersion *known)
{
	if (input->file == NULL)
		return true;
	if (known->inode == 0 && known->size == 0)
		*known = input->file->version;
	return memcmp(known, &input->file->version, sizeof(*known)) == 0;
}

void
obs_input_close(ObsInput *input)
{
	MemoryContextDelete(input->context);
}

/* Frames the next records, and returns their parents if the table has any. */
static const ObsRecord *const *
frame_next(ObsInput *input, ObsFrames *frames)
{
	if (input->measuring_context)
		MemoryContextReset(input->measuring_context);
	check_frame(input, obs_framer_next(&input->framer, frames));
	return input->lineage ? obs_lineage_follow(input->lineage, frames) : NULL;
}

bool
obs_input_next(ObsInput *input, ObsRecordBatch *batch)
{
	const ObsLayout *layout = input->layout;
	ObsFrames *frames = &batch->frames;

	CHECK_FOR_INTERRUPTS();
	batch->parents = frame_next(input, frames);
	batch->file_name = input->name;
	if (obs_framer_met_mixed_line_ends(&input->framer) &&
		obs_warnings_claim(layout->warnings, OBS_WARN_MIXED_LINE_ENDS))
		ereport(WARNING,
				(errmsg("the lines of \"%s\" do not all end alike, so a line end in the data may "
						"have split a record",
						layout->name),
				 errhint("Set line_end to the one that ends records: 'lf', 'crlf' or 'nl'. The "
						 "others are then data."),
				 input->name ? errcontext("file \"%s\"", obs_file_label(input->name)) : 0));

	for (int i = 0; obs_layout_is_journal(layout) && i < frames->count; i++)
		if (!obs_journal_entry_read(&layout->geometry, frames->data[i], frames->length[i],
									&batch->entries[i]))
			refuse_header(input,
						  &(ObsFramePosition){frames->offset[i], frames->first_number + i - 1, 0});
	for (int i = 0; layout->entry_kind[0] != 0 && i < frames->count; i++)
		obs_entry_adopt(layout, frames->data[i], &batch->entries[i]);
	return frames->count > 0;
}

void
obs_batch_record(const ObsLayout *layout, const ObsRecordBatch *batch, int index, ObsRecord *record)
{
	record->data = batch->frames.data[index];
	record->length = batch->frames.length[index];
	record->number = batch->frames.first_number + index;
	record->offset = batch->frames.offset[index];
	record->file_name = batch->file_name;
	if (obs_layout_is_journal(layout))
		record->entry = batch->entries[index];
	memset(record->element, 0, sizeof(record->element));
	record->parents =
		batch->parents ? batch->parents + index * list_length(layout->parent_rules) : NULL;
	record->is_parent = record->unshifted = false;
	record->placed = NULL;
	if (!obs_layout_is_flat(layout))
		obs_record_place(layout, record);
}

/* The place after so many fixed records, as far as the file has them. */
static ObsFramePosition
place_after(const ObsInput *input, int64 records)
{
	records = Max(Min(records, input->fixed_records), 0);
	return (ObsFramePosition){input->start.offset + records * input->framer.framing.record_length,
							  records, 0};
}

ObsFramePosition
obs_input_place(const ObsInput *input, int64 number)
{
	return place_after(input, Max(number, 1) - 1);
}

void
obs_input_seek(ObsInput *input, const ObsFramePosition *from, int64 last)
{
	Assert(input->lineage == NULL || from->records == 0);
	if (input->lineage)
		obs_lineage_restore(input->lineage, NULL);
	obs_framer_seek(&input->framer, from,
					input->fixed_records < 0 ? PG_INT64_MAX : place_after(input, last).offset);
}

void
obs_input_resume(ObsInput *input, const ObsFramePosition *from, const void *parents)
{
	Assert(input->seekable);
	if (input->lineage)
		obs_lineage_restore(input->lineage, parents);
	obs_framer_seek(&input->framer, from, PG_INT64_MAX);
}

bool
obs_input_take_records(ObsInput *input, ObsFramePosition *position, int64 last)
{
	ObsFramePosition from = *position;

	Assert(input->fixed_records >= 0);
	if (from.records < last)
		*position = place_after(
			input, Min(last, from.records + FIXED_STRETCH / input->framer.framing.record_length));
	obs_framer_seek(&input->framer, &from, position->offset);
	return position->offset > from.offset;
}

/* One read should bring in all of the stretch's last record, or the stretch is read twice. */
int64
obs_input_stretch_end(const ObsInput *input, int64 start)
{
	const ObsFraming *framing = &input->framer.framing;
	int64 overhang =
		(int64) framing->record_length + OBS_DESCRIPTOR_LENGTH + framing->trailer_bytes;
	int64 end = start + (int64) OBS_READ_SIZE - Min(overhang, (int64) OBS_READ_SIZE / 2);

	return end < input->file->version.size ? end : PG_INT64_MAX;
}

void
obs_input_walk(ObsInput *input, ObsFramePosition *position, void *parents, int64 end, int64 last)
{
	ObsFramePosition from = *position;
	ObsFrames walked;

	if (input->lineage && input->first_parents == NULL)
		input->first_parents =
			MemoryContextAlloc(input->context, obs_lineage_state_size(input->layout));
	if (input->lineage)
	{
		obs_lineage_restore(input->lineage, from.records > 0 ? parents : NULL);
		obs_lineage_save(input->lineage, input->first_parents);
	}

	obs_framer_seek(&input->framer, &from, end);
	while (input->framer.position.records < last)
	{
		(void) frame_next(input, &walked);
		if (walked.count == 0)
			break;
	}
	*position = input->framer.position;

	if (input->lineage)
	{
		obs_lineage_save(input->lineage, parents);
		obs_lineage_restore(input->lineage, input->first_parents);
	}
	obs_framer_seek(&input->framer, &from, position->offset);
}
