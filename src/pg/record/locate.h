/*
 * locate.h
 *		Where a stored field lies in one record, if it is there at all.
 */
#ifndef OBS_RECORD_LOCATE_H
#define OBS_RECORD_LOCATE_H

#include "pg/record/record.h"

/* Null indicators */
#define OBS_INDICATOR_VALUE 0xF0
#define OBS_INDICATOR_NULL 0xF1
#define OBS_INDICATOR_OMITTED 0xF9

/* Reads the count of each repeating group, which the rest of this file needs. */
extern void obs_record_count_groups(const ObsLayout *layout, ObsRecord *record);

/*
 * Gives the field's offset, or -1 if only_if, the kind of journal entry, a null indicator or a NULL
 * count says that it is not there. *count is how many elements an array has in its first dimension.
 */
extern ObsStatus obs_record_locate(const ObsLayout *layout, const ObsRecord *record,
								   const ObsField *field, int *offset, int *count);

/*
 * Gives field->length bytes from "offset". Where the record ends too soon and "lenient" allows it,
 * they are a padded copy, or NULL if the field is wholly past the end.
 */
extern ObsStatus obs_record_bytes(const ObsLayout *layout, const ObsRecord *record,
								  const ObsField *field, int offset, bool lenient,
								  const uint8 **bytes);

/*
 * For a field with length_from: makes *field a copy in "cut" that knows how much of it is used, or
 * NULL if the length is NULL. "element" counts an array's elements from 0, and is otherwise 0.
 */
extern ObsStatus obs_record_cut(const ObsLayout *layout, const ObsRecord *record, int element,
								const ObsField **field, ObsField *cut);

/* How far an element of an array, counted from 0, lies from the first. */
extern int obs_element_offset(const ObsArray *array, int element);

/* Warns, once, if the record has room for elements that its counts say are not there. */
extern void obs_record_doubt_shift(const ObsLayout *layout, const ObsRecord *record);

/* False if a field that this record should hold runs past its end. */
extern bool obs_record_holds_fields(const ObsLayout *layout, const ObsRecord *record);

/* True also where that cannot be told; obs_record_can_match then says why. */
extern bool obs_record_matches(const ObsLayout *layout, const ObsRecord *record,
							   const ObsCondition *match);
extern ObsStatus obs_record_can_match(const ObsLayout *layout, const ObsRecord *record,
									  const ObsField *field);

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

#endif
