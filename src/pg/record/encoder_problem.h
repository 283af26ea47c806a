/*
 * encoder_problem.h
 *		The words for a value that cannot be written.
 */
#ifndef OBS_RECORD_ENCODER_PROBLEM_H
#define OBS_RECORD_ENCODER_PROBLEM_H

#include "core/codec/refusal.h"
#include "pg/layout/layout.h"

typedef struct ObsRefused
{
	ObsRefusal refusal;
	const ObsField *field;
	int64 row; /* from 1 */
	const ObsType *type;
	Datum datum;
	bool isnull;
} ObsRefused;

/* Raises the error. It shows the value if the current user may see the table's bytes. */
extern void obs_refusal_report(const ObsLayout *layout, const ObsRefused *refused);

#endif
