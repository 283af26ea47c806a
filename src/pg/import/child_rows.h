/*
 * child_rows.h
 *		The tables that occurs_as 'rows' makes of a table's arrays.
 */
#ifndef OBS_IMPORT_CHILD_ROWS_H
#define OBS_IMPORT_CHILD_ROWS_H

#include "pg/import/definition.h"

/*
 * Takes the arrays out of the definition. Appends one for each OCCURS to "family", and returns it.
 */
extern List *obs_child_rows_split(ObsDefinition *definition, List *family);

#endif
