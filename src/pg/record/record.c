/*
 * record.c
 *		One record as a row of a layout: whether it is one, and what its columns hold.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "pg/datum/decode.h"
#include "pg/layout/source.h"
#include "pg/record/locate.h"
#include "pg/record/problem.h"
#include "pg/value/charset.h"

#define MINIMIZED_FIELDS 2

bool
obs_record_prepare(const ObsLayout *layout, ObsRecord *record)
{
	if (obs_layout_is_journal(layout) &&
		!obs_journal_entry_read(&layout->geometry, record->data, record->length, &record->entry))
		return false;
	obs_record_count_groups(layout, record);
	return true;
}

bool
obs_record_names_object(const ObsLayout *layout, const uint8 *data)
{
	static const uint8 blanks[10] = {0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40};
	static const uint8 zeros[10] = {0};

	for (int i = 0; i < layout->nname_filters; i++)
	{
		const ObsNameFilter *filter = &layout->name_filters[i];
		const uint8 *name = data + filter->offset;

		if (memcmp(name, filter->name, sizeof(filter->name)) != 0 &&
			memcmp(name, blanks, sizeof(blanks)) != 0 && memcmp(name, zeros, sizeof(zeros)) != 0)
			return false;
	}
	return true;
}

bool
obs_record_names_any_object(const ObsLayout *layout, const uint8 *data)
{
	/* A name is left-justified, so a blank or a zero in its first place means that there is none.
	 */
	return layout->nname_filters == 0 || (data[layout->name_filters[0].offset] & ~0x40) != 0;
}

bool
obs_record_selected(const ObsLayout *layout, const ObsRecord *record)
{
	ListCell *cell;

	if (!obs_record_names_object(layout, record->data))
		return false;
	foreach(cell, layout->matches)
		if (!obs_record_matches(layout, record, lfirst(cell)))
			return false;
	return true;
}

ObsStatus
obs_image_status(const ObsLayout *layout, const ObsJournalEntry *entry)
{
	if (!entry->has_image || layout->image_length == 0)
		return OBS_OK;

	/* Only the indicators can say which fields *FLDBDY left out. */
	if (entry->minimized != 0 && (entry->minimized != MINIMIZED_FIELDS || entry->indicators == 0))
		return OBS_IMAGE_MINIMIZED;
	if (entry->data_length >= 0 ? entry->data_length != layout->image_length
								: entry->data_least > layout->image_length)
		return OBS_IMAGE_LENGTH;
	return OBS_OK;
}

static ObsStatus
length_status(const ObsLayout *layout, const ObsRecord *record)
{
	const ObsFraming *framing = &layout->framing;

	if (record->length > framing->record_length)
		return OBS_RECORD_LONG;
	if (layout->short_records_null)
		return OBS_OK;
	if (framing->format == OBS_FIXED && record->length < framing->record_length)
		return OBS_RECORD_SHORT;
	return obs_record_holds_fields(layout, record) ? OBS_OK : OBS_RECORD_SHORT;
}

bool
obs_record_check(const ObsLayout *layout, const ObsRecord *record, bool need_image,
				 ObsProblem *problem)
{
	ListCell *cell;

	foreach(cell, layout->matches)
	{
		const ObsField *field = ((ObsCondition *) lfirst(cell))->field;

		*problem = (ObsProblem){obs_record_can_match(layout, record, field), field, -1, 0};
		if (problem->status != OBS_OK)
			return false;
	}
	*problem = (ObsProblem){OBS_OK, NULL, 0, record->length};
	if (!obs_layout_is_journal(layout))
		problem->status = length_status(layout, record);
	else if (need_image)
		problem->status = obs_image_status(layout, &record->entry);
	return problem->status == OBS_OK;
}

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

/* "element" counts an array's elements from 0, and "offset" is that of this one. */
static ObsStatus
read_element(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, int element,
			 int offset, Datum *datum, bool *isnull)
{
	const uint8 *bytes;
	ObsField cut;
	ObsStatus status =
		obs_record_bytes(layout, record, field, offset, layout->short_records_null, &bytes);

	*datum = (Datum) 0;
	*isnull = true;
	if (status != OBS_OK || bytes == NULL)
		return status;
	if (field->length_from)
	{
		/* A field that was never set has a length that was never set. */
		if (obs_field_equals(field, bytes, &field->nulls))
			return OBS_OK;
		status = obs_record_cut(layout, record, element, &field, &cut);
		if (status != OBS_OK || field == NULL)
			return status;
		if (offset + field->used > record->length && layout->framing.format != OBS_LINES)
			return OBS_FIELD_CUT;
	}

	status = obs_field_decode(field, bytes, datum, isnull);
	if (field->blank_binary == OBS_BLANK_BINARY_WARN && !*isnull)
		doubt_blank_binary(layout, record, field, bytes);
	return status;
}

static ObsStatus
read_array(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, int count,
		   Datum *datum, ObsProblem *problem)
{
	const ObsArray *array = field->array;
	const ObsType *type = &field->type;
	int start = problem->offset;
	int counts[MAXDIM] = {0};
	int lower_bounds[MAXDIM];
	int total = 1;

	for (int d = 0; d < array->ndims; d++)
	{
		counts[d] = d == 0 ? count : array->counts[d];
		lower_bounds[d] = 1;
		total *= counts[d];
	}

	Datum *elements = palloc(total * sizeof(Datum));
	bool *nulls = palloc(total * sizeof(bool));

	for (int i = 0; i < total; i++)
	{
		int offset = start + obs_element_offset(array, i);

		CHECK_FOR_INTERRUPTS();

		ObsStatus status = read_element(layout, record, field, i, offset, &elements[i], &nulls[i]);

		if (status == OBS_OK)
			status = obs_type_check(type, elements[i], nulls[i]);
		if (status != OBS_OK)
		{
			point_at(record, offset, field->length, problem);
			return status;
		}
	}
	*datum = PointerGetDatum(construct_md_array(elements, nulls, array->ndims, counts, lower_bounds,
												type->declared, type->length, type->by_value,
												type->align));
	return OBS_OK;
}

static ObsStatus
read_stored(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, Datum *datum,
			bool *isnull, ObsProblem *problem)
{
	int offset;
	int count;
	ObsStatus status = obs_record_locate(layout, record, field, &offset, &count);

	*isnull = true;
	if (status != OBS_OK || offset < 0)
		return status;
	point_at(record, offset, obs_field_size(field, count), problem);
	if (field->lacks_date_format)
		return OBS_NO_DATE_FORMAT;
	if (field->groups_before > 0)
		obs_record_doubt_shift(layout, record);
	if (field->array == NULL)
		return read_element(layout, record, field, 0, offset, datum, isnull);

	*isnull = count > 0 && offset >= record->length && layout->short_records_null &&
			  field->origin == OBS_FROM_RECORD;
	return *isnull ? OBS_OK : read_array(layout, record, field, count, datum, problem);
}

bool
obs_record_omits(const ObsLayout *layout, const ObsRecord *record, const ObsField *field)
{
	return obs_record_marks(layout, record, field, OBS_INDICATOR_OMITTED);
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
	return obs_type_check(field->array ? &field->array->type : &field->type, datum, isnull);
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
