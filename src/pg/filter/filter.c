/*
 * filter.c
 *		Screens: tests of a simple condition on a record's bytes.
 */
#include "postgres.h"

#include <math.h>

#include "core/codec/decimal.h"
#include "pg/batch/column.h"
#include "pg/filter/filter.h"
#include "pg/record/values.h"
#include "pg/value/numeric.h"

/* For numbers that may have any scale. One with more places has no key, and is kept. */
#define ASSUMED_SCALE 6

/* A sorted file changes as it goes, so the order of the tests follows the latest records. */
#define REMEMBERED_RECORDS 65536

int
obs_key_scale(const ObsField *field)
{
	if (field->type.class != OBS_TYPE_NUMERIC)
		return 0;
	if (obs_field_is_stored(field) && field->syntax->family == OBS_FAMILY_NUMBER)
		return field->decimals;
	return field->type.precision > 0 ? field->type.scale : ASSUMED_SCALE;
}

/* As PostgreSQL has it, the two zeros are equal, and so are all NaNs, which are above the rest. */
int64
obs_float_key(double number)
{
	double magnitude = fabs(number);
	int64 bits;

	if (isnan(number))
		return PG_INT64_MAX - 1;
	memcpy(&bits, &magnitude, sizeof(bits));
	return number < 0 ? -bits : bits;
}

void
obs_filter_init(ObsFilter *filter, const ObsField *field)
{
	memset(filter, 0, sizeof(*filter));
	filter->field = field;
	filter->low = PG_INT64_MIN;
	filter->high = PG_INT64_MAX;
	obs_column_init(&filter->column, field, OBS_AS_INTS, OBS_BATCH_RECORDS);
}

bool
obs_datum_key(const ObsField *field, Datum datum, int64 *key)
{
	ObsDecimal number;

	if (field->type.class == OBS_TYPE_NUMERIC)
		return obs_numeric_to_decimal(datum, &number) == OBS_OK &&
			   obs_decimal_to_int64(&number, obs_key_scale(field), key) == OBS_OK;
	if (field->type.class == OBS_TYPE_FLOAT)
		*key = obs_float_key(field->type.length == sizeof(float4) ? DatumGetFloat4(datum)
																  : DatumGetFloat8(datum));
	else
		*key = (int64) datum;
	return true;
}

/* Decodes one field by the complete rules, and gives its cell. */
static uint8
decode_slowly(const ObsField *field, ObsSelection *selection, int position, Datum *datum)
{
	ObsProblem problem;
	bool isnull;

	/* The fields of a faulty record may not be where we think, so they say nothing. */
	if (obs_selection_is_faulty(selection, position))
		return OBS_CELL_UNSURE;
	if (!obs_record_field(selection->layout, obs_selection_record(selection, position), field,
						  datum, &isnull, &problem))
		return OBS_CELL_UNSURE;
	return isnull ? OBS_CELL_NULL : OBS_CELL_VALUE;
}

static void
test_keys(ObsFilter *filter, ObsSelection *selection, uint8 *keep)
{
	const ObsField *field = filter->field;
	int count = selection->count;
	int64 *keys = filter->column.ints ? filter->column.ints : (int64 *) filter->column.datums;
	uint8 *cells = filter->column.cells;
	Datum datum;

	if (filter->column.ints)
		(void) obs_column_load(&filter->column, selection, 0, count, NULL);
	else
		memset(cells, OBS_CELL_UNSURE, count);

	const ObsFilter self = *filter;

	for (int i = 0; i < count; i++)
	{
		if (unlikely(cells[i] == OBS_CELL_UNSURE))
		{
			cells[i] = decode_slowly(field, selection, i, &datum);
			if (cells[i] == OBS_CELL_VALUE && !obs_datum_key(field, datum, &keys[i]))
				cells[i] = OBS_CELL_UNSURE;
		}

		keep[i] = cells[i] == OBS_CELL_VALUE ? obs_filter_passes_key(&self, keys[i])
											 : (cells[i] == OBS_CELL_UNSURE) | self.keep_null;
	}
}

/* First by a look at a few bytes, which is all that most records need. */
static void
screen_text(const ObsFilter *filter, ObsSelection *selection, uint8 *keep)
{
	const ObsField *field = filter->field;
	int count = selection->count;
	uint8 cells[OBS_BATCH_RECORDS] = {OBS_CELL_VALUE};

	obs_text_filter_screen(filter->text, obs_selection_addresses(selection, field, 0, count), count,
						   keep);
	if (obs_selection_all_have(selection, field))
		return;
	obs_selection_correct(selection, field, 0, count, cells);
	for (int i = 0; i < count; i++)
		keep[i] = cells[i] == OBS_CELL_VALUE ? keep[i] : cells[i] == OBS_CELL_UNSURE;
}

static void
test_text(const ObsFilter *filter, ObsSelection *selection, uint8 *keep)
{
	const ObsField *field = filter->field;
	uint8 cells[OBS_BATCH_RECORDS];
	bool simple = obs_field_suits_kernels(field) && field->syntax->family == OBS_FAMILY_TEXT;
	Datum datum;

	memset(cells, simple ? OBS_CELL_VALUE : OBS_CELL_UNSURE, sizeof(cells));
	const uint8 *const *addresses =
		simple ? obs_selection_addresses(selection, field, 0, selection->count) : NULL;

	if (simple)
		obs_selection_correct(selection, field, 0, selection->count, cells);

	for (int i = 0; i < selection->count; i++)
	{
		if (cells[i] == OBS_CELL_VALUE)
		{
			keep[i] = obs_text_filter_bytes(filter->text, addresses[i] + field->offset);
			continue;
		}

		uint8 cell = decode_slowly(field, selection, i, &datum);

		keep[i] = cell == OBS_CELL_VALUE ? obs_text_filter_datum(filter->text, datum)
										 : cell == OBS_CELL_UNSURE;
	}
}

static void
apply_test(ObsFilter *filter, ObsSelection *selection)
{
	uint8 keep[OBS_BATCH_RECORDS];

	if (filter->text && filter->text->positions > 0)
	{
		screen_text(filter, selection, keep);
		obs_selection_keep(selection, keep);
		if (filter->text->positions == filter->field->length)
			return;
	}
	if (filter->text)
		test_text(filter, selection, keep);
	else
		test_keys(filter, selection, keep);
	obs_selection_keep(selection, keep);
}

/* Records discarded for the time taken. The costs are rough: only their order matters much. */
static double
merit(const ObsFilter *filter)
{
	double cost = filter->column.ints ? 4 : 50;

	if (filter->text && filter->text->positions > 0)
		cost = filter->text->positions;
	return (filter->discarded + 1.0) / (filter->seen + 1.0) / cost;
}

void
obs_filters_apply(void *list, ObsSelection *selection)
{
	/* A child that has no parent must reach the policy. */
	List *filters = obs_selection_has_orphan(selection) ? NIL : list;

	for (int i = 0; i < list_length(filters) && selection->count > 0; i++)
	{
		ObsFilter *filter = list_nth(filters, i);
		int before = selection->count;

		apply_test(filter, selection);
		filter->seen += before;
		filter->discarded += before - selection->count;
		if (filter->seen > REMEMBERED_RECORDS)
		{
			filter->seen /= 2;
			filter->discarded /= 2;
		}
		if (i > 0 && merit(filter) > merit(list_nth(filters, i - 1)))
		{
			lfirst(list_nth_cell(filters, i)) = list_nth(filters, i - 1);
			lfirst(list_nth_cell(filters, i - 1)) = filter;
		}
	}
}
