/*
 * fold.c
 *		Puts edits in order, and joins those to one row where writing each would cost too much.
 *
 * Until a transaction ends, every version of a row that it has written slows the next look-up of
 * that row, and costs the server some memory. So edits are sorted by key, which gives the history
 * of each key, and a long history is shortened. Then they are sorted back by step.
 *
 * An edit is joined to the one before it only if it expects exactly what that one wrote, and the
 * result is made at the step of the first. So whatever would stop the replay still does, at the
 * same entry.
 *
 * The sort is by a hash of the key and its table. Where edits with one hash have different keys, or
 * come from different journal tables, the history is broken: nothing is assumed across that place.
 *
 * A clear is in no key's history. Instead each edit records how many clears of its member came
 * before it, and two edits with different counts have a clear between them.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/replay/fold.h"
#include "pg/replay/packing.h"
#include "pg/replay/ties.h"

/* A longer replay joins all that it can, unless the target has triggers that would notice. */
#define SHORT_REPLAY 50000

/* So many small edits fit the first block of a memory context, which a reset keeps. */
#define EDITS_IN_TURN 6

typedef enum Presence
{
	ROW_UNKNOWN,
	ROW_ABSENT,
	ROW_PRESENT,
} Presence;

struct ObsFold
{
	ObsSorter *by_key;
	ObsSorter *by_step;
	int64 edits;
	bool has_accepted_clear; /* it may not happen, so nothing follows from any count of clears */
};

/* The state of one key while its edits are read in order */
typedef struct History
{
	ObsEdit *held; /* the latest, with any that have been joined to it; NULL at the start */
	int64 length;
	bool was_absent; /* the key is known to be free before "held" */
	bool is_broken;
	uint64 hash;
} History;

ObsFold *
obs_fold_begin(void)
{
	ObsFold *fold = palloc0(sizeof(ObsFold));

	fold->by_key = obs_sorter_begin();
	fold->by_step = obs_sorter_begin();
	return fold;
}

static void
put_by_step(ObsFold *fold, const ObsEdit *edit)
{
	obs_edit_pack(edit, obs_sorter_add(fold->by_step, edit->target->group, edit->step,
									   obs_edit_packed_size(edit)));
}

static void
put_by_key(ObsFold *fold, const ObsEdit *edit)
{
	obs_edit_pack(edit, obs_sorter_add(fold->by_key, obs_key_hash(edit->target, obs_edit_key(edit)),
									   edit->step, obs_edit_packed_size(edit)));
}

void
obs_fold_add(ObsFold *fold, ObsEdit *edit, bool undo)
{
	fold->edits++;
	edit->step = undo ? -fold->edits : fold->edits;
	edit->clears = obs_member_clears(edit->member);
	if (edit->kind == OBS_EDIT_CLEAR)
	{
		Assert(!undo);
		edit->member->clears++;
		fold->has_accepted_clear |= edit->accepted;
		put_by_step(fold, edit);
		return;
	}

	put_by_key(fold, edit);
	if (obs_edit_changes_key(edit->target, edit))
	{
		ObsEdit arrival = *edit;

		arrival.kind = OBS_EDIT_ARRIVAL;
		arrival.before = NULL;
		put_by_key(fold, &arrival);
	}
}

/* Whether the key has a row just before "next", if the replay gets that far. */
static Presence
presence(const History *history, const ObsEdit *next)
{
	const ObsEdit *held = history->held;

	if (held == NULL)
		return next->clears > 0 && !history->is_broken ? ROW_ABSENT : ROW_UNKNOWN;
	if (next->clears > held->clears || held->kind == OBS_EDIT_DELETE ||
		held->kind == OBS_EDIT_VACANCY || obs_edit_changes_key(held->target, held))
		return ROW_ABSENT;
	return ROW_PRESENT;
}

/* A PUT of a row that is known to be absent is an insert, which later edits can be joined to. */
static void
resolve_put(ObsEdit *edit, Presence row)
{
	if (edit->kind == OBS_EDIT_PUT && row == ROW_ABSENT &&
		!obs_row_lacks(edit->target, edit->after))
		edit->kind = OBS_EDIT_INSERT;
}

/* True if the history is long enough to shorten, and the held edit leaves a row with this key. */
static bool
may_take_more(const ObsFold *fold, const History *history)
{
	const ObsEdit *held = history->held;

	if (held == NULL || held->accepted)
		return false;
	if ((fold->edits <= SHORT_REPLAY || held->target->ties->has_triggers) &&
		history->length < OBS_FOLD_PATIENCE && held->clears < OBS_FOLD_PATIENCE)
		return false;
	return held->kind == OBS_EDIT_INSERT ||
		   (held->kind == OBS_EDIT_UPDATE && !obs_edit_changes_key(held->target, held));
}

/* True if "held" is known to leave the row as "next" expects to find it. */
static bool
agrees(const ObsTarget *target, const ObsEdit *held, const ObsEdit *next)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (next->before[i].known &&
			(!held->after[i].known ||
			 !obs_cells_identical(&target->columns[i], &held->after[i], &next->before[i])))
			return false;
	}
	return true;
}

/*
 * True if "next" may be written at the step of "held". It may not if it changes a unique column and
 * other edits lie between, since one of those may free the new value. An index can have its own
 * collation or operator class, so any change to the stored value counts.
 */
