/*
 * analyze.c
 *		Sampling rows for ANALYZE. Only the records that are picked are decoded.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "commands/vacuum.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "compat.h"
#include "fdw/analyze.h"
#include "fdw/plan.h"
#include "reader/problem.h"
#include "reader/records.h"

typedef struct Sampler
{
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

/* False if on_error drops the record. */
static bool
decode_row(const ObsLayout *layout, const ObsRecord *record, Datum *values, bool *isnull)
{
	ObsOnError policy = layout->options.on_error;
	ObsProblem problem;
	bool good = obs_record_check(layout, record, true, &problem);

	memset(isnull, true, layout->ncolumns * sizeof(bool));
	for (int i = 0; good && i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];

		if (field->lacks_date_format ||
			obs_record_field(layout, record, field, &values[field->column], &isnull[field->column],
							 &problem))
			continue;
		isnull[field->column] = true;
		good = policy == OBS_ON_ERROR_SET_NULL;
	}
	if (!good && policy == OBS_ON_ERROR_STOP)
		obs_problem_report(ERROR, layout, record, &problem);
	return good;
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
	if (!obs_record_selected(layout, record) || !decode_row(layout, record, values, isnull))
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
	ObsRecords *records = obs_records_from_files(sampler->layout, files);
	ObsRecord record;

	MemoryContextSwitchTo(sampler->scratch);
	for (; obs_records_next(records, &record); between_records(sampler))
		if (++sampler->records * anl_random_fract() < sampler->wanted)
			pick(sampler, &record);
	MemoryContextSwitchTo(sampler->rows_context);
	obs_records_close(records);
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
