/*
 * image.c
 *		What a journal entry's header says about its object and its row image.
 */
#include "postgres.h"

#include "core/journal/stamp.h"
#include "pg/record/image.h"

/* JOMINESD for MINENTDTA(*FLDBDY) */
#define MINIMIZED_FIELDS 2

#define EBCDIC_BLANK 0x40

bool
obs_record_has_names(const ObsLayout *layout, const uint8 *data)
{
	static const uint8 blanks[10] = {0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40};
	static const uint8 zeros[10] = {0};

	for (int i = 0; i < layout->nname_filters; i++)
	{
		const ObsNameFilter *filter = &layout->name_filters[i];
		const uint8 *name = data + filter->offset;

		if (memcmp(name, filter->name, sizeof(filter->name)) != 0 &&
			memcmp(name, blanks, sizeof(blanks)) != 0 && memcmp(name, zeros, sizeof(zeros)) != 0)
			return false;
	}
	return true;
}

/* An entry whose time is not valid stays, to be reported by whatever reads that. */
bool
obs_record_names_object(const ObsLayout *layout, const uint8 *data)
{
	bool by_kind = layout->entry_kind[0] != 0;
	int64 time;

	if (!obs_record_has_names(layout, data) ||
		(by_kind &&
		 memcmp(data + layout->code_offset, layout->entry_kind, sizeof(layout->entry_kind)) != 0))
		return false;
	return !layout->has_span || !(by_kind || obs_name_is_set(data + layout->names_offset)) ||
		   !obs_stamp_time(obs_stamp_read(layout->geometry.type, data), layout->job_date, &time) ||
		   (time > layout->valid_after && time <= layout->valid_through);
}

bool
obs_record_names_any_object(const ObsLayout *layout, const uint8 *data)
{
	/*
	 * A name is left-justified, so a blank or a zero in its first place means that there is none.
	 */
	return layout->nname_filters == 0 || layout->entry_kind[0] != 0 ||
		   (data[layout->name_filters[0].offset] & ~EBCDIC_BLANK) != 0;
}

ObsStatus
obs_image_status(const ObsLayout *layout, const ObsJournalEntry *entry)
{
	if (!entry->has_image || layout->image_length == 0)
		return OBS_OK;

	/* Only the indicators can say which fields *FLDBDY left out. */
	if (entry->minimized != 0 && (entry->minimized != MINIMIZED_FIELDS || entry->indicators == 0))
		return OBS_IMAGE_MINIMIZED;
	if (entry->code != 'R')
		return OBS_OK;
	if (entry->data_length >= 0 ? entry->data_length != layout->image_length
								: entry->data_least > layout->image_length)
		return OBS_IMAGE_LENGTH;
	return OBS_OK;
}
