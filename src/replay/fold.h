/*
 * fold.h
 *		Puts edits in order, and joins those to one row where writing each would cost too much.
 *
 * Until a transaction ends, every version of a row that it has written stays in the way of the next
 * look-up, and costs the server some memory. So edits are sorted by key, and a row's history is
 * shortened. Only edits that agree with each other are joined, and the result is made at the
 * step of the first: whatever would stop the replay still does, at the same entry.
 */
#ifndef OBS_REPLAY_FOLD_H
#define OBS_REPLAY_FOLD_H

#include "replay/edit.h"

/* So many changes to each row, and so many clears, are made one by one in a short replay. */
#define OBS_FOLD_PATIENCE 100

typedef struct ObsFold ObsFold;

/* Adds each change to "counts", but for those of the PUT and CLEAR edits that it gives back. */
extern ObsFold *obs_fold_begin(const ObsTarget *target, ObsRowCounts *counts);

/* Takes edits in file order; with "undo" they come back newest first. */
extern void obs_fold_add(ObsFold *fold, ObsEdit *edit, bool undo);

/* Call it between the last obs_fold_add and the first obs_fold_next. */
extern void obs_fold_run(ObsFold *fold);

/* The next edit to make, in the current memory context. NULL at the end, when files are released.
 */
extern ObsEdit *obs_fold_next(ObsFold *fold);

#endif
