/*
 * compared_values.h
 *		The items of null_equivalent, match and only_if, resolved for a field.
 */
#ifndef OBS_LAYOUT_COMPARED_VALUES_H
#define OBS_LAYOUT_COMPARED_VALUES_H

#include "pg/layout/field.h"

/* Sets field->nulls and field->default_nulls. */
extern void obs_resolve_nulls(ObsField *field, ObsFormat format);

/* Resolves the ObsListItems of the option "option" as values that "field" can equal. */
extern ObsValueList obs_resolve_values(const ObsField *field, const char *option, List *items);

#endif
