/*
 * packing.h
 *		An edit as bytes, to pass through a sorter.
 */
#ifndef OBS_REPLAY_PACKING_H
#define OBS_REPLAY_PACKING_H

#include "pg/replay/edit.h"

extern Size obs_edit_packed_size(const ObsEdit *edit);

/* "bytes" is aligned. */
extern void obs_edit_pack(const ObsEdit *edit, char *bytes);

/* The edit and its values are in the current memory context. */
extern ObsEdit *obs_edit_unpack(const char *bytes, Size size);

#endif
