/*
 * diff.c
 *		obs_diff: the rows in which two tables differ.
 *
 * Each side is sorted by a hash of its key, which has 128 bits so that two keys never pass for one.
 * The two are then merged. Sorting by hashes is quick, works for any type, and takes equality from
 * hasher.h, as obs_reconcile does.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "pg/compat/result.h"
#include "pg/proof/sides.h"
#include "pg/value/cast.h"

PG_FUNCTION_INFO_V1(obs_diff);

/* A sorted row begins with the key's two hashes and the row's one. Its columns follow. */
#define KEY_HASHES 2
#define HASHES 3

typedef struct Diff Diff;

typedef struct Sorted
{
	Diff *diff;
	int side;
	Tuplesortstate *sort;
	ObsHasher **second_hashers; /* for each column of the key */
	TupleDesc key_row;
	TupleTableSlot *incoming;
	TupleTableSlot *next;  /* empty at the end */
	TupleTableSlot *first; /* of the rows with the current key */
} Sorted;

struct Diff
{
	ReturnSetInfo *result;
	List *columns; /* those of the key first */
	int nkeys;
	bool whole_rows; /* there is no key, so all the columns stand for one */
	Sorted sides[2];
};

static uint64
hash_of(const ObsHasher *hasher, Datum value, bool isnull)
{
	uint64 hash = OBS_NULL_HASH;

	if (!isnull)
		(void) obs_hasher_hash(hasher, value, &hash, NULL);
	return hash;
}

static void
sort_row(void *argument, TupleTableSlot *row)
{
	Sorted *sorted = argument;
	const Diff *diff = sorted->diff;
	TupleTableSlot *slot = ExecClearTuple(sorted->incoming);
	uint64 hashes[HASHES] = {0};
	ListCell *cell;

	foreach(cell, diff->columns)
	{
		int c = foreach_current_index(cell);
		Datum value = slot->tts_values[HASHES + c] = row->tts_values[c];
		bool isnull = slot->tts_isnull[HASHES + c] = row->tts_isnull[c];
		int into = c < diff->nkeys ? 0 : KEY_HASHES;

		hashes[into] = obs_mix_next(
			hashes[into],
			hash_of(((ObsSharedColumn *) lfirst(cell))->hashers[sorted->side], value, isnull));
		if (c < diff->nkeys)
			hashes[1] = obs_mix_next(hashes[1], hash_of(sorted->second_hashers[c], value, isnull));
	}
	for (int i = 0; i < HASHES; i++)
	{
		slot->tts_values[i] = UInt64GetDatum(hashes[i]);
		slot->tts_isnull[i] = false;
	}
	tuplesort_puttupleslot(sorted->sort, ExecStoreVirtualTuple(slot));
}

static void
advance(Sorted *sorted)
{
	CHECK_FOR_INTERRUPTS();
	if (tuplesort_gettupleslot(sorted->sort, true, false, sorted->next, NULL))
		slot_getsomeattrs(sorted->next, HASHES);
}

static TupleDesc
describe_sorted_rows(Sorted *sorted)
{
	const Diff *diff = sorted->diff;
	TupleDesc row = CreateTemplateTupleDesc(HASHES + list_length(diff->columns));
	ListCell *cell;

	sorted->key_row = CreateTemplateTupleDesc(diff->nkeys);
	sorted->second_hashers = palloc(diff->nkeys * sizeof(ObsHasher *));
	for (AttrNumber i = 1; i <= HASHES; i++)
		TupleDescInitEntry(row, i, NULL, INT8OID, -1, 0);
	foreach(cell, diff->columns)
	{
		const ObsSharedColumn *column = lfirst(cell);
		Oid type = column->types[sorted->side];
		int c = foreach_current_index(cell);
		ObsEquality second = column->equality;

		TupleDescInitEntry(row, (AttrNumber) (HASHES + c + 1), NULL, type, -1, 0);
		if (c >= diff->nkeys)
			continue;
		TupleDescInitEntry(sorted->key_row, (AttrNumber) (c + 1), column->name, type, -1, 0);
		second.seed++;
		sorted->second_hashers[c] = obs_hasher_create(&second, type);
	}
	BlessTupleDesc(sorted->key_row);
	return row;
}

