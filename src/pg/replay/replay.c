/*
 * replay.c
 *		The one engine behind obs_journal_apply, obs_journal_remove and obs_journal_sync.
 *
 * A replay has four stages, each finished before the next begins:
 *
 * 1. timeline.c reads the export, and finds the changes that take effect in the window.
 * 2. edit.c decodes each change into an edit: the row to find in the target, and the row to
 *    write. For obs_journal_remove the two are swapped.
 * 3. fold.c joins edits to one row where there are many, and puts the edits in order.
 * 4. bulk.c and writer.c check each edit against its target, and make it. The foreign keys between
 *    a library's targets are checked last (postponed.c).
 *
 * Any stop is an error, so the caller's transaction undoes whatever was written.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/replay/bulk.h"
#include "pg/replay/cascades.h"
#include "pg/replay/postponed.h"
#include "pg/replay/replay.h"
#include "pg/replay/ties.h"
#include "pg/replay/writer.h"
#include "pg/value/guard.h"

typedef struct Decoding
{
	const ObsChange *change;
	bool undo;
	ObsEdit *edit;
} Decoding;

static void
decode_change(void *argument)
{
	Decoding *decoding = argument;
	const ObsChange *change = decoding->change;

	if (change->stop != OBS_STOP_NONE)
		obs_replay_stop(
			change->id, change->stop,
			change->stop == OBS_STOP_NO_CYCLE_START
				? psprintf("Its cycle starts at entry " UINT64_FORMAT ".", change->cycle)
			: change->id->of_library
				? psprintf("The journal table is \"%s\".", change->table->layout->name)
				: NULL);

	/* Rolled-back rows have entries that undo them, but a clear has none. */
	if (change->action == OBS_ACTION_CLEAR_FILE && change->rolled_back)
		return;

	ObsMember *member = obs_members_find(change->table->target->members, change);

	decoding->edit = obs_edit_from_change(change, decoding->undo);
	decoding->edit->member = member;
}

/* Gives the fold an edit for each change. Each is decoded in a context that is then reset. */
static void
collect_edits(ObsTimeline *timeline, ObsFold *fold, ObsVetChange vet, void *argument)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal change", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ObsChange change;

	for (; obs_timeline_next(timeline, &change); MemoryContextReset(scratch))
	{
		Decoding decoding = {&change, timeline->window.backward};

		if (vet && !vet(argument, &change))
			continue;
		if (change.accepted)
			(void) obs_guard_call(decode_change, &decoding, true);
		else
			decode_change(&decoding);
		if (decoding.edit)
			obs_fold_add(fold, decoding.edit, decoding.undo);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static bool
refers_to(const ObsTarget *child, const ObsTarget *parent)
{
	ListCell *cell;

	foreach(cell, RelationGetFKeyList(child->rel))
		if (((ForeignKeyCacheInfo *) lfirst(cell))->confrelid == RelationGetRelid(parent->rel))
			return child->rel != parent->rel;
	return false;
}

/* Parents come first, which lets more rows of their children be copied. */
static void
give_group(List *targets, ObsTarget *target, int *next_group)
{
	ListCell *cell;

	if (target->group != 0)
		return;
	target->group = -1;
	foreach(cell, targets)
		if (refers_to(target, lfirst(cell)))
			give_group(targets, lfirst(cell), next_group);
	++*next_group;
	foreach(cell, targets)
		if (((ObsTarget *) lfirst(cell))->rel == target->rel)
		{
			((ObsTarget *) lfirst(cell))->group = *next_group;
			((ObsTarget *) lfirst(cell))->is_shared |= lfirst(cell) != target;
			target->is_shared |= lfirst(cell) != target;
		}
}

/*
 * Tables are written one after another, unless a trigger could look at the others. Then they are
 * all one group, and their changes come in the journal's order.
 */
static List *
prepare_targets(const ObsTimeline *timeline)
{
	List *targets = NIL;
	bool has_triggers = false;
	int next_group = 0;
	ListCell *cell;

	foreach(cell, timeline->tables)
	{
		ObsJournalTable *table = lfirst(cell);
		ObsTarget *target = table->target;

		table->by_key = !target->by_rrn;
		for (int i = 0; i < target->ncolumns; i++)
			if (target->columns[i].field)
				obs_journal_table_need(table, target->columns[i].field);
		target->members = obs_members_begin(target);
		target->ties = obs_ties_find(target);
		obs_writer_begin(target);
		has_triggers |= target->ties->has_triggers;
		targets = lappend(targets, target);
	}
	foreach(cell, targets)
		give_group(targets, lfirst(cell), &next_group);
	foreach(cell, has_triggers ? targets : NIL)
		((ObsTarget *) lfirst(cell))->group = 1;
	return targets;
}

static void
note_joins(const ObsTarget *target)
{
	if (target->joined > 0 && target->ties->has_triggers)
		ereport(NOTICE,
				errmsg("the triggers of \"%s\" do not see every change",
					   RelationGetRelationName(target->rel)),
				errdetail("After %d changes to one row, or as many clears, changes are joined "
						  "before they are written. Changes joined: " INT64_FORMAT ".",
						  OBS_FOLD_PATIENCE, target->joined));
}

static void
write_targets(List *targets, ObsFold *fold, bool of_library)
{
	List *watched = NIL;
	ListCell *cell;

	foreach(cell, targets)
	{
		note_joins(lfirst(cell));
		watched = lappend(watched, obs_cascades_watch(lfirst(cell), of_library ? targets : NIL));
	}

	SPI_connect();

	ObsPostponed *postponed = of_library ? obs_postponed_begin(targets) : NULL;

	obs_make_edits(fold, targets);
	if (postponed)
		obs_postponed_finish(postponed);
	ListCell *watch;

	forboth(cell, targets, watch, watched)
	{
		obs_cascades_report(lfirst(cell), lfirst(watch), obs_writer_end(lfirst(cell)));
		obs_target_close(lfirst(cell));
	}
	SPI_finish();
}

void
obs_replay(ObsTimeline *timeline, ObsVetChange vet, void *argument)
{
	List *targets = prepare_targets(timeline);
	const ObsEntryId *last = &timeline->window.last;

	obs_timeline_build(timeline);
	if (!timeline->window.backward && last->position.sequence == OBS_NO_NUMBER)
		obs_replay_stop(last, OBS_STOP_NO_SEQUENCE, NULL);
	if (vet)
		(void) vet(argument, NULL);

	ObsFold *fold = obs_fold_begin();

	collect_edits(timeline, fold, vet, argument);
	obs_fold_run(fold);
	write_targets(targets, fold, timeline->export->of_library);

	if (timeline->unseen_cycle != 0)
		ereport(WARNING, errmsg("a transaction was open when the export began"),
				errdetail("Its cycle starts at entry " UINT64_FORMAT ". If it changed this file "
						  "before the export began, the target may not be right.",
						  timeline->unseen_cycle));
}
