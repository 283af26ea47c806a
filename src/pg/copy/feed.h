/*
 * feed.h
 *		Hands decoded rows to core's COPY FROM, which then does all that it does for its own.
 */
#ifndef OBS_COPY_FEED_H
#define OBS_COPY_FEED_H

#include "parser/parse_node.h"

#include "pg/batch/rows.h"

typedef struct ObsFeed
{
	const ObsLayout *layout;
	List
		*fields; /* ObsFields of the layout, each with the type of the table's column of its name */

	/* Called once core has accepted the statement. */
	ObsScanner *(*open)(const ObsLayout *layout, const CopyStmt *stmt);
	const CopyStmt *stmt;
} ObsFeed;

/*
 * Loads "rel", the one table in the parser's range table, and returns the count of rows. "where" is
 * an implicit-AND list, and "options" are core's. Checks no privilege.
 */
extern uint64 obs_feed_table(const ObsFeed *feed, ParseState *pstate, Relation rel, List *where,
							 List *options);

#endif
