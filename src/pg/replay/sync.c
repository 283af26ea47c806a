/*
 * sync.c
 *		obs_journal_sync: the replay of a whole library, which keeps its own positions.
 *
 * obs_positions is a stored format. It has a row for each journal table that has been synced.
 */
#include "postgres.h"

#include "catalog/pg_namespace.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "pg/compat/result.h"
#include "pg/compat/sql.h"
#include "pg/layout/privileges.h"
#include "pg/layout/span.h"
#include "pg/replay/alter.h"
#include "pg/replay/chain.h"
#include "pg/replay/library.h"
#include "pg/replay/replay.h"
#include "pg/replay/router.h"
#include "pg/replay/sync_targets.h"

PG_FUNCTION_INFO_V1(obs_journal_sync);

#define SKIP "skip:"

typedef struct Sync
{
	ObsTimeline timeline;
	const char *positions; /* the table's name, quoted */
	bool *was_named;	   /* for each table: some earlier export has named its object */
	List *landmarks;
	ObsAlters alters;
} Sync;

static List *
parse_accept(Datum array)
{
	List *accepted = NIL;
	ListCell *cell;

	foreach(cell, obs_text_array_items(array, "accept"))
	{
		const char *text = lfirst(cell);
		ObsAcceptance *acceptance = palloc(sizeof(ObsAcceptance));

		acceptance->skips_clear = strncmp(text, SKIP, strlen(SKIP)) == 0;
		acceptance->position =
			*obs_position_parse(text + (acceptance->skips_clear ? strlen(SKIP) : 0), true);
		accepted = lappend(accepted, acceptance);
	}
	return accepted;
}

static void
add_landmark(Sync *sync, uint64 sequence, Timestamp time)
{
	ObsLandmark *mark = palloc(sizeof(ObsLandmark));
	ListCell *cell;

	foreach(cell, sync->landmarks)
		if (((ObsLandmark *) lfirst(cell))->sequence == sequence &&
			((ObsLandmark *) lfirst(cell))->time == time)
			return;
	*mark = (ObsLandmark){sequence, time};
	sync->landmarks = lappend(sync->landmarks, mark);
}

/* A snapshot that is newer than the position takes its place. */
static void
read_position(Sync *sync, ObsJournalTable *table)
{
	if (obs_sql("SELECT last_position, restart_sequence, to_char(restart_at, 'YYYY-MM-DD "
				"HH24:MI:SS.US'),"
				" object_named FROM %s WHERE table_name = %s",
				sync->positions, obs_sql_literal(table->layout->name)) == 0 ||
		obs_sql_text(0, 0) == NULL)
		return;

	const ObsPosition *position = obs_position_parse(obs_sql_text(0, 0), true);
	Timestamp time = obs_position_time(sync->timeline.export, position);

	sync->was_named[table->index] = obs_sql_bool(0, 3);
	if (table->layout->valid_after > time && !TIMESTAMP_IS_NOBEGIN(time))
		return;
	table->position = position;
	add_landmark(sync, position->sequence, time);
	add_landmark(sync, obs_sql_text(0, 1) ? strtoull(obs_sql_text(0, 1), NULL, 10) : OBS_NO_NUMBER,
				 obs_sql_text(0, 2) ? obs_parse_span_time("restart_at", obs_sql_text(0, 2))
									: DT_NOBEGIN);
}

/* The lock makes a second call wait, and then see the positions that the first has left. */
static void
read_positions(Sync *sync, Oid schema)
{
	ListCell *cell;

	LockDatabaseObject(NamespaceRelationId, schema, 2, ExclusiveLock);
	sync->positions = quote_qualified_identifier(get_namespace_name(schema), "obs_positions");
	sync->was_named = palloc0(list_length(sync->timeline.tables) * sizeof(bool));
	if (!OidIsValid(get_relname_relid("obs_positions", schema)))
		obs_sql(
			"CREATE TABLE %s (table_name text PRIMARY KEY, last_position text,"
			" restart_sequence numeric, restart_at timestamp, object_named boolean);"
			"COMMENT ON TABLE %s IS 'How far obs_journal_sync has got with each journal table.'",
			sync->positions, sync->positions);
	foreach(cell, sync->timeline.tables)
		read_position(sync, lfirst(cell));
}

static void
order_exports(const Sync *sync)
{
	bool from_start = false;
	bool no_gaps = false;
	ListCell *cell;

	foreach(cell, sync->timeline.tables)
	{
		const ObsJournalTable *table = lfirst(cell);

		from_start |= table->position == NULL;
		no_gaps |= table->position == NULL && table->layout->options.valid_after == NULL;
	}
	obs_chain_exports(sync->timeline.export, sync->landmarks, from_start, no_gaps);
}

static void
check_first_entry(const ObsTimeline *timeline)
{
	const ObsEntryId *first = &timeline->window.first;
	Timestamp begins = obs_position_time(timeline->export, &first->position);
	ListCell *cell;

	foreach(cell, first->ordinal != 0 ? timeline->tables : NIL)
	{
		const ObsJournalTable *table = lfirst(cell);

		if (table->position == NULL && table->layout->options.valid_after &&
			begins > table->layout->valid_after)
			obs_replay_refuse(
				first,
				psprintf("the first export begins after the valid_after of \"%s\"",
						 table->layout->name),
				psprintf("Changes between %s and %s may be missing.",
						 obs_span_time_text(table->layout->valid_after),
						 obs_span_time_text(begins)),
				"Add an export that begins no later than valid_after, and reaches this entry.");
	}
}

