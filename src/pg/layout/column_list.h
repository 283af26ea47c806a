/*
 * column_list.h
 *		An option whose value is a list of column definitions, as in CREATE FOREIGN TABLE.
 */
#ifndef OBS_LAYOUT_COLUMN_LIST_H
#define OBS_LAYOUT_COLUMN_LIST_H

#include "nodes/pg_list.h"

typedef struct ObsColumnDefinition
{
	const char *name;
	Oid typid;
	int32 typmod;
	Oid collation; /* InvalidOid if there is no COLLATE */
	bool not_null;
	List *options; /* DefElems with string values; they have not been validated */
} ObsColumnDefinition;

/*
 * The ObsColumnDefinitions in the text, with their types and collations looked up. Anything but a
 * name, a type, COLLATE, NOT NULL and OPTIONS is an error, in the name of "option". Nothing in the
 * text is ever executed, and none of it is returned but names and the options' values.
 */
extern List *obs_column_list_parse(const char *option, const char *text);

#endif
