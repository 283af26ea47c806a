/*
 * build.c
 *		Resolves a foreign table's definition into an ObsLayout.
 *
 * The table's own options come first (table.c). Then each column is given its origin, is resolved
 * by itself (resolve.c), and gets its declared place. Last come what ties fields to each other
 * (relations.c, tree.c) and the lengths that depend on all of them.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/transam.h"
#include "catalog/pg_attribute.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/rel.h"

#include "pg/layout/build.h"
#include "pg/layout/column_list.h"
#include "pg/layout/dropped.h"
#include "pg/layout/layout.h"
#include "pg/layout/privileges.h"
#include "pg/layout/relations.h"
#include "pg/layout/resolve.h"
#include "pg/layout/source.h"
#include "pg/layout/table.h"
#include "pg/layout/tree.h"

/* What a column's defaults take from the columns before it */
typedef struct Cursor
{
	int offset;		  /* where the previous field ends */
	bool uncertain;	  /* a column has been dropped since */
	bool lost_array;  /* one has been dropped, at any place before */
	int lost_offset;  /* the lowest that such an array is known to have had */
	int field_number; /* of the previous image field */
} Cursor;

/* Refuses every option of the column but those in a list that ends in NULL. */
static void
allow_only(const ObsField *field, const char *const *allowed, const char *what)
{
	ListCell *cell;

	foreach(cell, field->options.given)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;
		const char *const *next = allowed;

		while (*next && strcmp(*next, name) != 0)
			next++;
		if (*next == NULL)
			obs_field_refuse(field, psprintf("The option %s does not go with %s.", name, what),
							 NULL);
	}
}

static void
choose_source(const ObsLayout *layout, ObsField *field)
{
	static const char *const for_source[] = {"source", "from_record", "across", NULL};
	static const char *const for_header[] = {
		"source", "match", "match_not", "null_equivalent", "ccsid", "invalid_text", NULL};
	const char *source = field->options.source;

	if (obs_source_find(field, source ? source : field->name))
		allow_only(field, field->origin == OBS_FROM_HEADER ? for_header : for_source, "a source");
	else if (source == NULL)
		obs_field_refuse(field, "It has no syntax or constant, and its name is that of no source.",
						 "Give it the options syntax and length.");
	else
		obs_field_refuse(
			field,
			obs_layout_is_journal(layout)
				? psprintf("A *TYPE%d outfile has no source \"%s\".", layout->geometry.type, source)
				: psprintf("There is no source \"%s\".", source),
			"Sources are record_number, record_offset, file_name, record_bytes, and a "
			"journal's header fields.");
}

static void
choose_origin(const ObsLayout *layout, ObsField *field)
{
	static const char *const for_constant[] = {"constant", NULL};
	const ObsOptions *options = &field->options;

	if (options->constant)
	{
		field->origin = OBS_FROM_CONSTANT;
		allow_only(field, for_constant, "constant");
	}
	else if (options->syntax == NULL)
		choose_source(layout, field);
	else if (options->source)
		obs_field_refuse(field, "The option syntax does not go with a source.", NULL);
	else if (obs_layout_is_journal(layout))
		field->origin = OBS_FROM_IMAGE;
	else if (options->field_number != OBS_UNSET)
		obs_field_refuse(field, "The option field_number is for journals.", NULL);
	else
		field->origin = OBS_FROM_RECORD;
}

static void
number_image_field(const ObsLayout *layout, ObsField *field, int offset, Cursor *cursor)
{
	field->field_number = field->options.field_number;
	if (field->field_number == OBS_UNSET)
	{
		if (offset != cursor->offset && layout->geometry.nvi_length > 0 &&
			(layout->options.entry == NULL || layout->entry_kind[0] == 0xD9 /* code R */))
			obs_field_refuse(field,
							 "After a gap or an overlap, it is not known which null indicator is "
							 "the field's.",
							 "Set field_number to its place in the journaled file, from 1.");
		field->field_number = cursor->field_number + 1;
	}
	cursor->field_number = field->field_number;
}

static void
check_fits_lines(const ObsField *field)
{
	const ObsSyntax *syntax = field->syntax;
	bool plain_text = syntax->family == OBS_FAMILY_TEXT && obs_syntax_prefix(syntax) == 0 &&
					  field->charset->unit == 1;

	if (!plain_text && !obs_syntax_has_character_digits(syntax))
		obs_field_refuse(field,
						 psprintf("A field of syntax %s may hold the byte of a line end, so it "
								  "cannot be in a file of lines.",
								  syntax->name),
						 "Transfer the file in binary, as fixed records or with RDWs.");
}

