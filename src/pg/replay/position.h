/*
 * position.h
 *		What names an entry from one export to the next: its sequence number and its time.
 */
#ifndef OBS_REPLAY_POSITION_H
#define OBS_REPLAY_POSITION_H

#include "core/journal/stamp.h"

/* Stands for a header number that is blank, or has overflowed its field. IBM never uses it. */
#define OBS_NO_NUMBER PG_UINT64_MAX

typedef struct ObsPosition
{
	uint64 sequence;
	ObsStamp stamp;
} ObsPosition;

static inline bool
obs_position_equal(const ObsPosition *a, const ObsPosition *b)
{
	return a->sequence == b->sequence && a->stamp.first == b->stamp.first &&
		   a->stamp.rest == b->stamp.rest && a->stamp.ndigits == b->stamp.ndigits;
}

/* What took effect by an entry depends on committed_only, so the text says which it was. */
extern char *obs_position_format(const ObsPosition *position, bool committed_only);
extern ObsPosition *obs_position_parse(const char *text, bool committed_only);

#endif
