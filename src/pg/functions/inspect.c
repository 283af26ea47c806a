/*
 * inspect.c
 *		obs_layout, obs_check and obs_inspect: seeing what is in a file.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/batch/batch.h"
#include "pg/batch/unfold.h"
#include "pg/compat/result.h"
#include "pg/datum/decode.h"
#include "pg/input/scanner.h"
#include "pg/layout/build.h"
#include "pg/layout/option_list.h"
#include "pg/record/judge.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"
#include "pg/value/type.h"

PG_FUNCTION_INFO_V1(obs_layout);
PG_FUNCTION_INFO_V1(obs_check);
PG_FUNCTION_INFO_V1(obs_inspect);

typedef struct Row
{
	int count;
	Datum values[6];
	bool isnull[6];
} Row;

static void
add_datum(Row *row, Datum value, bool present)
{
	row->values[row->count] = value;
	row->isnull[row->count++] = !present;
}

static void
add_text(Row *row, const char *text)
{
	add_datum(row, text ? CStringGetTextDatum(text) : (Datum) 0, text != NULL);
}

static void
add_bytes(Row *row, const ObsLayout *layout, const ObsRecord *record, const ObsProblem *place)
{
	record = obs_record_holder(record, place->field);

	bool held = place->offset >= 0 && (place->length > 0 || place->offset < record->length) &&
				obs_problem_may_show_bytes(layout, place);

	add_datum(row, held ? obs_bytea_datum(record->data + place->offset, place->length) : (Datum) 0,
			  held);
}

static void
put_row(ReturnSetInfo *result, Row *row)
{
	tuplestore_putvalues(result->setResult, result->setDesc, row->values, row->isnull);
}

/* Offsets are shown as they are declared, which for an image is from the start of the image. */
static int
declared_offset(const ObsLayout *layout, const ObsField *field, int offset)
{
	return offset - (field && field->origin == OBS_FROM_IMAGE ? layout->geometry.esd_offset : 0);
}

static const char *
describe_nulls(const ObsField *field)
{
	StringInfoData text;

	if (field->nulls.count == 0)
		return NULL;
	initStringInfo(&text);
	for (int i = 0; i < field->nulls.count; i++)
	{
		const ObsValue *value = &field->nulls.items[i];
		bool extreme = value->bytes && !obs_keyword_is(value->spelling, "blanks") &&
					   pg_strncasecmp(value->spelling, "0x", 2) != 0;

		appendStringInfo(&text, "%s%s", i > 0 ? ", " : "", extreme ? "0x" : value->spelling);
		for (int k = 0; extreme && k < field->length; k++)
			appendStringInfo(&text, "%02X", value->bytes[k]);
	}
	return text.data;
}

Datum
obs_layout(PG_FUNCTION_ARGS)
{
	const ObsLayout *layout = obs_layout_open(PG_GETARG_OID(0), NIL);
	ReturnSetInfo *result = obs_result_begin(fcinfo);

	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];
		bool stored = obs_field_is_stored(field);
		Row row = {0};

		add_text(&row, field->name);
		add_text(&row, stored ? field->syntax->name : NULL);
		add_datum(&row, Int32GetDatum(declared_offset(layout, field, field->offset)), stored);
		add_datum(&row, Int32GetDatum(field->length), stored);
		add_datum(&row, Int32GetDatum(field->decimals), stored);
		add_text(&row, describe_nulls(field));
		put_row(result, &row);
	}
	return (Datum) 0;
}

/* The state of obs_check, which gives its rows one at a time so that a LIMIT can stop it. */
typedef struct Check
{
	const ObsLayout *layout;
	ObsBatchReader *reader;
	MemoryContext row_context;

	const ObsColumnBatch *batch;
	int row;
	int cursor; /* among the row's problems */
} Check;

static Datum
problem_row(TupleDesc columns, const ObsLayout *layout, const ObsRecord *record,
			const ObsProblem *problem)
{
	Row row = {0};

	add_text(&row, obs_file_label(record->file_name));
	add_datum(&row, Int64GetDatum(record->number), true);
	add_datum(&row, Int64GetDatum(record->offset), true);
	add_text(&row, problem->field ? problem->field->name : NULL);
	add_bytes(&row, layout, record, problem);
	add_text(&row, obs_problem_text(layout, record, problem));
	return HeapTupleGetDatum(heap_form_tuple(columns, row.values, row.isnull));
}

static bool
find_problem(Check *check, ObsProblem *problem)
{
	do
	{
		const ObsColumnBatch *batch = check->batch;

		for (; batch && batch->any_unsure && check->row < batch->count;
			 check->row++, check->cursor = 0)
		{
			MemoryContextReset(check->row_context);
			if (obs_batch_is_unsure(batch, check->row) &&
				obs_batch_next_problem(check->reader, check->row, &check->cursor, problem))
				return true;
		}
		check->row = 0;
	} while ((check->batch = obs_batch_next(check->reader)) != NULL);
	return false;
}

