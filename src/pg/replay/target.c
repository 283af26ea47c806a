/*
 * target.c
 *		The table that a replay changes: the columns that the journal fills, and what finds a row.
 *
 * The journal table's columns are matched with the target's by name. Rows are found by a key: the
 * columns that the caller names, the primary key, or the column for the relative record number.
 *
 * A target can hold the rows of several members, told apart by member columns: joobj, jolib, jombr
 * and the journal table's constants. They limit a clear to one member's rows. Beside a relative
 * record number they are also part of the key, since that number is unique only within a member.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_relation.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/layout/privileges.h"
#include "pg/layout/resolve.h"
#include "pg/replay/target.h"

static Relation
open_table(Oid relid, List **tables)
{
	char kind = get_rel_relkind(relid);

	obs_require_select(relid);
	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("target \"%s\" is not an ordinary table", get_rel_name(relid)));

	/*
	 * A row is checked and then written, so other writers must wait. A role gets no stronger lock
	 * here than LOCK TABLE would give it.
	 */
	LOCKMODE mode = AccessShareLock;

	if (pg_class_aclcheck(relid, GetUserId(), ACL_UPDATE | ACL_DELETE | ACL_TRUNCATE) ==
		ACLCHECK_OK)
		mode = ShareRowExclusiveLock;

	Relation rel = table_open(relid, mode);

	*tables = find_all_inheritors(relid, mode, NULL);
	return rel;
}

static ObsTargetColumn *
add_column(ObsTarget *target, Form_pg_attribute attribute)
{
	ObsTargetColumn *column = &target->columns[target->ncolumns++];

	column->name = pstrdup(NameStr(attribute->attname));
	column->attnum = attribute->attnum;
	column->typid = attribute->atttypid;
	column->collation = attribute->attcollation;
	column->type = lookup_type_cache(column->typid, TYPECACHE_EQ_OPR_FINFO | TYPECACHE_LT_OPR |
														TYPECACHE_HASH_EXTENDED_PROC_FINFO);
	column->seldom_set = attribute->attidentity == ATTRIBUTE_IDENTITY_ALWAYS;
	return column;
}

/* The field is decoded straight into the target's type, since a cast could round or cut it. */
static void
add_field(ObsTarget *target, const ObsLayout *journal, const ObsField *field,
		  Form_pg_attribute attribute)
{
	ObsTargetColumn *column = add_column(target, attribute);
	Oid typid;
	int32 typmod;
	Oid collation;

	column->field = field;
	column->decoder = obs_single_decoder(field);
	column->describes_entry = field->origin != OBS_FROM_IMAGE && field->origin != OBS_FROM_CONSTANT;
	get_atttypetypmodcoll(journal->relid, field->column + 1, &typid, &typmod, &collation);
	if (typid == attribute->atttypid &&
		(typmod == attribute->atttypmod || attribute->atttypmod < 0))
		return;
	if (!obs_field_is_stored(field))
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("column \"%s\" has different types in the journal and the target", column->name),
			errhint("Give it the type %s in both.",
					format_type_with_typemod(attribute->atttypid, attribute->atttypmod)));

	ObsField *retyped = palloc(sizeof(ObsField));

	*retyped = *field;
	obs_field_retype(retyped, OBS_FORMAT_JOURNAL, attribute->atttypid, attribute->atttypmod, false);
	column->field = retyped;
	column->decoder = obs_single_decoder(retyped);
}

static Form_pg_attribute
find_attribute(const ObsTarget *target, const char *name)
{
	int number = attnameAttNum(target->rel, name, false);

	return number > 0 ? TupleDescAttr(RelationGetDescr(target->rel), number - 1) : NULL;
}

static void
match_columns(ObsTarget *target, const ObsLayout *journal, const char *rrn_column)
{
	StringInfoData left_out;
	bool matched = false;

	initStringInfo(&left_out);
	for (int i = 0; i < journal->nfields; i++)
	{
		const ObsField *field = &journal->fields[i];
		Form_pg_attribute attribute = find_attribute(target, field->name);

		if (rrn_column && strcmp(field->name, rrn_column) == 0)
			continue;
		if (attribute && !attribute->attgenerated)
		{
			add_field(target, journal, field, attribute);
			matched |= field->origin == OBS_FROM_IMAGE;
		}
		else if (field->origin == OBS_FROM_IMAGE)
		{
			appendStringInfo(&left_out, "%s\"%s\"", left_out.len ? ", " : "", field->name);
			if (attribute == NULL)
				target->left_out = lappend(target->left_out, unconstify(char *, field->name));
		}
	}

	if (!matched)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("target \"%s\" has none of the image columns of journal \"%s\"",
					   RelationGetRelationName(target->rel), journal->name),
				errhint("Image columns are those with a syntax. They are matched by name."));
	if (left_out.len > 0)
		ereport(NOTICE, errmsg("columns that target \"%s\" does not take are left out: %s",
							   RelationGetRelationName(target->rel), left_out.data));
}

