/*
 * check.c
 *		The first phase for a file: its census, and the decision whether it is loaded at all.
 *
 * Tables that cut the file into different records cannot be accounted together, so there is a
 * census for each way of framing it. Usually there is one.
 */
#include "postgres.h"

#include "pg/migrate/admit.h"
#include "pg/migrate/census.h"
#include "pg/migrate/check.h"
#include "pg/migrate/ledger.h"
#include "pg/migrate/step.h"
#include "pg/storage/decompress.h"

typedef struct Check
{
	const ObsMigration *migration;
	List *loads;
	const char **problems; /* for each load: why it is not to be loaded, or NULL */
	bool has_changed;
} Check;

static bool
frame_alike(const ObsLoad *first, const ObsLoad *second)
{
	const ObsLayout *layouts[] = {first->table->layout, second->table->layout};
	const ObsFraming *a = &layouts[0]->framing;
	const ObsFraming *b = &layouts[1]->framing;

	if (a->format != b->format || a->header_bytes != b->header_bytes ||
		a->trailer_bytes != b->trailer_bytes ||
		obs_compression_resolve(layouts[0]->options.compression, first->name) !=
			obs_compression_resolve(layouts[1]->options.compression, second->name))
		return false;
	switch (a->format)
	{
		case OBS_FIXED:
			return a->record_length == b->record_length;
		case OBS_RDW:
		case OBS_BDW:
			return a->little_endian == b->little_endian && a->includes_self == b->includes_self;
		case OBS_LINES:
			return a->ebcdic == b->ebcdic && a->line_ending == b->line_ending;
		case OBS_LENGTH_FIELD:
			return layouts[0]->length_column->offset == layouts[1]->length_column->offset &&
				   layouts[0]->options.length_adjust == layouts[1]->options.length_adjust;
		case OBS_COMPUTED:
			break;
	}
	return true;
}

static List *
group_by_framing(List *loads)
{
	List *groups = NIL;
	ListCell *cell;
	ListCell *group;

	foreach(cell, loads)
	{
		foreach(group, groups)
			if (frame_alike(linitial(lfirst(group)), lfirst(cell)))
				break;
		if (group)
			lfirst(group) = lappend(lfirst(group), lfirst(cell));
		else
			groups = lappend(groups, list_make1(lfirst(cell)));
	}
	return groups;
}

/* The name of another file of the table that has this content and has been taken, or NULL. */
static const char *
find_twin(const ObsMigration *migration, const ObsLoad *load, const char *sha256)
{
	uint64 count =
		obs_sql("SELECT file_name FROM %s.obs_loads WHERE table_name = %s AND sha256 = %s"
				" AND file_name <> %s AND (status <> 'failed' OR proven OR loaded > 0)",
				migration->schema, obs_sql_literal(load->table->name), obs_sql_literal(sha256),
				obs_sql_literal(load->name));

	return count > 0 ? obs_sql_text(0, 0) : NULL;
}

static const char *
find_problem(const ObsMigration *migration, const ObsLoad *load, const ObsCensus *census)
{
	const char *twin =
		census->records > 0 && !load->begun ? find_twin(migration, load, census->sha256) : NULL;

	if (twin)
		return psprintf("it has the same content as \"%s\", which is loaded already.", twin);
	if (census->refused <= migration->reject_limit)
		return NULL;
	return psprintf(
		"%lld of its %lld records %s bad or unclaimed, and reject_limit is %lld. "
		"%s.obs_rejects lists %s.",
		(long long) census->refused, (long long) census->records,
		census->refused == 1 ? "is" : "are", (long long) migration->reject_limit, migration->schema,
		census->refused - migration->reject_limit > OBS_REJECTS_PAST_LIMIT ? "the first of them"
																		   : "the causes");
}

static void
record_load(Check *check, ObsLoad *load, const ObsCensus *census)
{
	const ObsMigration *migration = check->migration;

	/* A table that has been added or dropped changes what the others leave unclaimed. */
	if (!obs_load_is_due(load))
	{
		obs_sql("UPDATE %s.obs_loads SET elsewhere = elsewhere + unclaimed - %lld, unclaimed = %lld"
				" WHERE %s AND sha256 = %s AND elsewhere + unclaimed >= %lld",
				migration->schema, (long long) load->unclaimed, (long long) load->unclaimed,
				obs_ledger_condition(load), obs_sql_literal(census->sha256),
				(long long) load->unclaimed);
		return;
	}

	const char *problem = find_problem(migration, load, census);

	obs_ledger_put_check(migration, load, census->sha256, census->file_bytes);
	if (problem == NULL)
		return;
	obs_ledger_put_failure(migration, load, problem);
	for (int i = 0; i < list_length(check->loads); i++)
		if (list_nth(check->loads, i) == load)
			check->problems[i] = MemoryContextStrdup(migration->context, problem);
}

static void
check_group(Check *check, List *loads)
{
	bool matters = false;
	ListCell *cell;

	foreach(cell, loads)
		matters |= obs_load_is_due(lfirst(cell)) || ((ObsLoad *) lfirst(cell))->begun;
	if (!matters)
		return;

	ObsCensus census = obs_take_census(check->migration, loads);

	check->has_changed = true;
	foreach(cell, loads)
		if (((ObsLoad *) lfirst(cell))->table->wanted)
			obs_require_same_content(lfirst(cell), census.sha256);
	check->has_changed = false;
	foreach(cell, loads)
		record_load(check, lfirst(cell), &census);
}

static void
check_file(void *argument)
{
	Check *check = argument;
	const char *schema = check->migration->schema;
	ListCell *cell;

	foreach(cell, check->loads)
	{
		const ObsLoad *load = lfirst(cell);

		obs_sql("DELETE FROM %s.obs_rejects WHERE table_name IS NULL AND file_name = %s", schema,
				obs_sql_literal(load->name));
		if (obs_load_is_due(load))
			obs_sql("DELETE FROM %s.obs_rejects WHERE %s", schema, obs_ledger_condition(load));
	}
	foreach(cell, group_by_framing(check->loads))
		check_group(check, lfirst(cell));
}

void
obs_check_file(ObsMigration *migration, List *loads)
{
	Check check = {migration, loads, palloc0(list_length(loads) * sizeof(char *))};
	bool any_due = false;
	ListCell *cell;

	foreach(cell, loads)
		any_due |= obs_load_is_due(lfirst(cell));

	const ErrorData *error = any_due ? obs_step_try(check_file, &check) : NULL;

	foreach(cell, loads)
	{
		ObsLoad *load = lfirst(cell);
		const char *problem =
			error ? obs_error_text(error) : check.problems[foreach_current_index(cell)];
		bool is_concerned =
			obs_load_is_due(load) || (check.has_changed && load->table->wanted && !load->failed);

		if (is_concerned && problem)
			obs_load_fail(migration, load, problem);
		load->checked = obs_load_is_due(load);
	}
}
