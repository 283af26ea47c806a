/*
 * dropped.h
 *		What can still be known of a dropped column.
 */
#ifndef OBS_LAYOUT_DROPPED_H
#define OBS_LAYOUT_DROPPED_H

#include "utils/rel.h"

/*
 * True if the dropped column was, or may have been, an array whose count moved later fields.
 * *offset is the array's option offset if that is still known, and otherwise OBS_UNSET.
 */
extern bool obs_dropped_was_array(Relation rel, Form_pg_attribute attribute, int *offset);

#endif
