/*
 * column.c
 *		One field decoded for consecutive rows of a selection, by the quickest means that it allows.
 *
 * If no batch decoder takes the field, all its cells are unsure, and the complete rules decode
 * them.
 */
#include "postgres.h"

#include "core/frame/framer.h"
#include "pg/batch/column.h"
#include "pg/kernel/ints.h"
#include "pg/kernel/memo.h"
#include "pg/record/values.h"
#include "pg/value/numeric.h"

StaticAssertDecl(sizeof(Datum) == sizeof(int64), "obs_fdw needs a 64-bit server");

static bool
is_counting_source(const ObsField *field)
{
	return (field->origin == OBS_FROM_RECORD_NUMBER || field->origin == OBS_FROM_RECORD_OFFSET ||
			field->origin == OBS_FROM_ELEMENT_NUMBER) &&
		   field->type.class == OBS_TYPE_INTEGER && field->type.domain == NULL;
}

static bool
is_plain_constant(const ObsField *field)
{
	return field->origin == OBS_FROM_CONSTANT && field->type.domain == NULL;
}

static void
choose_loader(ObsColumn *column, int rows)
{
	const ObsField *field = column->field;

	if (is_plain_constant(field))
	{
		memset(column->cells, OBS_CELL_VALUE, rows);
		for (int i = 0; i < rows; i++)
			column->datums[i] = field->constant;
	}
	column->text_loader = obs_text_loader_create(field);
	if (column->text_loader && column->form == OBS_AS_KEYS)
		column->memo = obs_memo_create(column->text_loader);
	if (column->memo)
		column->codes = palloc(rows * sizeof(uint16));
	else if ((column->int_loader = obs_int_loader_create(field, column->form == OBS_AS_VERDICTS)) !=
			 NULL)
		column->text_loader = NULL;
}

void
obs_column_init(ObsColumn *column, const ObsField *field, ObsColumnForm form, int rows)
{
	*column = (ObsColumn){field, form, palloc(rows), palloc0(rows * sizeof(Datum))};

	/* A domain's constraints are checked a value at a time. */
	if (field->type.domain == NULL)
		choose_loader(column, rows);

	bool has_ints =
		is_counting_source(field) || (column->int_loader && field->type.class != OBS_TYPE_TEXT);

	if (form == OBS_AS_INTS || form == OBS_AS_KEYS)
		column->form = has_ints ? OBS_AS_INTS : OBS_AS_DATUMS;
	if (column->form == OBS_AS_INTS)
		column->ints = palloc(rows * sizeof(int64));

	if (column->text_loader && !(form == OBS_AS_VERDICTS && column->text_loader->judge))
		column->size = column->text_loader->size;
	else if (column->int_loader && column->form == OBS_AS_DATUMS &&
			 field->type.class == OBS_TYPE_NUMERIC)
		column->size = OBS_SMALL_NUMERIC_SIZE;
}

static void
load_counting_source(const ObsField *field, const ObsSelection *selection, int first, int count,
					 int64 *ints, uint8 *cells)
{
	const ObsFrames *frames = &selection->batch->frames;
	const uint8 *indexes = selection->indexes + first;
	int64 first_number = frames->first_number;
	int64 max = field->type.max;

	if (field->origin == OBS_FROM_ELEMENT_NUMBER)
		for (int i = 0; i < count; i++)
			ints[i] = selection->elements[first + i][field->level] + 1;
	else if (field->parent_rule)
		for (int i = 0; i < count; i++)
		{
			const ObsRecord *parent =
				selection->batch
					->parents[indexes[i] * list_length(selection->layout->parent_rules) +
							  field->parent_rule->index];

			ints[i] = parent == NULL							? -1
					  : field->origin == OBS_FROM_RECORD_NUMBER ? parent->number
																: parent->offset;
		}
	else if (field->origin == OBS_FROM_RECORD_NUMBER)
		for (int i = 0; i < count; i++)
			ints[i] = first_number + indexes[i];
	else
		for (int i = 0; i < count; i++)
			ints[i] = frames->offset[indexes[i]];
	for (int i = 0; i < count; i++)
		cells[i] = ints[i] >= 0 && ints[i] <= max ? OBS_CELL_VALUE : OBS_CELL_UNSURE;
}

/*
 * All the rows of a batch come from one file, so the complete rules are asked once for each file.
 */
