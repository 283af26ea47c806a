/*
 * modify_append.c
 *		Makes a table's file ready for more records.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "fdw/modify_append.h"
#include "reader/records.h"

#define CHUNK_SIZE (128 * 1024)
#define END_OF_FILE_MARK 0x1A

/* A file's bytes, decompressed, a chunk at a time */
typedef struct Contents
{
	ObsReadFunction read;
	void *stream;
	int64 offset; /* of the next chunk */
	size_t size;
	uint8 chunk[CHUNK_SIZE];
} Contents;

static void
check_framing(const ObsLayout *layout, const ObsFileName *name)
{
	ObsInput *input = obs_input_open_file(layout, name);
	ObsRecordBatch *batch = palloc(sizeof(ObsRecordBatch));

	/* Where the records can be counted from the size, opening the file has judged it. */
	while (input->fixed_records < 0 && obs_input_next(input, batch))
		CHECK_FOR_INTERRUPTS();
	obs_input_close(input);
}

static Contents *
open_contents(const ObsFileName *name, ObsCompression compression)
{
	Contents *contents = palloc0(sizeof(Contents));

	contents->read = obs_file_read;
	contents->stream = obs_file_open(name);
	if (compression != OBS_COMPRESSION_NONE)
	{
		contents->stream =
			obs_decompressor_create(compression, obs_file_read, contents->stream, name->name);
		contents->read = obs_decompressor_read;
	}
	return contents;
}

static bool
next_chunk(Contents *contents)
{
	contents->size =
		contents->read(contents->stream, contents->offset, contents->chunk, CHUNK_SIZE);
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

static void
complete_last_line(ObsStagedFile *file, const ObsFileName *name, ObsOutputFormat *format)
{
	const ObsFraming *framing = &format->framing;
	Contents *contents = open_contents(name, format->compression);
	ObsLineEnd *end = &format->line_end;
	uint32 tail = 0; /* the last four bytes */

	while (next_chunk(contents))
		for (size_t i = 0; i < contents->size; i++)
		{
			if (end->last == 0 && obs_byte_ends_line(framing, contents->chunk[i]))
				*end = (ObsLineEnd){(uint8) tail == '\r', contents->chunk[i]};
			tail = tail << 8 | contents->chunk[i];
		}
	if (end->last == 0)
		*end = obs_usual_line_end(framing);

	int64 size = contents->offset;

	/* With lines after it, DOS's mark would become data. */
	if (!framing->ebcdic && (uint8) tail == END_OF_FILE_MARK)
	{
		cut_contents(file, name, format, --size);
		tail >>= 8;
	}

	bool only_byte_order_mark = framing->utf8 && size == 3 && tail == 0xEFBBBF;

	if (size == 0 || only_byte_order_mark || obs_byte_ends_line(framing, (uint8) tail))
		return;
	if (end->carriage_return && (uint8) tail != '\r')
		obs_staged_bytes(file, format, (const uint8 *) "\r", 1);
	obs_staged_bytes(file, format, &end->last, 1);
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

	error_context_stack = &why;
	check_framing(layout, name);
	error_context_stack = why.previous;
	if (format->framing.format == OBS_LINES)
		complete_last_line(file, name, format);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return file;
}
