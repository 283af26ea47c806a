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
 * A clear is in no key's history. Instead each edit records how many clears of its member came
 * before it, and two edits with different counts have a clear between them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/replay/fold.h"
#include "pg/replay/ties.h"

/* A longer replay joins all that it can, unless the target has triggers that would notice. */
#define SHORT_REPLAY 50000

typedef enum Presence
{
	ROW_UNKNOWN,
	ROW_ABSENT,
	ROW_PRESENT,
} Presence;

struct ObsFold
{
	const ObsTarget *target;
	ObsRowCounts *counts;
	ObsTies ties;
	ObsSorter *by_key;
	ObsSorter *by_step;
	int64 edits;
	int64 patience; /* OBS_FOLD_PATIENCE, or 0 to join from the start */
	int64 joined;
};

/* The state of one key while its edits are read in order */
typedef struct History
{
	ObsEdit *held; /* the latest, with any that have been joined to it; NULL at the start */
	int64 length;
	bool was_absent; /* the key is known to be free before "held" */
} History;

ObsFold *
obs_fold_begin(const ObsTarget *target, ObsRowCounts *counts)
{
	ObsFold *fold = palloc0(sizeof(ObsFold));
	Oid *types = palloc((target->nkeys + 1) * sizeof(Oid));
	Oid *collations = palloc0((target->nkeys + 1) * sizeof(Oid));

	for (int i = 0; i < target->nkeys; i++)
	{
		types[i] = target->columns[target->keys[i]].typid;
		collations[i] = target->columns[target->keys[i]].collation;
	}
	types[target->nkeys] = INT8OID;

	fold->target = target;
	fold->counts = counts;
	fold->by_key = obs_sorter_begin(target->nkeys + 1, types, collations);
	fold->by_step = obs_sorter_begin(1, (Oid[]){INT8OID}, NULL);
	obs_ties_find(target, &fold->ties);
	return fold;
}

static void
put_by_step(ObsFold *fold, const ObsEdit *edit)
{
	Datum step = Int64GetDatum(edit->step);
	size_t size;
	char *bytes = obs_edit_pack(fold->target, edit, &size);

	obs_sorter_put(fold->by_step, &step, bytes, size);
}

static void
put_by_key(ObsFold *fold, const ObsEdit *edit)
{
	const ObsTarget *target = fold->target;
	Datum *keys = palloc((target->nkeys + 1) * sizeof(Datum));
	size_t size;
	char *bytes = obs_edit_pack(target, edit, &size);

	for (int i = 0; i < target->nkeys; i++)
		keys[i] = obs_edit_key(edit)[target->keys[i]].value;
	keys[target->nkeys] = Int64GetDatum(edit->step);
	obs_sorter_put(fold->by_key, keys, bytes, size);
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
		put_by_step(fold, edit);
		return;
	}

	put_by_key(fold, edit);
	if (obs_edit_changes_key(fold->target, edit))
	{
		ObsEdit arrival = *edit;

		arrival.kind = OBS_EDIT_ARRIVAL;
		arrival.before = NULL;
		put_by_key(fold, &arrival);
	}
}

/* Whether the key has a row just before "next", if the replay gets that far. */
static Presence
presence(const ObsFold *fold, const ObsEdit *held, const ObsEdit *next)
{
	if (next->clears > (held ? held->clears : 0))
		return ROW_ABSENT;
	if (held == NULL)
		return ROW_UNKNOWN;
	if (held->kind == OBS_EDIT_DELETE || held->kind == OBS_EDIT_VACANCY ||
		obs_edit_changes_key(fold->target, held))
		return ROW_ABSENT;
	return ROW_PRESENT;
}

/* A PUT of a row that is known to be absent is an insert, which later edits can be joined to. */
static void
resolve_put(const ObsFold *fold, ObsEdit *edit, Presence row)
{
	if (edit->kind == OBS_EDIT_PUT && row == ROW_ABSENT &&
		!obs_row_lacks(fold->target, edit->after))
		edit->kind = OBS_EDIT_INSERT;
}

