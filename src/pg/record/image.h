/*
 * image.h
 *		What a journal entry's header says about its object and its row image.
 */
#ifndef OBS_RECORD_IMAGE_H
#define OBS_RECORD_IMAGE_H

#include "pg/record/record.h"

/* Null indicators */
#define OBS_INDICATOR_VALUE 0xF0
#define OBS_INDICATOR_NULL 0xF1
#define OBS_INDICATOR_OMITTED 0xF9

/* An image field's null indicator, or 0 if it was not kept. */
static inline uint8
obs_null_indicator(const ObsLayout *layout, const uint8 *data, const ObsJournalEntry *entry,
				   const ObsField *field)
{
	if (entry->indicators == 0)
		return OBS_INDICATOR_VALUE;
	if (field->field_number > entry->indicators)
		return 0;
	return data[layout->geometry.nvi_offset + field->field_number - 1];
}

/* True of an image field that has this indicator in an entry with an image. */
static inline bool
obs_record_marks(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				 uint8 indicator)
{
	return field->origin == OBS_FROM_IMAGE && record->entry.has_image &&
		   obs_null_indicator(layout, record->data, &record->entry, field) == indicator;
}

/* True if *FLDBDY left this image field out, so that its NULL means "unchanged". */
static inline bool
obs_record_omits(const ObsLayout *layout, const ObsRecord *record, const ObsField *field)
{
	return obs_record_marks(layout, record, field, OBS_INDICATOR_OMITTED);
}

/* A name that does not apply, or that the journal does not collect, is blanks or zero bytes. */
static inline bool
obs_name_is_set(const uint8 *name)
{
	return name[0] != 0x40 && name[0] != 0;
}

/* False if the options object, library or member leave the entry out. A blank name passes. */
extern bool obs_record_has_names(const ObsLayout *layout, const uint8 *data);

/* Under the option entry, the data of such an entry is its image. Call it once a header is read. */
static inline void
obs_entry_adopt(const ObsLayout *layout, const uint8 *data, ObsJournalEntry *entry)
{
	if (layout->entry_kind[0] == 0 || entry->code == 'R' ||
		memcmp(data + layout->code_offset, layout->entry_kind, sizeof(layout->entry_kind)) != 0)
		return;
	entry->has_image = true;
	entry->minimized = entry->indicators = 0;
}

/* False if those options, entry, valid_after or valid_through leave the entry out. */
extern bool obs_record_names_object(const ObsLayout *layout, const uint8 *data);

/* False for an entry that passes those only because it has no object, as a commit has none. */
extern bool obs_record_names_any_object(const ObsLayout *layout, const uint8 *data);

/* What is wrong with an entry's image as a whole, if it has one. */
extern ObsStatus obs_image_status(const ObsLayout *layout, const ObsJournalEntry *entry);

#endif
