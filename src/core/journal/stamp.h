/*
 * stamp.h
 *		An entry's time: the digits that its header has, and the moment that they mean.
 */
#ifndef OBS_JOURNAL_STAMP_H
#define OBS_JOURNAL_STAMP_H

#include <stdbool.h>
#include <stdint.h>

#include "core/codec/datetime.h"

#define OBS_STAMP_MAX_DIGITS 26
#define OBS_STAMP_FIRST_DIGITS 14

typedef struct ObsStamp
{
	uint64_t first; /* up to the seconds */
	uint64_t rest : 56;
	uint64_t ndigits : 8;
} ObsStamp;

static inline void
obs_stamp_push(ObsStamp *stamp, unsigned digit)
{
	if (stamp->ndigits++ < OBS_STAMP_FIRST_DIGITS)
		stamp->first = stamp->first * 10 + digit;
	else
		stamp->rest = (uint64_t) stamp->rest * 10 + digit;
}

/* "record" has a valid header of this TYPE. */
extern ObsStamp obs_stamp_read(int type, const uint8_t *record);

extern void obs_stamp_format(ObsStamp stamp, char digits[OBS_STAMP_MAX_DIGITS + 1]);

/*
 * Microseconds from 2000-01-01; false if the digits are no time. "job_date" is the format of JODATE
 * in TYPE1 and 2, and NULL in the others.
 */
extern bool obs_stamp_time(ObsStamp stamp, const ObsDatetimeFormat *job_date, int64_t *time);

#endif
