/*
 * analyze.c
 *		Sampling rows for ANALYZE. Only the records that are picked are decoded.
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
#include "pg/input/scanner.h"
#include "pg/record/problem.h"
#include "pg/scan/analyze.h"
#include "pg/scan/plan.h"

/* Core's statistics only count a value that is wider than this, and do not look into it. */
#define WIDE_VALUE 1024

typedef struct Sampler
{
	ObsReader *policy;
	const ObsLayout *layout;
	TupleDesc descriptor;
	MemoryContext rows_context;
	MemoryContext scratch; /* current while records are read */

	HeapTuple *rows;
	int wanted;
	int count;
	double records; /* that the sample stands for */
	double picked;
	double good; /* of those picked, how many gave a row */
} Sampler;

/* Cuts wide text or bytes to a length that is still wide, so that the sample need not hold them. */
static void
shorten_wide_value(const ObsField *field, Datum value)
{
	bool is_text = field->type.class == OBS_TYPE_TEXT;
	int most = WIDE_VALUE + MAX_MULTIBYTE_CHAR_LEN;

	if (field->array || field->origin == OBS_FROM_CONSTANT ||
		!(is_text || field->type.class == OBS_TYPE_BYTEA))
		return;

	char *whole = DatumGetPointer(value);
	int length = (int) VARSIZE(whole) - VARHDRSZ;

	if (length > most)
		SET_VARSIZE(whole,
					VARHDRSZ + (is_text ? pg_mbcliplen(VARDATA(whole), length, most) : most));
}

/* False if on_error drops the record. */
static bool
decode_row(Sampler *sampler, const ObsRecord *record, Datum *values, bool *isnull)
{
	const ObsLayout *layout = sampler->layout;
	bool first = true;
	ObsProblem problem;

	if (!obs_record_check(layout, record, true, &problem))
	{
		obs_reader_reject_record(sampler->policy, record, &problem);
		return false;
	}

	memset(isnull, true, layout->ncolumns * sizeof(bool));
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		int place = field->column;

		if (!field->lacks_date_format &&
			!obs_record_field(layout, record, field, &values[place], &isnull[place], &problem))
		{
			if (!obs_reader_reject(sampler->policy, record, &problem, first))
				return false;
			first = false;
			isnull[place] = true;
		}
		if (!isnull[place])
			shorten_wide_value(field, values[place]);
	}
	return true;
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

/* Adds the record's row to the sample, or if that is full puts it in place of any other. */
static void
pick(Sampler *sampler, const ObsRecord *record)
{
	const ObsLayout *layout = sampler->layout;
	Datum *values = palloc(layout->ncolumns * sizeof(Datum));
	bool *isnull = palloc(layout->ncolumns * sizeof(bool));
	int place = sampler->count;

	sampler->picked++;
	if (!obs_record_selected(layout, record) || !decode_row(sampler, record, values, isnull))
		return;
	sampler->good++;
	if (place < sampler->wanted)
		sampler->count++;
	else
	{
		place = (int) (sampler->wanted * anl_random_fract());
		heap_freetuple(sampler->rows[place]);
	}
	MemoryContextSwitchTo(sampler->rows_context);
	sampler->rows[place] = heap_form_tuple(sampler->descriptor, values, isnull);
	MemoryContextSwitchTo(sampler->scratch);
}

static void
between_records(Sampler *sampler)
{
	MemoryContextReset(sampler->scratch);
	obs_vacuum_delay_point();
}

/* Each record is picked with the chance that makes all so far equally likely to be in the sample.
 */
static void
sample_by_reading(Sampler *sampler, List *files)
{
	ObsScanner *records = obs_scanner_from_files(sampler->layout, files);
	ObsRecord record;

	MemoryContextSwitchTo(sampler->scratch);
	for (; obs_scanner_next(records, &record); between_records(sampler))
		if (++sampler->records * anl_random_fract() < sampler->wanted)
			pick(sampler, &record);
	MemoryContextSwitchTo(sampler->rows_context);
	obs_scanner_close(records);
}

/* Picks one record at random from each of so many equal stretches of all the files. */
static void
sample_by_position(Sampler *sampler, List *files)
{
	ObsRecordBatch *batch = palloc(sizeof(ObsRecordBatch));
	double stretch = Max(sampler->records / sampler->wanted, 1);
	double before = 0;
	double next = floor(floor(stretch) * anl_random_fract());
	ListCell *cell;

	foreach(cell, files)
	{
		ObsInput *input = obs_input_open_file(sampler->layout, lfirst(cell));

		MemoryContextSwitchTo(sampler->scratch);
		while (next < before + (double) input->fixed_records)
		{
			int64 number = (int64) (next - before) + 1;
			ObsFramePosition place = obs_input_place(input, number);
			ObsRecord record;

			obs_input_seek(input, &place, number);
			if (!obs_input_next(input, batch))
				break;
			obs_batch_record(sampler->layout, batch, 0, &record);
			pick(sampler, &record);
			between_records(sampler);
			next = floor(sampler->picked * stretch) + floor(floor(stretch) * anl_random_fract());
		}
		MemoryContextSwitchTo(sampler->rows_context);
		before += (double) input->fixed_records;
		obs_input_close(input);
	}
}

/* How many records there are, if they can be found by position; else -1. */
static double
count_fixed_records(const ObsLayout *layout, List *files)
{
	double count = 0;
	ListCell *cell;

	/* The rows of a table with match may be too few for a sample of positions to meet any. */
	if (layout->framing.format != OBS_FIXED || layout->matches != NIL || layout->nname_filters > 0)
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

static int
obsAcquireSampleRows(Relation rel, int elevel, HeapTuple *rows, int wanted, double *total,
					 double *dead)
{
	Sampler sampler = {
		.layout = obs_layout_build(rel, NIL),
		.descriptor = RelationGetDescr(rel),
		.rows_context = CurrentMemoryContext,
		.scratch =
			AllocSetContextCreate(CurrentMemoryContext, "obs_fdw sample", ALLOCSET_DEFAULT_SIZES),
		.rows = rows,
		.wanted = wanted,
	};
	List *files = obs_layout_files(sampler.layout);
	double fixed_records = count_fixed_records(sampler.layout, files);

	sampler.policy = obs_reader_create(sampler.layout, NULL, NULL);
	sampler.wanted = affordable_rows(sampler.layout, wanted);
	sampler.records = Max(fixed_records, 0);
	if (fixed_records >= 0)
		sample_by_position(&sampler, files);
	else
		sample_by_reading(&sampler, files);
	MemoryContextDelete(sampler.scratch);

	*total = sampler.picked > 0 ? rint(sampler.records * sampler.good / sampler.picked) : 0;
	*dead = 0;
	ereport(elevel, (errmsg("\"%s\": %.0f records, of which %.0f were decoded; %d rows in sample",
							sampler.layout->name, sampler.records, sampler.picked, sampler.count)));
	return sampler.count;
}

static bool
obsAnalyzeForeignTable(Relation rel, AcquireSampleRowsFunc *acquire, BlockNumber *pages)
{
	const ObsLayout *layout = obs_layout_build(rel, NIL);

	if (layout->options.filename == NULL)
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
