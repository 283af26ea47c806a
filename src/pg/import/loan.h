/*
 * loan.h
 *		Columns that one imported table takes from another, or needs without showing them.
 *
 * A table of child rows needs the counts of its record, and a child record needs fields of its
 * parent. Such a column is copied together with all that its options name, and those further copies
 * are hidden. A marker is a hidden array of one byte at the true start of an OCCURS. It tells a
 * scan where the elements are and how many, whether or not any column shows them.
 */
#ifndef OBS_IMPORT_LOAN_H
#define OBS_IMPORT_LOAN_H

#include "pg/import/definition.h"

typedef struct ObsLoan
{
	ObsDefinition *into;
	const ObsDefinition *from; /* may be the same, for its own markers */

	/* These options are set if the columns are to be read from a parent record. */
	const char *from_record;
	const char *across;
} ObsLoan;

/* Appends a visible copy, without match or match_not. The name must be free. */
extern ObsDefinitionColumn *obs_loan_copy(const ObsLoan *loan, const ObsDefinitionColumn *column,
										  const char *name);

/* The same as a hidden field, which is made only once. */
extern ObsDefinitionColumn *obs_loan_hide(const ObsLoan *loan, const ObsDefinitionColumn *column);

/* The marker of one of the lender's repeats, which is made only once. */
extern ObsDefinitionColumn *obs_loan_marker(const ObsLoan *loan, const ObsImportRepeat *repeat);

/* Makes a marker for each OCCURS of varying size that begins before the offset. */
extern void obs_loan_markers(const ObsLoan *loan, int before);

/* Turns a column into a hidden field, with a type that one may have. */
extern void obs_loan_make_hidden(ObsDefinitionColumn *column);

#endif
