/*
 * parse_request.h
 *		Checks an import's kind of layout and its options, and makes its request of them.
 */
#ifndef OBS_IMPORT_PARSE_REQUEST_H
#define OBS_IMPORT_PARSE_REQUEST_H

#include "pg/import/request.h"

/* "given" are DefElems with string values. Raises an error for a bad one. Opens no file. */
extern ObsImportRequest *obs_import_request(const char *kind, ForeignServer *server, List *given);

#endif
