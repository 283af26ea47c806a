/*
 * reconcile.c
 *		obs_reconcile: whether two tables hold the same rows, by one pass over each.
 */
#include "postgres.h"

#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "pg/compat/result.h"
#include "pg/proof/tally.h"

PG_FUNCTION_INFO_V1(obs_reconcile);

/*
 * A file is read in batches, unless it takes a query to apply rights or to add other tables' rows.
 */
static ObsTally *
tally_side(const ObsSide sides[2], int s, List *columns)
{
	const ObsSide *side = &sides[s];
	ObsTally *tally = obs_tally_create(columns, s, true);

	if (side->layout == NULL || has_subclass(side->relid) ||
		pg_class_aclcheck(side->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
	{
		obs_side_visit(side, columns, NULL, NULL, obs_tally_add_row, tally);
		return tally;
	}

	ObsBatchReader *reader = obs_batch_reader_create(
		side->layout, obs_scanner_from_files(side->layout, obs_layout_files(side->layout)),
		OBS_BATCH_RECORDS);

	obs_tally_add_reader(tally, side->layout, reader);
	obs_batch_reader_close(reader);
	obs_batch_reader_report(reader);
	return tally;
}

/* "target" is NULL for a column that only the source has, and "name" for the whole rows. */
static void
put_row(ReturnSetInfo *result, const char *name, const ObsColumnTally *source,
		const ObsColumnTally *target)
{
	const ObsColumnTally *sides[] = {source, target};
	Datum values[6] = {name ? CStringGetTextDatum(name) : (Datum) 0};
	bool isnull[6] = {name == NULL};

	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
	{
		isnull[1 + s] = sides[s] == NULL;
		isnull[3 + s] = sides[s] == NULL || sides[s]->total == NULL || sides[s]->count == 0;
		if (!isnull[1 + s])
			values[1 + s] = Int64GetDatum(sides[s]->count);
		if (!isnull[3 + s])
			values[3 + s] = obs_sum_result(sides[s]->total);
	}
	values[5] =
		BoolGetDatum(target && source->count == target->count && source->digest == target->digest);
	tuplestore_putvalues(result->setResult, result->setDesc, values, isnull);
}

Datum
obs_reconcile(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = obs_result_begin(fcinfo);
	ObsSide sides[] = {obs_side_open(PG_GETARG_OID(0)), obs_side_open(PG_GETARG_OID(1))};
	List *columns = obs_sides_columns(sides, obs_sides_default_key(sides));
	List *shared = NIL;
	ListCell *cell;

	foreach(cell, columns)
		if (((ObsSharedColumn *) lfirst(cell))->hashers[OBS_TARGET])
			shared = lappend(shared, lfirst(cell));

	const ObsTally *source = tally_side(sides, OBS_SOURCE, columns);
	const ObsTally *target = tally_side(sides, OBS_TARGET, shared);
	const ObsColumnTally *next = target->columns;

	put_row(result, NULL, &(ObsColumnTally){.count = source->rows, .digest = source->digest},
			&(ObsColumnTally){.count = target->rows, .digest = target->digest});
	for (int c = 0; c < source->ncolumns; c++)
		put_row(result, source->columns[c].column->name, &source->columns[c],
				source->columns[c].in_row ? next++ : NULL);
	return (Datum) 0;
}
