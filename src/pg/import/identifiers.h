/*
 * identifiers.h
 *		A layout's names as identifiers.
 */
#ifndef OBS_IMPORT_IDENTIFIERS_H
#define OBS_IMPORT_IDENTIFIERS_H

#include "pg/import/definition.h"

/* Gives every column a name that no other has. */
extern void obs_definition_name_columns(ObsDefinition *definition);

#endif
