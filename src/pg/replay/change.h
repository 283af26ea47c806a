/*
 * change.h
 *		One change, and the state that the parts of the timeline have in common.
 */
#ifndef OBS_REPLAY_CHANGE_H
#define OBS_REPLAY_CHANGE_H

#include "pg/replay/kept.h"
#include "pg/replay/sorter.h"
#include "pg/replay/window.h"

/* All that it points to is valid until the next change is taken. */
typedef struct ObsChange
{
	ObsJournalTable *table;

	/* obs_timeline_next gives only STOP, a clear, INSERT, DELETE, UPDATE or RESTORE. */
	ObsAction action;

	/* Why it cannot be applied. An uncommitted clear can have a reason, and still be listed. */
	ObsStop stop;

	const ObsEntryId *id;
	const ObsRecord *record;
	ObsEntryId before_id;
	const ObsRecord *before; /* NULL unless the entry has a UB or BR */
	uint64 cycle;			 /* 0 outside a transaction */
	uint64 rrn;
	const uint8 *names;

	const ObsEntryId *commit; /* NULL unless it is in a transaction that has been committed */
	bool rolled_back;		  /* only ever true with committed_only off */
	bool before_window;		  /* it took effect before the window began */
	bool accepted;			  /* if it cannot be applied, it is to be passed over */
} ObsChange;

/* An item of the argument "accept" */
typedef struct ObsAcceptance
{
	ObsPosition position;
	bool skips_clear;
} ObsAcceptance;

typedef struct ObsTimeline
{
	/* Set by the caller */
	ObsExport *export;
	List *tables; /* ObsJournalTables */
	ObsWindow window;
	bool committed_only;
	bool only_lists;	/* nothing is applied, so no position moves and no change is repeated */
	bool gives_earlier; /* changes before the window are given too */
	List *accepted;		/* ObsAcceptances */

	/* Complete once the last change has been taken */
	int64 held; /* changes that had not taken effect when the window ended */

	/* The earliest entry that the next export needs. Its ordinal is 0 if it is before this one. */
	ObsEntryId restart;
	uint64 unseen_cycle; /* one that ended in the window but began before the export, or 0 */
	struct ObsRouter *router;

	/*
	 * The entries that matter, and what has been worked out about some of them, by their positions
	 */
	ObsSpool *spool;
	ObsSorter *fates;
	ObsSorter *pairs;
	int64 first_unpaired; /* where the pairs begin; the greatest int64 if none is needed */
	struct ObsTimelineCursor *cursor;
} ObsTimeline;

/* Moves the start of the next export back to this entry, unless it is already earlier. */
static inline void
obs_timeline_restart_from(ObsTimeline *timeline, const ObsEntryId *id)
{
	if (id->ordinal < timeline->restart.ordinal ||
		(id->ordinal == timeline->restart.ordinal &&
		 id->position.sequence < timeline->restart.position.sequence))
		timeline->restart = *id;
}

#endif
