/*
 * decode_function.c
 *		obs_decode: one record from a bytea, by a table's layout.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "pg/compat/compat.h"
#include "pg/functions/row_layout.h"
#include "pg/record/judge.h"
#include "pg/record/placement.h"
#include "pg/record/record.h"
#include "pg/record/values.h"

PG_FUNCTION_INFO_V1(obs_decode);

Datum
obs_decode(PG_FUNCTION_ARGS)
{
	const ObsRowLayout *cache =
		obs_row_layout(fcinfo->flinfo, "Write the first argument as NULL::table_name.");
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
