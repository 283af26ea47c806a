/*
 * judge.h
 *		Whether a prepared record is a row of a table, and whether it is sound as a whole.
 */
#ifndef OBS_RECORD_JUDGE_H
#define OBS_RECORD_JUDGE_H

#include "pg/record/record.h"

/* True also where the field is hidden by a bad count or image; obs_record_check then says so. */
extern bool obs_record_matches(const ObsLayout *layout, const ObsRecord *record,
							   const ObsCondition *match);

/* False if match, match_not, object, library or member leave the record out. */
extern bool obs_record_selected(const ObsLayout *layout, const ObsRecord *record);

/* False if the record as a whole is bad. An image is only judged if "need_image". */
extern bool obs_record_check(const ObsLayout *layout, const ObsRecord *record, bool need_image,
							 ObsProblem *problem);

#endif
