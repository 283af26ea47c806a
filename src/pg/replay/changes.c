/*
 * changes.c
 *		obs_journal_changes: a row for each change, with both images.
 *
 * The changes come from the same timeline as a replay's, with the whole export as its window.
 * Nothing is applied, so an entry that would stop a replay is just another row. Each image is
 * decoded into the journal table's own row type. Whether an update changed a column is judged from
 * the stored bytes (images.c).
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "pg/layout/build.h"
#include "pg/record/image.h"
#include "pg/record/values.h"
#include "pg/replay/images.h"
#include "pg/replay/timeline.h"

/* The function's result columns, in the order of its declaration in SQL */
typedef enum Column
{
	OPERATION,
	ENTRY_TYPE,
	SEQUENCE_NUMBER,
	COMMIT_SEQUENCE,
	CHANGED_AT,
	USER_NAME,
	JOB,
	PROGRAM,
	LIBRARY,
	MEMBER,
	RRN,
	BEFORE,
	AFTER,
	CHANGED_COLUMNS,
	NCOLUMNS,
} Column;

static const char *const sources[NCOLUMNS] = {[USER_NAME] = "jouser",
											  [JOB] = "jojob",
											  [PROGRAM] = "jopgm",
											  [LIBRARY] = "jolib",
											  [MEMBER] = "jombr"};

typedef struct Listing
{
	ObsExport *export;
	TupleDesc row_type;
	const ObsField *headers[NCOLUMNS];
	const ObsField *profile; /* NULL in TYPE1 */
	Datum values[NCOLUMNS];
	bool isnull[NCOLUMNS];
} Listing;

typedef struct Image
{
	ObsRecord record;
	Datum *values;
	bool *isnull;
} Image;

static void
set(Listing *listing, Column column, Datum value)
{
	listing->values[column] = value;
	listing->isnull[column] = false;
}

static void
set_number(Listing *listing, Column column, uint64 number)
{
	if (number != OBS_NO_NUMBER)
		set(listing, column, obs_number_datum(number));
}

static const char *
operation(const ObsChange *change)
{
	switch (change->action)
	{
		case OBS_ACTION_INSERT:
			return "insert";
		case OBS_ACTION_UPDATE:
			return "update";
		case OBS_ACTION_RESTORE:
			return obs_change_is_paired(change) ? "update" : "insert";
		case OBS_ACTION_DELETE:
			return "delete";
		case OBS_ACTION_CLEAR_MEMBER:
		case OBS_ACTION_CLEAR_FILE:
			return "truncate";
		default:
			return "other";
	}
}

static void
set_header(Listing *listing, const ObsChange *change, const ObsRecord *record)
{
	ObsExport *export = listing->export;

	set(listing, OPERATION, CStringGetTextDatum(operation(change)));
	set(listing, ENTRY_TYPE, CStringGetTextDatum(change->entry.id.type));
	set_number(listing, SEQUENCE_NUMBER, change->entry.id.sequence);
	set_number(listing, COMMIT_SEQUENCE, change->commit_sequence);
	set(listing, CHANGED_AT, TimestampGetDatum(obs_export_time(export, record)));
	if (change->rrn <= PG_INT64_MAX)
		set(listing, RRN, Int64GetDatum((int64) change->rrn));

	for (int i = 0; i < NCOLUMNS; i++)
	{
		if (listing->headers[i])
			listing->values[i] =
				obs_export_field(export, record, listing->headers[i], &listing->isnull[i]);
	}
	if (listing->profile)
	{
		bool isnull;
		Datum profile = obs_export_field(export, record, listing->profile, &isnull);

		if (!isnull && VARSIZE_ANY_EXHDR(DatumGetPointer(profile)) > 0)
			set(listing, USER_NAME, profile);
	}
}

/* NULL if the entry has no image. */
static Image *
read_image(const Listing *listing, const ObsRecord *record)
{
	const ObsLayout *layout = listing->export->layout;

	if (!record->entry.has_image)
		return NULL;

	Image *image = palloc(sizeof(Image));

	image->record = *record;
	image->values = palloc0(layout->ncolumns * sizeof(Datum));
	image->isnull = palloc(layout->ncolumns * sizeof(bool));
	memset(image->isnull, true, layout->ncolumns * sizeof(bool));
	obs_record_decode(layout, record, image->values, image->isnull);
	return image;
}

static void
set_image(Listing *listing, Column column, const Image *image)
{
	if (image)
		set(listing, column,
			HeapTupleGetDatum(heap_form_tuple(listing->row_type, image->values, image->isnull)));
}

