/*
 * locate.c
 *		Where a stored field lies in one record, if it is there at all.
 */
#include "postgres.h"

#include "pg/datum/decode.h"
#include "pg/record/locate.h"
#include "pg/record/problem.h"

#define UNKNOWN (-1)
#define NO_COUNT (-2)

typedef struct ObsGroupState
{
	int count; /* or UNKNOWN, or NO_COUNT if it is NULL */
	int shift; /* how far this group and those before it move later fields; or UNKNOWN */
} ObsGroupState;

/* A cut text field, filled up with what pads it. */
static ObsStatus
pad_cut_text(const ObsField *field, const uint8 *start, int held, const uint8 **bytes)
{
	const ObsSyntax *syntax = field->syntax;
	uint8 *padded = palloc0(field->length);
	const uint8 *content;
	int length;

	if (syntax->family != OBS_FAMILY_TEXT || held % field->charset->unit != 0)
		return OBS_FIELD_CUT;
	memcpy(padded, start, held);
	for (int i = held; i < field->length && syntax->extent == OBS_EXTENT_BLANK_PADDED; i++)
		padded[i] = field->charset->blank[i % 2];
	*bytes = padded;

	/* Counted text has lost nothing if the cut came after what it counts. */
	if (obs_syntax_prefix(syntax) > 0 &&
		(obs_field_content(field, padded, &content, &length) != OBS_OK ||
		 obs_syntax_prefix(syntax) + length > held))
		return OBS_FIELD_CUT;
	return OBS_OK;
}

ObsStatus
obs_record_bytes(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				 int offset, bool lenient, const uint8 **bytes)
{
	*bytes = NULL;
	if (field->origin == OBS_FROM_IMAGE &&
		offset + field->length > layout->geometry.esd_offset + record->entry.data_kept)
		return OBS_PAST_IMAGE;
	if (offset + field->length <= record->length)
	{
		*bytes = record->data + offset;
		return OBS_OK;
	}
	if (!lenient)
		return OBS_FIELD_CUT;
	if (offset >= record->length)
		return OBS_OK;
	return pad_cut_text(field, record->data + offset, record->length - offset, bytes);
}

int
obs_element_offset(const ObsArray *array, int element)
{
	int offset = 0;

	for (int d = array->ndims - 1; d > 0; element /= array->counts[d--])
		offset += element % array->counts[d] * array->strides[d];
	return offset + element * array->strides[0];
}

ObsStatus
obs_record_cut(const ObsLayout *layout, const ObsRecord *record, int element,
			   const ObsField **field, ObsField *cut)
{
	const ObsField *counter = (*field)->length_from;
	int unit = obs_field_length_unit(*field);
	const uint8 *bytes = NULL;
	ObsDecimal number;
	bool isnull = true;
	int64 length;
	int offset;
	int count;

	if (obs_record_omits(layout, record, counter) ||
		obs_record_locate(layout, record, counter, &offset, &count) != OBS_OK)
		return OBS_BAD_LENGTH_FROM;
	if (offset >= 0 && counter->array)
		offset += obs_element_offset(counter->array, element);
	if ((offset >= 0 &&
		 obs_record_bytes(layout, record, counter, offset, false, &bytes) != OBS_OK) ||
		(bytes && obs_field_decode_number(counter, bytes, &number, &isnull) != OBS_OK))
		return OBS_BAD_LENGTH_FROM;

	if (isnull)
		*field = NULL;
	else if (obs_decimal_to_int64(&number, 0, &length) == OBS_OK && length >= 0 &&
			 length <= (*field)->length / unit)
		*field = obs_field_cut(*field, (int) length * unit, cut);
	else
		return OBS_BAD_LENGTH_FROM;
	return OBS_OK;
}