/* Until here, field->end is the field's size. */
static void
move_field(ObsField *field, int offset)
{
	field->offset = offset;
	field->end += offset;
	if (field->end > OBS_MAX_RECORD_LENGTH)
		obs_field_refuse(field, "The field ends past the longest record, 1 MiB.", NULL);
}

static void
refuse_after_lost_array(const ObsLayout *layout, const ObsField *field)
{
	if (!layout->options.odo_fixed)
		obs_field_refuse(field,
						 "An array before it has been dropped, whose count may have moved it.",
						 "Create the table again, with every array that has depending_on. If there "
						 "is none, set the table's option odo to 'fixed'.");
}

static void
pass_dropped_column(Relation rel, Form_pg_attribute attribute, Cursor *cursor)
{
	int offset;

	cursor->uncertain = true;
	cursor->lost_array |= obs_dropped_was_array(rel, attribute, &offset);
	if (offset != OBS_UNSET)
		cursor->lost_offset = Min(cursor->lost_offset, offset);
}

static void
place_field(const ObsLayout *layout, ObsField *field, Cursor *cursor)
{
	int offset = field->options.offset;
	int base = field->origin == OBS_FROM_IMAGE ? layout->geometry.esd_offset : 0;

	if (field->origin == OBS_FROM_HEADER)
	{
		move_field(field, offset);
		return;
	}
	if (offset == OBS_UNSET && (field->column < 0 || field->options.from_record))
		obs_field_refuse(field, "A hidden field, or one with from_record, has no default offset.",
						 "Set its option offset.");
	if (offset == OBS_UNSET && cursor->uncertain)
		obs_field_refuse(field, "A column before it has been dropped, so its offset is not known.",
						 "Set its option offset.");
	if (cursor->lost_array)
		refuse_after_lost_array(layout, field);
	if (offset == OBS_UNSET)
		offset = cursor->offset;
	if (field->origin == OBS_FROM_IMAGE)
		number_image_field(layout, field, offset, cursor);
	if (layout->framing.format == OBS_LINES)
		check_fits_lines(field);

	move_field(field, base + offset);

	/* A parent's field lies in another record, so the row's own go on from where they were. */
	if (field->options.from_record)
		return;
	cursor->offset = field->end - base;
	cursor->uncertain = false;
}

static void
measure_fields(ObsLayout *layout)
{
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];

		if (!obs_field_is_stored(field) || field->parent_rule)
			continue;
		layout->end = Max(layout->end, obs_tree_field_end(field));
		if (field->origin == OBS_FROM_RECORD && obs_field_has_fixed_place(field))
			layout->needed_end = Max(layout->needed_end, field->end);
	}
	layout->full_length = obs_tree_full_length(layout);
}

static ObsField *
add_field(ObsLayout *layout, const char *name, int column, List *options)
{
	ObsField *field = &layout->fields[layout->nall++];

	CHECK_FOR_INTERRUPTS();
	field->name = pstrdup(name);
	field->column = column;
	field->warnings = layout->warnings;
	field->options = layout->options;
	obs_options_apply(&field->options, options, AttributeRelationId);
	choose_origin(layout, field);
	return field;
}

static void
add_column(ObsLayout *layout, const ObsColumnDefinition *definition, int column, Cursor *cursor)
{
	ObsField *field = add_field(layout, definition->name, column, definition->options);

	field->not_null = definition->not_null;
	obs_field_resolve(field, layout->options.format, definition->typid, definition->typmod);
	if (obs_field_is_stored(field))
		place_field(layout, field, cursor);
}

static void
add_columns(ObsLayout *layout, Relation rel)
{
	Cursor cursor = {.lost_offset = PG_INT32_MAX};

	for (int column = 0; column < layout->ncolumns; column++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(rel), column);

		if (attribute->attisdropped)
		{
			pass_dropped_column(rel, attribute, &cursor);
			continue;
		}

		ObsColumnDefinition definition = {
			.name = NameStr(attribute->attname),
			.typid = attribute->atttypid,
			.typmod = attribute->atttypmod,
			.not_null = attribute->attnotnull,
			.options = GetForeignColumnOptions(layout->relid, attribute->attnum)};

		add_column(layout, &definition, column, &cursor);
	}
	layout->nfields = layout->nall;

	/* A field can lie after an array though its column came first. */
	for (ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (field->origin == OBS_FROM_RECORD && field->offset > cursor.lost_offset)
			refuse_after_lost_array(layout, field);
}

