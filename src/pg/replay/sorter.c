/*
 * sorter.c
 *		Sorts blocks of bytes by typed keys, on disk if need be.
 *
 * This is a thin layer over PostgreSQL's tuplesort: each item becomes a tuple of its keys and a
 * bytea. All items are put in first, and the first read sorts them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

#include "pg/replay/sorter.h"

/* In kB: the lowest setting of work_mem, and so the least that tuplesort expects to have */
#define MIN_MEMORY 64

struct ObsSorter
{
	Tuplesortstate *sort;
	int nkeys; /* the item is a bytea after the keys */
	TupleTableSlot *in;
	TupleTableSlot *out;
	bool sorted;
};

int
obs_sorter_memory(void)
{
	return Max(work_mem / 3, MIN_MEMORY);
}

ObsSorter *
obs_sorter_begin(int nkeys, const Oid *types, const Oid *collations)
{
	ObsSorter *sorter = palloc0(sizeof(ObsSorter));
	TupleDesc columns = CreateTemplateTupleDesc(nkeys + 1);
	AttrNumber *numbers = palloc(nkeys * sizeof(AttrNumber));
	Oid *operators = palloc(nkeys * sizeof(Oid));
	Oid *sort_collations = palloc(nkeys * sizeof(Oid));
	bool *nulls_first = palloc0(nkeys * sizeof(bool));

	for (int i = 0; i < nkeys; i++)
	{
		numbers[i] = i + 1;
		operators[i] = lookup_type_cache(types[i], TYPECACHE_LT_OPR)->lt_opr;
		Assert(OidIsValid(operators[i]));
		sort_collations[i] = collations ? collations[i] : InvalidOid;
		TupleDescInitEntry(columns, numbers[i], NULL, types[i], -1, 0);
	}
	TupleDescInitEntry(columns, nkeys + 1, NULL, BYTEAOID, -1, 0);

	sorter->nkeys = nkeys;
	sorter->sort = tuplesort_begin_heap(columns, nkeys, numbers, operators, sort_collations,
										nulls_first, obs_sorter_memory(), NULL, 0);
	sorter->in = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	sorter->out = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
	return sorter;
}

void
obs_sorter_put(ObsSorter *sorter, const Datum *keys, const void *item, size_t size)
{
	TupleTableSlot *slot = sorter->in;
	text *bytes = cstring_to_text_with_len(item, (int) size);

	Assert(!sorter->sorted);
	ExecClearTuple(slot);
	memcpy(slot->tts_values, keys, sorter->nkeys * sizeof(Datum));
	slot->tts_values[sorter->nkeys] = PointerGetDatum(bytes);
	memset(slot->tts_isnull, false, sorter->nkeys + 1);
	tuplesort_puttupleslot(sorter->sort, ExecStoreVirtualTuple(slot));
	pfree(bytes);
}

const char *
obs_sorter_next(ObsSorter *sorter)
{
	bool isnull;

	CHECK_FOR_INTERRUPTS();
	if (!sorter->sorted)
		tuplesort_performsort(sorter->sort);
	sorter->sorted = true;
	if (!tuplesort_gettupleslot(sorter->sort, true, false, sorter->out, NULL))
		return NULL;

	Pointer bytes = DatumGetPointer(slot_getattr(sorter->out, sorter->nkeys + 1, &isnull));

	return VARDATA_ANY(bytes);
}

bool
obs_sorter_read(ObsSorter *sorter, void *item, size_t size)
{
	const char *bytes = obs_sorter_next(sorter);

	if (bytes)
		memcpy(item, bytes, size);
	return bytes != NULL;
}

void
obs_sorter_end(ObsSorter *sorter)
{
	ExecDropSingleTupleTableSlot(sorter->in);
	ExecDropSingleTupleTableSlot(sorter->out);
	tuplesort_end(sorter->sort);
}
