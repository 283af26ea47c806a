/*
 * image.c
 *		What a journal entry's header says about its object and its row image.
 */
#include "postgres.h"

#include "pg/record/image.h"

/* JOMINESD for MINENTDTA(*FLDBDY) */
#define MINIMIZED_FIELDS 2

#define EBCDIC_BLANK 0x40

bool
obs_record_names_object(const ObsLayout *layout, const uint8 *data)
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

bool
obs_record_names_any_object(const ObsLayout *layout, const uint8 *data)
{
	/* A name is left-justified, so a blank or a zero in its first place means that there is none.
	 */
	return layout->nname_filters == 0 ||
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
	if (entry->data_length >= 0 ? entry->data_length != layout->image_length
								: entry->data_least > layout->image_length)
		return OBS_IMAGE_LENGTH;
	return OBS_OK;
}
