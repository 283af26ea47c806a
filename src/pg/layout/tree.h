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

/* Where a stored field ends as declared: under rows_of too, that is in its last element. */
extern int obs_tree_field_end(const ObsField *field);

/* Where the last element of the last repeat ends, if each starts at its first field; 0 if flat. */
extern int obs_tree_end(const ObsLayout *layout);

/* True if a record can end with an array whose elements have bytes that no field declares. */
extern bool obs_tree_ends_in_doubt(const ObsLayout *layout);

/* The value for layout->full_length. */
extern int obs_tree_full_length(const ObsLayout *layout);

/* How many instances of repeats one record can have, which is what placing it costs. */
extern double obs_tree_most_instances(const ObsLayout *layout);

#endif