/* The bytes of a field that something else depends on; NULL if it is not there. */
static ObsStatus
find_bytes(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
		   const uint8 **bytes)
{
	int offset;
	int count;
	ObsStatus status = obs_record_locate(layout, record, field, &offset, &count);

	*bytes = NULL;
	if (status != OBS_OK || offset < 0)
		return status;

	/* A text field past the end reads as blanks here, so that a trimmed line matches "blanks". */
	if (offset >= record->length && field->origin == OBS_FROM_RECORD &&
		field->syntax->extent == OBS_EXTENT_BLANK_PADDED)
		return pad_cut_text(field, record->data, 0, bytes);
	return obs_record_bytes(layout, record, field, offset, true, bytes);
}

/* The same for a field that match looks at. One that is cut short or garbage equals no value. */
static ObsStatus
find_matched_bytes(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				   const uint8 **bytes)
{
	ObsStatus status = find_bytes(layout, record, field, bytes);

	if (field->origin == OBS_FROM_IMAGE &&
		obs_image_status(layout, &record->entry) == OBS_IMAGE_MINIMIZED)
		return OBS_IMAGE_MINIMIZED;
	if (obs_record_omits(layout, record, field))
		return OBS_MATCH_OMITTED;
	return status == OBS_FIELD_CUT || status == OBS_BAD_SELECTOR ? OBS_OK : status;
}

ObsStatus
obs_record_can_match(const ObsLayout *layout, const ObsRecord *record, const ObsField *field)
{
	const uint8 *bytes;

	ObsField cut;

	if (field->origin != OBS_FROM_IMAGE && field->groups_before == 0 && !field->length_from)
		return OBS_OK;

	ObsStatus status = find_matched_bytes(layout, record, field, &bytes);

	if (status == OBS_OK && bytes != NULL && field->length_from)
		return obs_record_cut(layout, record, 0, &field, &cut);
	return status;
}

bool
obs_record_matches(const ObsLayout *layout, const ObsRecord *record, const ObsCondition *match)
{
	const uint8 *bytes;

	const ObsField *field = match->field;
	ObsField cut;

	if (find_matched_bytes(layout, record, field, &bytes) != OBS_OK ||
		(bytes && field->length_from && obs_record_cut(layout, record, 0, &field, &cut) != OBS_OK))
		return true;
	return (bytes && field && obs_field_equals(field, bytes, &match->values)) != match->negated;
}

/* If the column that only_if looks at is garbage, a NULL here would be a guess. */
static ObsStatus
test_only_if(const ObsLayout *layout, const ObsRecord *record, const ObsCondition *condition,
			 bool *present)
{
	const uint8 *bytes;
	Datum value;
	bool isnull;

	const ObsField *field = condition->field;
	ObsField cut;

	if (find_bytes(layout, record, field, &bytes) != OBS_OK ||
		(bytes && field->length_from && obs_record_cut(layout, record, 0, &field, &cut) != OBS_OK))
		return OBS_BAD_SELECTOR;
	*present = bytes && field && obs_field_equals(field, bytes, &condition->values);
	if (*present || !bytes || !field || field->type.class == OBS_TYPE_OTHER)
		return OBS_OK;

	ObsStatus status = obs_field_decode(field, bytes, &value, &isnull);

	return status == OBS_OK || status >= OBS_UNTRANSLATABLE ? OBS_OK : OBS_BAD_SELECTOR;
}

static ObsStatus
test_image(const ObsLayout *layout, const ObsRecord *record, const ObsField *field, bool *present)
{
	uint8 indicator = obs_null_indicator(layout, record->data, &record->entry, field);

	*present = record->entry.has_image && indicator == OBS_INDICATOR_VALUE;
	if (*present || !record->entry.has_image || indicator == OBS_INDICATOR_NULL ||
		indicator == OBS_INDICATOR_OMITTED)
		return OBS_OK;
	return field->field_number > record->entry.indicators ? OBS_PAST_INDICATORS : OBS_BAD_INDICATOR;
}

