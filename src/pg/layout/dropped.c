/*
 * dropped.c
 *		What can still be known of a dropped column.
 *
 * A dropped column loses its type. Up to PostgreSQL 16 it keeps its options, which say all that we
 * need. Later versions keep only the way in which its values were stored, and attndims, which is
 * zero if the column was inherited or had a domain for its type.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "foreign/foreign.h"
#include "utils/fmgroids.h"

#include "pg/layout/dropped.h"
#include "pg/layout/options.h"

static bool
is_stored_alike(Form_pg_attribute a, int16 length, char storage, char align, Oid collation)
{
	return a->attlen == length && a->attstorage == storage && a->attalign == align &&
		   a->attcollation == collation;
}

/* True if an ancestor has lost a column that was declared as an array, and was stored alike. */
static bool
ancestor_lost_array(Oid relid, Form_pg_attribute dropped)
{
	Relation catalog = table_open(InheritsRelationId, AccessShareLock);
	bool found = false;
	ScanKeyData key;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_inherits_inhrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));

	SysScanDesc scan = systable_beginscan(catalog, InheritsRelidSeqnoIndexId, true, NULL, 1, &key);

	while (!found && (tuple = systable_getnext(scan)) != NULL)
	{
		Relation parent =
			table_open(((Form_pg_inherits) GETSTRUCT(tuple))->inhparent, AccessShareLock);

		for (int i = 0; i < RelationGetDescr(parent)->natts; i++)
		{
			Form_pg_attribute other = TupleDescAttr(RelationGetDescr(parent), i);

			found |= other->attisdropped && other->attndims > 0 &&
					 is_stored_alike(dropped, other->attlen, other->attstorage, other->attalign,
									 other->attcollation);
		}
		found = found || ancestor_lost_array(RelationGetRelid(parent), dropped);
		table_close(parent, AccessShareLock);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/* True if the database has a domain over an array that is stored as the dropped column was. */
static bool
array_domain_fits(Form_pg_attribute dropped)
{
	Relation catalog = table_open(TypeRelationId, AccessShareLock);
	SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	bool found = false;
	HeapTuple tuple;

	while (!found && (tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_type type = (Form_pg_type) GETSTRUCT(tuple);

		found = type->typtype == TYPTYPE_DOMAIN && type->typcategory == TYPCATEGORY_ARRAY &&
				is_stored_alike(dropped, type->typlen, type->typstorage, type->typalign,
								type->typcollation);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

bool
obs_dropped_was_array(Relation rel, Form_pg_attribute attribute, int *offset)
{
	List *given = GetForeignColumnOptions(RelationGetRelid(rel), attribute->attnum);
	ObsOptions options;

	Assert(attribute->attisdropped);
	obs_options_init(&options);
	obs_options_apply(&options, given, AttributeRelationId);
	*offset = options.depending_on ? options.offset : OBS_UNSET;

	if (attribute->attndims > 0 || options.depending_on)
		return true;
	if (PG_VERSION_NUM < 170000 || attribute->attlen != -1 ||
		attribute->attstorage != TYPSTORAGE_EXTENDED)
		return false;
	return ancestor_lost_array(RelationGetRelid(rel), attribute) || array_domain_fits(attribute);
}
