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

#include "pg/compat/result.h"
#include "pg/record/judge.h"
#include "pg/record/problem.h"
#include "pg/replay/heading.h"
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

StaticAssertDecl(MEMBER - USER_NAME == OBS_HEADING_MEMBER, "the names come as a heading has them");

typedef struct Listing
{
	ObsTimeline timeline;
	const ObsLayout *layout;
	TupleDesc row_type;
	const ObsHeading *heading;
	ObsSingleDecoder *decoders; /* for each field */
	Datum values[NCOLUMNS];
	bool isnull[NCOLUMNS];
} Listing;

typedef struct Image
{
	const ObsRecord *record;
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

static void
set_header(Listing *listing, const ObsChange *change)
{
	set(listing, OPERATION, CStringGetTextDatum(obs_change_operation(change)));
	set(listing, ENTRY_TYPE, CStringGetTextDatum(change->id->type));
	set_number(listing, SEQUENCE_NUMBER, change->id->position.sequence);
	if (change->commit)
		set_number(listing, COMMIT_SEQUENCE, change->commit->position.sequence);
	set(listing, CHANGED_AT,
		TimestampGetDatum(obs_export_time(listing->timeline.export, change->record)));
	if (change->rrn <= PG_INT64_MAX)
		set(listing, RRN, Int64GetDatum((int64) change->rrn));
	for (int name = 0; name < OBS_HEADING_NAMES; name++)
		listing->values[USER_NAME + name] = obs_heading_name(listing->heading, name, change->record,
															 &listing->isnull[USER_NAME + name]);
}

/* NULL if the entry has no image. */
static Image *
read_image(const Listing *listing, const ObsRecord *record)
{
	const ObsLayout *layout = listing->layout;
	ObsProblem problem;

	if (!record->entry.has_image)
		return NULL;
	if (!obs_record_check(layout, record, true, &problem))
		obs_problem_report(ERROR, layout, record, &problem);

	Image *image = palloc(sizeof(Image) + layout->ncolumns * (sizeof(Datum) + sizeof(bool)));

	image->record = record;
	image->values = (Datum *) (image + 1);
	image->isnull = memset(image->values + layout->ncolumns, true, layout->ncolumns);
	for (int i = 0; i < layout->nfields; i++)
		image->values[layout->fields[i].column] = obs_single_decode(
			&listing->decoders[i], layout, record, &image->isnull[layout->fields[i].column]);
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
	const ObsLayout *layout = listing->layout;
	Datum *names = palloc(layout->nfields * sizeof(Datum));
	int count = 0;

	if (layout->image_length == 0)
		return;
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];

		if (field->origin != OBS_FROM_IMAGE)
			continue;

		bool has_old = before && !obs_record_omits(layout, before->record, field);

		if (!obs_record_omits(layout, after->record, field))
		{
			if (!has_old || obs_images_differ(layout, field, before->record, after->record))
				names[count++] = CStringGetTextDatum(field->name);
		}
		else if (obs_images_hide_value(layout, field, before ? before->record : NULL,
									   after->record))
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
	Image *before = NULL;
	Image *after = NULL;

	memset(listing->isnull, true, sizeof(listing->isnull));
	set_header(listing, change);

	if (change->action == OBS_ACTION_DELETE)
		before = read_image(listing, change->record);
	else if (obs_action_is_row(change->action))
		after = read_image(listing, change->record);
	if (change->before)
		before = read_image(listing, change->before);
	if (after &&
		(before || (change->action == OBS_ACTION_UPDATE && after->record->entry.minimized)))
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

	ObsJournalTable *table = obs_journal_table_open_alone(relid, &listing->timeline.export);
	const ObsLayout *layout = listing->layout = table->layout;

	listing->timeline.tables = list_make1(table);
	listing->row_type = lookup_rowtype_tupdesc_copy(row_type, -1);
	listing->heading = obs_heading_create(table);
	listing->decoders = palloc(layout->nfields * sizeof(ObsSingleDecoder));
	for (int i = 0; i < layout->nfields; i++)
	{
		obs_journal_table_need(table, &layout->fields[i]);
		listing->decoders[i] = obs_single_decoder(&layout->fields[i]);
	}
}

PG_FUNCTION_INFO_V1(obs_journal_changes);

Datum
obs_journal_changes(PG_FUNCTION_ARGS)
{
	Listing listing = {
		{.committed_only = PG_ARGISNULL(1) || PG_GETARG_BOOL(1), .only_lists = true}};
	ObsChange change;

	open_listing(&listing, get_fn_expr_argtype(fcinfo->flinfo, 0));
	obs_timeline_build(&listing.timeline);

	ReturnSetInfo *result = obs_result_begin(fcinfo);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal change", ALLOCSET_DEFAULT_SIZES);

	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (; obs_timeline_next(&listing.timeline, &change); MemoryContextReset(scratch))
	{
		describe(&listing, &change);
		tuplestore_putvalues(result->setResult, result->setDesc, listing.values, listing.isnull);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return (Datum) 0;
}
