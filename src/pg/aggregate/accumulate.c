/*
 * accumulate.c
 *		Adds a batch of one column to the states of an aggregate.
 *
 * Values that the batch has as integers take loops with no branch. The others are taken one at a
 * time.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "pg/aggregate/accumulate.h"
#include "pg/compat/avx2.h"
#include "pg/filter/filter.h"

/* The high and low halves are added apart, in 64 bits each, so that the loop can use vectors. */
static pg_attribute_always_inline void
sum_one_group(const int64 *ints, const uint8 *cells, int count, ObsAggregateState *state)
{
	uint64 low = 0;
	uint64 high = 0;
	int values = 0;

	for (int i = 0; i < count; i++)
	{
		uint64 biased =
			((uint64) ints[i] ^ UINT64CONST(1) << 63) & -(uint64) (cells[i] == OBS_CELL_VALUE);

		low += (uint32) biased;
		high += biased >> 32;
		values += cells[i] == OBS_CELL_VALUE;
	}
	state->number += ((int128) high << 32) + low - ((int128) values << 63);
	state->count += values;
}

#ifdef OBS_AVX2
static OBS_AVX2 void
sum_one_group_avx2(const int64 *ints, const uint8 *cells, int count, ObsAggregateState *state)
{
	sum_one_group(ints, cells, count, state);
}
#else
#define sum_one_group_avx2 sum_one_group
#endif

static void
sum_ints(const ObsColumn *column, const ObsAccumulation *batch)
{
	const ObsAccumulation rows = *batch;
	const int64 *ints = column->ints;
	const uint8 *cells = column->cells;

	if (rows.all_in_one && obs_use_avx2())
		sum_one_group_avx2(ints, cells, rows.count, &rows.states[1]);
	else if (rows.all_in_one)
		sum_one_group(ints, cells, rows.count, &rows.states[1]);
	else
		for (int i = 0; i < rows.count; i++)
		{
			ObsAggregateState *state =
				&rows.states[rows.groups[i] & -(uint32) (cells[i] == OBS_CELL_VALUE)];

			state->number += ints[i];
			state->count++;
		}
}

static void
find_extreme_ints(const ObsColumn *column, const ObsAccumulation *batch, bool greatest)
{
	const ObsAccumulation rows = *batch;
	const int64 *ints = column->ints;
	const uint8 *cells = column->cells;

	for (int i = 0; i < rows.count; i++)
	{
		ObsAggregateState *state =
			&rows.states[cells[i] == OBS_CELL_VALUE ? rows.groups[i] : OBS_NO_GROUP];

		if (unlikely(state->count == 0 || (greatest ? ints[i] > (int64) state->number
													: ints[i] < (int64) state->number)))
			*state = (ObsAggregateState){ints[i], 1, state->rest};
	}
}

static void
count_values(const ObsColumn *column, const ObsAccumulation *batch)
{
	const ObsAccumulation rows = *batch;
	const uint8 *cells = column ? column->cells : NULL;
	int nulls = 0;

	for (int i = 0; rows.all_in_one && cells && i < rows.count; i++)
		nulls += cells[i] & OBS_CELL_NULL;
	if (rows.all_in_one)
		rows.states[1].count += rows.count - nulls;
	else if (cells)
		for (int i = 0; i < rows.count; i++)
			rows.states[rows.groups[i]].count += !(cells[i] & OBS_CELL_NULL);
	else
		for (int i = 0; i < rows.count; i++)
			rows.states[rows.groups[i]].count++;
}

static void
add_to_sum(const ObsField *field, ObsAggregateState *state, Datum value, MemoryContext memory)
{
	state->count++;
	if (field->type.class == OBS_TYPE_INTEGER)
	{
		state->number += (int64) value;
		return;
	}
	if (state->rest.sum == NULL)
	{
		state->rest.sum = MemoryContextAlloc(memory, sizeof(ObsSum));
		*state->rest.sum = (ObsSum){.scale = obs_key_scale(field), .context = memory};
	}
	obs_sum_add_numeric(state->rest.sum, value);
}

/* Core's own function chooses, so that of two equal values it is the same one that stays. */
static void
add_to_extreme(ObsAggregate *aggregate, ObsAggregateState *state, Datum value, MemoryContext memory)
{
	const ObsType *type = &aggregate->field->type;
	Datum *extreme = state->rest.extreme;

	if (extreme)
		value = FunctionCall2Coll(&aggregate->transition, aggregate->collation, *extreme, value);
	if (extreme && value == *extreme)
		return;

	MemoryContext caller = MemoryContextSwitchTo(memory);

	value = datumCopy(value, type->by_value, type->length);
	if (extreme == NULL)
		extreme = state->rest.extreme = palloc(sizeof(Datum));
	else if (!type->by_value)
		pfree(DatumGetPointer(*extreme));
	*extreme = value;
	MemoryContextSwitchTo(caller);
}

void
obs_accumulate(ObsAggregate *aggregate, const ObsColumn *column, const ObsAccumulation *batch)
{
	bool is_sum = aggregate->kind == OBS_SUM || aggregate->kind == OBS_AVG;

	if (aggregate->kind == OBS_COUNT)
	{
		count_values(column, batch);
		return;
	}
	if (column->ints && is_sum)
		sum_ints(column, batch);
	else if (column->ints)
		find_extreme_ints(column, batch, aggregate->kind == OBS_MAX);
	if (column->ints && !(obs_cells_met(column->cells, batch->count) & OBS_CELL_WIDE))
		return;

	for (int i = 0; i < batch->count; i++)
	{
		ObsAggregateState *state = &batch->states[batch->groups[i]];

		if (batch->groups[i] == OBS_NO_GROUP ||
			column->cells[i] != (column->ints ? OBS_CELL_WIDE : OBS_CELL_VALUE))
			continue;
		if (is_sum)
			add_to_sum(column->field, state, column->datums[i], batch->memory);
		else
			add_to_extreme(aggregate, state, column->datums[i], batch->memory);
	}
}
