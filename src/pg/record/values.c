/*
 * values.c
 *		The value of a column in one prepared record, by the complete rules.
 *
 * A stored field is located, and its bytes go to pg/datum/decode.c, an array's one element at a
 * time. Other columns are sources, which tell of the record itself.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/codec/decimal.h"
#include "pg/datum/decode.h"
#include "pg/layout/source.h"
#include "pg/record/image.h"
#include "pg/record/judge.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"
#include "pg/value/charset.h"

static void
point_at(const ObsRecord *record, int offset, int length, ObsProblem *problem)
{
	problem->offset = offset;
	problem->length = offset < 0 ? 0 : Max(Min(length, record->length - offset), 0);
}

static void
doubt_blank_binary(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				   const uint8 *bytes)
{
	if (obs_field_is_all_blanks(field, bytes) &&
		obs_warnings_claim(layout->warnings, OBS_WARN_BLANK_BINARY + field->column))
		ereport(WARNING,
				(errmsg("binary column \"%s\" of \"%s\" holds blanks, which are read as a number",
						field->name, layout->name),
				 errhint("If the field was never set, set blank_binary to 'null'. If the number is "
						 "real, set it to 'value'."),
				 obs_errcontext_record(record->file_name, record->number, record->offset)));
}

void
obs_record_doubt_shift(const ObsLayout *layout, const ObsRecord *record)
{
	int shift = obs_record_shift(layout, record);
	int unshifted = record->length + shift;

	/* A record may go on past its last field, with filler, if record_length says so. */
	if (layout->framing.format == OBS_FIXED || layout->framing.format == OBS_COMPUTED ||
		shift <= 0 || unshifted <= layout->end || unshifted == layout->framing.record_length ||
		!obs_warnings_claim(layout->warnings, OBS_WARN_LONGER_THAN_COUNT))
		return;
	ereport(
		WARNING,
		(errmsg("a record of \"%s\" is longer than its count says, so the fields after its array "
				"may be wrong",
				layout->name),
		 errhint(
			 "If those fields stay where they are when an array is not full, set odo 'fixed'. If "
			 "the record only ends in filler, set record_length to its length with every array "
			 "full."),
		 obs_errcontext_record(record->file_name, record->number, record->offset)));
}

/* Reads a single field, or the element of an array that the record names. */
static ObsStatus
read_element(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, int offset,
			 Datum *datum, bool *isnull)
{
	ObsFieldBytes found;
	ObsStatus status =
		obs_record_bytes(layout, record, field, offset, layout->short_records_null, &found);

	*datum = (Datum) 0;
	*isnull = true;
	if (status != OBS_OK || found.bytes == NULL)
		return status;

	status = obs_field_decode(found.field, found.bytes, datum, isnull);
	if (field->blank_binary == OBS_BLANK_BINARY_WARN && !*isnull)
		doubt_blank_binary(layout, record, field, found.bytes);
	return status;
}

/*
 * Elements that a short row lacks are NULL, since all rows of a PostgreSQL array are equally long.
 */
static ObsStatus
read_array(const ObsLayout *layout, ObsRecord record, const ObsField *field, ObsPlace *place,
		   Datum *datum, ObsProblem *problem)
{
	int lower_bounds[MAXDIM] = {1, 1, 1, 1, 1, 1};
	const ObsType *type = &field->type;
	Datum *elements = palloc(place->nelements * sizeof(Datum));
	bool *nulls = palloc(place->nelements * sizeof(bool));

	StaticAssertStmt(MAXDIM == 6, "every dimension has a lower bound");
	for (int i = 0; i < place->nelements; i++)
	{
		int offset;

		CHECK_FOR_INTERRUPTS();
		obs_record_choose_element(&record, field, place, i);

		ObsStatus status = obs_record_offset(&record, field, &offset);

		if (status == OBS_OK)
			status = read_element(layout, &record, field, offset, &elements[i], &nulls[i]);
		if (status == OBS_OK)
			status = obs_type_check(type, elements[i], nulls[i]);
		if (status != OBS_OK)
		{
			point_at(&record, offset, field->length, problem);
			return status;
		}
	}
	*datum = PointerGetDatum(construct_md_array(elements, nulls, field->ndims, place->shape,
												lower_bounds, type->declared, type->length,
												type->by_value, type->align));
	return OBS_OK;
}

static ObsStatus
read_stored(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, Datum *datum,
			bool *isnull, ObsProblem *problem)
{
	ObsPlace place;
	ObsStatus status = obs_record_locate(layout, record, field, &place);

	*isnull = true;
	if (status != OBS_OK || place.offset == OBS_ABSENT)
		return status;

	point_at(record, place.offset, place.size, problem);
	if (field->lacks_date_format)
		return OBS_NO_DATE_FORMAT;
	if (obs_field_can_move(field) && !field->parent_rule)
		obs_record_doubt_shift(layout, record);
	if (field->array == NULL)
		return read_element(layout, record, field, place.offset, datum, isnull);

	*isnull = place.nelements > 0 && place.offset >= record->length && layout->short_records_null &&
			  field->origin == OBS_FROM_RECORD;
	return *isnull ? OBS_OK : read_array(layout, *record, field, &place, datum, problem);
}

