/*
 * fold.h
 *		Puts edits in order, and joins those to one row where writing each would cost too much.
 */
#ifndef OBS_REPLAY_FOLD_H
#define OBS_REPLAY_FOLD_H

#include "pg/replay/edit.h"

/* A short replay joins nothing until a row has had this many changes, or its member clears. */
#define OBS_FOLD_PATIENCE 100

typedef struct ObsFold ObsFold;

/*
 * The fold adds every change to its target's counts, joined or not. It leaves PUT, CLEAR and
 * accepted edits to the writer, since only the target shows what they do.
 */
extern ObsFold *obs_fold_begin(void);

/* Takes edits in the journal's order; with "undo" they come back newest first. */
extern void obs_fold_add(ObsFold *fold, ObsEdit *edit, bool undo);

/* Call it between the last obs_fold_add and the first obs_fold_next. */
extern void obs_fold_run(ObsFold *fold);

/*
 * The next edit to make, by its target's group and then in order. It is in the current memory
 * context. NULL at the end, when the temporary files are released.
 */
extern ObsEdit *obs_fold_next(ObsFold *fold);

#endif