int
obs_target_find(const ObsTarget *target, const char *name)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (strcmp(target->columns[i].name, name) == 0)
			return i;
	}
	return -1;
}

static ObsMemberPart
member_part(const ObsTargetColumn *column)
{
	const ObsField *field = column->field;

	/* A constant of a type such as json cannot be compared, so it cannot tell rows apart. */
	if (!OidIsValid(column->type->lt_opr))
		return OBS_MEMBER_NONE;
	if (field->origin == OBS_FROM_CONSTANT)
		return OBS_MEMBER_CONSTANT;
	if (field->origin != OBS_FROM_HEADER)
		return OBS_MEMBER_NONE;
	if (strcmp(field->options.source, "joobj") == 0)
		return OBS_MEMBER_JOOBJ;
	if (strcmp(field->options.source, "jolib") == 0)
		return OBS_MEMBER_JOLIB;
	return strcmp(field->options.source, "jombr") == 0 ? OBS_MEMBER_JOMBR : OBS_MEMBER_NONE;
}

/* True if a unique index of the target has this column: with "alone", as its only key column. */
static bool
in_unique_index(const ObsTarget *target, const char *name, bool alone)
{
	AttrNumber number = find_attribute(target, name)->attnum;
	List *indexes = RelationGetIndexList(target->rel);
	bool found = false;
	ListCell *cell;

	foreach(cell, indexes)
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		Form_pg_index form = index->rd_index;
		bool counts =
			form->indisunique &&
			(!alone || (form->indnkeyatts == 1 && RelationGetIndexPredicate(index) == NIL));

		for (int i = 0; counts && i < form->indnkeyatts; i++)
			found |= form->indkey.values[i] == number;
		index_close(index, AccessShareLock);
	}
	return found;
}

static void
find_member_columns(ObsTarget *target)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		ObsTargetColumn *column = &target->columns[i];

		column->member_part = member_part(column);
		column->is_label =
			column->member_part != OBS_MEMBER_NONE && !in_unique_index(target, column->name, false);
	}
}

static void
add_key(ObsTarget *target, const char *name)
{
	int index = obs_target_find(target, name);

	if (index < 0 || (target->columns[index].describes_entry &&
					  target->columns[index].member_part == OBS_MEMBER_NONE))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("key column \"%s\" is not in both the journal's image and the target", name),
				errhint("Name other columns in \"key\", or the column that holds the relative "
						"record number in \"rrn_column\"."));

	ObsTargetColumn *column = &target->columns[index];

	if (!OidIsValid(column->type->lt_opr))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
				errmsg("key column \"%s\" has type %s, which cannot be sorted", name,
					   format_type_be(column->typid)));
	if (column->in_key)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
				errmsg("key column \"%s\" is named twice", name));
	column->in_key = true;

	/* Only beside rrn_column is a column in the key without the user's having said so. */
	column->is_label &= target->by_rrn;
	column->seldom_set |= !column->is_label;
	column->describes_entry = false;
	target->keys[target->nkeys++] = index;
}

static void
add_rrn_column(ObsTarget *target, const ObsLayout *journal, const char *name)
{
	Form_pg_attribute attribute = find_attribute(target, name);
	const ObsField *field = obs_layout_find(journal, name);

	if (attribute == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("rrn_column \"%s\" is not a column of target \"%s\"", name,
					   RelationGetRelationName(target->rel)));
	if (field && field->origin == OBS_FROM_IMAGE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("rrn_column \"%s\" is a field of the journaled file", name),
				errhint("To find rows by a field, name it in \"key\"."));

	obs_type_init(&target->rrn_type, attribute->atttypid, attribute->atttypmod);
	if (target->rrn_type.class != OBS_TYPE_INTEGER && target->rrn_type.class != OBS_TYPE_NUMERIC)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("rrn_column \"%s\" must have an integer type, or numeric", name));
	add_column(target, attribute);
	add_key(target, name);
	target->by_rrn = true;
}

