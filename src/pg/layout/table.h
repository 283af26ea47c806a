/*
 * table.h
 *		The part of a layout that the table's own options decide: framing and journal geometry.
 */
#ifndef OBS_LAYOUT_TABLE_H
#define OBS_LAYOUT_TABLE_H

#include "pg/layout/layout.h"

/* Before the columns are resolved: all that does not depend on them. */
extern void obs_table_begin(ObsLayout *layout);

/* After them: the lengths that they decide. "dropped" says that the table has lost a column. */
extern void obs_table_finish(ObsLayout *layout, bool dropped);

#endif