static bool
may_come_early(const ObsEdit *held, const ObsEdit *next)
{
	const ObsTarget *target = held->target;

	if (next->step == held->step + held->count)
		return true;
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (target->ties->columns[i] && next->after[i].known &&
			(!held->after[i].known ||
			 !obs_cells_identical(&target->columns[i], &held->after[i], &next->after[i])))
			return false;
	}
	return true;
}

/* The row is going to be deleted, so what "held" would write need not be. */
static void
cut_short(ObsEdit *held)
{
	if (held->kind == OBS_EDIT_INSERT)
		held->kind = OBS_EDIT_VACANCY;
	else
	{
		held->kind = OBS_EDIT_DELETE;
		held->after = NULL;
	}
}

/* Makes "held" stand for "next" as well, if that is safe. */
static bool
join(ObsEdit *held, ObsEdit *next)
{
	const ObsTarget *target = held->target;

	if (next->before == NULL || !agrees(target, held, next))
		return false;
	if (next->kind == OBS_EDIT_DELETE && !target->ties->refers_to_itself)
		cut_short(held);
	else if (next->kind == OBS_EDIT_UPDATE && !obs_edit_changes_key(target, next) &&
			 may_come_early(held, next))
	{
		obs_row_complete(target, next->after, held->after);
		held->after = next->after;
	}
	else
		return false;
	held->count++;
	held->last = next->last;
	return true;
}

/*
 * Passes the held edit on to be written. "cleared" says that a clear is the next thing to happen to
 * the row, which then need not be written at all.
 */
static void
release(ObsFold *fold, History *history, bool cleared)
{
	ObsEdit *held = history->held;

	if (held == NULL || held->kind == OBS_EDIT_ARRIVAL)
		return;
	if (cleared && may_take_more(fold, history) && !held->target->ties->refers_to_itself)
	{
		cut_short(held);
		held->target->counts.deleted++;
		held->target->joined++;
	}
	if (held->kind != OBS_EDIT_VACANCY || !history->was_absent)
		put_by_step(fold, held);
}

static void
end_history(ObsFold *fold, History *history)
{
	const ObsEdit *held = history->held;

	release(fold, history,
			held && !history->is_broken && !fold->has_accepted_clear &&
				held->clears < obs_member_clears(held->member));
	*history = (History){0};
}

static bool
breaks_history(const ObsFold *fold, const ObsEdit *held, const ObsEdit *next)
{
	return held->accepted || next->accepted || held->target != next->target ||
		   (fold->has_accepted_clear && held->clears < next->clears) ||
		   !obs_keys_equal(held->target, obs_edit_key(held), obs_edit_key(next));
}

/* Takes the next edit in order of key and step: it is joined to the held one, or replaces it. */
static void
take(ObsFold *fold, History *history, ObsEdit *next, uint64 hash)
{
	ObsRowCounts *counts = &next->target->counts;

	if (history->held && history->hash != hash)
		end_history(fold, history);
	next->is_first = history->held == NULL;
	if (history->held && breaks_history(fold, history->held, next))
	{
		release(fold, history, false);
		*history = (History){.is_broken = true};
	}
	history->is_broken |= fold->has_accepted_clear;
	history->hash = hash;
	Assert(history->held == NULL || history->held->step < next->step);

	Presence row = presence(history, next);
	bool cleared = history->held && history->held->clears < next->clears;

	resolve_put(next, row);
	if (!next->accepted)
		obs_count_edit(counts, next->kind);

	if (history->held && !cleared && may_take_more(fold, history) && join(history->held, next))
		next->target->joined++;
	else
	{
		release(fold, history, cleared);
		history->held = next;
		history->was_absent = row == ROW_ABSENT;
	}
	history->length++;
}

static ObsEdit *
copy_edit(const ObsEdit *edit)
{
	Size size = obs_edit_packed_size(edit);
	char *bytes = palloc(size);

	obs_edit_pack(edit, bytes);
	return obs_edit_unpack(bytes, size);
}

void
obs_fold_run(ObsFold *fold)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch[] = {
		AllocSetContextCreate(caller, "journal edit", ALLOCSET_DEFAULT_SIZES),
		AllocSetContextCreate(caller, "journal edit", ALLOCSET_DEFAULT_SIZES)};
	History history = {0};
	const char *bytes;
	Size size;
	int turn = 0;

	/*
	 * The two contexts are used in turn. The held edit must outlive the other's reset, so it is
	 * copied at the start of each turn.
	 */
	for (int64 i = 0; (bytes = obs_sorter_next(fold->by_key, &size)) != NULL; i++)
	{
		if (i % EDITS_IN_TURN == 0)
		{
			turn = 1 - turn;
			MemoryContextReset(scratch[turn]);
			MemoryContextSwitchTo(scratch[turn]);
			if (history.held)
				history.held = copy_edit(history.held);
		}
		take(fold, &history, obs_edit_unpack(bytes, size), obs_sorter_key(bytes).major);
	}
	end_history(fold, &history);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch[0]);
	MemoryContextDelete(scratch[1]);
	obs_sorter_end(fold->by_key);
}

ObsEdit *
obs_fold_next(ObsFold *fold)
{
	Size size;
	const char *bytes = obs_sorter_next(fold->by_step, &size);

	if (bytes)
		return obs_edit_unpack(bytes, size);
	obs_sorter_end(fold->by_step);
	return NULL;
}
