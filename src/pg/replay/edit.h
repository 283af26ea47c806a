/*
 * edit.h
 *		A change, or its undoing, in the target's terms: what must be found, and what to write.
 */
#ifndef OBS_REPLAY_EDIT_H
#define OBS_REPLAY_EDIT_H

#include "pg/replay/members.h"
#include "pg/replay/row.h"

typedef enum ObsEditKind
{
	OBS_EDIT_INSERT,
	OBS_EDIT_UPDATE,
	OBS_EDIT_PUT, /* an insert, or an update if the row is there */
	OBS_EDIT_DELETE,
	OBS_EDIT_CLEAR,

	/* made by folding */
	OBS_EDIT_VACANCY, /* only checks that there is no such row */
	OBS_EDIT_ARRIVAL, /* stands in a key's history for an update that gives a row that key */
} ObsEditKind;

typedef struct ObsEdit
{
	ObsEditKind kind;
	bool accepted; /* if it cannot be made, it is passed over */
	bool is_first; /* no earlier edit has its key */
	ObsTarget *target;
	ObsMember *member;
	int64 step;	  /* edits are made in this order */
	int64 clears; /* how many clears of its member come before it */
	int64 count;  /* how many changes it stands for */

	/*
	 * The row to find and the row to write; either may be NULL. A row always knows its key, which
	 * is never NULL. For a clear, "before" knows only the member columns that choose the rows.
	 */
	ObsRowValue *before;
	ObsRowValue *after;

	ObsEntryId first;
	ObsEntryId last;
} ObsEdit;

static inline void
obs_count_edit(ObsRowCounts *counts, ObsEditKind kind)
{
	counts->inserted += kind == OBS_EDIT_INSERT;
	counts->updated += kind == OBS_EDIT_UPDATE;
	counts->deleted += kind == OBS_EDIT_DELETE;
}

/* A row with the key that the edit looks for. */
static inline const ObsRowValue *
obs_edit_key(const ObsEdit *edit)
{
	Assert(edit->kind != OBS_EDIT_CLEAR);
	return edit->before ? edit->before : edit->after;
}

/*
 * Decodes the change's images in the current memory context, or stops the replay. The caller sets
 * member, step and clears.
 */
extern ObsEdit *obs_edit_from_change(const ObsChange *change, bool undo);

/* True if the new key differs by the target's operators, so that it could be another row's. */
extern bool obs_edit_changes_key(const ObsTarget *target, const ObsEdit *edit);

/* Stops the replay unless the row knows every column. */
extern void obs_edit_require_whole(const ObsTarget *target, const ObsEdit *edit);

#endif
