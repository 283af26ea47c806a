/*
 * keys.c
 *		The primary and foreign keys of the targets that obs_migrate has created.
 *
 * A child refers to its parent by record number, and by the numbers of the elements above its own.
 * The parent's primary key may be another, and it then gets a unique constraint for those columns.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/migrate/keys.h"
#include "pg/migrate/ledger.h"
#include "pg/migrate/step.h"
#include "pg/migrate/target.h"

#define ROWS_TO_NAME 5

typedef struct Keys
{
	const ObsMigration *migration;
	ObsMigrationTable *table;
	const char *offenders; /* a query for the rows that the key in hand fails on, or NULL */
} Keys;

typedef struct Link
{
	List *child; /* names of columns */
	List *parent;
} Link;

/* A column of the row's own record with that source, or with "of_parent" one of its parent's. */
static const char *
find_source(const ObsMigrationTable *table, ObsOrigin origin, int level, bool of_parent)
{
	const ObsLayout *layout = table->layout;
	const char *found = NULL;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (field->origin == origin && (field->parent_rule != NULL) == of_parent &&
			(origin != OBS_FROM_ELEMENT_NUMBER || field->level == level) &&
			get_attnum(table->target, field->name) > 0 &&
			(found == NULL || strcmp(field->name, "parent_record") == 0))
			found = field->name;
	return found;
}

static bool
add_pair(Link *link, const char *child, const char *parent)
{
	link->child = lappend(link->child, unconstify(char *, child));
	link->parent = lappend(link->parent, unconstify(char *, parent));
	return child && parent;
}

/* False if one of the two lacks a column that it takes. */
static bool
find_link(const ObsMigrationTable *child, const ObsMigrationTable *parent, Link *link)
{
	const ObsField *parents_array = parent->layout->rows_of;
	bool found = (!child->file_column && !parent->file_column) ||
				 (!child->is_pattern && !(child->file_column && parent->file_column)) ||
				 add_pair(link, child->file_column, parent->file_column);

	found &= add_pair(link, find_source(child, OBS_FROM_RECORD_NUMBER, 0, !child->layout->rows_of),
					  find_source(parent, OBS_FROM_RECORD_NUMBER, 0, false));
	for (int level = 0; parents_array && level < parents_array->ndims; level++)
		found &= add_pair(link, find_source(child, OBS_FROM_ELEMENT_NUMBER, level, false),
						  find_source(parent, OBS_FROM_ELEMENT_NUMBER, level, false));
	return found;
}

/* True if an index begins with these columns; with "unique", if a unique one has just these. */
static bool
has_index(Oid relid, List *names, bool unique)
{
	StringInfoData numbers;
	ListCell *cell;

	initStringInfo(&numbers);
	foreach(cell, names)
		appendStringInfo(&numbers, "%s%d", numbers.len > 0 ? "," : "",
						 get_attnum(relid, lfirst(cell)));
	return obs_sql("SELECT FROM pg_catalog.pg_index WHERE indrelid = %u AND indpred IS NULL"
				   " AND (indkey::int2[])[0:%d] @> '{%s}' AND %s",
				   relid, list_length(names) - 1, numbers.data,
				   unique ? psprintf("indisunique AND indnkeyatts = %d", list_length(names))
						  : "true") > 0;
}

static bool
has_constraint(Oid relid, char type, Oid refers_to)
{
	return obs_sql("SELECT FROM pg_catalog.pg_constraint WHERE conrelid = %u AND contype = '%c'"
				   " AND confrelid = %u",
				   relid, type, refers_to) > 0;
}

static bool
was_created_here(const ObsMigration *migration, const ObsMigrationTable *table)
{
	return obs_sql("SELECT FROM %s.obs_tables WHERE table_name = %s", migration->schema,
				   obs_sql_literal(table->name)) > 0;
}

/* An expression for what tells the user which row is meant. */
static const char *
row_label(const ObsMigrationTable *table)
{
	const char *number = find_source(table, OBS_FROM_RECORD_NUMBER, 0, false);

	if (number == NULL)
		return "'row ' || left(ROW(t.*)::text, 200)";
	return psprintf("'record ' || %s%s%s", quote_identifier(number),
					table->is_pattern ? " || ' of ' || " : "",
					table->is_pattern ? quote_identifier(table->file_column) : "");
}

static void
note_offenders(Keys *keys, const char *query)
{
	keys->offenders = query ? MemoryContextStrdup(keys->migration->context, query) : NULL;
}

