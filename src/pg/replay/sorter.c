/*
 * sorter.c
 *		Sorts items of any size by two numbers, on disk if they do not fit work_mem.
 *
 * Each memoryful is sorted and written as a run, and the runs are merged. Core's tuplesort does the
 * same, but forms, copies and frees a tuple for each item in each pass, which took most of a
 * replay's time.
 */
#include "postgres.h"

#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "utils/memutils.h"

#include "pg/replay/sorter.h"
#include "pg/replay/spool.h"

#define FIRST_CAPACITY (16 * 1024)
#define MOST_CAPACITY (256 * 1024 * 1024)

/* So many runs are merged at once, each through a buffer of this size. */
#define MOST_RUNS 256
#define RUN_BUFFER (16 * 1024)

/* An item in memory. There and in a run, its bytes follow a copy of its key. */
typedef struct Entry
{
	ObsSortKey key;
	uint32 offset;
	uint32 size;
} Entry;

typedef struct Run
{
	ObsSpoolReader reader;
	ObsSortKey *item;
	Size size;
} Run;

struct ObsSorter
{
	MemoryContext context;
	bool is_sorted;

	/* Items fill the memory from its start, and their entries from its end. */
	char *memory;
	Size capacity;
	Size filled;
	int count;
	int next;

	ObsSpool *spool;
	int64 *bounds; /* run i is from bounds[i] to bounds[i + 1] */
	int nruns;
	binaryheap *heap; /* of the Runs that are being merged, the least first */
	bool has_given;	  /* the first one's item has been given */
};

static inline int
compare_keys(const ObsSortKey *a, const ObsSortKey *b)
{
	if (a->major != b->major)
		return a->major < b->major ? -1 : 1;
	return (a->minor > b->minor) - (a->minor < b->minor);
}

/* Entries are added downwards, so items that come in order make a descending array. */
#define ST_SORT sort_descending
#define ST_ELEMENT_TYPE Entry
#define ST_COMPARE(a, b) compare_keys(&(b)->key, &(a)->key)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

ObsSorter *
obs_sorter_begin(void)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw sorter", ALLOCSET_SMALL_SIZES);
	ObsSorter *sorter = MemoryContextAllocZero(context, sizeof(ObsSorter));

	sorter->context = context;
	sorter->memory = MemoryContextAlloc(context, sorter->capacity = FIRST_CAPACITY);
	sorter->bounds = MemoryContextAllocZero(context, sizeof(int64));
	return sorter;
}

static inline Entry *
entry_at(const ObsSorter *sorter, int index)
{
	return (Entry *) (sorter->memory + sorter->capacity) - 1 - index;
}

static void
end_run(ObsSorter *sorter)
{
	sorter->bounds = repalloc(sorter->bounds, (++sorter->nruns + 1) * sizeof(int64));
	sorter->bounds[sorter->nruns] = obs_spool_position(sorter->spool);
}

static void
write_run(ObsSorter *sorter)
{
	if (sorter->spool == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(sorter->context);

		sorter->spool = obs_spool_create();
		MemoryContextSwitchTo(caller);
	}
	sort_descending(entry_at(sorter, sorter->count - 1), sorter->count);
	for (int i = 0; i < sorter->count; i++)
	{
		const Entry *entry = entry_at(sorter, i);

		memcpy(obs_spool_add(sorter->spool, entry->size), sorter->memory + entry->offset,
			   entry->size);
	}
	end_run(sorter);
	sorter->count = 0;
	sorter->filled = 0;
}

static void
make_room(ObsSorter *sorter, Size needed)
{
	if (sorter->count > 0 && 2 * sorter->capacity > Min((Size) work_mem * 1024, MOST_CAPACITY))
		write_run(sorter);

	Size entries = sorter->count * sizeof(Entry);
	Size old = sorter->capacity;

	while (sorter->filled + entries + needed > sorter->capacity)
		sorter->capacity *= 2;
	if (sorter->capacity == old)
		return;
	sorter->memory = repalloc(sorter->memory, sorter->capacity);
	memmove(sorter->memory + sorter->capacity - entries, sorter->memory + old - entries, entries);
}

