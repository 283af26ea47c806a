/*
 * images.h
 *		Whether an update changed a field, judged from the bytes of its two images.
 */
#ifndef OBS_REPLAY_IMAGES_H
#define OBS_REPLAY_IMAGES_H

#include "pg/record/record.h"

/* Neither image may omit the field. */
extern bool obs_images_differ(const ObsLayout *layout, const ObsField *field, const ObsRecord *a,
							  const ObsRecord *b);

/*
 * For a field that a minimized after-image leaves out. Its bytes are unchanged, but its value can
 * change with the field that gives its length, its count or its only_if. True if it may have: the
 * new value is then not in the journal. "before" may be NULL.
 */
extern bool obs_images_hide_value(const ObsLayout *layout, const ObsField *field,
								  const ObsRecord *before, const ObsRecord *after);

#endif
