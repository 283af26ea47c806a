/*
 * profile.c
 *		obs_profile: what each column of a table holds, from one pass over its records.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/compat/result.h"
#include "pg/layout/build.h"
#include "pg/layout/privileges.h"
#include "pg/profile/finding.h"
#include "pg/profile/gaps.h"
#include "pg/value/cast.h"

PG_FUNCTION_INFO_V1(obs_profile);

typedef enum Output
{
	COLUMN_NAME,
	FIELD_OFFSET,
	FILLED,
	NULLS,
	BAD,
	MINIMUM,
	MAXIMUM,
	TOTAL,
	ADVICE,
	RULE,
	OUTPUTS,
} Output;

typedef struct Profile
{
	const ObsLayout *layout;
	ObsBatchReader *reader;
	int count;
	ObsSurvey *surveys; /* for each column of the reader that was asked for */
	bool *is_bad;		/* in the row that is being settled */
} Profile;

/* A fault of the whole record makes every column bad. */
static void
add_unsure_row(Profile *profile, const ObsColumnBatch *batch, int row)
{
	ObsProblem problem;
	int cursor = 0;

	CHECK_FOR_INTERRUPTS();
	memset(profile->is_bad, false, profile->count);
	while (obs_batch_next_problem(profile->reader, row, &cursor, &problem))
	{
		int column = obs_batch_problem_column(cursor);

		for (int c = Max(column, 0); c < (column < 0 ? profile->count : column + 1); c++)
		{
			profile->is_bad[c] = true;
			obs_survey_add_problem(&profile->surveys[c], profile->layout,
								   obs_batch_row_record(batch, row), &problem);
		}
	}
	for (int c = 0; c < profile->count; c++)
		if (!profile->is_bad[c])
			obs_survey_add(&profile->surveys[c], batch, &batch->columns[c], row, 1);
}

static void
read_records(Profile *profile, List *gaps)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_profile", ALLOCSET_DEFAULT_SIZES);
	const ObsColumnBatch *batch;

	while ((batch = obs_batch_next(profile->reader)) != NULL)
	{
		if (gaps != NIL)
			obs_gaps_add(gaps, batch);

		MemoryContext caller = MemoryContextSwitchTo(scratch);

		for (int row = 0; row < batch->count;)
		{
			int sure = obs_batch_count_sure(batch, row);

			for (int c = 0; sure > 0 && c < profile->count; c++)
				obs_survey_add(&profile->surveys[c], batch, &batch->columns[c], row, sure);
			if (sure == 0)
				add_unsure_row(profile, batch, row);
			row += Max(sure, 1);
			MemoryContextReset(scratch);
		}
		MemoryContextSwitchTo(caller);
	}
	obs_batch_reader_close(profile->reader);
	obs_batch_reader_report(profile->reader);
}

typedef struct Row
{
	Datum values[OUTPUTS];
	bool isnull[OUTPUTS];
} Row;

static void
set(Row *row, Output output, Datum value)
{
	row->values[output] = value;
	row->isnull[output] = false;
}

static Row
begin_row(int64 filled, int64 nulls, int64 bad, ObsFinding finding)
{
	Row row;

	memset(row.isnull, true, sizeof(row.isnull));
	set(&row, FILLED, Int64GetDatum(filled));
	set(&row, NULLS, Int64GetDatum(nulls));
	set(&row, BAD, Int64GetDatum(bad));
	if (finding.advice)
		set(&row, ADVICE, CStringGetTextDatum(finding.advice));
	if (finding.rule)
		set(&row, RULE, CStringGetTextDatum(finding.rule));
	return row;
}

static void
put_column(ReturnSetInfo *result, const ObsLayout *layout, ObsSurvey *survey)
{
	const ObsField *field = survey->field;
	Row row = begin_row(survey->filled, survey->nulls, survey->bad, obs_survey_finding(survey));

	obs_survey_finish(survey);
	set(&row, COLUMN_NAME, CStringGetTextDatum(field->name));
	if (obs_field_is_stored(field))
		set(&row, FIELD_OFFSET,
			Int32GetDatum(field->offset -
						  (field->origin == OBS_FROM_IMAGE ? layout->geometry.esd_offset : 0)));
	for (int end = 0; survey->has_datums && end < 2; end++)
		set(&row, MINIMUM + end, obs_cast_to_text(field->type.base, survey->ends[end]));
	if (survey->has_datums &&
		(field->type.class == OBS_TYPE_INTEGER || field->type.class == OBS_TYPE_NUMERIC))
		set(&row, TOTAL, obs_sum_result(&survey->total));
	tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.isnull);
}

/* A column in a row image would need a field_number too, which cannot be known. */
static void
put_gap(ReturnSetInfo *result, const ObsLayout *layout, const ObsGap *gap)
{
	bool is_journal = obs_layout_is_journal(layout);
	bool is_text = layout->framing.format == OBS_LINES;
	int offset = gap->offset - (is_journal ? layout->geometry.esd_offset : 0);
	ObsFinding finding = {
		psprintf("No column reads the %d bytes from offset %d, which hold data.", gap->used,
				 offset),
		is_journal
			? NULL
			: psprintf("gap_%d %s OPTIONS (syntax '%s', offset '%d', length '%d')", offset,
					   is_text ? "text" : "bytea", is_text ? "C" : "bytes", offset, gap->used)};
	Row row = begin_row(gap->filled, gap->empty, 0, finding);

	set(&row, FIELD_OFFSET, Int32GetDatum(offset));
	if (gap->filled > 0)
		tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.isnull);
}

Datum
obs_profile(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = obs_result_begin(fcinfo);
	const ObsLayout *layout = obs_layout_open_tolerant(PG_GETARG_OID(0));
	List *gaps = obs_may_see_whole_records(layout->relid) ? obs_layout_gaps(layout) : NIL;
	Profile profile = {
		layout,
		obs_batch_reader_create(layout, obs_scanner_from_files(layout, obs_layout_files(layout)),
								OBS_BATCH_RECORDS),
		0, palloc(layout->nfields * sizeof(ObsSurvey)), palloc(layout->nfields)};
	ListCell *cell;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (!field->lacks_date_format)
		{
			(void) obs_batch_reader_add(profile.reader, field, OBS_AS_INTS);
			obs_survey_init(&profile.surveys[profile.count++], layout, field);
		}
	read_records(&profile, gaps);

	for (int c = 0; c < profile.count; c++)
		put_column(result, layout, &profile.surveys[c]);
	foreach(cell, gaps)
		put_gap(result, layout, lfirst(cell));
	return (Datum) 0;
}
