/*
 * finding.h
 *		A column's survey as advice in words, and as a rule for the import option "columns".
 */
#ifndef OBS_PROFILE_FINDING_H
#define OBS_PROFILE_FINDING_H

#include "pg/profile/survey.h"

typedef struct ObsFinding
{
	const char *advice; /* NULL if there is nothing to say */
	const char *rule;	/* NULL if none is needed, or none is safe */
} ObsFinding;

extern ObsFinding obs_survey_finding(ObsSurvey *survey);

#endif
