/*
 * placement.h
 *		Places a layout's tree for one record: finds each count, and how far it moves what follows.
 */
#ifndef OBS_RECORD_PLACEMENT_H
#define OBS_RECORD_PLACEMENT_H

#include "pg/record/record.h"

/*
 * Call this before any other function on a record, once its first five members are set and the rest
 * are zero. It allocates in the current memory context. False if a journal's record has no valid
 * header.
 */
extern bool obs_record_prepare(const ObsLayout *layout, ObsRecord *record);

/* The same for a record whose "entry" has been read already, if it has one. */
extern void obs_record_place(const ObsLayout *layout, ObsRecord *record);

/* The same by another tree than the layout's own: that of a parent rule. */
extern void obs_record_place_by(const ObsLayout *layout, const ObsRepeat *root, ObsRecord *record);

/* The bytes that all the record's counts leave out, or OBS_UNKNOWN. */
static inline int
obs_record_shift(const ObsLayout *layout, const ObsRecord *record)
{
	return obs_layout_is_flat(layout)
			   ? 0
			   : record->placed[list_length(layout->root->children) - 1].shift_after;
}

#endif
