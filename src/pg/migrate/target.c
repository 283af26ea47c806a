/*
 * target.c
 *		The table that a foreign table's rows go to.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "commands/comment.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/migrate/sources.h"
#include "pg/migrate/step.h"
#include "pg/migrate/target.h"
#include "pg/proof/sides.h"

void
obs_migration_find_file_column(ObsMigrationTable *table)
{
	const ObsField *own = obs_file_name_field(table->layout);
	bool name_is_free = obs_layout_find(table->layout, "file_name") == NULL;

	table->file_column = NULL;
	if (own && (!OidIsValid(table->target) || get_attnum(table->target, own->name) > 0))
		table->file_column = own->name;
	else if (name_is_free && (OidIsValid(table->target) ? get_attnum(table->target, "file_name") > 0
														: table->is_pattern))
		table->file_column = "file_name";
	else if (table->is_pattern && !OidIsValid(table->target))
		ereport(ERROR, (errcode(ERRCODE_DUPLICATE_COLUMN),
						errmsg("its filename is a pattern, but its column file_name is not the "
							   "file's name"),
						errhint("Add a column with the option source 'file_name'.")));
}

static void
require_logged_table(Oid relid)
{
	char kind = get_rel_relkind(relid);

	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("the target \"%s\" is not an ordinary table", get_rel_name(relid))));
	if (get_rel_persistence(relid) != RELPERSISTENCE_PERMANENT)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("the target \"%s\" is unlogged or temporary, so a crash would empty "
							   "it",
							   get_rel_name(relid))));
}

void
obs_migration_check_target(const ObsMigrationTable *table)
{
	const ObsLayout *layout = table->layout;
	List *key = obs_layout_key_names(layout);
	bool has_any = false;
	ListCell *cell;

	foreach(cell, find_all_inheritors(table->target, AccessShareLock, NULL))
		require_logged_table(lfirst_oid(cell));

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		AttrNumber attnum = get_attnum(table->target, field->name);

		has_any |= attnum > 0 && !get_attgenerated(table->target, attnum);
		if (attnum <= 0 && (!obs_field_is_locator(field) || list_member_ptr(key, field->name)))
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
							errmsg("the target has no column \"%s\"", field->name),
							errhint("Add the column, or drop it from the foreign table%s.",
									obs_field_is_locator(field) ? "'s key" : "")));
	}
	if (!has_any)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN), errmsg("the target has no column to load")));
}

void
obs_migration_create_target(const ObsMigration *migration, ObsMigrationTable *table)
{
	bool adds_name = table->file_column && !obs_layout_find(table->layout, table->file_column);

	obs_sql("CREATE TABLE %s (LIKE %s INCLUDING COMMENTS%s); COMMENT ON TABLE %s IS %s;"
			"INSERT INTO %s.obs_tables VALUES (%s, false)"
			" ON CONFLICT (table_name) DO UPDATE SET has_keys = false",
			table->target_name,
			quote_qualified_identifier(get_namespace_name(migration->source), table->name),
			adds_name ? ", file_name text" : "", table->target_name,
			obs_sql_literal(GetComment(table->relid, RelationRelationId, 0)), migration->schema,
			obs_sql_literal(table->name));
	table->target = get_relname_relid(table->name, migration->target);
}

char *
obs_migration_rows_condition(const ObsMigrationTable *table, List *loads)
{
	StringInfoData condition;
	ListCell *cell;

	Assert(loads != NIL);
	if (table->file_column == NULL)
		return "true";
	initStringInfo(&condition);
	appendStringInfo(&condition, "%s::text COLLATE \"C\" IN (",
					 quote_identifier(table->file_column));
	foreach(cell, loads)
		appendStringInfo(&condition, "%s%s", obs_sql_literal(((ObsLoad *) lfirst(cell))->name),
						 lnext(loads, cell) ? ", " : ")");
	return condition.data;
}
