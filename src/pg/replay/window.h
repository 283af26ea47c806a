/*
 * window.h
 *		The stretch of an export in which changes must take effect to be replayed.
 */
#ifndef OBS_REPLAY_WINDOW_H
#define OBS_REPLAY_WINDOW_H

#include "pg/replay/position.h"

typedef struct ObsWindow
{
	/*
	 * Set by the caller. Going forward, the window is from after the position to before the time;
	 * going backward, from the time to the position. An end that is not given is the file's.
	 */
	bool backward;
	const ObsPosition *position;
	bool has_time;
	Timestamp time;

	/* Record numbers, or 0 until they are found */
	int64 position_at;
	int64 time_at;

	ObsEntryId first; /* of the export; its number is 0 if that is empty */
	ObsEntryId last;  /* the last that is not past the window; likewise */
	ObsPosition last_position;
} ObsWindow;

/*
 * Takes each entry in file order, and returns false for those past the window. "takes_effect" is
 * true of a commit, and of a change that waits for none.
 */
extern bool obs_window_advance(ObsWindow *window, ObsExport *export, const ObsRecord *record,
							   bool takes_effect);

/* Refuses an export that has ended without the position. */
extern void obs_window_finish(const ObsWindow *window, const ObsExport *export);

/*
 * True if this record comes before the window. Call it after obs_window_finish, for a record that
 * obs_window_advance has accepted.
 */
extern bool obs_window_skips(const ObsWindow *window, int64 number);

#endif
