/*
 * feed.h
 *		Hands decoded rows to core's COPY FROM, which then does all that it does for its own.
 */
#ifndef OBS_COPY_FEED_H
#define OBS_COPY_FEED_H

#include "parser/parse_node.h"

typedef struct ObsFeed ObsFeed;

struct ObsFeed
{
	List *names;  /* of the table's columns to fill, as Strings; there is at least one */
	List *places; /* for each, where "values" has it, in the column's type */
	int row_size; /* about how many bytes a row has */

	void (*begin)(ObsFeed *feed); /* if not NULL, called once core has accepted the statement */
	bool (*next)(ObsFeed *feed);  /* sets the rest; false at the end */

	Datum *values;
	bool *isnull;
	int64 record_number;
	int64 record_offset;
};

/*
 * Loads "rel", the one table in the parser's range table, and returns the count of rows. "where" is
 * an implicit-AND list, and "options" are core's. Checks no privilege.
 */
extern uint64 obs_feed_table(ObsFeed *feed, ParseState *pstate, Relation rel, List *where,
							 List *options);

/*
 * The same for a table that has been locked for writing, with the check of the user's privileges.
 * It must not be under row security.
 */
extern uint64 obs_feed_insert(ObsFeed *feed, Relation target);

#endif
