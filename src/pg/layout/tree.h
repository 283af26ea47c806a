/*
 * tree.h
 *		Builds a layout's tree of repeats from its array columns.
 */
#ifndef OBS_LAYOUT_TREE_H
#define OBS_LAYOUT_TREE_H

#include "pg/layout/layout.h"

/*
 * Sets layout->root, and each field's place in the tree. The nodes' counters point into "declared",
 * which the caller fills with copies of the fields afterwards.
 */
extern void obs_tree_build(ObsLayout *layout, const ObsField *declared);

/* Refuses a tree whose fields would have no certain place. Call it once "declared" is filled. */
extern void obs_tree_check_branches(const ObsLayout *layout);

/* The value for layout->full_length. */
extern int obs_tree_full_length(const ObsLayout *layout);

/* How many instances of repeats one record can have, which is what placing it costs. */
extern double obs_tree_most_instances(const ObsRepeat *repeat);

#endif