static Datum
omitted_columns(const ObsLayout *layout, const ObsRecord *record)
{
	Datum *names = palloc(layout->nfields * sizeof(Datum));
	int count = 0;

	for (int i = 0; i < layout->nfields; i++)
		if (obs_record_omits(layout, record, &layout->fields[i]))
			names[count++] = CStringGetTextDatum(layout->fields[i].name);
	return PointerGetDatum(construct_array(names, count, TEXTOID, -1, false, TYPALIGN_INT));
}

static ObsStatus
from_int64(const ObsField *field, int64 number, Datum *datum)
{
	ObsDecimal value;

	obs_decimal_from_int64(&value, number);
	return obs_type_from_decimal(&field->type, &value, datum);
}

static ObsStatus
from_string(const ObsField *field, const char *text, Datum *datum)
{
	return obs_type_from_text(&field->type, text, (int) strlen(text), datum);
}

static ObsStatus
read_indicators(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				Datum *datum)
{
	char *text;
	int length;
	ObsStatus status =
		obs_charset_to_server(obs_charset_get(obs_header_ccsid(&layout->options), false, false),
							  record->data + layout->geometry.nvi_offset, record->entry.indicators,
							  field->options.replace_invalid_text, &text, &length);

	return status != OBS_OK ? status : from_string(field, text, datum);
}

static ObsStatus
read_source(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, Datum *datum,
			bool *isnull)
{
	switch (field->origin)
	{
		case OBS_FROM_RECORD_NUMBER:
		case OBS_FROM_RECORD_OFFSET:
			*isnull = record->number == 0;
			return from_int64(
				field, field->origin == OBS_FROM_RECORD_NUMBER ? record->number : record->offset,
				datum);
		case OBS_FROM_ELEMENT_NUMBER:
			return from_int64(field, record->element[field->level] + 1, datum);
		case OBS_FROM_FILE_NAME:
			*isnull = record->file_name == NULL;
			if (!*isnull &&
				!pg_verifymbstr(record->file_name, (int) strlen(record->file_name), true))
				return OBS_BAD_CHARACTER;
			return *isnull ? OBS_OK : from_string(field, record->file_name, datum);
		case OBS_FROM_JONVI:
			return read_indicators(layout, record, field, datum);
		case OBS_FROM_ENTRY_DESCRIPTION:
			return from_string(field, obs_journal_entry_description(&record->entry), datum);
		case OBS_FROM_RECORD_BYTES:
			*datum = obs_bytea_datum(record->data, record->length);
			return OBS_OK;
		case OBS_FROM_JOESD:
			*datum = obs_bytea_datum(record->data + layout->geometry.esd_offset,
									 record->entry.data_kept);
			return OBS_OK;
		case OBS_FROM_OMITTED_COLUMNS:
			*isnull = !record->entry.has_image;
			*datum = omitted_columns(layout, record);
			return OBS_OK;
		default:
			*datum = field->constant;
			return OBS_OK;
	}
}

static ObsStatus
check_column(const ObsField *field, Datum datum, bool isnull)
{
	if (isnull && field->not_null)
		return OBS_NULL_REFUSED;
	return obs_type_check(field->array ? field->array : &field->type, datum, isnull);
}

bool
obs_field_refuses_null(const ObsField *field)
{
	return check_column(field, (Datum) 0, true) != OBS_OK;
}

bool
obs_record_field(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				 Datum *datum, bool *isnull, ObsProblem *problem)
{
	CHECK_FOR_INTERRUPTS();
	*problem = (ObsProblem){OBS_OK, field, -1, 0};
	*datum = (Datum) 0;
	*isnull = false;
	if ((record = obs_record_holder(record, field)) == NULL)
	{
		problem->status = OBS_NO_PARENT;
		return false;
	}

	problem->status = obs_field_is_stored(field)
						  ? read_stored(layout, record, field, datum, isnull, problem)
						  : read_source(layout, record, field, datum, isnull);
	if (problem->status == OBS_OK)
		problem->status = check_column(field, *datum, *isnull);
	return problem->status == OBS_OK;
}

void
obs_record_decode(const ObsLayout *layout, const ObsRecord *record, Datum *values, bool *isnull)
{
	ObsProblem problem;

	if (!obs_record_check(layout, record, true, &problem))
		obs_problem_report(ERROR, layout, record, &problem);
	for (int i = 0; i < layout->ncolumns; i++)
	{
		values[i] = (Datum) 0;
		isnull[i] = true;
	}
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];

		if (!obs_record_field(layout, record, field, &values[field->column], &isnull[field->column],
							  &problem))
			obs_problem_report(ERROR, layout, record, &problem);
	}
}
