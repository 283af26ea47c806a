/*
 * tally.c
 *		Counts, totals and digests of one side's rows, in constant memory.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/proof/tally.h"

ObsTally *
obs_tally_create(List *columns, int side, bool with_totals)
{
	ObsTally *tally =
		palloc0(offsetof(ObsTally, columns) + list_length(columns) * sizeof(ObsColumnTally));
	ListCell *cell;

	foreach(cell, columns)
	{
		const ObsSharedColumn *shared = lfirst(cell);
		ObsColumnTally *column = &tally->columns[tally->ncolumns++];

		if (shared->hashers[side] == NULL)
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
							errmsg("the target has no column \"%s\"", shared->name)));
		*column = (ObsColumnTally){shared, shared->hashers[side], shared->hashers[OBS_TARGET]};
		if (with_totals && obs_equality_has_total(&shared->equality))
		{
			column->total = palloc(sizeof(ObsSum));
			*column->total = obs_sum_start(shared->equality.scale);
		}
	}
	return tally;
}

static inline uint64
add_value(ObsColumnTally *column, Datum value, bool isnull)
{
	uint64 hash = OBS_NULL_HASH;

	column->count += !isnull && obs_hasher_hash(column->hasher, value, &hash, column->total);
	column->digest += hash;
	return hash;
}

void
obs_tally_add_row(void *argument, TupleTableSlot *row)
{
	ObsTally *tally = argument;
	uint64 row_hash = 0;

	for (int c = 0; c < tally->ncolumns; c++)
	{
		uint64 hash = add_value(&tally->columns[c], row->tts_values[c], row->tts_isnull[c]);

		if (tally->columns[c].in_row)
			row_hash = obs_mix_next(row_hash, hash);
	}
	tally->rows++;
	tally->digest += row_hash;
}

/* The batch's cells must be values or NULL. */
static void
add_ints(ObsColumnTally *column, const ObsColumn *from, int first, int count, uint64 *hashes)
{
	const ObsEquality equality = column->column->equality;
	const int64 *ints = from->ints + first;
	const uint8 *cells = from->cells + first;
	uint64 digest = 0;
	int128 total = 0;
	int values = 0;

	for (int i = 0; i < count; i++)
	{
		bool is_value = cells[i] == OBS_CELL_VALUE;

		hashes[i] = is_value ? obs_hash_integer(&equality, ints[i]) : OBS_NULL_HASH;
		digest += hashes[i];
		total += is_value ? ints[i] : 0;
		values += is_value;
	}
	column->digest += digest;
	column->count += values;
	if (column->total && values > 0)
	{
		column->total->ints += total;
		column->total->display_scale =
			Max(column->total->display_scale, obs_field_display_scale(from->field));
	}
}

/* Adds rows that are all sure, or one that has been settled. */
static void
add_rows(ObsTally *tally, const ObsColumnBatch *batch, int first, int count, bool settled)
{
	uint64 row_hashes[OBS_BATCH_RECORDS];
	uint64 hashes[OBS_BATCH_RECORDS];

	memset(row_hashes, 0, count * sizeof(uint64));
	for (int c = 0; c < tally->ncolumns; c++)
	{
		ObsColumnTally *column = &tally->columns[c];
		const ObsColumn *from = &batch->columns[c];

		if (from->ints && !(settled && from->cells[first] == OBS_CELL_WIDE))
			add_ints(column, from, first, count, hashes);
		else
			for (int i = 0; i < count; i++)
				hashes[i] = add_value(column, from->datums[first + i],
									  from->cells[first + i] == OBS_CELL_NULL);
		for (int i = 0; column->in_row && i < count; i++)
			row_hashes[i] = obs_mix_next(row_hashes[i], hashes[i]);
	}
	tally->rows += count;
	for (int i = 0; i < count; i++)
		tally->digest += row_hashes[i];
}

void
obs_tally_add_reader(ObsTally *tally, const ObsLayout *layout, ObsBatchReader *reader)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw tally", ALLOCSET_DEFAULT_SIZES);
	const ObsColumnBatch *batch;

	for (int c = 0; c < tally->ncolumns; c++)
	{
		const ObsField *field = obs_layout_find(layout, tally->columns[c].column->name);

		(void) obs_batch_reader_add(reader, field,
									obs_hasher_takes_ints(tally->columns[c].hasher, field->decimals)
										? OBS_AS_INTS
										: OBS_AS_DATUMS);
	}

	MemoryContext caller = MemoryContextSwitchTo(scratch);

	while ((batch = obs_batch_next(reader)) != NULL)
		for (int row = 0; row < batch->count;)
		{
			int sure = obs_batch_count_sure(batch, row);

			MemoryContextReset(scratch);
			if (sure > 0 || obs_batch_settle(reader, row))
				add_rows(tally, batch, row, Max(sure, 1), sure == 0);
			row += Max(sure, 1);
		}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