static void
add_members_to_rrn(ObsTarget *target, const char *name)
{
	/* A target whose record numbers are unique holds one member, whatever its other columns say. */
	if (in_unique_index(target, name, true))
		return;
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (target->columns[i].member_part != OBS_MEMBER_NONE)
			add_key(target, target->columns[i].name);
	}
}

/* NIL if there is none. */
static List *
primary_key(Oid relid)
{
	Oid constraint;
	Bitmapset *numbers = get_primary_key_attnos(relid, true, &constraint);
	List *names = NIL;

	for (int i = bms_next_member(numbers, -1); i >= 0; i = bms_next_member(numbers, i))
		names = lappend(names, get_attname(relid, i + FirstLowInvalidHeapAttributeNumber, false));
	return names;
}

static void
require_some_key(Oid relid, List *key, const char *hint)
{
	if (key == NIL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("target \"%s\" has no primary key", get_rel_name(relid)),
				errhint("%s", hint));
}

static ObsTarget *
open_target(Oid relid, const ObsLayout *journal, const char *rrn_column)
{
	ObsTarget *target = palloc0(sizeof(ObsTarget));

	target->journal = journal;
	target->rel = open_table(relid, &target->tables);
	target->may_show_values = obs_may_see_bytes(journal->relid);
	target->columns = palloc0((journal->nfields + 1) * sizeof(ObsTargetColumn));
	target->keys = palloc((journal->nfields + 1) * sizeof(int));
	match_columns(target, journal, rrn_column);
	find_member_columns(target);
	if (rrn_column)
		add_rrn_column(target, journal, rrn_column);
	return target;
}

ObsTarget *
obs_target_open(Oid relid, const ObsLayout *journal, List *key, const char *rrn_column)
{
	ListCell *cell;

	if (key != NIL && rrn_column)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"key\" and \"rrn_column\" cannot both be given"));

	ObsTarget *target = open_target(relid, journal, rrn_column);

	if (rrn_column)
		add_members_to_rrn(target, rrn_column);
	else if (key == NIL)
		require_some_key(relid, key = primary_key(relid),
						 "Say how to find a row, with \"key\" or \"rrn_column\".");
	foreach(cell, key)
		add_key(target, lfirst(cell));
	Assert(target->nkeys > 0);
	return target;
}

bool
obs_is_rrn_key(const ObsLayout *journal, const char *name)
{
	const ObsField *field = obs_layout_find(journal, name);

	return strcmp(name, "rrn") == 0 && (field == NULL || field->origin != OBS_FROM_IMAGE);
}

List *
obs_journal_key_names(const ObsLayout *journal)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, journal->options.key ? obs_list_parse("key", journal->options.key) : NIL)
	{
		const ObsListItem *item = lfirst(cell);
		const ObsField *field = obs_layout_find_named(journal, item);

		if (field == NULL ? pg_strcasecmp(item->text, "rrn") != 0 : field->column < 0)
			obs_layout_refuse(journal,
							  psprintf("Its key names \"%s\", which is no column.", item->text),
							  "Set the option key again.");
		names = lappend(names, pstrdup(field ? field->name : "rrn"));
	}
	return names;
}

ObsTarget *
obs_target_open_for_library(Oid relid, const ObsLayout *journal)
{
	List *primary = primary_key(relid);
	List *key = journal->options.key ? obs_journal_key_names(journal) : primary;
	const char *rrn_column = NULL;
	ListCell *cell;

	foreach(cell, key)
		if (obs_is_rrn_key(journal, lfirst(cell)))
			rrn_column = lfirst(cell);

	ObsTarget *target = open_target(relid, journal, rrn_column);

	require_some_key(relid, key, "Give it one, or set the journal table's option key.");
	foreach(cell, key)
		if (lfirst(cell) != rrn_column)
			add_key(target, lfirst(cell));
	foreach(cell, primary)
	{
		int index = obs_target_find(target, lfirst(cell));

		if (index >= 0 && target->columns[index].member_part != OBS_MEMBER_NONE &&
			!target->columns[index].in_key)
			add_key(target, lfirst(cell));
	}
	for (ObsTargetColumn *column = target->columns; column < target->columns + target->ncolumns;
		 column++)
	{
		column->is_label = false;
		column->seldom_set |= column->in_key;
		if (column->in_key)
			continue;

		/* A constant such as the date of a load is written, but is no fact about the row. */
		column->describes_entry |= column->member_part != OBS_MEMBER_NONE;
		column->member_part = OBS_MEMBER_NONE;
	}
	return target;
}

void
obs_target_close(ObsTarget *target)
{
	table_close(target->rel, NoLock);
}
