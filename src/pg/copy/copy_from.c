/*
 * copy_from.c
 *		COPY FROM with FORMAT obs: the checks that core makes of its own, and matching by name.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/xact.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "parser/parse_collate.h"
#include "parser/parse_relation.h"
#include "utils/backend_progress.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "pg/batch/rows.h"
#include "pg/compat/compat_copy.h"
#include "pg/copy/copy_stream.h"
#include "pg/copy/feed.h"
#include "pg/copy/hook.h"
#include "pg/input/scanner.h"
#include "pg/layout/resolve.h"
#include "pg/storage/decompress.h"
#include "pg/storage/file.h"

/* Without a column list, a misspelt name would otherwise lose a field in silence. */
static void
mention_unloaded_fields(const ObsLayout *layout, const List *loaded, Relation rel)
{
	for (ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (obs_field_is_stored(field) && field->origin != OBS_FROM_HEADER &&
			!list_member_ptr(loaded, field))
			ereport(NOTICE, (errmsg("field \"%s\" is not loaded: \"%s\" has no such column to fill",
									field->name, RelationGetRelationName(rel))));
}

/* The fields to load, given the types of their columns, which are added to *columns. */
static List *
match_fields(const CopyStmt *stmt, Relation rel, ObsLayout *layout, Bitmapset **columns)
{
	List *fields = NIL;
	ListCell *cell;

	foreach(cell, CopyGetAttnums(RelationGetDescr(rel), rel, stmt->attlist))
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(rel), lfirst_int(cell) - 1);
		ObsField *field = obs_layout_find(layout, NameStr(column->attname));

		if (field == NULL && stmt->attlist != NIL)
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
							errmsg("layout \"%s\" has no column \"%s\"", layout->name,
								   NameStr(column->attname))));
		if (field == NULL)
			continue;

		/* The table's own NOT NULL is left to core, since a trigger may yet supply a value. */
		obs_field_retype(field, layout->options.format, column->atttypid, column->atttypmod,
						 field->not_null);
		fields = lappend(fields, field);
		*columns = bms_add_member(*columns, column->attnum - FirstLowInvalidHeapAttributeNumber);
	}

	if (fields == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("no column of \"%s\" is in layout \"%s\"",
							   RelationGetRelationName(rel), layout->name),
						errhint("Columns are matched by name.")));
	return fields;
}

/* The condition is tested before the row is complete, so these columns have no value yet. */
static void
reject_unfilled_columns(Node *condition, Relation rel)
{
	TupleDesc columns = RelationGetDescr(rel);
	Bitmapset *used = NULL;

	pull_varattnos(condition, 1, &used);
	for (int i = -1; (i = bms_next_member(used, i)) >= 0;)
	{
		int attnum = i + FirstLowInvalidHeapAttributeNumber;

		if (attnum < 0 || (attnum == 0 ? columns->constr && columns->constr->has_generated_stored
									   : TupleDescAttr(columns, attnum - 1)->attgenerated != 0))
			ereport(ERROR, (errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
							errmsg("the WHERE of COPY cannot use generated or system columns")));
	}
}

static List *
analyze_where(ParseState *pstate, ParseNamespaceItem *table, Relation rel, Node *clause)
{
	if (clause == NULL)
		return NIL;
	addNSItemToQuery(pstate, table, false, true, true);

	Node *condition = transformWhereClause(pstate, clause, EXPR_KIND_COPY_WHERE, "WHERE");

	assign_expr_collations(pstate, condition);
	reject_unfilled_columns(condition, rel);
	return make_ands_implicit((Expr *) eval_const_expressions(NULL, condition));
}

static void
require_loadable(Relation rel)
{
	if (check_enable_rls(RelationGetRelid(rel), InvalidOid, false) == RLS_ENABLED)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot COPY into \"%s\" under row-level security",
							   RelationGetRelationName(rel)),
						errhint("Load a temporary table, and INSERT from that.")));
	if (!rel->rd_islocaltemp)
		PreventCommandIfReadOnly("COPY FROM");
}

static ObsScanner *
open_source(const ObsLayout *layout, const CopyStmt *stmt)
{
	if (stmt->filename == NULL || stmt->is_program)
	{
		pgstat_progress_update_param(PROGRESS_COPY_TYPE, stmt->is_program
															 ? PROGRESS_COPY_TYPE_PROGRAM
															 : PROGRESS_COPY_TYPE_PIPE);
		return obs_scanner_from_stream(layout, obs_copy_stream_read,
									   obs_copy_stream_open(stmt->filename, true), NULL);
	}

	/* As with core's formats, the name is never a pattern. */
	ObsFileName *file = palloc0(sizeof(ObsFileName));

	file->name = stmt->filename;
	obs_staged_file_hook(file);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE, PROGRESS_COPY_TYPE_FILE);
	if (obs_compression_resolve(layout->options.compression, file->name) == OBS_COMPRESSION_NONE)
		pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, obs_file_size(file));
	return obs_scanner_from_files(layout, list_make1(file));
}

typedef struct Source
{
	ObsFeed feed;
	const ObsLayout *layout;
	const CopyStmt *stmt;
	Bitmapset *needed;
	ObsRows *rows;
} Source;

static void
begin_source(ObsFeed *feed)
{
	Source *source = (Source *) feed;

	source->rows =
		obs_rows_create(source->layout, open_source(source->layout, source->stmt), source->needed);
}

static bool
next_row(ObsFeed *feed)
{
	ObsRows *rows = ((Source *) feed)->rows;

	if (!obs_rows_next(rows, feed->values, feed->isnull))
		return false;
	obs_rows_place(rows, &feed->record_number, &feed->record_offset);
	return true;
}

static Source
describe_source(const ObsLayout *layout, const CopyStmt *stmt, List *fields)
{
	Source source = {{.row_size = Max(layout->framing.record_length, layout->end),
					  .begin = begin_source,
					  .next = next_row,
					  .values = palloc0(layout->ncolumns * sizeof(Datum)),
					  .isnull = palloc0(layout->ncolumns * sizeof(bool))},
					 layout,
					 stmt};
	ListCell *cell;

	foreach(cell, fields)
	{
		const ObsField *field = lfirst(cell);

		source.needed = bms_add_member(source.needed, (int) (field - layout->fields));
		source.feed.names = lappend(source.feed.names, makeString(pstrdup(field->name)));
		source.feed.places = lappend_int(source.feed.places, field->column);
	}
	return source;
}

uint64
obs_copy_from(ParseState *pstate, CopyStmt *stmt, ObsLayout *layout, List *core_options)
{
	PreventCommandIfParallelMode("COPY FROM");
	PreventCommandDuringRecovery("COPY FROM");

	Relation rel = table_openrv(stmt->relation, RowExclusiveLock);
	ParseNamespaceItem *table =
		addRangeTableEntryForRelation(pstate, rel, RowExclusiveLock, NULL, false, false);
	List *where = analyze_where(pstate, table, rel, stmt->whereClause);
	Bitmapset *columns = NULL;
	List *fields = match_fields(stmt, rel, layout, &columns);
	Source source = describe_source(layout, stmt, fields);

	obs_compat_require_insert(pstate, table, columns);
	require_loadable(rel);
	if (stmt->attlist == NIL)
		mention_unloaded_fields(layout, fields, rel);

	uint64 rows = obs_feed_table(&source.feed, pstate, rel, where, core_options);

	obs_rows_end(source.rows);
	table_close(rel, NoLock);
	return rows;
}
