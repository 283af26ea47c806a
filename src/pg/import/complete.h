/*
 * complete.h
 *		The steps that take a named table to its whole definition.
 */
#ifndef OBS_IMPORT_COMPLETE_H
#define OBS_IMPORT_COMPLETE_H

#include "pg/import/definition.h"

/*
 * Settles the options and columns of one table, or of the tables for a layout's record types.
 * Returns them with any tables of child rows. If one has a problem, the rest are of no use.
 */
extern List *obs_definitions_complete(List *family);

#endif
