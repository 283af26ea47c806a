/*
 * values.h
 *		The value of a column in one prepared record, by the complete rules.
 */
#ifndef OBS_RECORD_VALUES_H
#define OBS_RECORD_VALUES_H

#include "pg/record/record.h"

/*
 * One column's value, held to its type modifier, domain and NOT NULL; false if it is bad. The
 * problem's offset and length say where the field was either way, with an offset of -1 for nowhere.
 */
extern bool obs_record_field(const ObsLayout *layout, const ObsRecord *record,
							 const ObsField *field, Datum *datum, bool *isnull,
							 ObsProblem *problem);

/* True if NOT NULL or a domain keeps NULL out of the column. */
extern bool obs_field_refuses_null(const ObsField *field);

/* Checks the record and fills a row of layout->ncolumns, raising an error for the first fault. */
extern void obs_record_decode(const ObsLayout *layout, const ObsRecord *record, Datum *values,
							  bool *isnull);

/* Warns, once, if the record has room for elements that its counts say are not there. */
extern void obs_record_doubt_shift(const ObsLayout *layout, const ObsRecord *record);

#endif
