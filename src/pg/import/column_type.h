/*
 * column_type.h
 *		The SQL type that a layout's field gets.
 */
#ifndef OBS_IMPORT_COLUMN_TYPE_H
#define OBS_IMPORT_COLUMN_TYPE_H

#include "pg/import/definition.h"

/* For a field in an OCCURS, it is the type of one element. */
extern const char *obs_definition_field_type(const ObsDefinition *definition,
											 const ObsImportField *field);

#endif
