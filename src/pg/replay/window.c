/*
 * window.c
 *		The stretch of an export in which changes must take effect to be replayed.
 *
 * The caller gives one end as a position and the other as a time. Neither sequence numbers nor
 * times always rise, so both ends are turned into ordinals while the export is read, and only those
 * are compared afterwards. The position is the one entry with that number and time. The time is
 * reached at the first commit, or change outside a transaction, that is not earlier than it.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/replay/window.h"

void
obs_window_begin(ObsWindow *window, List *tables)
{
	ListCell *cell;
	ListCell *other;

	window->tables = tables;
	foreach(cell, tables)
	{
		ObsJournalTable *table = lfirst(cell);

		window->has_open_end |= table->position == NULL;
		if (table->position == NULL)
			continue;
		foreach(other, window->positioned)
			if (obs_position_equal(((ObsJournalTable *) lfirst(other))->position, table->position))
				break;
		if (other == NULL)
			window->positioned = lappend(window->positioned, table);
	}
}

static void
reach_position(ObsWindow *window, const ObsJournalTable *found, const ObsEntryId *id)
{
	ListCell *cell;

	if (found->position_at != 0)
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("the position names two entries of file \"%s\"", obs_file_label(id->file_name)),
			errdetail("Records " INT64_FORMAT " and " INT64_FORMAT
					  " have the same sequence number and time.",
					  id->number - (id->ordinal - found->position_at), id->number),
			errhint("Export again, into an empty member: MBROPT(*REPLACE)."));
	foreach(cell, window->tables)
	{
		ObsJournalTable *table = lfirst(cell);

		if (table->position && obs_position_equal(table->position, &id->position))
			table->position_at = id->ordinal;
	}
	if (window->earliest == NULL)
		window->earliest = found;
}

/* If "since" is before the export's first entry, the changes between the two stay in place. */
static void
note_late_start(const ObsWindow *window, const ObsExport *export, const ObsRecord *first)
{
	if (!window->backward || TIMESTAMP_IS_NOBEGIN(window->time))
		return;
	if (obs_export_time(export, first) > window->time)
		ereport(
			NOTICE, errmsg("the export begins later than \"since\""),
			errdetail("Changes made before %s are not undone.", obs_entry_name(&window->first)));
}

bool
obs_window_advance(ObsWindow *window, const ObsExport *export, const ObsRecord *record,
				   const ObsEntryId *id, bool takes_effect)
{
	bool after_position = window->earliest != NULL;

	/* Going forward the time is looked for after a position, and going backward before it. */
	bool on_timed_side = window->has_open_end || after_position != window->backward;
	ListCell *cell;

	if (id->ordinal == 1)
	{
		window->first = *id;
		note_late_start(window, export, record);
	}
	foreach(cell, window->positioned)
		if (obs_position_equal(((ObsJournalTable *) lfirst(cell))->position, &id->position))
			reach_position(window, lfirst(cell), id);
	if (takes_effect && on_timed_side && window->has_time && window->time_at == 0 &&
		obs_export_time(export, record) >= window->time)
		window->time_at = id->ordinal;

	if (window->backward ? after_position : window->time_at != 0)
		return false;
	window->last = *id;
	return true;
}

void
obs_window_finish(const ObsWindow *window, const ObsExport *export)
{
	const char *file = obs_file_label(((ObsExportFile *) linitial(export->files))->name->name);
	ListCell *cell;

	foreach(cell, window->positioned)
	{
		const ObsJournalTable *table = lfirst(cell);

		if (table->position_at != 0)
			continue;
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("the export does not hold entry " UINT64_FORMAT ", which %s names",
				   table->position->sequence,
				   table->target && export->of_library
					   ? psprintf("the position of \"%s\"", table->layout->name)
				   : window->backward ? "through_position"
									  : "after_position"),
			window->first.ordinal == 0
				? errdetail("File \"%s\" is empty.", file)
				: errdetail("File \"%s\" begins at %s, and has no entry of that number and time.",
							file, obs_entry_name(&window->first)),
			errhint("An export may have been missed. Export from the restart_sequence that came "
					"with the position, with the same selection as before."));
	}
}
