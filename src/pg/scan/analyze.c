/*
 * analyze.c
 *		Sampling rows for ANALYZE. Only the records that are picked are decoded.
 *
 * Where every record of a fixed file is a row, one is picked at random from each of so many equal
 * stretches, and the rest are not read. Otherwise the files are read through, and the nth row is
 * picked with a chance of (sample size / n) and takes the place of any earlier one. The picked rows
 * go through the same batches as a scan's, and so under the same on_error.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "commands/vacuum.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "pg/batch/rows.h"
#include "pg/compat/compat.h"
#include "pg/layout/build.h"
#include "pg/scan/analyze.h"
#include "pg/scan/plan.h"

/* Core's statistics only count a value that is wider than this, and do not look into it. */
#define WIDE_VALUE 1024

typedef struct Sampler
{
	const ObsLayout *layout;
	HeapTuple *sample;
	int wanted;
	int count;

	double records; /* that the sample stands for */
	double picked;
	double good; /* of those picked, how many gave a row */

	/* For picking by position, over all the files as one */
	double next;   /* the record to pick next, from 0 */
	double before; /* the records in the files before the open one */
} Sampler;

static void
pick_by_chance(void *argument, ObsSelection *selection)
{
	Sampler *sampler = argument;
	uint8 keep[OBS_BATCH_RECORDS];

	obs_vacuum_delay_point();
	for (int i = 0; i < selection->count; i++)
	{
		keep[i] = ++sampler->records * anl_random_fract() < sampler->wanted;
		sampler->picked += keep[i];
	}
	obs_selection_keep(selection, keep);
}

static void
choose_next_position(Sampler *sampler)
{
	double stretch = Max(sampler->records / sampler->wanted, 1);

	sampler->next = floor(sampler->picked * stretch) + floor(floor(stretch) * anl_random_fract());
}

static int64
pick_by_position(void *argument, int64 records_in_file)
{
	Sampler *sampler = argument;
	int64 number = (int64) (sampler->next - sampler->before) + 1;

	obs_vacuum_delay_point();
	if (number > records_in_file)
	{
		sampler->before += (double) records_in_file;
		return 0;
	}
	sampler->picked++;
	choose_next_position(sampler);
	return number;
}

/* How many rows there are, if they can be found by position; else -1. */
static double
count_fixed_records(const ObsLayout *layout, List *files)
{
	double count = 0;
	ListCell *cell;

	/* The rows of a table with match may be too few for a sample of positions to meet any. */
	if (!obs_layout_allows_jumps(layout) || layout->rows_of || layout->matches != NIL ||
		layout->nname_filters > 0)
		return -1;
	foreach(cell, files)
	{
		if (!obs_input_can_seek(layout, lfirst(cell)))
			return -1;

		ObsInput *input = obs_input_open_file(layout, lfirst(cell));

		count += (double) input->fixed_records;
		obs_input_close(input);
	}
	return count;
}

/* Many narrow fields or large arrays can make a row wide too, so the sample may have fewer rows. */
static int
affordable_rows(const ObsLayout *layout, int wanted)
{
	double width = 1;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		width += field->array ? field->end - field->offset : Min(field->length, WIDE_VALUE);
	return (int) Min(wanted, Max(maintenance_work_mem * 1024.0 / width, 100));
}

/* Cuts wide text or bytes to a length that is still wide, so that the sample need not hold them. */
static void
shorten_wide_value(const ObsField *field, Datum value)
{
	bool is_text = field->type.class == OBS_TYPE_TEXT;
	int most = WIDE_VALUE + MAX_MULTIBYTE_CHAR_LEN;

	if (field->array || field->origin == OBS_FROM_CONSTANT || field->origin == OBS_FROM_FILE_NAME ||
		!(is_text || field->type.class == OBS_TYPE_BYTEA))
		return;

	char *whole = DatumGetPointer(value);
	int length = (int) VARSIZE(whole) - VARHDRSZ;

	if (length > most)
		SET_VARSIZE(whole,
					VARHDRSZ + (is_text ? pg_mbcliplen(VARDATA(whole), length, most) : most));
}

/* Adds a row to the sample, or if that is full puts it in place of any other. */
static void
keep_row(Sampler *sampler, TupleDesc descriptor, Datum *values, bool *isnull)
{
	const ObsLayout *layout = sampler->layout;
	int place = sampler->count;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (!isnull[field->column])
			shorten_wide_value(field, values[field->column]);

	sampler->good++;
	if (place < sampler->wanted)
		sampler->count++;
	else
	{
		place = (int) (sampler->wanted * anl_random_fract());
		heap_freetuple(sampler->sample[place]);
	}
	sampler->sample[place] = heap_form_tuple(descriptor, values, isnull);
}

static ObsRows *
open_picked_rows(Sampler *sampler)
{
	const ObsLayout *layout = sampler->layout;
	List *files = obs_layout_files(layout);
	ObsScanner *scanner = obs_scanner_from_files(layout, files);
	double fixed_records = count_fixed_records(layout, files);
	Bitmapset *needed = NULL;

	for (int i = 0; i < layout->nfields; i++)
		if (!layout->fields[i].lacks_date_format)
			needed = bms_add_member(needed, i);

	ObsRows *rows = obs_rows_create(layout, scanner, needed);

	sampler->records = Max(fixed_records, 0);
	choose_next_position(sampler);
	if (fixed_records >= 0)
		obs_scanner_sample(scanner, pick_by_position, sampler);
	else
		obs_batch_reader_narrow(obs_rows_reader(rows), pick_by_chance, sampler);
	return rows;
}

static int
obsAcquireSampleRows(Relation rel, int elevel, HeapTuple *sample, int wanted, double *total,
					 double *dead)
{
	const ObsLayout *layout = obs_layout_build(rel, NIL);
	Sampler sampler = {layout, sample, affordable_rows(layout, wanted)};
	ObsRows *rows = open_picked_rows(&sampler);
	Datum *values = palloc(layout->ncolumns * sizeof(Datum));
	bool *isnull =
		memset(palloc(layout->ncolumns * sizeof(bool)), true, layout->ncolumns * sizeof(bool));

	while (obs_rows_next(rows, values, isnull))
		keep_row(&sampler, RelationGetDescr(rel), values, isnull);

	/* The count of bad records in a sample would mislead, so there is no notice. */
	obs_batch_reader_close(obs_rows_reader(rows));

	*total = sampler.picked > 0 ? rint(sampler.records * sampler.good / sampler.picked) : 0;
	*dead = 0;
	ereport(elevel, (errmsg("\"%s\": %.0f records, of which %.0f were decoded; %d rows in sample",
							layout->name, sampler.records, sampler.picked, sampler.count)));
	return sampler.count;
}

static bool
obsAnalyzeForeignTable(Relation rel, AcquireSampleRowsFunc *acquire, BlockNumber *pages)
{
	const ObsLayout *layout = obs_layout_build(rel, NIL);

	if (layout->options.filename == NULL && layout->options.program == NULL)
		return false;
	*acquire = obsAcquireSampleRows;
	*pages = (BlockNumber) Min(ceil(Max(obs_files_size(obs_layout_files(layout)), 1) / BLCKSZ),
							   PG_INT32_MAX);
	return true;
}

void
obs_analyze_set_routines(FdwRoutine *routine)
{
	routine->AnalyzeForeignTable = obsAnalyzeForeignTable;
}
