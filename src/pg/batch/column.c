/*
 * column.c
 *		One field decoded for a slice of the selected records, by the quickest means that it allows.
 */
#include "postgres.h"

#include "pg/batch/column.h"
#include "pg/value/numeric.h"

StaticAssertDecl(sizeof(Datum) == sizeof(int64), "obs_fdw needs a 64-bit server");

void
obs_column_init(ObsColumn *column, const ObsField *field)
{
	memset(column, 0, sizeof(*column));
	column->field = field;
	column->place = field->column;
	memset(column->cells, OBS_CELL_UNSURE, sizeof(column->cells));

	/* A domain's constraints are checked a value at a time. */
	if (field->type.domain)
		return;

	if (field->origin == OBS_FROM_CONSTANT)
	{
		memset(column->cells, OBS_CELL_VALUE, sizeof(column->cells));
		for (int i = 0; i < OBS_SLICE_ROWS; i++)
			column->datums[i] = field->constant;
	}
	column->ints = obs_int_loader_create(field);
	if (column->ints == NULL)
		column->text = obs_text_loader_create(field);

	if (column->text)
		column->size = column->text->size;
	else if (column->ints && field->type.class == OBS_TYPE_NUMERIC)
		column->size = OBS_SMALL_NUMERIC_SIZE;
}

void
obs_load_ints(const ObsIntLoader *loader, ObsSelection *selection, int first, int count,
			  int64 *ints, uint8 *cells)
{
	obs_int_loader_run(loader, obs_selection_records(selection, loader->field, first, count), count,
					   ints, cells);
	obs_selection_correct(selection, loader->field, first, count, cells);
}

void
obs_load_record_numbers(const ObsField *field, const ObsSelection *selection, int first, int count,
						int64 *ints, uint8 *cells)
{
	for (int i = 0; i < count; i++)
	{
		ints[i] = selection->batch->frames.first_number + selection->indexes[first + i];
		cells[i] = ints[i] <= field->type.max ? OBS_CELL_VALUE : OBS_CELL_UNSURE;
	}
}

char *
obs_column_load(ObsColumn *column, ObsSelection *selection, int first, int count, char *memory)
{
	const ObsField *field = column->field;
	const ObsType *type = &field->type;
	int64 *ints = (int64 *) column->datums;

	if (column->text)
	{
		memory =
			obs_text_loader_run(column->text, obs_selection_records(selection, field, first, count),
								count, memory, column->datums, column->cells);
		obs_selection_correct(selection, field, first, count, column->cells);
	}
	else if (column->ints)
	{
		obs_load_ints(column->ints, selection, first, count, ints, column->cells);
		if (type->class == OBS_TYPE_NUMERIC)
			obs_numerics_from_ints(ints, count, field->decimals,
								   Max(type->precision > 0 ? type->scale : field->decimals, 0),
								   obs_use_avx2(), memory, column->datums);
		memory += (Size) count * column->size;
	}
	else if (field->origin == OBS_FROM_RECORD_NUMBER && type->class == OBS_TYPE_INTEGER &&
			 type->domain == NULL)
		obs_load_record_numbers(field, selection, first, count, ints, column->cells);
	return memory;
}
