/*
 * columns.h
 *		An imported table's columns: their types and options.
 */
#ifndef OBS_IMPORT_COLUMNS_H
#define OBS_IMPORT_COLUMNS_H

#include "pg/import/definition.h"

extern void obs_definition_add_columns(ObsDefinition *definition);

#endif
