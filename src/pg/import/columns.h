/*
 * columns.h
 *		An imported table's columns: their types and options.
 */
#ifndef OBS_IMPORT_COLUMNS_H
#define OBS_IMPORT_COLUMNS_H

#include "pg/import/definition.h"

/* Adds the columns that the layout and the kind of import imply, before any rule. */
extern void obs_definition_add_columns(ObsDefinition *definition);

/* Sets the options that the import option match asks for. */
extern void obs_definition_add_matches(ObsDefinition *definition);

/* A column for a single field that is not among the table's. It is not added to the definition. */
extern ObsDefinitionColumn *obs_definition_make_column(ObsDefinition *definition,
													   const ObsImportField *field);

/* Sets occurs, stride and depending_on for a column that lies in the repeat, which may be NULL. */
extern void obs_definition_set_dimensions(const ObsDefinition *definition,
										  ObsDefinitionColumn *column,
										  const ObsImportRepeat *repeat);

#endif
