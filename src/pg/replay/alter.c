/*
 * alter.c
 *		How obs_journal_sync gets past an ALTER: by a second journal table for the new layout.
 *
 * The journal does not tell what an ALTER changed, nor which value the rows got in a new column. So
 * the user declares the first, and gives the second as the default of the target's column.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/layout/span.h"
#include "pg/replay/alter.h"
#include "pg/replay/library.h"
#include "pg/replay/target.h"

void
obs_alters_begin(ObsAlters *alters, const ObsTimeline *timeline, List *created)
{
	ListCell *cell;
	ListCell *name;

	*alters =
		(ObsAlters){timeline, created, palloc0(list_length(timeline->tables) * sizeof(char *))};
	foreach(cell, timeline->tables)
	{
		const ObsJournalTable *old = lfirst(cell);
		const ObsJournalTable *new = obs_library_successor(timeline->tables, old);

		foreach(name, new ? new->target->left_out : NIL)
			if (alters->lacked[new->index] == NULL &&
				obs_layout_find(old->layout, lfirst(name)) == NULL)
				alters->lacked[new->index] = lfirst(name);
	}
}

static char *
qualified_name(Oid relid, const char *suffix)
{
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relid)),
									  psprintf("%s%s", get_rel_name(relid), suffix));
}

static void
require_columns(const ObsAlters *alters, const ObsJournalTable *table, const ObsEntryId *id)
{
	const char *name = alters->lacked[table->index];
	Oid target = RelationGetRelid(table->target->rel);
	Oid type;
	int32 typmod;
	Oid collation;

	if (name == NULL)
		return;
	get_atttypetypmodcoll(table->layout->relid, get_attnum(table->layout->relid, name), &type,
						  &typmod, &collation);
	obs_replay_refuse(
		id, psprintf("the file was altered, and the target lacks the new column \"%s\"", name),
		NULL,
		psprintf(
			"%sAdd it with the default that it has on the IBM i: ALTER TABLE %s ADD COLUMN %s %s "
			"DEFAULT ...;",
			list_member_oid(alters->created, target)
				? psprintf("First call with until => '%s', which creates the target. ",
						   obs_span_time_text(table->layout->valid_after))
				: "",
			qualified_name(target, ""), quote_identifier(name),
			format_type_with_typemod(type, typmod)));
}

static void __attribute__((noreturn))
refuse_alter(const ObsJournalTable *table, const ObsEntryId *id, Timestamp time)
{
	const ObsLayout *layout = table->layout;
	const char *new_table = qualified_name(layout->relid, "_2");
	const char *when = obs_span_time_text(time);

	obs_replay_refuse(
		id, obs_stop_cause(OBS_STOP_FILE_ALTERED),
		psprintf("The journal table is \"%s\".", layout->name),
		psprintf("Declare the new layout as a journal table such as %s, and run:\n"
				 "ALTER FOREIGN TABLE %s OPTIONS (%s valid_through '%s');\n"
				 "ALTER FOREIGN TABLE %s OPTIONS (ADD valid_after '%s', ADD target %s);\n"
				 "If the layout is the same as before, add the entry's position to accept instead.",
				 new_table, qualified_name(layout->relid, ""),
				 layout->options.valid_through ? "SET" : "ADD", when, new_table, when,
				 quote_literal_cstr(RelationGetRelationName(table->target->rel))));
}

bool
obs_alters_allow(const ObsAlters *alters, const ObsChange *change)
{
	const ObsJournalTable *table = change->table;

	require_columns(alters, table, change->id);
	if (change->stop != OBS_STOP_FILE_ALTERED)
		return true;

	Timestamp time = obs_position_time(alters->timeline->export, &change->id->position);
	const ObsJournalTable *successor = obs_library_successor(alters->timeline->tables, table);

	if (successor == NULL || time != table->layout->valid_through)
		refuse_alter(table, change->id, time);
	require_columns(alters, successor, change->id);
	return false;
}
