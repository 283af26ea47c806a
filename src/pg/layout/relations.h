/*
 * relations.h
 *		What ties a layout's fields to each other: match, only_if and depending_on.
 */
#ifndef OBS_LAYOUT_RELATIONS_H
#define OBS_LAYOUT_RELATIONS_H

#include "pg/layout/layout.h"

/*
 * Resolves them, once every field has its place. They refer to copies of the fields as declared, so
 * that obs_field_retype leaves their meaning alone.
 */
extern void obs_layout_relate(ObsLayout *layout);

#endif
