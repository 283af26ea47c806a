/*
 * writer.h
 *		Checks each edit against the target, and makes it.
 */
#ifndef OBS_REPLAY_WRITER_H
#define OBS_REPLAY_WRITER_H

#include "pg/replay/fold.h"

/* Makes every edit that "fold" gives, or stops the replay. Counts the rows of PUT and CLEAR. */
extern void obs_write_edits(const ObsTarget *target, ObsFold *fold, ObsRowCounts *counts);

#endif
