/*
 * A binary tree that branches on the bits of each name's hash. It stays
 * shallow without rebalancing or resizing, which suits memory that is never
 * freed.
 */
#include <stdint.h>

#include "core/import/name_index.h"

typedef struct ObsNameNode
{
	struct ObsNameNode *children[2];
	ObsSlice name;
	void *thing;
} ObsNameNode;

/* FNV-1a */
static uint64_t
hash_name(ObsSlice name)
{
	uint64_t hash = UINT64_C(14695981039346656037);

	for (size_t i = 0; i < name.length; i++)
		hash = (hash ^ (unsigned char) obs_upper(name.text[i])) * UINT64_C(1099511628211);
	return hash;
}

static ObsNameNode **
find_link(ObsNameNode **link, ObsSlice name)
{
	for (uint64_t hash = hash_name(name); *link != NULL; hash >>= 1)
	{
		if (obs_slice_same((*link)->name, name))
			break;
		link = &(*link)->children[hash & 1];
	}
	return link;
}

void *
obs_name_index_find(const ObsNameIndex *index, ObsSlice name)
{
	ObsNameNode *root = index->root;
	ObsNameNode *node = *find_link(&root, name);

	return node != NULL ? node->thing : NULL;
}

void
obs_name_index_put(ObsImport *import, ObsNameIndex *index, ObsSlice name, void *thing)
{
	ObsNameNode **link = find_link(&index->root, name);

	if (*link == NULL)
		*link = OBS_IMPORT_NEW(import, ObsNameNode);
	(*link)->name = name;
	(*link)->thing = thing;
}