/*
 * Lists what an update changed, and gives a field that *FLDBDY left out its old value. "before" may
 * be NULL. With no image columns nothing is known, so changed_columns stays NULL.
 */
static void
compare_images(Listing *listing, const Image *before, Image *after)
{
	const ObsLayout *layout = listing->export->layout;
	Datum *names = palloc(layout->nfields * sizeof(Datum));
	int count = 0;

	if (layout->image_length == 0)
		return;
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];

		if (field->origin != OBS_FROM_IMAGE)
			continue;

		bool has_old = before && !obs_record_omits(layout, &before->record, field);

		if (!obs_record_omits(layout, &after->record, field))
		{
			if (!has_old || obs_images_differ(layout, field, &before->record, &after->record))
				names[count++] = CStringGetTextDatum(field->name);
		}
		else if (obs_images_hide_value(layout, field, before ? &before->record : NULL,
									   &after->record))
			names[count++] = CStringGetTextDatum(field->name);
		else if (has_old)
		{
			after->values[field->column] = before->values[field->column];
			after->isnull[field->column] = before->isnull[field->column];
		}
	}
	set(listing, CHANGED_COLUMNS,
		PointerGetDatum(construct_array(names, count, TEXTOID, -1, false, TYPALIGN_INT)));
}

/* Fills in the listing's row for one change, in the current memory context. */
static void
describe(Listing *listing, const ObsChange *change)
{
	ObsRecord record;
	Image *before = NULL;
	Image *after = NULL;

	memset(listing->isnull, true, sizeof(listing->isnull));
	obs_export_fetch(listing->export, &change->entry, &record);
	set_header(listing, change, &record);

	if (change->action == OBS_ACTION_DELETE)
		before = read_image(listing, &record);
	else if (obs_action_is_row(change->action))
		after = read_image(listing, &record);
	if (obs_change_is_paired(change))
	{
		obs_export_fetch(listing->export, &change->before, &record);
		before = read_image(listing, &record);
	}
	if (after && (before || (change->action == OBS_ACTION_UPDATE && after->record.entry.minimized)))
		compare_images(listing, before, after);
	set_image(listing, BEFORE, before);
	set_image(listing, AFTER, after);
}

static void
open_listing(Listing *listing, Oid row_type)
{
	Oid relid = get_typ_typrelid(row_type);

	if (!OidIsValid(relid))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("type %s is not the row type of a table", format_type_be(row_type)),
				errhint("Write obs_journal_changes(NULL::table_name)."));

	listing->export = obs_export_open(relid);
	listing->row_type = lookup_rowtype_tupdesc_copy(row_type, -1);
	listing->profile = obs_layout_source_field(listing->export->layout, "jouspf", TEXTOID);
	for (int i = 0; i < NCOLUMNS; i++)
	{
		if (sources[i])
			listing->headers[i] =
				obs_layout_source_field(listing->export->layout, sources[i], TEXTOID);
	}
}

/* The store has only its share of work_mem, since it fills while the changes are being sorted. */
static ReturnSetInfo *
begin_result(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	if (result == NULL || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("obs_journal_changes was called where a set cannot be returned"));

	MemoryContext caller = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);

	get_call_result_type(fcinfo, NULL, &result->setDesc);
	Assert(result->setDesc->natts == NCOLUMNS);
	result->returnMode = SFRM_Materialize;
	result->setResult = tuplestore_begin_heap(result->allowedModes & SFRM_Materialize_Random, false,
											  obs_sorter_memory());
	MemoryContextSwitchTo(caller);
	return result;
}

PG_FUNCTION_INFO_V1(obs_journal_changes);

Datum
obs_journal_changes(PG_FUNCTION_ARGS)
{
	Listing listing = {0};
	ObsTimeline timeline = {.committed_only = PG_ARGISNULL(1) || PG_GETARG_BOOL(1),
							.only_lists = true};
	ObsChange change;

	open_listing(&listing, get_fn_expr_argtype(fcinfo->flinfo, 0));
	obs_timeline_build(&timeline, listing.export);

	ReturnSetInfo *result = begin_result(fcinfo);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal change", ALLOCSET_DEFAULT_SIZES);

	while (obs_timeline_next(&timeline, &change))
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		describe(&listing, &change);
		tuplestore_putvalues(result->setResult, result->setDesc, listing.values, listing.isnull);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	MemoryContextDelete(scratch);
	obs_export_close(listing.export);
	return (Datum) 0;
}
