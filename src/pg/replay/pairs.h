/*
 * pairs.h
 *		Joins each before-image to the entry that follows it for the same row.
 *
 * Nearly always that is the very next entry, which needs no help from here.
 */
#ifndef OBS_REPLAY_PAIRS_H
#define OBS_REPLAY_PAIRS_H

#include "pg/replay/change.h"

/* An item of timeline->pairs, for the entry at its position in the spool */
typedef struct ObsPairing
{
	enum
	{
		OBS_PAIR_FIRST_HALF,
		OBS_PAIR_SECOND_HALF,
		OBS_PAIR_BROKEN, /* a before-image whose row next has some other entry */
	} role;
	int64 before_at; /* for a second half */
} ObsPairing;

/* True if "entry" is the second half of the change that "before" begins. */
static inline bool
obs_entry_completes(const ObsKeptEntry *before, const ObsKeptEntry *entry)
{
	return entry->action == (before->action == OBS_ACTION_BEFORE_UPDATE ? OBS_ACTION_UPDATE
																		: OBS_ACTION_RESTORE) &&
		   entry->cycle == before->cycle && entry->rrn == before->rrn &&
		   entry->table == before->table &&
		   memcmp(entry->names, before->names, OBS_NAMES_LENGTH) == 0;
}

/*
 * Fills timeline->pairs for the entries from this position on. A before-image that is the last
 * entry for its row gets no item, since its after-image may come in the next export.
 */
extern void obs_pair_images(ObsTimeline *timeline, int64 from);

#endif