/* Record numbers repeat from file to file. */
static List *
primary_key(const ObsMigrationTable *table)
{
	List *key = obs_layout_key_names(table->layout);
	bool has_place = false;
	bool has_file = false;
	ListCell *cell;

	foreach(cell, key)
	{
		ObsOrigin origin = obs_layout_find(table->layout, lfirst(cell))->origin;

		has_place |= origin == OBS_FROM_RECORD_NUMBER || origin == OBS_FROM_RECORD_OFFSET;
		has_file |= origin == OBS_FROM_FILE_NAME;
	}
	return has_place && !has_file && table->is_pattern && table->file_column
			   ? lcons(unconstify(char *, table->file_column), key)
			   : key;
}

static void
add_primary_key(Keys *keys)
{
	const ObsMigrationTable *table = keys->table;
	List *key = primary_key(table);

	if (key == NIL || has_constraint(table->target, 'p', InvalidOid))
		return;

	const char *names = obs_sql_names(key);

	note_offenders(
		keys,
		psprintf("SELECT concat(label, ' has ', key) FROM (SELECT %s AS label, ROW(%s)::text AS"
				 " key, num_nulls(%s) > 0 OR count(*) OVER (PARTITION BY %s) > 1 AS offends"
				 " FROM %s t ORDER BY %s) AS keyed WHERE offends",
				 row_label(table), names, names, names, table->target_name, names));
	obs_sql("ALTER TABLE %s ADD PRIMARY KEY (%s)", table->target_name, names);
	note_offenders(keys, NULL);
}

static void
say_no_foreign_key(int level, const ObsMigrationTable *table, const char *reason)
{
	ereport(level, (errmsg("%s has no foreign key to its parent \"%s\"", table->target_name,
						   table->options.parent),
					errdetail("%s", reason)));
}

/* False if it has to wait for a later call. */
static bool
add_foreign_key(Keys *keys)
{
	const ObsMigrationTable *table = keys->table;
	ObsMigrationTable *parent = table->parent;
	Link link = {0};

	if (parent == NULL || parent->layout == NULL || !OidIsValid(parent->target))
	{
		say_no_foreign_key(parent ? NOTICE : WARNING, table,
						   parent ? "It is added once the parent has been migrated."
								  : "The source schema has no such table.");
		return false;
	}
	if (has_constraint(table->target, 'f', parent->target))
		return true;
	obs_migration_find_file_column(parent);
	if (!find_link(table, parent, &link))
	{
		say_no_foreign_key(WARNING, table, "They lack the columns with the record numbers.");
		return true;
	}
	if (!has_index(parent->target, link.parent, true))
	{
		if (!was_created_here(keys->migration, parent))
		{
			say_no_foreign_key(WARNING, table,
							   psprintf("The parent has no unique constraint on (%s).",
										obs_sql_names(link.parent)));
			return false;
		}
		obs_sql("ALTER TABLE %s ADD UNIQUE (%s)", parent->target_name, obs_sql_names(link.parent));
	}

	/* Without this index, deleting the parents of a reloaded file would take quadratic time. */
	if (!has_index(table->target, link.child, false))
		obs_sql("CREATE INDEX ON %s (%s)", table->target_name, obs_sql_names(link.child));
	obs_sql("ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s)", table->target_name,
			obs_sql_names(link.child), parent->target_name, obs_sql_names(link.parent));
	return true;
}

static void
add_keys(void *argument)
{
	Keys *keys = argument;
	const char *schema = keys->migration->schema;
	const char *name = obs_sql_literal(keys->table->name);

	if (obs_sql("SELECT FROM %s.obs_tables WHERE table_name = %s AND NOT has_keys", schema, name) ==
		0)
		return;
	add_primary_key(keys);
	if (keys->table->options.parent == NULL || add_foreign_key(keys))
		obs_sql("UPDATE %s.obs_tables SET has_keys = true WHERE table_name = %s", schema, name);
}

/* Core names one key that is there twice, and no row at all for a NULL. */
static void
name_offenders(void *argument)
{
	Keys *keys = argument;

	obs_sql("SELECT string_agg(offender, '; ') FROM (%s LIMIT %d) AS first (offender)",
			keys->offenders, ROWS_TO_NAME);
	note_offenders(keys, obs_sql_text(0, 0));
}

void
obs_add_keys(ObsMigration *migration, ObsMigrationTable *table)
{
	Keys keys = {migration, table};
	const ErrorData *error = obs_step_try(add_keys, &keys);

	if (error == NULL)
		return;

	const char *problem = psprintf("its keys cannot be added: %s", obs_error_text(error));

	if (keys.offenders && obs_step_try(name_offenders, &keys) == NULL && keys.offenders)
		problem = psprintf("%s The first rows at fault: %s.", problem, keys.offenders);
	obs_table_fail(migration, table, problem);
}
