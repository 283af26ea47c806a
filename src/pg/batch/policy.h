/*
 * policy.h
 *		What on_error, reject_limit and log_verbosity mean, for one scan of a table.
 */
#ifndef OBS_BATCH_POLICY_H
#define OBS_BATCH_POLICY_H

#include "pg/input/share.h"
#include "pg/record/record.h"

typedef struct ObsPolicy
{
	const ObsLayout *layout;
	ObsCounts *counts; /* own_counts, or those of a parallel scan */
	ObsCounts own_counts;
	uint64 most_rejected;  /* in one of the earlier passes */
	bool saw_every_record; /* in some pass */
} ObsPolicy;

extern void obs_policy_init(ObsPolicy *policy, const ObsLayout *layout);

/* True if the field must be judged even when the query does not need it. */
extern bool obs_policy_judges(const ObsPolicy *policy, const ObsField *field);

/*
 * Raises the error for a problem, or returns whether the record is still a row, with NULL for the
 * bad field. "first" is false for a record's later problems, since a record is counted once.
 */
extern bool obs_policy_apply(ObsPolicy *policy, const ObsRecord *record, const ObsProblem *problem,
							 bool of_whole_record, bool first);

/* reject_limit applies to each pass, and the notice gives the count of the worst. */
extern void obs_policy_next_pass(ObsPolicy *policy);

/* Counts in "shared" from now on; or if that is NULL, takes the shared counts as its own. */
extern void obs_policy_share(ObsPolicy *policy, ObsCounts *shared);

extern void obs_policy_report(ObsPolicy *policy);

#endif
