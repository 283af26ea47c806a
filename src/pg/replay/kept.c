/*
 * kept.c
 *		The entries that matter to a replay, kept in order until their fate is known.
 *
 * Most of a record is header fields that nobody reads, and the padding of JOESD.
 */
#include "postgres.h"

#include "pg/record/placement.h"
#include "pg/replay/kept.h"

/* A record with both length prefixes */
#define LONGEST_RECORD (OBS_JOURNAL_MAX_RECORD + 2 * OBS_JOURNAL_PREFIX)

int64
obs_keep_entry(ObsSpool *spool, ObsKeptEntry *kept, const ObsRecord *record)
{
	const ObsJournalTable *table = kept->table;
	const ObsLayout *layout = table->layout;
	int header = layout->geometry.header_length;
	const uint8 *rest = record->data + header;
	int64 position = obs_spool_position(spool);

	kept->entry = record->entry;
	kept->length = record->length;
	kept->header_kept = table->needs_whole_records ? header : table->header_needed;
	kept->rest_held = table->needs_whole_records ? record->length - header
					  : record->entry.has_image
						  ? layout->geometry.esd_offset - header +
								Min(record->entry.data_kept, layout->image_length)
						  : 0;
	kept->rest_kept = kept->rest_held;
	while (kept->rest_kept > 8 &&
		   memcmp(rest + kept->rest_kept - 9, rest + kept->rest_kept - 8, 8) == 0)
		kept->rest_kept -= 8;

	char *item = obs_spool_add(spool, sizeof(ObsKeptEntry) + kept->header_kept + kept->rest_kept);

	memcpy(item, kept, sizeof(ObsKeptEntry));
	memcpy(item + sizeof(ObsKeptEntry), record->data, kept->header_kept);
	memcpy(item + sizeof(ObsKeptEntry) + kept->header_kept, rest, kept->rest_kept);
	return position;
}

ObsRecordRoom
obs_record_room(void)
{
	return (ObsRecordRoom){.bytes = (uint8 *) palloc0(LONGEST_RECORD + 2 * OBS_RECORD_MARGIN) +
									OBS_RECORD_MARGIN};
}

ObsRecord *
obs_kept_record(const ObsKeptEntry *kept, ObsRecordRoom *room)
{
	const ObsLayout *layout = kept->table->layout;
	const uint8 *stored = (const uint8 *) (kept + 1);
	uint8 *rest = room->bytes + layout->geometry.header_length;

	if (kept->length > LONGEST_RECORD)
		elog(ERROR, "a journal entry is longer than any outfile's");
	memcpy(room->bytes, stored, kept->header_kept);
	memcpy(room->bytes + layout->names_offset, kept->names, OBS_NAMES_LENGTH);
	memcpy(rest, stored + kept->header_kept, kept->rest_kept);
	memset(rest + kept->rest_kept, rest[kept->rest_kept - 1], kept->rest_held - kept->rest_kept);
	room->record = (ObsRecord){room->bytes,		kept->length,		kept->id.number,
							   kept->id.offset, kept->id.file_name, kept->entry};
	if (!obs_layout_is_flat(layout))
		obs_record_place(layout, &room->record);
	return &room->record;
}