ObsStatus
obs_record_locate(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				  int *offset, int *count)
{
	bool present = !(field->binary_in_code_b && record->entry.code == 'B');
	ObsStatus status = OBS_OK;

	*offset = -1;
	*count = field->array ? field->array->counts[0] : 1;
	bool selector_omitted =
		field->only_if && obs_record_omits(layout, record, field->only_if->field);

	if (field->only_if && !selector_omitted)
		status = test_only_if(layout, record, field->only_if, &present);
	if (status == OBS_OK && present && field->origin == OBS_FROM_IMAGE)
		status = test_image(layout, record, field, &present);
	if (status == OBS_OK && present && selector_omitted)
		return OBS_SELECTOR_OMITTED;
	if (status != OBS_OK || !present)
		return status;

	int shift = field->groups_before > 0 ? record->groups[field->groups_before - 1].shift : 0;

	if (field->array && field->array->group >= 0)
		*count = record->groups[field->array->group].count;
	if (shift == UNKNOWN || shift > field->offset || *count == UNKNOWN)
		return OBS_BAD_COUNT;
	if (*count != NO_COUNT)
		*offset = field->offset - shift;
	return OBS_OK;
}

/* Sets the count, and gives the bytes that the group leaves out, or UNKNOWN. */
static int
count_group(const ObsLayout *layout, const ObsRecord *record, const ObsGroup *group, int *count)
{
	const uint8 *bytes;
	ObsDecimal number;
	bool isnull = true;
	bool marked_null = obs_record_marks(layout, record, group->counter, OBS_INDICATOR_NULL);
	int64 whole;

	if (obs_record_omits(layout, record, group->counter) ||
		find_bytes(layout, record, group->counter, &bytes) != OBS_OK ||
		(bytes && obs_field_decode_number(group->counter, bytes, &number, &isnull) != OBS_OK))
		return UNKNOWN;
	if (isnull)
	{
		/* A group in another branch of a REDEFINES moves nothing. One with a NULL count may. */
		*count = NO_COUNT;
		return bytes == NULL && !marked_null ? 0 : UNKNOWN;
	}
	if (obs_decimal_to_int64(&number, 0, &whole) != OBS_OK || whole < 0 || whole > group->max_count)
		return UNKNOWN;
	*count = (int) whole;
	return (group->max_count - *count) * group->stride;
}

void
obs_record_count_groups(const ObsLayout *layout, ObsRecord *record)
{
	int shift = 0;

	record->groups = NULL;
	if (layout->ngroups == 0)
		return;
	record->groups = palloc(layout->ngroups * sizeof(ObsGroupState));
	for (int i = 0; i < layout->ngroups; i++)
		record->groups[i] = (ObsGroupState){UNKNOWN, UNKNOWN};

	for (int i = 0; i < layout->ngroups; i++)
	{
		int left_out = count_group(layout, record, &layout->groups[i], &record->groups[i].count);

		if (shift == UNKNOWN || left_out == UNKNOWN || shift + left_out > OBS_MAX_RECORD_LENGTH)
			shift = UNKNOWN;
		else
			shift += left_out;
		record->groups[i].shift = shift;
	}
}

void
obs_record_doubt_shift(const ObsLayout *layout, const ObsRecord *record)
{
	int shift = record->groups[layout->ngroups - 1].shift;
	int unshifted = record->length + shift;

	/* A record may go on past its last field, with filler, if record_length says so. */
	if (layout->framing.format == OBS_FIXED || shift <= 0 || unshifted <= layout->end ||
		unshifted == layout->framing.record_length ||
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

bool
obs_record_holds_fields(const ObsLayout *layout, const ObsRecord *record)
{
	if (record->length < layout->needed_end)
		return false;
	for (int i = 0; i < layout->nfields && record->length < layout->end; i++)
	{
		const ObsField *field = &layout->fields[i];
		int offset;
		int count;

		if (field->end > record->length &&
			obs_record_locate(layout, record, field, &offset, &count) == OBS_OK && offset >= 0 &&
			count > 0 && offset + obs_field_size(field, count) > record->length)
			return false;
	}
	return true;
}
