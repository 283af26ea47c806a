/*
 * sum.c
 *		An exact sum of any size.
 */
#include "postgres.h"

#include "utils/datum.h"
#include "utils/fmgrprotos.h"

#include "pg/value/numeric.h"
#include "pg/value/sum.h"

ObsSum
obs_sum_start(int scale)
{
	return (ObsSum){.scale = scale, .context = CurrentMemoryContext};
}

void
obs_sum_add_numeric(ObsSum *sum, Datum numeric)
{
	int64 number;

	sum->count++;
	if (obs_numeric_to_int64(numeric, sum->scale, &number))
	{
		sum->ints += number;
		sum->display_scale = Max(sum->display_scale, obs_numeric_display_scale(numeric));
		return;
	}

	Datum old = sum->rest;
	Datum added = old ? DirectFunctionCall2(numeric_add, old, numeric)
					  : PointerGetDatum(PG_DETOAST_DATUM(numeric));
	MemoryContext caller = MemoryContextSwitchTo(sum->context);

	sum->rest = datumCopy(added, false, -1);
	MemoryContextSwitchTo(caller);
	if (old)
		pfree(DatumGetPointer(old));
}

Datum
obs_numeric_from_int128(int128 number, int scale, int display_scale)
{
	ObsDecimal value;

	obs_decimal_from_magnitude(&value, number < 0 ? -(ObsUint128) number : (ObsUint128) number,
							   number < 0);
	value.scale = scale;
	return obs_numeric_from_decimal(&value, display_scale);
}

Datum
obs_sum_result(const ObsSum *sum)
{
	Datum ints = obs_numeric_from_int128(sum->ints, sum->scale, sum->display_scale);

	return sum->rest ? DirectFunctionCall2(numeric_add, ints, sum->rest) : ints;
}