static void
sort_side(Diff *diff, const ObsSide *side, int s)
{
	Sorted *sorted = &diff->sides[s];

	*sorted = (Sorted){diff, s};

	TupleDesc row = describe_sorted_rows(sorted);

	sorted->incoming = MakeSingleTupleTableSlot(row, &TTSOpsVirtual);
	sorted->next = MakeSingleTupleTableSlot(row, &TTSOpsMinimalTuple);
	sorted->first = MakeSingleTupleTableSlot(row, &TTSOpsMinimalTuple);
	sorted->sort = tuplesort_begin_heap(
		row, KEY_HASHES, (AttrNumber[]){1, 2}, (Oid[]){Int8LessOperator, Int8LessOperator},
		(Oid[]){InvalidOid, InvalidOid}, (bool[]){false, false}, work_mem, NULL, 0);
	obs_side_visit(side, diff->columns, NULL, NULL, sort_row, sorted);
	tuplesort_performsort(sorted->sort);
	advance(sorted);
}

/* An empty slot comes after every key. */
static int
compare_keys(const TupleTableSlot *a, const TupleTableSlot *b)
{
	if (TTS_EMPTY(a) || TTS_EMPTY(b))
		return TTS_EMPTY(a) - TTS_EMPTY(b);
	for (int i = 0; i < KEY_HASHES; i++)
		if (a->tts_values[i] != b->tts_values[i])
			return DatumGetInt64(a->tts_values[i]) < DatumGetInt64(b->tts_values[i]) ? -1 : 1;
	return 0;
}

/* Passes the rows with the next key, keeping the first. Returns how many there are. */
static int64
take_key(Sorted *sorted)
{
	int64 count = 0;

	slot_getsomeattrs(ExecCopySlot(sorted->first, sorted->next), HASHES);
	for (; compare_keys(sorted->first, sorted->next) == 0; count++)
		advance(sorted);
	return count;
}

/* The key is shown as side "s" has it. "c" is the index of a changed column, or -1. */
static void
put_difference(const Diff *diff, const char *difference, int s, int c)
{
	TupleTableSlot *row = diff->sides[s].first;
	const ObsSharedColumn *column = c >= 0 ? list_nth(diff->columns, c) : NULL;
	bool isnull[5] = {false, false, column == NULL, true, true};

	slot_getallattrs(row);

	Datum values[5] = {CStringGetTextDatum(difference),
					   obs_cast_row_to_jsonb(diff->sides[s].key_row, row->tts_values + HASHES,
											 row->tts_isnull + HASHES),
					   column ? CStringGetTextDatum(column->name) : (Datum) 0};

	for (int side = OBS_SOURCE; column && side <= OBS_TARGET; side++)
	{
		Datum value = slot_getattr(diff->sides[side].first, HASHES + c + 1, &isnull[3 + side]);

		if (!isnull[3 + side])
			values[3 + side] = obs_cast_to_text(column->types[side], value);
	}
	tuplestore_putvalues(diff->result->setResult, diff->result->setDesc, values, isnull);
}

static void
put_changes(const Diff *diff)
{
	for (int c = diff->nkeys; c < list_length(diff->columns); c++)
	{
		const ObsSharedColumn *column = list_nth(diff->columns, c);
		uint64 hashes[2];

		for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
		{
			bool isnull;
			Datum value = slot_getattr(diff->sides[s].first, HASHES + c + 1, &isnull);

			hashes[s] = hash_of(column->hashers[s], value, isnull);
		}
		if (hashes[OBS_SOURCE] != hashes[OBS_TARGET])
			put_difference(diff, "changed", OBS_SOURCE, c);
	}
}

