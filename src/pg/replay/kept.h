/*
 * kept.h
 *		The entries that matter to a replay, kept in order until their fate is known.
 */
#ifndef OBS_REPLAY_KEPT_H
#define OBS_REPLAY_KEPT_H

#include "pg/replay/action.h"
#include "pg/replay/journal_table.h"
#include "pg/replay/spool.h"

/* In the spool, the parts of its record that the table needs come after it. */
typedef struct ObsKeptEntry
{
	ObsEntryId id;
	uint64 cycle; /* 0 outside a transaction */
	uint64 rrn;
	ObsJournalTable *table;
	uint8 action; /* an ObsAction */
	uint8 stop;	  /* an ObsStop */
	uint8 names[OBS_NAMES_LENGTH];

	ObsJournalEntry entry;
	int length;
	int header_kept;
	int rest_kept; /* after the header */
	int rest_held; /* past those, so far the record repeats their last byte */
} ObsKeptEntry;

/* Fills in what comes from the record. Returns the entry's position in the spool. */
extern int64 obs_keep_entry(ObsSpool *spool, ObsKeptEntry *kept, const ObsRecord *record);

/* Memory in which to put a record together again */
typedef struct ObsRecordRoom
{
	ObsRecord record;
	uint8 *bytes;
} ObsRecordRoom;

extern ObsRecordRoom obs_record_room(void);

/* The record, prepared in the current memory context, but for header fields that were not kept. */
extern ObsRecord *obs_kept_record(const ObsKeptEntry *kept, ObsRecordRoom *room);

#endif