static bool
vet_change(void *argument, const ObsChange *change)
{
	Sync *sync = argument;

	if (change == NULL)
		check_first_entry(&sync->timeline);
	return change == NULL || obs_alters_allow(&sync->alters, change);
}

static void
give_notices(const Sync *sync)
{
	const ObsTimeline *timeline = &sync->timeline;
	List *strangers = obs_router_strangers(timeline->router);
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, strangers)
		appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "", (char *) lfirst(cell));
	if (strangers != NIL)
		ereport(NOTICE, errmsg("journaled files that have no table: %s", names.data));

	foreach(cell, timeline->tables)
	{
		const ObsJournalTable *table = lfirst(cell);

		if (table->names.has_match || sync->was_named[table->index] ||
			timeline->window.first.ordinal == 0)
			continue;

		const char *nearest = obs_router_nearest(timeline->router, table);

		ereport(
			NOTICE,
			errmsg("the journal has never named the object %s of table \"%s\"",
				   table->layout->options.object, table->layout->name),
			nearest ? errdetail("The nearest name in it is %s.", nearest) : 0,
			errhint("Check the options object, library and member. If one was wrong, correct it, "
					"and delete the table's row of obs_positions."));
	}
	if (timeline->held > 0)
		ereport(NOTICE,
				errmsg("changes held back until they take effect: " INT64_FORMAT, timeline->held));
}

/* A table whose position lies past "until" keeps it. */
static void
write_position(const Sync *sync, const ObsJournalTable *table)
{
	const ObsTimeline *timeline = &sync->timeline;
	const ObsEntryId *restart = &timeline->restart;
	Timestamp restart_at = obs_position_time(timeline->export, &restart->position);
	const char *named = table->names.has_match || sync->was_named[table->index] ? "true" : "false";

	if (timeline->window.last.ordinal == 0 || timeline->window.last.ordinal < table->position_at)
		return;
	obs_sql(
		"INSERT INTO %s (table_name, last_position, restart_sequence, restart_at, object_named)"
		" VALUES (%s, %s, " UINT64_FORMAT ", %s, %s) ON CONFLICT (table_name) DO UPDATE"
		" SET (last_position, restart_sequence, restart_at, object_named) = "
		"(excluded.last_position,"
		" excluded.restart_sequence, excluded.restart_at, excluded.object_named)",
		sync->positions, obs_sql_literal(table->layout->name),
		obs_sql_literal(obs_position_format(&timeline->window.last.position, true)),
		restart->position.sequence,
		obs_sql_literal(TIMESTAMP_IS_NOBEGIN(restart_at) ? NULL : obs_span_time_text(restart_at)),
		named);
}

static void
put_result(ReturnSetInfo *result, const Sync *sync, const ObsJournalTable *table)
{
	const ObsRowCounts *counts = &table->target->counts;
	Datum values[7] = {CStringGetTextDatum(table->layout->name), Int64GetDatum(counts->inserted),
					   Int64GetDatum(counts->updated), Int64GetDatum(counts->deleted)};
	bool isnull[7] = {[4] = true, true, true};

	if (obs_sql(
			"SELECT last_position::text, restart_sequence::numeric, restart_at::timestamp FROM %s"
			" WHERE table_name = %s",
			sync->positions, obs_sql_literal(table->layout->name)) > 0)
		heap_deform_tuple(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, values + 4, isnull + 4);
	tuplestore_putvalues(result->setResult, result->setDesc, values, isnull);
	SPI_freetuptable(SPI_tuptable);
}

Datum
obs_journal_sync(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = obs_result_begin(fcinfo);
	Sync sync = {.timeline.window.has_time = !PG_ARGISNULL(2)};
	ObsTimeline *timeline = &sync.timeline;
	ListCell *cell;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("arguments \"journals\" and \"target\" must not be NULL"));
	if (timeline->window.has_time)
		timeline->window.time = PG_GETARG_TIMESTAMP(2);
	timeline->accepted = PG_ARGISNULL(3) ? NIL : parse_accept(PG_GETARG_DATUM(3));
	obs_require_schema(PG_GETARG_OID(1));
	obs_library_open(timeline, PG_GETARG_OID(0));
	obs_journal_table_require_nulls(linitial(timeline->tables),
									!PG_ARGISNULL(5) && PG_GETARG_BOOL(5));

	SPI_connect();
	read_positions(&sync, PG_GETARG_OID(1));
	obs_alters_begin(&sync.alters, timeline,
					 obs_open_library_targets(timeline->tables, PG_GETARG_OID(1),
											  !PG_ARGISNULL(4) && PG_GETARG_BOOL(4)));
	order_exports(&sync);
	obs_replay(timeline, vet_change, &sync);
	give_notices(&sync);
	foreach(cell, timeline->tables)
	{
		write_position(&sync, lfirst(cell));
		put_result(result, &sync, lfirst(cell));
	}
	SPI_finish();
	return (Datum) 0;
}