/* True if the history is long enough to shorten, and the held edit leaves a row with this key. */
static bool
may_take_more(const ObsFold *fold, const History *history)
{
	const ObsEdit *held = history->held;

	if (held == NULL || (history->length < fold->patience && held->clears < fold->patience))
		return false;
	return held->kind == OBS_EDIT_INSERT ||
		   (held->kind == OBS_EDIT_UPDATE && !obs_edit_changes_key(fold->target, held));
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
may_come_early(const ObsFold *fold, const ObsEdit *held, const ObsEdit *next)
{
	const ObsTarget *target = fold->target;

	if (next->step == held->step + held->count)
		return true;
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (fold->ties.columns[i] && next->after[i].known &&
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
join(const ObsFold *fold, ObsEdit *held, ObsEdit *next)
{
	if (next->before == NULL || !agrees(fold->target, held, next))
		return false;
	if (next->kind == OBS_EDIT_DELETE && !fold->ties.refers_to_itself)
		cut_short(held);
	else if (next->kind == OBS_EDIT_UPDATE && !obs_edit_changes_key(fold->target, next) &&
			 may_come_early(fold, held, next))
	{
		obs_row_complete(fold->target, next->after, held->after);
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
	if (cleared && may_take_more(fold, history) && !fold->ties.refers_to_itself)
	{
		cut_short(held);
		fold->counts->deleted++;
		fold->joined++;
	}
	if (held->kind != OBS_EDIT_VACANCY || !history->was_absent)
		put_by_step(fold, held);
}

static void
end_history(ObsFold *fold, History *history)
{
	const ObsEdit *held = history->held;

	release(fold, history, held && held->clears < obs_member_clears(held->member));
	*history = (History){0};
}

/* Takes the next edit in order of key and step: it is joined to the held one, or replaces it. */
static void
take(ObsFold *fold, History *history, ObsEdit *next)
{
	if (history->held &&
		!obs_keys_equal(fold->target, obs_edit_key(history->held), obs_edit_key(next)))
		end_history(fold, history);

	Assert(history->held == NULL || history->held->step < next->step);

	Presence row = presence(fold, history->held, next);
	bool cleared = history->held && history->held->clears < next->clears;

	resolve_put(fold, next, row);
	fold->counts->inserted += next->kind == OBS_EDIT_INSERT;
	fold->counts->updated += next->kind == OBS_EDIT_UPDATE;
	fold->counts->deleted += next->kind == OBS_EDIT_DELETE;

	if (!cleared && may_take_more(fold, history) && join(fold, history->held, next))
		fold->joined++;
	else
	{
		release(fold, history, cleared);
		history->held = next;
		history->was_absent = row == ROW_ABSENT;
	}
	history->length++;
}

static void
fold_histories(ObsFold *fold)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch[] = {
		AllocSetContextCreate(caller, "journal edit", ALLOCSET_DEFAULT_SIZES),
		AllocSetContextCreate(caller, "journal edit", ALLOCSET_DEFAULT_SIZES)};
	History history = {0};
	const char *bytes;
	size_t size;

	/*
	 * The two contexts are used in turn. The held edit must outlive one turn, so it is copied into
	 * that turn's context unless it is there already. The next turn can then reset the other one.
	 */
	for (int turn = 0; (bytes = obs_sorter_next(fold->by_key)) != NULL; turn = 1 - turn)
	{
		MemoryContextReset(scratch[turn]);
		MemoryContextSwitchTo(scratch[turn]);

		ObsEdit *next = obs_edit_unpack(fold->target, bytes);

		take(fold, &history, next);
		if (history.held != next)
			history.held =
				obs_edit_unpack(fold->target, obs_edit_pack(fold->target, history.held, &size));
	}
	end_history(fold, &history);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch[0]);
	MemoryContextDelete(scratch[1]);
}

void
obs_fold_run(ObsFold *fold)
{
	if (fold->edits <= SHORT_REPLAY || fold->ties.has_triggers)
		fold->patience = OBS_FOLD_PATIENCE;
	fold_histories(fold);
	obs_sorter_end(fold->by_key);

	if (fold->joined > 0 && fold->ties.has_triggers)
		ereport(NOTICE,
				errmsg("the triggers of \"%s\" do not see every change",
					   RelationGetRelationName(fold->target->rel)),
				errdetail("After %d changes to one row, or as many clears, changes are joined "
						  "before they are written. Changes joined: " INT64_FORMAT ".",
						  OBS_FOLD_PATIENCE, fold->joined));
}

ObsEdit *
obs_fold_next(ObsFold *fold)
{
	const char *bytes = obs_sorter_next(fold->by_step);

	if (bytes)
		return obs_edit_unpack(fold->target, bytes);
	obs_sorter_end(fold->by_step);
	return NULL;
}
