/*
 * survey.h
 *		What one pass over a table's records has shown about a column.
 */
#ifndef OBS_PROFILE_SURVEY_H
#define OBS_PROFILE_SURVEY_H

#include "utils/sortsupport.h"

#include "core/detect/dates.h"
#include "pg/batch/batch.h"
#include "pg/value/sum.h"

/* What a field may be filled with from end to end */
typedef enum ObsFilling
{
	OBS_FILLED_WITH_BLANKS,
	OBS_FILLED_WITH_LOW_VALUES,
	OBS_FILLED_WITH_HIGH_VALUES,
	OBS_FILLINGS, /* none of those */
} ObsFilling;

typedef struct ObsSurvey
{
	const ObsField *field;
	MemoryContext context;
	int64 filled;
	int64 nulls;
	int64 bad;

	/* The least and the greatest of the values that came as integers, and of the others */
	bool has_ints;
	int64 int_ends[2];
	bool has_datums;
	Datum ends[2];
	SortSupport order; /* NULL if the type has none */
	ObsSum total;

	int64 good_fillings[OBS_FILLINGS + 1]; /* of text and binary fields that read as values */
	int64 bad_fillings[OBS_FILLINGS + 1];
	const char *first_problem; /* of a bad value that is no filling */
	int64 with_controls;
	ObsDateGuess dates;
} ObsSurvey;

/* It lives in the current memory context. */
extern void obs_survey_init(ObsSurvey *survey, const ObsLayout *layout, const ObsField *field);

/* The rest leaves garbage in the current memory context. */

/* Adds rows of a batch that are sure, or settled without a problem in this column. */
extern void obs_survey_add(ObsSurvey *survey, const ObsColumnBatch *batch, const ObsColumn *column,
						   int first, int count);

extern void obs_survey_add_problem(ObsSurvey *survey, const ObsLayout *layout,
								   const ObsRecord *record, const ObsProblem *problem);

/* Afterwards "has_datums" and "ends" cover all the values. */
extern void obs_survey_finish(ObsSurvey *survey);

#endif
