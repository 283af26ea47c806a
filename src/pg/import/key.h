/*
 * key.h
 *		The options key and parameters of an imported table.
 */
#ifndef OBS_IMPORT_KEY_H
#define OBS_IMPORT_KEY_H

#include "pg/import/definition.h"

extern void obs_definition_choose_key(ObsDefinition *definition);

#endif
