/*
 * journal_table.h
 *		The options of a table that is imported as a journal.
 */
#ifndef OBS_IMPORT_JOURNAL_TABLE_H
#define OBS_IMPORT_JOURNAL_TABLE_H

#include "pg/import/definition.h"

/* Adds image_length and object, and a ccsid if the file's name needs one. */
extern void obs_definition_add_journal_options(ObsDefinition *definition);

#endif