static void
load_file_name(ObsColumn *column, ObsSelection *selection, int first, int count)
{
	if (column->file_name != selection->batch->file_name || column->file_name == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(column->cells));
		ObsProblem problem;
		bool isnull;

		if (column->file_name != NULL && column->file_name_cell == OBS_CELL_VALUE)
			pfree(DatumGetPointer(column->file_name_datum));
		column->file_name = selection->batch->file_name;
		column->file_name_cell =
			!obs_record_field(selection->layout, obs_selection_record(selection, first),
							  column->field, &column->file_name_datum, &isnull, &problem)
				? OBS_CELL_UNSURE
			: isnull ? OBS_CELL_NULL
					 : OBS_CELL_VALUE;
		MemoryContextSwitchTo(caller);
	}
	memset(column->cells, column->file_name_cell, count);
	for (int i = 0; i < count; i++)
		column->datums[i] = column->file_name_datum;
}

static char *
load_text(ObsColumn *column, const uint8 *const *addresses, int count, char *memory)
{
	if (column->codes &&
		obs_memo_run(column->memo, addresses, count, column->datums, column->cells, column->codes))
	{
		column->loaded = obs_memo_memory(column->memo);
		column->loaded_size = OBS_MEMO_MEMORY;
		return memory;
	}
	column->codes = NULL;
	column->loaded = memory;
	memory = obs_text_loader_run(column->text_loader, addresses, count, memory, column->datums,
								 column->cells);
	column->loaded_size = memory - column->loaded;
	return memory;
}

char *
obs_column_load(ObsColumn *column, ObsSelection *selection, int first, int count, char *memory)
{
	const ObsField *field = column->field;
	bool only_verdicts = column->form == OBS_AS_VERDICTS;

	/* The Datum of an integer is that integer, and a numeric's takes its place. */
	int64 *ints = column->ints ? column->ints : (int64 *) column->datums;

	if (is_counting_source(field))
		load_counting_source(field, selection, first, count, ints, column->cells);
	else if (field->origin == OBS_FROM_FILE_NAME && !field->parent_rule && !field->type.domain &&
			 count > 0)
		load_file_name(column, selection, first, count);
	else if (column->int_loader == NULL && column->text_loader == NULL && !is_plain_constant(field))
		memset(column->cells, OBS_CELL_UNSURE, count);
	if (column->int_loader == NULL && column->text_loader == NULL)
		return memory;

	const uint8 *const *addresses = obs_selection_addresses(selection, field, first, count);

	if (column->int_loader && only_verdicts && column->int_loader->takes_any_bytes)
		memset(column->cells, OBS_CELL_VALUE, count);
	else if (column->int_loader)
		obs_int_loader_run(column->int_loader, addresses, count, ints, column->cells);
	else if (only_verdicts && column->text_loader->judge)
		column->text_loader->judge(column->text_loader, addresses, count, column->cells);
	else
		memory = load_text(column, addresses, count, memory);
	obs_selection_correct(selection, field, first, count, column->cells);

	if (column->int_loader && column->size > 0)
	{
		obs_numerics_from_ints(ints, count, field->decimals, obs_field_display_scale(column->field),
							   obs_use_avx2(), memory, column->datums);
		memory += (Size) count * column->size;
	}
	return memory;
}

void
obs_column_set(ObsColumn *column, int row, Datum datum, bool isnull)
{
	const ObsField *field = column->field;

	column->datums[row] = datum;
	column->cells[row] = isnull ? OBS_CELL_NULL : OBS_CELL_VALUE;
	if (column->codes)
		column->codes[row] = 0;
	if (isnull || column->ints == NULL)
		return;
	if (field->type.class != OBS_TYPE_NUMERIC)
		column->ints[row] = (int64) datum;
	else if (!obs_numeric_to_int64(datum, field->decimals, &column->ints[row]))
		column->cells[row] = OBS_CELL_WIDE;
}

Datum
obs_column_datum(const ObsColumn *column, int row)
{
	const ObsField *field = column->field;
	Datum datum;

	Assert(column->form != OBS_AS_VERDICTS);
	Assert(column->cells[row] == OBS_CELL_VALUE || column->cells[row] == OBS_CELL_WIDE);
	if (column->ints == NULL || column->cells[row] == OBS_CELL_WIDE)
		return column->datums[row];
	if (field->type.class != OBS_TYPE_NUMERIC)
		return (Datum) column->ints[row];
	obs_numerics_from_ints(&column->ints[row], 1, field->decimals,
						   obs_field_display_scale(column->field), false,
						   palloc(OBS_SMALL_NUMERIC_SIZE), &datum);
	return datum;
}
