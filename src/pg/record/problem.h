/*
 * problem.h
 *		The words for a bad field or record.
 */
#ifndef OBS_RECORD_PROBLEM_H
#define OBS_RECORD_PROBLEM_H

#include "pg/record/record.h"

/* What is wrong, and the cure if it can be guessed, as one text with none of the field's bytes. */
extern char *obs_problem_text(const ObsLayout *layout, const ObsRecord *record,
							  const ObsProblem *problem);

/*
 * False if the bytes that it points to have some that no column declares, and are not for this
 * user.
 */
extern bool obs_problem_may_show_bytes(const ObsLayout *layout, const ObsProblem *problem);

/* Reports it at "elevel", with the bytes if the current user may see them. */
extern void obs_problem_report(int elevel, const ObsLayout *layout, const ObsRecord *record,
							   const ObsProblem *problem);

/* For use inside ereport(): a line of context that says where the record is. */
extern int obs_errcontext_record(const char *file_name, int64 number, int64 offset);

#endif
