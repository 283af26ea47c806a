/*
 * extent.h
 *		How long a record is, under the framings in which that is for the record to tell.
 */
#ifndef OBS_RECORD_EXTENT_H
#define OBS_RECORD_EXTENT_H

#include "pg/record/record.h"

/* For record_format 'computed': the length of a placed record, or 0 if it cannot be known. */
extern int obs_record_computed_length(const ObsLayout *layout, const ObsRecord *record);

/* The length of the record that begins with these bytes, or 0. It leaves garbage in memory. */
extern int obs_record_measure(const ObsLayout *layout, const uint8 *bytes, int held);

#endif
