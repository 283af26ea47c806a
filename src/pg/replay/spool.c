/*
 * spool.c
 *		Items of any size, written once and read back in order.
 *
 * Core's BufFile has one buffer of 8 kB. A merge needs one for each run, and larger ones halve the
 * time that a long replay spends in the kernel.
 */
#include "postgres.h"

#include "commands/tablespace.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "utils/resowner.h"

#include "pg/replay/spool.h"

#define BUFFER_SIZE (128 * 1024)

/* Each item follows its size. */
#define PREFIX MAXALIGN(sizeof(Size))

struct ObsSpool
{
	ResourceOwner owner;
	File file; /* -1 until something has been written */
	int64 written;
	char *buffer; /* what comes after that */
	Size filled;
	Size capacity;
};

ObsSpool *
obs_spool_create(void)
{
	ObsSpool *spool = palloc(sizeof(ObsSpool));

	*spool = (ObsSpool){CurrentResourceOwner, -1, 0, palloc(BUFFER_SIZE), 0, BUFFER_SIZE};
	return spool;
}

void
obs_spool_close(ObsSpool *spool)
{
	if (spool->file >= 0)
		FileClose(spool->file);
	pfree(spool->buffer);
	pfree(spool);
}

void
obs_spool_flush(ObsSpool *spool)
{
	if (spool->file < 0)
	{
		ResourceOwner owner = CurrentResourceOwner;

		PrepareTempTablespaces();
		CurrentResourceOwner = spool->owner;
		spool->file = OpenTemporaryFile(false);
		CurrentResourceOwner = owner;
	}
	if ((Size) FileWrite(spool->file, spool->buffer, (int) spool->filled, spool->written,
						 WAIT_EVENT_BUFFILE_WRITE) != spool->filled)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to file \"%s\": %m", FilePathName(spool->file)));
	spool->written += (int64) spool->filled;
	spool->filled = 0;
}

void *
obs_spool_add(ObsSpool *spool, Size size)
{
	Size needed = PREFIX + MAXALIGN(size);

	if (spool->filled + needed > spool->capacity && spool->filled > 0)
		obs_spool_flush(spool);
	if (needed > spool->capacity)
		spool->buffer = repalloc(spool->buffer, spool->capacity = needed);

	char *item = spool->buffer + spool->filled;

	*(uint64 *) (item + needed - sizeof(uint64)) = 0;
	*(Size *) item = size;
	spool->filled += needed;
	return item + PREFIX;
}

int64
obs_spool_position(const ObsSpool *spool)
{
	return spool->written + (int64) spool->filled;
}

ObsSpoolReader
obs_spool_reader(ObsSpool *spool, int64 from, int64 to, Size buffer_size)
{
	Assert(from <= to && to <= obs_spool_position(spool) && buffer_size >= PREFIX);
	return (ObsSpoolReader){spool, from, to, palloc(buffer_size), .capacity = buffer_size};
}

/* No item lies partly in the file and partly in the spool's buffer. */
static inline char *
bring_in(ObsSpoolReader *reader, Size size)
{
	ObsSpool *spool = reader->spool;
	int64 position = reader->position;

	if (position >= spool->written)
		return spool->buffer + (position - spool->written);
	if (position >= reader->start && position + size <= reader->start + reader->filled)
		return reader->buffer + (position - reader->start);

	if (size > reader->capacity)
		reader->buffer = repalloc(reader->buffer, reader->capacity = size);
	reader->start = position;
	reader->filled = Min(reader->capacity, (Size) (Min(reader->end, spool->written) - position));
	if ((Size) FileRead(spool->file, reader->buffer, (int) reader->filled, position,
						WAIT_EVENT_BUFFILE_READ) != reader->filled)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read file \"%s\": %m", FilePathName(spool->file)));
	return reader->buffer;
}

void *
obs_spool_read(ObsSpoolReader *reader, Size *size)
{
	if (reader->position == reader->end)
		return NULL;

	Size own = *(Size *) bring_in(reader, PREFIX);
	char *item = bring_in(reader, PREFIX + MAXALIGN(own)) + PREFIX;

	reader->position += (int64) (PREFIX + MAXALIGN(own));
	if (size)
		*size = own;
	return item;
}
