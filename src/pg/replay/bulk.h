/*
 * bulk.h
 *		Makes a fold's edits, with runs of inserts as one COPY where that comes to the same.
 */
#ifndef OBS_REPLAY_BULK_H
#define OBS_REPLAY_BULK_H

#include "pg/replay/fold.h"

/* "targets" are ObsTargets, with their writers. Use it within SPI_connect. */
extern void obs_make_edits(ObsFold *fold, List *targets);

#endif
