/*
 * complete.h
 *		The steps that take a named table to its whole definition.
 */
#ifndef OBS_IMPORT_COMPLETE_H
#define OBS_IMPORT_COMPLETE_H

#include "pg/import/definition.h"

/* Settles its options and columns, or its problem. */
extern void obs_definition_complete(ObsDefinition *definition);

#endif
