/*
 * sync_targets.c
 *		Finds, creates and opens the targets of a library's journal tables.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"

#include "pg/compat/sql.h"
#include "pg/replay/library.h"
#include "pg/replay/row.h"
#include "pg/replay/sync_targets.h"

static const char *
target_name(const ObsLayout *layout)
{
	return layout->options.target ? layout->options.target : layout->name;
}

static bool
has_name(List *names, const char *name)
{
	ListCell *cell;

	foreach(cell, names)
		if (strcmp(lfirst(cell), name) == 0)
			return true;
	return false;
}

static void
append_column(StringInfo sql, const ObsLayout *layout, const ObsField *field)
{
	Oid type;
	int32 typmod;
	Oid collation;

	get_atttypetypmodcoll(layout->relid, (AttrNumber) (field->column + 1), &type, &typmod,
						  &collation);
	appendStringInfo(sql, "%s %s", quote_identifier(field->name),
					 format_type_with_typemod(type, typmod));
	if (collation != get_typcollation(type))
		appendStringInfo(sql, " COLLATE %s", generate_collation_name(collation));
	appendStringInfoString(sql, ", ");
}

static void
create_target(const ObsLayout *layout, Oid schema)
{
	List *key = layout->options.key ? obs_journal_key_names(layout) : list_make1("rrn");
	StringInfoData columns;

	initStringInfo(&columns);
	if (layout->options.key == NULL && !obs_is_rrn_key(layout, "rrn"))
		obs_layout_refuse(layout, "It has no key, and a field has the name rrn.",
						  "Set its option key, or rename that column.");
	if (has_name(key, "rrn") && obs_is_rrn_key(layout, "rrn"))
		appendStringInfoString(&columns, "rrn bigint, ");
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (field->origin == OBS_FROM_IMAGE ||
			(has_name(key, field->name) && !obs_is_rrn_key(layout, field->name)))
			append_column(&columns, layout, field);
	obs_sql("CREATE TABLE %s (%sPRIMARY KEY (%s))",
			quote_qualified_identifier(get_namespace_name(schema), target_name(layout)),
			columns.data, obs_sql_names(key));
}

/*
 * What the IBM i gave the rows for a column that it added is not known, so the first layout serves.
 */
static const ObsLayout *
earliest_layout(List *tables, const ObsLayout *layout)
{
	ListCell *cell;

	foreach(cell, tables)
	{
		const ObsLayout *other = ((ObsJournalTable *) lfirst(cell))->layout;

		if (strcmp(target_name(other), target_name(layout)) == 0 &&
			other->valid_after < layout->valid_after)
			layout = other;
	}
	return layout;
}

/* True if no row of the one can have a key that a row of the other has. */
static bool
are_told_apart(const ObsTarget *a, const ObsTarget *b)
{
	for (int k = 0; k < a->nkeys; k++)
	{
		const ObsTargetColumn *column = &a->columns[a->keys[k]];
		int index = obs_target_find(b, column->name);
		const ObsTargetColumn *other = index >= 0 ? &b->columns[index] : NULL;

		if (column->member_part == OBS_MEMBER_NONE || !other ||
			other->member_part != column->member_part)
			continue;
		if (column->member_part == OBS_MEMBER_CONSTANT)
		{
			if (!obs_cells_equal(column, &(ObsRowValue){column->field->constant, false, true},
								 &(ObsRowValue){other->field->constant, false, true}))
				return true;
			continue;
		}
		for (int i = 0; i < a->journal->nname_filters; i++)
			for (int j = 0; j < b->journal->nname_filters; j++)
				if (a->journal->name_filters[i].offset == column->field->offset &&
					b->journal->name_filters[j].offset == column->field->offset &&
					memcmp(a->journal->name_filters[i].name, b->journal->name_filters[j].name,
						   OBS_NAME_LENGTH) != 0)
					return true;
	}
	return false;
}

static bool
have_one_key(const ObsTarget *a, const ObsTarget *b)
{
	int common = 0;

	for (int i = 0; i < a->nkeys; i++)
		for (int j = 0; j < b->nkeys; j++)
			common += a->columns[a->keys[i]].attnum == b->columns[b->keys[j]].attnum;
	return common == a->nkeys && common == b->nkeys;
}

/* Tables that take turns, as after an ALTER or a rename, need not be told apart. */
static void
check_sharing(const ObsTarget *a, const ObsTarget *b)
{
	bool take_turns = a->journal->valid_through <= b->journal->valid_after ||
					  b->journal->valid_through <= a->journal->valid_after;

	if (a->rel != b->rel)
	{
		if (list_member_oid(a->tables, RelationGetRelid(b->rel)) ||
			list_member_oid(b->tables, RelationGetRelid(a->rel)))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("one of the targets \"%s\" and \"%s\" is a part of the other",
						   RelationGetRelationName(a->rel), RelationGetRelationName(b->rel)),
					errhint("Give both journal tables the same target."));
		return;
	}
	if (have_one_key(a, b) && (take_turns || are_told_apart(a, b)))
		return;
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("journal tables \"%s\" and \"%s\" have one target, but %s", a->journal->name,
			   b->journal->name,
			   have_one_key(a, b) ? "its key does not tell their rows apart" : "different keys"),
		errhint("Give both the same key, with jombr, jolib or a constant column in it."));
}

List *
obs_open_library_targets(List *tables, Oid schema, bool create_missing)
{
	List *created = NIL;
	ListCell *cell;

	foreach(cell, tables)
	{
		ObsJournalTable *table = lfirst(cell);
		const char *name = target_name(table->layout);

		if (create_missing && !OidIsValid(get_relname_relid(name, schema)) &&
			table->position == NULL)
		{
			create_target(earliest_layout(tables, table->layout), schema);
			created = lappend_oid(created, get_relname_relid(name, schema));
		}
		if (!OidIsValid(get_relname_relid(name, schema)))
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
					errmsg("schema \"%s\" has no table \"%s\", the target of journal table \"%s\"",
						   get_namespace_name(schema), name, table->layout->name),
					errhint("%s",
							table->position
								? "It has a position, so its earlier changes would be missing. Put "
								  "the table back, or delete its row of obs_positions."
								: "Load its snapshot, or pass create_missing => true if the "
								  "journal has all its rows."));
		table->target = obs_target_open_for_library(get_relname_relid(name, schema), table->layout);
		for (int i = 0; i < table->index; i++)
			check_sharing(((ObsJournalTable *) list_nth(tables, i))->target, table->target);
	}
	return created;
}