static void
merge_sides(Diff *diff)
{
	Sorted *source = &diff->sides[OBS_SOURCE];
	Sorted *target = &diff->sides[OBS_TARGET];
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_diff", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	while (!TTS_EMPTY(source->next) || !TTS_EMPTY(target->next))
	{
		int order = compare_keys(source->next, target->next);
		int64 in_source = order <= 0 ? take_key(source) : 0;
		int64 in_target = order >= 0 ? take_key(target) : 0;
		int more = in_source >= in_target ? OBS_SOURCE : OBS_TARGET;

		if (!diff->whole_rows && Max(in_source, in_target) > 1)
			put_difference(diff, "duplicate", more, -1);
		else if (in_source != in_target)
			for (int64 surplus = llabs(in_source - in_target); surplus > 0; surplus--)
			{
				CHECK_FOR_INTERRUPTS();
				put_difference(diff, more == OBS_SOURCE ? "only_source" : "only_target", more, -1);
				MemoryContextReset(scratch);
			}
		else if (source->first->tts_values[KEY_HASHES] != target->first->tts_values[KEY_HASHES])
			put_changes(diff);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
}

/* A target's own surrogate key, which the source lacks, cannot match their rows. */
static List *
choose_key(FunctionCallInfo fcinfo, const ObsSide sides[2])
{
	if (!PG_ARGISNULL(2))
		return obs_text_array_items(PG_GETARG_DATUM(2), "key");

	List *key = obs_sides_default_key(sides);
	ListCell *cell;

	foreach(cell, key)
		if (!obs_side_has_column(&sides[OBS_SOURCE], lfirst(cell)))
		{
			ereport(NOTICE, (errmsg("whole rows are compared, since %s has no column \"%s\" of the "
									"target's primary key",
									sides[OBS_SOURCE].sql_name, (char *) lfirst(cell))));
			return NIL;
		}
	return key;
}

static bool
has_column(List *columns, const char *name)
{
	ListCell *cell;

	foreach(cell, columns)
		if (strcmp(((ObsSharedColumn *) lfirst(cell))->name, name) == 0)
			return true;
	return false;
}

static void
choose_columns(Diff *diff, const ObsSide sides[2], List *key)
{
	const char *target = sides[OBS_TARGET].sql_name;
	ListCell *cell;

	foreach(cell, key)
	{
		if (!has_column(diff->columns, lfirst(cell)))
			diff->columns = lappend(diff->columns, obs_sides_column(sides, lfirst(cell)));
		if (!obs_side_has_column(&sides[OBS_TARGET], lfirst(cell)))
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_COLUMN),
					 errmsg("%s has no column \"%s\" of the key", target, (char *) lfirst(cell)),
					 errhint("Give another key as the third argument.")));
	}
	diff->nkeys = list_length(diff->columns);

	foreach(cell, obs_sides_columns(sides, NIL))
	{
		ObsSharedColumn *column = lfirst(cell);

		if (column->hashers[OBS_TARGET] == NULL)
			ereport(WARNING, (errmsg("column \"%s\" is not compared, since %s lacks it",
									 column->name, target)));
		else if (!has_column(diff->columns, column->name))
			diff->columns = lappend(diff->columns, column);
	}
	diff->whole_rows = diff->nkeys == 0;
	if (diff->whole_rows)
		diff->nkeys = list_length(diff->columns);
	if (diff->columns == NIL)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("%s and %s have no column in common", sides[OBS_SOURCE].sql_name, target)));
}

Datum
obs_diff(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("the source and the target must not be null")));

	Diff diff = {obs_result_begin(fcinfo)};
	ObsSide sides[] = {obs_side_open(PG_GETARG_OID(0)), obs_side_open(PG_GETARG_OID(1))};

	choose_columns(&diff, sides, choose_key(fcinfo, sides));
	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
		sort_side(&diff, &sides[s], s);
	merge_sides(&diff);
	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
		tuplesort_end(diff.sides[s].sort);
	return (Datum) 0;
}
