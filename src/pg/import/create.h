/*
 * create.h
 *		Creates the tables of an IMPORT FOREIGN SCHEMA.
 */
#ifndef OBS_IMPORT_CREATE_H
#define OBS_IMPORT_CREATE_H

#include "nodes/pg_list.h"

/* "commands" are CREATE FOREIGN TABLE statements, as strings, whose tables have no schema. */
extern void obs_import_create_tables(List *commands, const char *schema);

#endif
