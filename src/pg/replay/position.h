/*
 * position.h
 *		The text that names an entry from one export to the next.
 */
#ifndef OBS_REPLAY_POSITION_H
#define OBS_REPLAY_POSITION_H

#include "pg/replay/export.h"

#define OBS_POSITION_MAX_DIGITS 26

typedef struct ObsPosition
{
	uint64 sequence;
	char time[OBS_POSITION_MAX_DIGITS + 1]; /* the digits, as the header has them */
} ObsPosition;

extern void obs_position_of(const ObsExport *export, const ObsRecord *record,
							ObsPosition *position);
extern bool obs_position_equal(const ObsPosition *a, const ObsPosition *b);

/* What took effect by an entry depends on committed_only, so the text says which it was. */
extern char *obs_position_format(const ObsPosition *position, bool committed_only);
extern ObsPosition *obs_position_parse(const char *text, bool committed_only);

#endif