static void
begin_check(FunctionCallInfo fcinfo)
{
	FuncCallContext *call = SRF_FIRSTCALL_INIT();
	MemoryContext caller = MemoryContextSwitchTo(call->multi_call_memory_ctx);
	Check *check = call->user_fctx = palloc0(sizeof(Check));

	(void) get_call_result_type(fcinfo, NULL, &call->tuple_desc);
	BlessTupleDesc(call->tuple_desc);
	check->layout = obs_layout_open_tolerant(PG_GETARG_OID(0));
	check->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_check", ALLOCSET_DEFAULT_SIZES);

	/* Under that on_error, a reader judges every field though it is asked for none. */
	check->reader = obs_batch_reader_create(
		check->layout, obs_scanner_from_files(check->layout, obs_layout_files(check->layout)),
		OBS_BATCH_RECORDS);
	MemoryContextSwitchTo(caller);
}

Datum
obs_check(PG_FUNCTION_ARGS)
{
	if (SRF_IS_FIRSTCALL())
		begin_check(fcinfo);

	FuncCallContext *call = SRF_PERCALL_SETUP();
	Check *check = call->user_fctx;
	MemoryContext caller = MemoryContextSwitchTo(check->row_context);
	ObsProblem problem;
	bool found = find_problem(check, &problem);

	MemoryContextSwitchTo(caller);
	if (!found)
	{
		obs_batch_reader_report(check->reader);
		SRF_RETURN_DONE(call);
	}
	SRF_RETURN_NEXT(call, problem_row(call->tuple_desc, check->layout,
									  obs_batch_row_record(check->batch, check->row), &problem));
}

/* One row of obs_inspect. "value" is NULL if there is none. */
static void
put_field(ReturnSetInfo *result, const ObsLayout *layout, const ObsRecord *record,
		  const ObsProblem *place, const char *value)
{
	Row row = {0};

	add_text(&row, place->field ? place->field->name : NULL);
	add_datum(&row, Int32GetDatum(declared_offset(layout, place->field, place->offset)),
			  place->offset >= 0);
	add_bytes(&row, layout, record, place);
	add_text(&row, value);
	add_text(&row, place->status == OBS_OK ? NULL : obs_problem_text(layout, record, place));
	put_row(result, &row);
}

static void
inspect_record(ReturnSetInfo *result, const ObsLayout *layout, const ObsRecord *record)
{
	ObsProblem place;

	if (!obs_record_check(layout, record, true, &place))
		put_field(result, layout, record, &place, NULL);
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];
		Datum value;
		bool isnull;
		Oid output;
		bool is_varlena;
		bool good = obs_record_field(layout, record, field, &value, &isnull, &place);

		getTypeOutputInfo(field->array ? field->array->base : field->type.base, &output,
						  &is_varlena);
		put_field(result, layout, record, &place,
				  good && !isnull ? OidOutputFunctionCall(output, value) : NULL);
	}
}

/* Under rows_of, the fields are shown again for each of the record's rows. */
static void
inspect_rows(ReturnSetInfo *result, const ObsLayout *layout, ObsRecord *record)
{
	ObsUnfolding unfolding = {1};
	int element[1][MAXDIM];
	ObsProblem problem;

	if (layout->rows_of == NULL || !obs_record_check(layout, record, true, &problem))
	{
		inspect_record(result, layout, record);
		return;
	}
	while (unfolding.current == 0 && obs_unfold_record(&unfolding, layout, record, element, 1) > 0)
	{
		memcpy(record->element, element[0], sizeof(record->element));
		inspect_record(result, layout, record);
	}
}

/* The one file that is meant; "name" is NULL if the user gave none. */
static List *
choose_file(const ObsLayout *layout, const char *name)
{
	List *files = obs_layout_files(layout);
	ListCell *cell;

	if (name == NULL && list_length(files) > 1)
		ereport(ERROR, (errcode(ERRCODE_AMBIGUOUS_PARAMETER),
						errmsg("foreign table \"%s\" has %d files, and each numbers its records "
							   "from 1",
							   layout->name, list_length(files)),
						errhint("Give the file's name as a third argument.")));
	foreach(cell, files)
		if (name == NULL || strcmp(name, obs_file_label(((ObsFileName *) lfirst(cell))->name)) == 0)
			return list_make1(lfirst(cell));
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
					errmsg("\"%s\" is not a file of foreign table \"%s\"", name, layout->name)));
}

Datum
obs_inspect(PG_FUNCTION_ARGS)
{
	const ObsLayout *layout = obs_layout_open_tolerant(PG_GETARG_OID(0));
	int64 number = PG_GETARG_INT64(1);
	const char *name = PG_NARGS() > 2 ? text_to_cstring(PG_GETARG_TEXT_PP(2)) : NULL;
	ReturnSetInfo *result = obs_result_begin(fcinfo);
	ObsScanner *records = obs_scanner_from_files(layout, choose_file(layout, name));
	const ObsRecordBatch *batch;
	ObsRecord record;

	obs_scanner_restrict(records, number, number, NULL);
	do
		batch = obs_scanner_next_batch(records);
	while (batch && batch->frames.first_number + batch->frames.count <= number);

	if (batch)
		obs_batch_record(layout, batch, (int) (number - batch->frames.first_number), &record);
	if (batch && obs_record_selected(layout, &record))
		inspect_rows(result, layout, &record);
	else
		ereport(NOTICE, (errmsg("no record number %lld is a row of \"%s\"", (long long) number,
								layout->name)));
	obs_scanner_close(records);
	return (Datum) 0;
}
