/*
 * join_keys.c
 *		The keys in a hash join's table, by which the scan on its other side can discard records.
 *
 * This reads the join's own table, so the keys are the very ones that it will look for. That works
 * only if the table is in memory whole. The join may take a row from the scan before it builds the
 * table, to see whether there is any; until then nothing is discarded.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/executor.h"
#include "executor/hashjoin.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/compat/avx2.h"
#include "pg/compat/compat.h"
#include "pg/filter/join_keys.h"
#include "pg/filter/operand.h"

/* One key in BITS_PER_KEY passes wrongly. The table of bits has from 2 kB to 8 MB. */
#define BITS_PER_KEY 128
#define FEWEST_BITS_LOG 14
#define MOST_BITS_LOG 26

/* If less than an eighth of so many rows are discarded, the test costs more than it saves. */
#define TRIAL_ROWS 100000

ObsJoinKeys *
obs_join_keys_create(HashJoinState *join, const OpExpr *condition, const ObsField *field)
{
	ObsJoinKeys *keys = palloc0(sizeof(ObsJoinKeys));
	Expr *inner = lsecond(condition->args);

	while (IsA(inner, RelabelType))
		inner = ((RelabelType *) inner)->arg;
	if (!IsA(inner, Var) || ((Var *) inner)->varno != INNER_VAR ||
		obs_comparison_strategy(field, condition->opno, &keys->inner_type) !=
			BTEqualStrategyNumber ||
		(field->type.class == OBS_TYPE_TEXT &&
		 !obs_collation_is_deterministic(condition->inputcollid)))
		return NULL;
	keys->field = field;
	keys->join = join;
	keys->inner_column = ((Var *) inner)->varattno;
	return keys;
}

void
obs_join_keys_begin_pass(ObsJoinKeys *keys)
{
	keys->bits = NULL;
	keys->is_useless = false;
	keys->seen = keys->discarded = 0;
}

static inline uint64
bit_for(uint64 key, int shift)
{
	return key * UINT64CONST(0x9E3779B97F4A7C15) >> shift;
}

/* Trailing blanks are left out, which is never stricter than the rule of any type of text. */
static int64
text_key(Datum value)
{
	text *whole = DatumGetTextPP(value);
	char *bytes = VARDATA_ANY(whole);

	return hash_bytes((const uint8 *) bytes, bpchartruelen(bytes, (int) VARSIZE_ANY_EXHDR(whole)));
}

/*
 * An inner value that is no key of the field can equal only values that have none, and those pass.
 */
static void
add_tuple(ObsJoinKeys *keys, TupleTableSlot *slot, HashJoinTuple tuple)
{
	bool is_text = keys->field->type.class == OBS_TYPE_TEXT;
	bool isnull;
	Datum value = slot_getattr(ExecStoreMinimalTuple(HJTUPLE_MINTUPLE(tuple), slot, false),
							   keys->inner_column, &isnull);
	int64 key = is_text && !isnull ? text_key(value) : 0;

	if (!isnull && (is_text || obs_operand_key(keys->field, keys->inner_type, value, &key)))
		keys->bits[bit_for(key, keys->shift) / 64] |= UINT64CONST(1)
													  << bit_for(key, keys->shift) % 64;
}

static void
read_table(ObsJoinKeys *keys, HashJoinTable table)
{
	TupleTableSlot *slot = MakeSingleTupleTableSlot(ExecGetResultType(innerPlanState(keys->join)),
													&TTSOpsMinimalTuple);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw join key", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int i = 0; i < table->nbuckets; i++)
	{
		HashJoinTuple tuple =
			table->parallel_state
				? dsa_get_address(table->area, dsa_pointer_atomic_read(&table->buckets.shared[i]))
				: table->buckets.unshared[i];

		CHECK_FOR_INTERRUPTS();
		for (; tuple; tuple = table->parallel_state
								  ? dsa_get_address(table->area, tuple->next.shared)
								  : tuple->next.unshared)
			add_tuple(keys, slot, tuple);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	ExecDropSingleTupleTableSlot(slot);
}

bool
obs_join_keys_are_ready(ObsJoinKeys *keys, MemoryContext memory)
{
	HashJoinTable table = keys->join->hj_HashTable;

	if (keys->bits || keys->is_useless || table == NULL)
		return keys->bits && !keys->is_useless;
	if ((keys->is_useless = table->nbatch != 1 || table->curbatch != 0))
		return false;

	int log = pg_ceil_log2_64((uint64) (Min(table->totalTuples, 1e9) + 1) * BITS_PER_KEY);

	log = Min(Max(log, FEWEST_BITS_LOG), MOST_BITS_LOG);
	keys->shift = 64 - log;
	keys->bits = MemoryContextAllocZero(memory, (Size) 1 << (log - 3));
	read_table(keys, table);
	return true;
}

/* The low bit of found[i] is the table's bit for ints[i]. */
static pg_attribute_always_inline void
look_up(const uint64 *bits, int shift, const int64 *ints, int count, uint8 *found)
{
#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
	{
		uint64 bit = bit_for(ints[i], shift);

		found[i] = (uint8) (bits[bit / 64] >> bit % 64);
	}
}

/* It gains by the shifts that come with AVX2. */
#ifdef OBS_AVX2
static OBS_AVX2 void
look_up_avx2(const uint64 *bits, int shift, const int64 *ints, int count, uint8 *found)
{
	look_up(bits, shift, ints, count, found);
}
#else
#define look_up_avx2 look_up
#endif

void
obs_join_keys_test(ObsJoinKeys *keys, const ObsColumn *column, int count, uint8 *keep)
{
	const uint64 *bits = keys->bits;
	const uint8 *cells = column->cells;
	const int64 *ints = column->ints;
	const int shift = keys->shift;
	int kept = 0;

	/* Most batches have only integers, and take a loop with no branch. */
	const bool only_ints = ints && !(obs_cells_met(cells, count) & OBS_CELL_WIDE);

	if (only_ints)
	{
		uint8 found[OBS_BATCH_RECORDS];

		if (obs_use_avx2())
			look_up_avx2(bits, shift, ints, count, found);
		else
			look_up(bits, shift, ints, count, found);
		for (int i = 0; i < count; i++)
		{
			uint8 passes = (cells[i] == OBS_CELL_VALUE) & found[i];

			keep[i] &= passes;
			kept += passes;
		}
	}
	for (int i = 0; !only_ints && i < count; i++)
	{
		int64 key = ints ? ints[i] : 0;
		bool passes = cells[i] == OBS_CELL_VALUE;

		if (unlikely(cells[i] == OBS_CELL_WIDE || (passes && ints == NULL)))
		{
			if (keys->field->type.class == OBS_TYPE_TEXT)
				key = text_key(column->datums[i]);
			else if (!obs_datum_key(keys->field, column->datums[i], &key))
				continue;
			passes = true;
		}
		passes &= bits[bit_for(key, shift) / 64] >> bit_for(key, shift) % 64;
		keep[i] &= passes;
		kept += passes;
	}
	keys->seen += count;
	keys->discarded += count - kept;
	keys->is_useless = keys->seen > TRIAL_ROWS && keys->discarded < keys->seen / 8;
}
