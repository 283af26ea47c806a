/*
 * bulk.c
 *		Makes a fold's edits, with runs of inserts as one COPY where that comes to the same.
 *
 * A look-up and an INSERT for each row take five times as long. With COPY, the key's unique index
 * is the check that the row is new. Each COPY is in a subtransaction: if it fails, its edits are
 * made one at a time, so that the error is the usual one and names the entry.
 *
 * A row that was inserted and deleted again leaves only a check that its key was free. If no
 * earlier edit has that key, the check goes ahead of the waiting inserts, which keeps their run
 * whole. In a table that began empty it need not be made at all.
 */
#include "postgres.h"

#include "access/xact.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/copy/feed.h"
#include "pg/replay/bulk.h"
#include "pg/replay/ties.h"
#include "pg/replay/writer.h"
#include "pg/value/guard.h"

#define FEWEST_TO_COPY 64
#define MOST_MEMORY (6 * 1024 * 1024)

typedef struct Bulk
{
	ObsFeed feed;
	MemoryContext context; /* has the waiting edits, and the one in hand */
	List *waiting;		   /* inserts into one target */
	int next;			   /* among those, for the feed */

	ObsTarget *target; /* of the last edit */
	bool began_empty;  /* before the first edit of its group */
} Bulk;

static bool
next_row(ObsFeed *feed)
{
	Bulk *bulk = (Bulk *) feed;

	if (bulk->next == list_length(bulk->waiting))
		return false;

	const ObsEdit *edit = list_nth(bulk->waiting, bulk->next++);

	for (int i = 0; i < bulk->target->ncolumns; i++)
	{
		feed->values[i] = edit->after[i].value;
		feed->isnull[i] = edit->after[i].isnull;
	}
	return true;
}

static void
copy_waiting(void *argument)
{
	Bulk *bulk = argument;
	const ObsTarget *target = bulk->target;

	bulk->next = 0;
	bulk->feed = (ObsFeed){.row_size = target->journal->image_length,
						   .next = next_row,
						   .values = palloc(target->ncolumns * sizeof(Datum)),
						   .isnull = palloc(target->ncolumns * sizeof(bool))};
	for (int i = 0; i < target->ncolumns; i++)
	{
		bulk->feed.names = lappend(bulk->feed.names, makeString(pstrdup(target->columns[i].name)));
		bulk->feed.places = lappend_int(bulk->feed.places, i);
	}
	LockRelationOid(RelationGetRelid(target->rel), RowExclusiveLock);
	CommandCounterIncrement();
	(void) obs_feed_insert(&bulk->feed, target->rel);
	CommandCounterIncrement();
	obs_writer_note_insert(target);
}

static void
write_waiting(Bulk *bulk)
{
	ListCell *cell;

	/* A foreign key that is to be postponed can fail here, and would again. */
	if (list_length(bulk->waiting) >= FEWEST_TO_COPY && !XactReadOnly)
	{
		bulk->target->ties->takes_copy = obs_guard_call(copy_waiting, bulk, true) == NULL;
		if (bulk->target->ties->takes_copy)
			bulk->waiting = NIL;
	}
	foreach(cell, bulk->waiting)
		obs_write_edit(lfirst(cell));
	bulk->waiting = NIL;
}

static bool
passes_ahead(const Bulk *bulk, const ObsEdit *edit)
{
	return edit->kind == OBS_EDIT_VACANCY && edit->is_first &&
		   (bulk->began_empty || obs_writer_is_vacant(edit));
}

static void
turn_to(Bulk *bulk, ObsTarget *target, List *targets)
{
	bool is_new_group = bulk->target == NULL || bulk->target->group != target->group;
	ListCell *cell;

	write_waiting(bulk);
	foreach(cell, is_new_group && bulk->target ? targets : NIL)
		if (((ObsTarget *) lfirst(cell))->group == bulk->target->group)
			(void) obs_writer_end(lfirst(cell));
	bulk->began_empty = is_new_group && target->ties->takes_copy && obs_writer_is_empty(target);
	bulk->target = target;
}

void
obs_make_edits(ObsFold *fold, List *targets)
{
	Bulk bulk = {.context = AllocSetContextCreate(CurrentMemoryContext, "journal edits", 0,
												  64 * 1024, 1024 * 1024)};
	MemoryContext caller = MemoryContextSwitchTo(bulk.context);
	ObsEdit *edit;

	while ((edit = obs_fold_next(fold)) != NULL)
	{
		const ObsTies *ties = edit->target->ties;

		if (edit->target != bulk.target)
			turn_to(&bulk, edit->target, targets);
		if (edit->kind == OBS_EDIT_INSERT && ties->takes_copy && !edit->accepted)
			bulk.waiting = lappend(bulk.waiting, edit);
		else if (!ties->takes_copy || !passes_ahead(&bulk, edit))
		{
			write_waiting(&bulk);
			obs_write_edit(edit);
		}
		if (MemoryContextMemAllocated(bulk.context, false) > MOST_MEMORY)
			write_waiting(&bulk);
		if (bulk.waiting == NIL)
			MemoryContextReset(bulk.context);
	}
	write_waiting(&bulk);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(bulk.context);
}
