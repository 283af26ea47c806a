/*
 * append.c
 *		Makes a table's file ready for more records.
 *
 * The first write of a transaction copies the file to a draft and walks its framing, since records
 * that were added after a fault could never be read. The walk also counts the records, so that a
 * new row knows its record_number. Later writes in the same framing go straight on.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/frame/framer.h"
#include "pg/input/scanner.h"
#include "pg/write/append.h"

#define CHUNK_SIZE (128 * 1024)

/* A file's bytes, decompressed, a chunk at a time */
typedef struct Contents
{
	ObsStream stream;
	int64 offset; /* of the next chunk */
	size_t size;
	uint8 chunk[CHUNK_SIZE];
} Contents;

/* Raises an error if the file is badly framed. Returns its end, and whether zeros follow that. */
static ObsFramePosition
check_framing(const ObsLayout *layout, const ObsFileName *name, bool *padded)
{
	ObsInput *input = obs_input_open_file(layout, name);
	ObsRecordBatch *batch = palloc(sizeof(ObsRecordBatch));

	/* Where the records can be counted from the size, opening the file has judged it. */
	while (input->fixed_records < 0 && obs_input_next(input, batch))
		CHECK_FOR_INTERRUPTS();

	ObsFramePosition end =
		input->fixed_records < 0 ? input->framer.position : obs_input_place(input, PG_INT64_MAX);

	*padded = obs_stream_met_padding(&input->stream);
	obs_input_close(input);
	return end;
}

static Contents *
open_contents(const ObsFileName *name, ObsCompression compression)
{
	Contents *contents = palloc0(sizeof(Contents));

	contents->stream = obs_stream_of_file(obs_file_open(name), compression);
	return contents;
}

static bool
next_chunk(Contents *contents)
{
	contents->size = contents->stream.read(contents->stream.state, contents->offset,
										   contents->chunk, CHUNK_SIZE);
	contents->offset += contents->size;
	return contents->size > 0;
}

/* Writes the file anew, but for what follows its first "size" bytes. */
static void
cut_contents(ObsStagedFile *file, const ObsFileName *name, const ObsOutputFormat *format,
			 int64 size)
{
	Contents *contents = open_contents(name, format->compression);

	obs_staged_clear(file);
	for (int64 left = size; left > 0 && next_chunk(contents); left -= contents->size)
		obs_staged_bytes(file, format, contents->chunk, Min((int64) contents->size, left));
}

/* Returns how many bytes the file then has, before compression. */
static int64
complete_last_line(ObsStagedFile *file, const ObsFileName *name, ObsOutputFormat *format)
{
	const ObsFraming *framing = &format->framing;
	Contents *contents = open_contents(name, format->compression);
	ObsLineEnd *end = &format->line_end;
	uint32 tail = 0; /* the last four bytes */

	while (next_chunk(contents))
		for (size_t i = 0; i < contents->size; i++)
		{
			if (end->last == 0 && obs_ends_line(framing, (uint8) tail, contents->chunk[i]))
				*end = (ObsLineEnd){(uint8) tail == '\r', contents->chunk[i]};
			tail = tail << 8 | contents->chunk[i];
		}
	if (end->last == 0 || framing->line_ending != OBS_LINE_END_ANY)
		*end = obs_usual_line_end(framing);

	int64 size = contents->offset;

	/* With lines after it, DOS's mark would become data. */
	if (!framing->ebcdic && (uint8) tail == OBS_END_OF_FILE_MARK)
	{
		cut_contents(file, name, format, --size);
		tail >>= 8;
	}

	bool only_byte_order_mark = framing->utf8 && size == 3 && tail == 0xEFBBBF;

	if (size == 0 || only_byte_order_mark ||
		obs_ends_line(framing, (uint8) (tail >> 8), (uint8) tail))
		return size;

	const uint8 ending[] = {'\r', end->last};
	int missing = end->carriage_return && (uint8) tail != '\r' ? 2 : 1;

	obs_staged_bytes(file, format, ending + 2 - missing, missing);
	return size + missing;
}

static void
say_why_reading(void *name)
{
	errcontext("while checking file \"%s\" before adding rows to it", (const char *) name);
}

ObsStagedFile *
obs_append_begin(const ObsLayout *layout, ObsOutputFormat *format)
{
	ObsStagedFile *file = obs_staged_open(layout->options.filename, true);

	if (obs_staged_continues(file, format))
		return file;

	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw append", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	const ObsFileName *name = linitial(obs_layout_files(layout));
	ErrorContextCallback why = {error_context_stack, say_why_reading,
								(void *) layout->options.filename};

	ObsFramePosition end = {0};
	bool padded = false;

	error_context_stack = &why;
	if (name->staged_size > 0)
		end = check_framing(layout, name, &padded);
	error_context_stack = why.previous;

	/* gunzip would not look for a member after the zeros. */
	if (padded)
	{
		cut_contents(file, name, format, end.offset);
		name = linitial(obs_layout_files(layout));
	}
	if (format->framing.format == OBS_LINES && name->staged_size > 0)
		end.offset = complete_last_line(file, name, format);
	obs_staged_set_contents(file, end.records, end.offset);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return file;
}
