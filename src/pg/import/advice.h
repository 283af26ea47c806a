/*
 * advice.h
 *		Warnings about an imported table's columns.
 */
#ifndef OBS_IMPORT_ADVICE_H
#define OBS_IMPORT_ADVICE_H

#include "pg/import/definition.h"

/* Tells the user where the columns may not give what is expected of them. */
extern void obs_definition_advise(ObsDefinition *definition);

#endif
