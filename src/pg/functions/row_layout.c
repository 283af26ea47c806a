/*
 * row_layout.c
 *		The layout of the table whose row type a function's first argument has.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/functions/row_layout.h"
#include "pg/layout/build.h"
#include "pg/layout/privileges.h"

/*
 * Counts the changes to tables, types and servers that this session has heard of, undone ones too.
 */
static uint64 catalog_changes = 0;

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
fill_cache(ObsRowLayout *cache, Oid type, const char *hint)
{
	Oid relid = get_typ_typrelid(type);

	if (!OidIsValid(relid))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("%s is not the row type of a foreign table", format_type_be(type)),
						errhint("%s", hint)));

	MemoryContext caller = MemoryContextSwitchTo(cache->context);

	cache->layout = NULL;
	cache->more = NULL;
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

ObsRowLayout *
obs_row_layout(FmgrInfo *function, const char *hint)
{
	ObsRowLayout *cache = function->fn_extra;

	if (cache == NULL)
	{
		cache = MemoryContextAllocZero(function->fn_mcxt, sizeof(ObsRowLayout));
		cache->context =
			AllocSetContextCreate(function->fn_mcxt, "obs_fdw row layout", ALLOCSET_SMALL_SIZES);
		function->fn_extra = cache;
		watch_catalog();
	}
	if (cache->layout == NULL || cache->catalog_changes != catalog_changes ||
		cache->transaction != GetCurrentTransactionStartTimestamp())
		fill_cache(cache, get_fn_expr_argtype(function, 0), hint);

	/* The role can change between two calls. */
	obs_require_select(cache->layout->relid);
	return cache;
}