void *
obs_sorter_add(ObsSorter *sorter, uint64 major, int64 minor, Size size)
{
	Size whole = sizeof(ObsSortKey) + size;

	Assert(!sorter->is_sorted);
	if (sorter->filled + MAXALIGN(whole) + (sorter->count + 1) * sizeof(Entry) > sorter->capacity)
		make_room(sorter, MAXALIGN(whole) + sizeof(Entry));

	ObsSortKey *key = (ObsSortKey *) (sorter->memory + sorter->filled);

	*key = (ObsSortKey){major, minor};
	*entry_at(sorter, sorter->count++) = (Entry){*key, sorter->filled, whole};
	sorter->filled += MAXALIGN(whole);
	return key + 1;
}

static int
compare_runs(Datum a, Datum b, void *argument)
{
	return compare_keys(((Run *) DatumGetPointer(b))->item, ((Run *) DatumGetPointer(a))->item);
}

/* Takes the first runs off the list, to be merged. */
static void
begin_merge(ObsSorter *sorter, int count)
{
	sorter->heap = binaryheap_allocate(count, compare_runs, NULL);
	sorter->has_given = false;
	for (int i = 0; i < count; i++)
	{
		Run *run = palloc(sizeof(Run));

		run->reader =
			obs_spool_reader(sorter->spool, sorter->bounds[i], sorter->bounds[i + 1], RUN_BUFFER);
		run->item = obs_spool_read(&run->reader, &run->size);
		Assert(run->item != NULL);
		binaryheap_add(sorter->heap, PointerGetDatum(run));
	}
	sorter->nruns -= count;
	memmove(sorter->bounds, sorter->bounds + count, (sorter->nruns + 1) * sizeof(int64));
}

/* The run with the next item, or NULL. */
static Run *
merge_next(ObsSorter *sorter)
{
	binaryheap *heap = sorter->heap;

	CHECK_FOR_INTERRUPTS();
	if (sorter->has_given && !binaryheap_empty(heap))
	{
		Run *run = (Run *) DatumGetPointer(binaryheap_first(heap));

		if ((run->item = obs_spool_read(&run->reader, &run->size)) != NULL)
			binaryheap_replace_first(heap, PointerGetDatum(run));
		else
		{
			(void) binaryheap_remove_first(heap);
			pfree(run->reader.buffer);
			pfree(run);
		}
	}
	sorter->has_given = true;
	return binaryheap_empty(heap) ? NULL : (Run *) DatumGetPointer(binaryheap_first(heap));
}

/* Too many runs are first merged into longer ones, which go to the end of the same spool. */
static void
finish_runs(ObsSorter *sorter)
{
	MemoryContext caller = MemoryContextSwitchTo(sorter->context);
	const Run *run;

	if (sorter->count > 0)
		write_run(sorter);
	pfree(sorter->memory);
	obs_spool_flush(sorter->spool);
	while (sorter->nruns > MOST_RUNS)
	{
		begin_merge(sorter, Min(sorter->nruns - MOST_RUNS + 1, MOST_RUNS));
		while ((run = merge_next(sorter)) != NULL)
			memcpy(obs_spool_add(sorter->spool, run->size), run->item, run->size);
		binaryheap_free(sorter->heap);
		obs_spool_flush(sorter->spool);
		end_run(sorter);
	}
	begin_merge(sorter, sorter->nruns);
	MemoryContextSwitchTo(caller);
}

void *
obs_sorter_next(ObsSorter *sorter, Size *size)
{
	if (!sorter->is_sorted && sorter->spool)
		finish_runs(sorter);
	else if (!sorter->is_sorted)
		sort_descending(entry_at(sorter, sorter->count - 1), sorter->count);
	sorter->is_sorted = true;

	const Run *run = sorter->spool ? merge_next(sorter) : NULL;
	const Entry *entry = sorter->next < sorter->count ? entry_at(sorter, sorter->next++) : NULL;

	CHECK_FOR_INTERRUPTS();
	if (run == NULL && entry == NULL)
		return NULL;
	if (size)
		*size = (run ? run->size : entry->size) - sizeof(ObsSortKey);
	return (run ? run->item : (ObsSortKey *) (sorter->memory + entry->offset)) + 1;
}

void
obs_sorter_end(ObsSorter *sorter)
{
	if (sorter->spool)
		obs_spool_close(sorter->spool);
	MemoryContextDelete(sorter->context);
}
