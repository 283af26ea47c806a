/*
 * sql.h
 *		An imported table as SQL.
 */
#ifndef OBS_IMPORT_SQL_H
#define OBS_IMPORT_SQL_H

#include "pg/import/definition.h"

/* Writes the hidden fields, for the option hidden_columns. */
extern void obs_definition_write_hidden(const ObsDefinition *definition, StringInfo sql);

/* Writes no semicolon. */
extern void obs_definition_write_create(const ObsDefinition *definition, StringInfo sql);

/* Writes whole statements. */
extern void obs_definition_write_comments(const ObsDefinition *definition, StringInfo sql);

#endif
