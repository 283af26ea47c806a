/*
 * writable.h
 *		Whether records can be written by a layout at all.
 */
#ifndef OBS_RECORD_WRITABLE_H
#define OBS_RECORD_WRITABLE_H

#include "pg/layout/layout.h"

/*
 * A sentence that says why the layout is read-only, or NULL. Its records have at most this length.
 */
extern const char *obs_layout_why_read_only(const ObsLayout *layout, int longest_record);

#endif
