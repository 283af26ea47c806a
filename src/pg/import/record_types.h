/*
 * record_types.h
 *		The tables of one file with several types of record, and the ties between them.
 */
#ifndef OBS_IMPORT_RECORD_TYPES_H
#define OBS_IMPORT_RECORD_TYPES_H

#include "pg/import/definition.h"

/* "family" has a definition for each of the request's record types, with its own columns made. */
extern void obs_record_types_relate(List *members);

#endif
