/*
 * find_framing.h
 *		The framing of an OSB file whose cards do not give it.
 */
#ifndef OBS_IMPORT_FIND_FRAMING_H
#define OBS_IMPORT_FIND_FRAMING_H

#include "pg/import/definition.h"

/* Adds the framing options that fit the data, or warns that none do. */
extern void obs_definition_find_framing(ObsDefinition *definition, const char *filename);

#endif
