/*
 * cascades.c
 *		Notices when a foreign key's action carries a replay's changes to other rows.
 *
 * A journal holds the rows that a cascade changed on the IBM i as entries of their own. If a
 * foreign key cascades here too, the replay of a parent table changes rows that belong to the
 * child's replay. When that has already run, nothing puts them back.
 *
 * CASCADE, SET NULL and SET DEFAULT are carried out by triggers on the referenced table and on each
 * of its partitions, so those triggers name the tables that can be reached. Whether one was reached
 * shows in the transaction's count of its updated and deleted rows. An action is never deferred, so
 * the count is complete when the replay's last statement ends.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "pgstat.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/replay/cascades.h"

typedef struct Watch
{
	Oid referencing;
	List *tables; /* the OIDs of those whose rows are counted */

	/* The target refers to itself, or is a partition of the referencing table. */
	bool counts_target;
	int64 changes_before;
} Watch;

static bool
changes_rows(const Trigger *trigger)
{
	switch (trigger->tgfoid)
	{
		case F_RI_FKEY_CASCADE_DEL:
		case F_RI_FKEY_CASCADE_UPD:
		case F_RI_FKEY_SETNULL_DEL:
		case F_RI_FKEY_SETNULL_UPD:
		case F_RI_FKEY_SETDEFAULT_DEL:
		case F_RI_FKEY_SETDEFAULT_UPD:
			return true;
		default:
			return false;
	}
}

/* The OIDs of the tables that have a foreign key with such an action to these. */
static List *
referencing_tables(List *tables)
{
	List *found = NIL;
	ListCell *cell;

	foreach(cell, tables)
	{
		Relation rel = table_open(lfirst_oid(cell), AccessShareLock);

		for (int i = 0; rel->trigdesc && i < rel->trigdesc->numtriggers; i++)
		{
			if (changes_rows(&rel->trigdesc->triggers[i]))
				found = list_append_unique_oid(found, rel->trigdesc->triggers[i].tgconstrrelid);
		}
		table_close(rel, NoLock);
	}
	return found;
}

/* A row that moves to another partition counts once, as a delete. */
static int64
count_changes(List *tables)
{
	int64 count = 0;
	ListCell *cell;

	foreach(cell, tables)
	{
		Datum table = ObjectIdGetDatum(lfirst_oid(cell));

		count += DatumGetInt64(DirectFunctionCall1(pg_stat_get_xact_tuples_updated, table)) +
				 DatumGetInt64(DirectFunctionCall1(pg_stat_get_xact_tuples_deleted, table));
	}
	return count;
}

static Watch *
begin_watch(const ObsTarget *target, Oid referencing)
{
	Watch *watch = palloc(sizeof(Watch));
	List *family = find_all_inheritors(referencing, NoLock, NULL);
	List *both = list_concat_copy(family, target->tables);

	list_sort(both, list_oid_cmp);
	list_deduplicate_oid(both);
	watch->referencing = referencing;
	watch->counts_target = list_length(both) < list_length(family) + list_length(target->tables);
	watch->tables = watch->counts_target ? both : family;
	watch->changes_before = count_changes(watch->tables);
	return watch;
}

static bool
is_in_library(List *library, Oid table)
{
	ListCell *cell;

	foreach(cell, library)
		if (list_member_oid(((ObsTarget *) lfirst(cell))->tables, table))
			return true;
	return false;
}

static void
refuse_way_back(const ObsTarget *target, Oid outsider, List *library)
{
	List *reached = list_make1_oid(outsider);

	for (int i = 0; i < list_length(reached); i++)
	{
		Oid table = list_nth_oid(reached, i);

		if (is_in_library(library, table))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a change to \"%s\" could cascade through \"%s\" into \"%s\"",
					   RelationGetRelationName(target->rel), get_rel_name(outsider),
					   get_rel_name(table)),
				errdetail("The journal has its own entries for those rows, which would then be "
						  "changed twice."),
				errhint("Give \"%s\" a journal table too, or drop the action of its foreign key.",
						get_rel_name(outsider)));
		reached = list_concat_unique_oid(
			reached, referencing_tables(find_all_inheritors(table, AccessShareLock, NULL)));
	}
}

List *
obs_cascades_watch(const ObsTarget *target, List *library)
{
	List *referencing = referencing_tables(target->tables);
	List *watched = NIL;
	ListCell *cell;

	foreach(cell, referencing)
	{
		if (is_in_library(library, lfirst_oid(cell)))
			continue;
		if (library != NIL)
			refuse_way_back(target, lfirst_oid(cell), library);
		watched = lappend(watched, begin_watch(target, lfirst_oid(cell)));
	}
	return watched;
}

static bool
was_reached(const Watch *watch, int64 own_changes)
{
	return count_changes(watch->tables) - watch->changes_before >
		   (watch->counts_target ? own_changes : 0);
}

void
obs_cascades_report(const ObsTarget *target, List *watched, int64 own_changes)
{
	ListCell *cell;

	foreach(cell, watched)
	{
		const Watch *watch = lfirst(cell);

		/* With track_counts off nothing is counted, so any update or delete may have cascaded. */
		if (pgstat_track_counts ? !was_reached(watch, own_changes) : own_changes == 0)
			continue;
		ereport(WARNING,
				errmsg("the replay into \"%s\" %s into \"%s\"",
					   RelationGetRelationName(target->rel),
					   pgstat_track_counts ? "cascaded" : "may have cascaded",
					   get_rel_name(watch->referencing)),
				errdetail("A foreign key's ON DELETE or ON UPDATE action changes rows there apart "
						  "from their own journal entries, so they may no longer match the file."),
				errhint("Replay related files together with obs_journal_sync, or drop the foreign "
						"key's action until the last replay."));
	}
}
