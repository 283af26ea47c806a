/*
 * decode_function.c
 *		obs_decode: one record from a bytea, by a table's layout.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/compat/compat.h"
#include "pg/layout/build.h"
#include "pg/layout/privileges.h"
#include "pg/record/judge.h"
#include "pg/record/placement.h"
#include "pg/record/record.h"
#include "pg/record/values.h"

PG_FUNCTION_INFO_V1(obs_decode);

/* Counts the changes to tables, types and servers that this session has heard of, undone ones too.
 */
static uint64 catalog_changes = 0;

/* Kept from call to call, while the transaction holds its lock and the catalog stays as it is. */
typedef struct Cache
{
	MemoryContext context;
	TimestampTz transaction;
	uint64 catalog_changes;
	const ObsLayout *layout;
	TupleDesc descriptor;
} Cache;

static void
note_table_change(Datum argument, Oid relid)
{
	catalog_changes++;
}

static void
note_object_change(Datum argument, int cache, uint32 hash)
{
	catalog_changes++;
}

static void
watch_catalog(void)
{
	if (catalog_changes > 0)
		return;
	catalog_changes = 1;
	CacheRegisterRelcacheCallback(note_table_change, (Datum) 0);
	CacheRegisterSyscacheCallback(FOREIGNSERVEROID, note_object_change, (Datum) 0);
	CacheRegisterSyscacheCallback(TYPEOID, note_object_change, (Datum) 0);
}

static void
fill_cache(Cache *cache, Oid type)
{
	Oid relid = get_typ_typrelid(type);

	if (!OidIsValid(relid))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("%s is not the row type of a foreign table", format_type_be(type)),
						errhint("Write the first argument as NULL::table_name.")));

	MemoryContext caller = MemoryContextSwitchTo(cache->context);

	cache->layout = NULL;
	MemoryContextReset(cache->context);

	const ObsLayout *layout = obs_layout_open(relid, NIL);

	if (layout->rows_of || layout->parent_rules != NIL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("one record does not make one row of \"%s\"", layout->name),
						errdetail("The table has rows_of or from_record.")));
	cache->descriptor = lookup_rowtype_tupdesc_copy(type, -1);
	cache->transaction = GetCurrentTransactionStartTimestamp();
	cache->catalog_changes = catalog_changes;
	obs_warnings_give(layout->warnings);
	cache->layout = layout;
	MemoryContextSwitchTo(caller);
}

static const Cache *
get_cache(FmgrInfo *function)
{
	Cache *cache = function->fn_extra;

	if (cache == NULL)
	{
		cache = MemoryContextAllocZero(function->fn_mcxt, sizeof(Cache));
		cache->context =
			AllocSetContextCreate(function->fn_mcxt, "obs_decode", ALLOCSET_SMALL_SIZES);
		function->fn_extra = cache;
		watch_catalog();
	}
	if (cache->layout == NULL || cache->catalog_changes != catalog_changes ||
		cache->transaction != GetCurrentTransactionStartTimestamp())
		fill_cache(cache, get_fn_expr_argtype(function, 0));

	/* The role can change between two calls. */
	obs_require_select(cache->layout->relid);
	return cache;
}

Datum
obs_decode(PG_FUNCTION_ARGS)
{
	const Cache *cache = get_cache(fcinfo->flinfo);
	const ObsLayout *layout = cache->layout;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();

	bytea *bytes = PG_GETARG_BYTEA_PP(1);
	ObsRecord record = {(const uint8 *) VARDATA_ANY(bytes), (int) VARSIZE_ANY_EXHDR(bytes)};

	if (!obs_record_prepare(layout, &record))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("record has no valid *TYPE%d header", layout->geometry.type)));
	if (!obs_record_selected(layout, &record))
		PG_RETURN_NULL();

	Datum *values = palloc(layout->ncolumns * sizeof(Datum));
	bool *isnull = palloc(layout->ncolumns * sizeof(bool));

	obs_record_decode(layout, &record, values, isnull);
	return HeapTupleGetDatum(heap_form_tuple(cache->descriptor, values, isnull));
}
