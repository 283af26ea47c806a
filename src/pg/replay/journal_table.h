/*
 * journal_table.h
 *		A journal table, and what one replay has learnt about its file.
 */
#ifndef OBS_REPLAY_JOURNAL_TABLE_H
#define OBS_REPLAY_JOURNAL_TABLE_H

#include "pg/replay/names.h"

typedef struct ObsJournalTable
{
	const ObsLayout *layout;
	int index; /* among the replay's tables */

	/* Set by the caller */
	const ObsPosition *position; /* where its window begins, or going backward ends; or NULL */
	bool by_key;				 /* a reorganization does not matter */
	int header_needed;			 /* how much of each entry's header is kept */
	bool needs_whole_records;

	/* Set while the entries are read. Entries are given by their ordinals, or 0 for none. */
	int64 position_at;
	int64 first_file_clear;
	bool has_f_ch;
	ObsEntryId first_row; /* the first entry for a row, even before the window */
	uint8 first_row_names[OBS_NAMES_LENGTH];
	ObsNameCheck names;
	bool after_file_clear; /* one has been given by obs_timeline_next */

	struct ObsTarget *target; /* NULL if nothing is applied */
} ObsJournalTable;

/*
 * Requires SELECT on the table, and refuses one whose options could hide or alter a change. With
 * "tolerant", the caller may go on after any bad value.
 */
extern ObsJournalTable *obs_journal_table_open(Oid relid, bool tolerant);

/* The same, with its export, which must be one file. */
extern ObsJournalTable *obs_journal_table_open_alone(Oid relid, ObsExport **export);

/* Says that this field will be read from the entries that are kept. */
extern void obs_journal_table_need(ObsJournalTable *table, const ObsField *field);

/* Refuses a TYPE that cannot show NULL, unless the caller says that there is none. */
extern void obs_journal_table_require_nulls(const ObsJournalTable *table, bool assume_not_null);

#endif
