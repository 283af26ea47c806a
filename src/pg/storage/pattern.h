/*
 * pattern.h
 *		The paths that a glob pattern matches.
 */
#ifndef OBS_STORAGE_PATTERN_H
#define OBS_STORAGE_PATTERN_H

#include "nodes/pg_list.h"

/*
 * The paths, in byte order, that an absolute pattern matches. A folder that cannot be searched may
 * hold matches, so it is an error unless "lenient" is set or its name is lost+found.
 */
extern List *obs_pattern_match(const char *pattern, bool lenient);

#endif
