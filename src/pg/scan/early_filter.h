/*
 * early_filter.h
 *		A scan's early filter: its conditions, evaluated anew for each pass.
 *
 * Under on_error 'stop' the simple conditions screen the records first (filter.h). The other
 * conditions and the keys of hash joins then go through a sieve (sieve.h).
 */
#ifndef OBS_SCAN_EARLY_FILTER_H
#define OBS_SCAN_EARLY_FILTER_H

#include "pg/batch/batch.h"
#include "pg/filter/join_keys.h"

typedef struct ObsEarlyFilter ObsEarlyFilter;

/*
 * "conditions" are those that may run ahead of the others. "needed" has the indexes of the fields
 * that the scan decodes. With "only_screens" there is no sieve, for a consumer that decides for
 * itself.
 */
extern ObsEarlyFilter *obs_early_create(ForeignScanState *node, const ObsLayout *layout,
										List *conditions, const Bitmapset *needed,
										bool only_screens);

/* Before the first pass. */
extern void obs_early_add_join(ObsEarlyFilter *filter, ObsJoinKeys *keys);

/* Evaluates the operands, and tells the reader and its records what to leave out. */
extern void obs_early_begin_pass(ObsEarlyFilter *filter, ObsBatchReader *reader,
								 ObsScanner *records, List *files);

/* The conditions that it uses, and the names of the columns that joins test. */
extern List *obs_early_conditions(const ObsEarlyFilter *filter);
extern List *obs_early_join_columns(const ObsEarlyFilter *filter);

#endif
