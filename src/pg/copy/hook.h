/*
 * hook.h
 *		The forms of COPY that core lacks: FORMAT obs, and COPY TO from one of our tables.
 */
#ifndef OBS_COPY_HOOK_H
#define OBS_COPY_HOOK_H

#include "parser/parse_node.h"

#include "pg/layout/layout.h"

/* Installs the utility hook. Call once, when the library is loaded. */
extern void obs_copy_init(void);

/*
 * The two directions of FORMAT obs, for copy.c, which has checked the right to name the file or
 * program. They check the rest, may change the statement, and return the count of rows.
 * "core_options" are those for core's own machinery.
 */
extern uint64 obs_copy_from(ParseState *pstate, CopyStmt *stmt, ObsLayout *layout,
							List *core_options);
extern uint64 obs_copy_to(ParseState *pstate, const CopyStmt *stmt, RawStmt *query,
						  const ObsLayout *layout);

#endif
