/*
 * sides.c
 *		The two tables or views of a comparison: the columns that they share, and their rows.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/sysattr.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/layout/build.h"
#include "pg/proof/sides.h"

/* Enough for money, where nothing says how many places a numeric has */
#define USUAL_SCALE 4

ObsSide
obs_side_open(Oid relid)
{
	Relation rel = relation_open(relid, AccessShareLock);
	ObsSide side = {relid,
					quote_qualified_identifier(get_namespace_name(RelationGetNamespace(rel)),
											   RelationGetRelationName(rel)),
					CreateTupleDescCopyConstr(RelationGetDescr(rel))};

	if (obs_is_obs_table(relid))
		side.layout = obs_layout_build(rel, NIL);
	relation_close(rel, NoLock);
	return side;
}

List *
obs_sides_default_key(const ObsSide sides[2])
{
	const ObsLayout *layout = sides[OBS_SOURCE].layout;
	Oid target = sides[OBS_TARGET].relid;
	List *names = NIL;
	Oid constraint;

	if (layout && layout->options.key)
		return obs_layout_key_names(layout);

	Bitmapset *columns = get_primary_key_attnos(target, true, &constraint);

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		names = lappend(
			names,
			get_attname(target, (AttrNumber) (i + FirstLowInvalidHeapAttributeNumber), false));
	return names;
}

bool
obs_field_is_locator(const ObsField *field)
{
	return field->origin == OBS_FROM_RECORD_NUMBER || field->origin == OBS_FROM_RECORD_OFFSET ||
		   field->origin == OBS_FROM_FILE_NAME;
}

static const ObsField *
field_of(const ObsSide *side, const char *name)
{
	return side->layout ? obs_layout_find(side->layout, name) : NULL;
}

/* A layout knows what a column is. A stored field that is called file_name is data. */
static bool
is_locator(const ObsSide sides[2], const char *name)
{
	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
		if (field_of(&sides[s], name))
			return obs_field_is_locator(field_of(&sides[s], name));
	return strcmp(name, "record_number") == 0 || strcmp(name, "record_offset") == 0 ||
		   strcmp(name, "parent_record") == 0 || strcmp(name, "file_name") == 0;
}

static const FormData_pg_attribute *
attribute_of(const ObsSide *side, const char *name)
{
	for (int i = 0; i < side->columns->natts; i++)
		if (!TupleDescAttr(side->columns, i)->attisdropped &&
			strcmp(NameStr(TupleDescAttr(side->columns, i)->attname), name) == 0)
			return TupleDescAttr(side->columns, i);
	return NULL;
}

bool
obs_side_has_column(const ObsSide *side, const char *name)
{
	return attribute_of(side, name) != NULL;
}

/*
 * Any scale gives the right answer. That of a layout's field lets its batches be used as they are.
 */
static int
quickest_scale(const ObsSide sides[2], const char *name, const FormData_pg_attribute *source)
{
	Oid element = get_base_element_type(source->atttypid);
	ObsType type;

	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
	{
		const ObsField *field = field_of(&sides[s], name);

		if (field && field->type.class == OBS_TYPE_INTEGER)
			return 0;
		if (field && field->type.class == OBS_TYPE_NUMERIC && obs_field_is_stored(field) &&
			field->syntax->family == OBS_FAMILY_NUMBER)
			return field->decimals;
	}
	if (getBaseType(OidIsValid(element) ? element : source->atttypid) != NUMERICOID)
		return 0;
	obs_type_init(&type, OidIsValid(element) ? element : source->atttypid, source->atttypmod);
	return type.precision > 0 && abs(type.scale) < 18 ? type.scale : USUAL_SCALE;
}

ObsSharedColumn *
obs_sides_column(const ObsSide sides[2], const char *name)
{
	const FormData_pg_attribute *source = attribute_of(&sides[OBS_SOURCE], name);
	const FormData_pg_attribute *target = attribute_of(&sides[OBS_TARGET], name);
	ObsSharedColumn *column = palloc0(sizeof(ObsSharedColumn));

	if (source == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("%s has no column \"%s\"", sides[OBS_SOURCE].sql_name, name)));
	*column = (ObsSharedColumn){name,
								{source->atttypid, target ? target->atttypid : InvalidOid},
								{source->atttypid, quickest_scale(sides, name, source)}};
	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
		column->equality.empty_is_null |=
			sides[s].layout && sides[s].layout->options.format == OBS_FORMAT_OSB;
	for (int s = OBS_SOURCE; s <= OBS_TARGET; s++)
		if (OidIsValid(column->types[s]))
			column->hashers[s] = obs_hasher_create(&column->equality, column->types[s]);
	return column;
}

List *
obs_sides_columns(const ObsSide sides[2], List *key)
{
	TupleDesc source = sides[OBS_SOURCE].columns;
	List *columns = NIL;

	for (int i = 0; i < source->natts; i++)
	{
		const char *name = NameStr(TupleDescAttr(source, i)->attname);
		bool wanted = !is_locator(sides, name);
		ListCell *cell;

		foreach(cell, key)
			wanted |= strcmp(lfirst(cell), name) == 0;
		if (wanted && !TupleDescAttr(source, i)->attisdropped)
			columns = lappend(columns, obs_sides_column(sides, name));
	}
	return columns;
}

typedef struct Visit
{
	DestReceiver receiver;
	ObsRowVisitor visit;
	void *argument;
	MemoryContext row_context;
} Visit;

static bool
receive_row(TupleTableSlot *row, DestReceiver *receiver)
{
	Visit *visit = (Visit *) receiver;
	MemoryContext caller = MemoryContextSwitchTo(visit->row_context);

	slot_getallattrs(row);
	visit->visit(visit->argument, row);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(visit->row_context);
	return true;
}

void
obs_side_visit(const ObsSide *side, List *columns, const char *more, const char *condition,
			   ObsRowVisitor visitor, void *argument)
{
	Visit visit = {*None_Receiver, visitor, argument};
	StringInfoData list;
	ListCell *cell;

	SPI_connect();
	visit.receiver.receiveSlot = receive_row;
	visit.receiver.mydest = DestTuplestore;
	visit.row_context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw compared row", ALLOCSET_DEFAULT_SIZES);

	initStringInfo(&list);
	foreach(cell, columns)
		appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "",
						 quote_identifier(((ObsSharedColumn *) lfirst(cell))->name));
	if (more)
		appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "", more);

	/* The plan is not parallel, since a cast that fails is caught in a subtransaction. */
	SPIPlanPtr plan = SPI_prepare(psprintf("SELECT %s FROM %s WHERE %s", list.data, side->sql_name,
										   condition ? condition : "true"),
								  0, NULL);

	if (SPI_execute_plan_extended(
			plan, &(SPIExecuteOptions){.read_only = true, .dest = &visit.receiver}) < 0)
		elog(ERROR, "could not read %s", side->sql_name);
	SPI_finish();
}
