/*
 * library.h
 *		The journal tables of a schema, which obs_journal_sync and obs_journal_audit read together.
 */
#ifndef OBS_REPLAY_LIBRARY_H
#define OBS_REPLAY_LIBRARY_H

#include "pg/replay/change.h"

/*
 * Sets the timeline's tables, in the order of their names, and its export, whose files are not in
 * order yet. Refuses tables that read different files, or that would take one change twice.
 */
extern void obs_library_open(ObsTimeline *timeline, Oid schema);

/* True if some entry could have the names of both. */
extern bool obs_tables_share_names(const ObsLayout *a, const ObsLayout *b);

/* The table that takes over at this one's valid_through, or NULL. */
extern const ObsJournalTable *obs_library_successor(List *tables, const ObsJournalTable *table);

#endif
