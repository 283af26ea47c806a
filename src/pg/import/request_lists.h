/*
 * request_lists.h
 *		The import options whose values are lists of "name=value,...". Bad ones raise an error.
 */
#ifndef OBS_IMPORT_REQUEST_LISTS_H
#define OBS_IMPORT_REQUEST_LISTS_H

#include "pg/import/request.h"

/* Splits "name=value,...;name=..." into ObsImportMatches. */
extern List *obs_import_parse_matches(const char *option, const char *value);

/* Gives the ObsRecordTypes of the options record_types and parents. The second may be NULL. */
extern List *obs_import_parse_types(const char *record_types, const char *parents);

#endif
