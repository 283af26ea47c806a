/*
 * constant.h
 *		A column that the layout gives a constant.
 */
#ifndef OBS_IMPORT_CONSTANT_H
#define OBS_IMPORT_CONSTANT_H

#include "pg/import/definition.h"

/* Sets the option constant, or the definition's problem. */
extern void obs_definition_set_constant(ObsDefinition *definition, ObsDefinitionColumn *column);

#endif
