/*
 * chain.h
 *		Puts overlapping exports in the order of their entries, so that each entry is read once.
 */
#ifndef OBS_REPLAY_CHAIN_H
#define OBS_REPLAY_CHAIN_H

#include "pg/replay/export.h"

/* An entry that must be read. Its time is enough to tell it from another of its number. */
typedef struct ObsLandmark
{
	uint64 sequence;
	Timestamp time;
} ObsLandmark;

/*
 * Rewrites export->files. "landmarks" are ObsLandmarks, of which the first, if any, is a position
 * that has been reached. Exports that lie wholly before them all are left out, unless they are part
 * of the chain and "from_start" is set. With "no_gaps", none may lie before the chain.
 */
extern void obs_chain_exports(ObsExport *export, List *landmarks, bool from_start, bool no_gaps);

#endif
