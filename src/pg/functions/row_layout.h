/*
 * row_layout.h
 *		The layout of the table whose row type a function's first argument has.
 */
#ifndef OBS_FUNCTIONS_ROW_LAYOUT_H
#define OBS_FUNCTIONS_ROW_LAYOUT_H

#include "datatype/timestamp.h"

#include "pg/layout/layout.h"

/* Kept from call to call, while the transaction holds its lock and the catalog stays as it is. */
typedef struct ObsRowLayout
{
	MemoryContext context;
	TimestampTz transaction;
	uint64 catalog_changes;
	const ObsLayout *layout;
	TupleDesc descriptor;
	void *more; /* the caller's own, in "context"; NULL whenever the layout is new */
} ObsRowLayout;

/* Requires SELECT on the table. "hint" is for an argument of another type. */
extern ObsRowLayout *obs_row_layout(FmgrInfo *function, const char *hint);

#endif
