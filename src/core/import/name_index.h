/*
 * Finds things by name, in any letter case, so that layouts with many names
 * are not parsed in quadratic time. A zeroed ObsNameIndex is empty.
 */
#ifndef OBS_IMPORT_NAME_INDEX_H
#define OBS_IMPORT_NAME_INDEX_H

#include "core/import/parser.h"

typedef struct ObsNameIndex
{
	struct ObsNameNode *root;
} ObsNameIndex;

/* Returns NULL if the name is absent. */
extern void *obs_name_index_find(const ObsNameIndex *index, ObsSlice name);

/* Adds the name or replaces what it stands for. The name's bytes must last. */
extern void obs_name_index_put(ObsImport *import, ObsNameIndex *index, ObsSlice name, void *thing);

#endif
