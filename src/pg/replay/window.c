/*
 * window.c
 *		The stretch of an export in which changes must take effect to be replayed.
 *
 * The caller gives one end as a position and the other as a time. Neither sequence numbers nor
 * times always rise, so both ends are turned into record numbers while the file is read, and only
 * those are compared afterwards. The position is the one entry with that number and time. The time
 * is reached at the first commit, or change outside a transaction, that is not earlier than it.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/replay/window.h"

static void
look_for_position(ObsWindow *window, const ObsPosition *here, const ObsRecord *record)
{
	if (window->position == NULL || !obs_position_equal(window->position, here))
		return;
	if (window->position_at != 0)
		ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
				errmsg("the position names two entries of file \"%s\"", record->file_name),
				errdetail("Records " INT64_FORMAT " and " INT64_FORMAT
						  " have the same sequence number and time.",
						  window->position_at, record->number),
				errhint("Export again, into an empty member: MBROPT(*REPLACE)."));
	window->position_at = record->number;
}

/* If "since" is before the export's first entry, the changes between the two stay in place. */
static void
note_late_start(const ObsWindow *window, ObsExport *export, const ObsRecord *first)
{
	if (!window->backward || TIMESTAMP_IS_NOBEGIN(window->time))
		return;
	if (obs_export_time(export, first) > window->time)
		ereport(
			NOTICE, errmsg("the export begins later than \"since\""),
			errdetail("Changes made before %s are not undone.", obs_entry_name(&window->first)));
}

bool
obs_window_advance(ObsWindow *window, ObsExport *export, const ObsRecord *record, bool takes_effect)
{
	bool after_position = window->position_at != 0;

	/* Going forward the time is looked for after the position, and going backward before it. */
	bool on_timed_side = window->position == NULL || after_position != window->backward;
	ObsPosition here;

	if (window->first.number == 0)
	{
		window->first = obs_export_identify(export, record);
		note_late_start(window, export, record);
	}
	obs_position_of(export, record, &here);
	look_for_position(window, &here, record);
	if (takes_effect && on_timed_side && window->has_time && window->time_at == 0 &&
		obs_export_time(export, record) >= window->time)
		window->time_at = record->number;

	if (window->backward ? after_position : window->time_at != 0)
		return false;
	window->last = obs_export_identify(export, record);
	window->last_position = here;
	return true;
}

void
obs_window_finish(const ObsWindow *window, const ObsExport *export)
{
	if (window->position == NULL || window->position_at != 0)
		return;
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("the export does not hold entry " UINT64_FORMAT ", which %s names",
				   window->position->sequence,
				   window->backward ? "through_position" : "after_position"),
			window->first.number == 0
				? errdetail("File \"%s\" is empty.", export->file_name)
				: errdetail("File \"%s\" begins at %s, and has no entry of that number and time.",
							export->file_name, obs_entry_name(&window->first)),
			errhint("An export may have been missed. Export from the restart_sequence that came "
					"with the position, with the same selection as before."));
}

bool
obs_window_skips(const ObsWindow *window, int64 number)
{
	Assert(window->position == NULL || window->position_at != 0);
	if (window->backward)
		return window->time_at == 0 || number < window->time_at;
	return number <= window->position_at;
}
