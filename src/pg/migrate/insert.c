/*
 * insert.c
 *		Puts rows into a table as the current user, with all that an INSERT would check.
 *
 * COPY is the quick way, but it cannot apply row security. Under that, each row is one INSERT.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "pg/migrate/insert.h"
#include "pg/migrate/step.h"

static SPIPlanPtr
prepare_insert(const ObsFeed *feed, Relation target)
{
	Oid relid = RelationGetRelid(target);
	Oid *types = palloc(list_length(feed->names) * sizeof(Oid));
	List *names = NIL;
	StringInfoData parameters;
	ListCell *cell;

	initStringInfo(&parameters);
	foreach(cell, feed->names)
	{
		types[list_length(names)] = get_atttype(relid, get_attnum(relid, strVal(lfirst(cell))));
		names = lappend(names, strVal(lfirst(cell)));
		appendStringInfo(&parameters, "%s$%d", parameters.len > 0 ? ", " : "", list_length(names));
	}
	return SPI_prepare(
		psprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (%s)",
				 quote_qualified_identifier(get_namespace_name(RelationGetNamespace(target)),
											RelationGetRelationName(target)),
				 obs_sql_names(names), parameters.data),
		list_length(names), types);
}

static uint64
insert_each_row(ObsFeed *feed, Relation target)
{
	SPIPlanPtr plan = prepare_insert(feed, target);
	Datum *values = palloc(list_length(feed->places) * sizeof(Datum));
	char *nulls = palloc(list_length(feed->places));
	uint64 rows = 0;
	ListCell *cell;

	while (feed->next(feed))
	{
		foreach(cell, feed->places)
		{
			values[foreach_current_index(cell)] = feed->values[lfirst_int(cell)];
			nulls[foreach_current_index(cell)] = feed->isnull[lfirst_int(cell)] ? 'n' : ' ';
		}
		if (SPI_execute_plan(plan, values, nulls, false, 0) < 0)
			elog(ERROR, "could not insert into \"%s\"", RelationGetRelationName(target));
		rows += SPI_processed;
	}
	return rows;
}

uint64
obs_insert_rows(ObsFeed *feed, Relation target)
{
	return check_enable_rls(RelationGetRelid(target), InvalidOid, false) == RLS_ENABLED
			   ? insert_each_row(feed, target)
			   : obs_feed_insert(feed, target);
}