/*
 * An option makes no dependency, so nothing would keep a user's type there, or restore it in time.
 */
static void
add_hidden_field(ObsLayout *layout, const ObsColumnDefinition *definition)
{
	ObsField *field = add_field(layout, definition->name, -1, definition->options);
	Cursor cursor = {0};

	if (definition->typid >= FirstNormalObjectId || !obs_field_is_stored(field))
		obs_field_refuse(field, "A hidden field needs a syntax, and one of PostgreSQL's own types.",
						 NULL);
	obs_field_resolve(field, layout->options.format, definition->typid, definition->typmod);
	place_field(layout, field, &cursor);
}

/* Returns the definitions of the hidden fields, for which it has left room. */
static List *
begin_layout(ObsLayout *layout, const char *name, int ncolumns)
{
	List *hidden = NIL;

	layout->name = pstrdup(name);
	layout->warnings = obs_warnings_create();
	layout->ncolumns = ncolumns;
	obs_table_begin(layout);

	if (layout->options.hidden_columns)
		hidden = obs_column_list_parse("hidden_columns", layout->options.hidden_columns);
	if (list_length(hidden) > MaxHeapAttributeNumber)
		obs_layout_refuse(layout,
						  psprintf("A table has at most %d hidden fields.", MaxHeapAttributeNumber),
						  NULL);
	layout->fields = palloc0((ncolumns + list_length(hidden)) * sizeof(ObsField));
	return hidden;
}

static ObsLayout *
finish_layout(ObsLayout *layout, List *hidden)
{
	ListCell *cell;

	foreach(cell, hidden)
		add_hidden_field(layout, lfirst(cell));
	obs_layout_relate(layout);
	measure_fields(layout);
	obs_table_finish(layout, layout->nfields < layout->ncolumns);
	return layout;
}

ObsLayout *
obs_layout_build(Relation rel, List *overrides)
{
	ObsLayout *layout = palloc0(sizeof(ObsLayout));

	layout->relid = RelationGetRelid(rel);
	obs_options_of_table(&layout->options, layout->relid, overrides);

	List *hidden = begin_layout(layout, RelationGetRelationName(rel), RelationGetDescr(rel)->natts);

	add_columns(layout, rel);
	return finish_layout(layout, hidden);
}

ObsLayout *
obs_layout_from_definitions(const char *name, const ObsOptions *options, List *columns)
{
	ObsLayout *layout = palloc0(sizeof(ObsLayout));
	Cursor cursor = {0};
	ListCell *cell;

	layout->options = *options;

	List *hidden = begin_layout(layout, name, list_length(columns));

	foreach(cell, columns)
		add_column(layout, lfirst(cell), foreach_current_index(cell), &cursor);
	layout->nfields = layout->nall;
	return finish_layout(layout, hidden);
}

const ObsField *
obs_layout_lone_field(const ObsOptions *options, const ObsColumnDefinition *column)
{
	ObsLayout layout = {.options = *options,
						.warnings = obs_warnings_create(),
						.fields = palloc0(sizeof(ObsField))};
	ObsField *field = add_field(&layout, column->name, 0, column->options);

	obs_field_resolve(field, options->format, column->typid, column->typmod);
	return field;
}

ObsLayout *
obs_layout_open(Oid relid, List *overrides)
{
	/* Before the lock, so that no role can queue for one on a table that it may not read. */
	obs_require_select(relid);

	Relation rel = relation_open(relid, AccessShareLock);
	ObsLayout *layout = obs_layout_build(rel, overrides);

	relation_close(rel, NoLock);
	return layout;
}

ObsLayout *
obs_layout_open_tolerant(Oid relid)
{
	return obs_layout_open(relid,
						   list_make1(makeDefElem("on_error", (Node *) makeString("ignore"), -1)));
}

ObsField *
obs_layout_source_field(const ObsLayout *layout, const char *source, Oid typid)
{
	ObsField *field = palloc0(sizeof(ObsField));

	field->name = source;
	field->column = -1;
	field->within = layout->root;
	field->warnings = layout->warnings;
	field->options = layout->options;
	field->options.given = NIL;
	if (!obs_source_find(field, source))
		return NULL;
	obs_field_resolve(field, layout->options.format, typid, -1);
	if (field->origin == OBS_FROM_HEADER)
		move_field(field, field->options.offset);
	return field;
}
