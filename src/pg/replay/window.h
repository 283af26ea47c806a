/*
 * window.h
 *		The stretch of an export in which changes must take effect to be replayed.
 */
#ifndef OBS_REPLAY_WINDOW_H
#define OBS_REPLAY_WINDOW_H

#include "pg/replay/journal_table.h"

typedef struct ObsWindow
{
	/*
	 * Set by the caller. Going forward, a table's window is from after its position to before the
	 * time; going backward, from the time to the position. An end that is not given is the
	 * export's.
	 */
	bool backward;
	bool has_time;
	Timestamp time;

	List *tables;
	List *positioned;				 /* a table for each different position */
	bool has_open_end;				 /* some table has no position */
	const ObsJournalTable *earliest; /* whose position was met first, or NULL */
	int64 time_at;					 /* an ordinal, or 0 until it is found */

	ObsEntryId first; /* of the export; its ordinal is 0 if that is empty */
	ObsEntryId last;  /* the last that is not past the window; likewise */
} ObsWindow;

extern void obs_window_begin(ObsWindow *window, List *tables);

/*
 * Takes each entry in order, and returns false for those past the window. "takes_effect" is true of
 * a commit, and of a change that waits for none.
 */
extern bool obs_window_advance(ObsWindow *window, const ObsExport *export, const ObsRecord *record,
							   const ObsEntryId *id, bool takes_effect);

/* Refuses an export that has ended without some position. */
extern void obs_window_finish(const ObsWindow *window, const ObsExport *export);

/*
 * True if this entry comes before the table's window. Call it after obs_window_finish, for an entry
 * that obs_window_advance has accepted.
 */
static inline bool
obs_window_skips(const ObsWindow *window, const ObsJournalTable *table, int64 ordinal)
{
	Assert(table->position == NULL || table->position_at != 0);
	if (window->backward)
		return window->time_at == 0 || ordinal < window->time_at;
	return ordinal <= table->position_at;
}

#endif
