/*
 * locate.c
 *		Where a stored field lies in one record, if it is there at all.
 */
#include "postgres.h"

#include "core/codec/decimal.h"
#include "pg/datum/decode.h"
#include "pg/record/image.h"
#include "pg/record/locate.h"

/* What a condition has found out about some bytes, as bits of ObsConditionMemo.outcomes */
#define KNOWN 1
#define EQUAL 2
#define GARBAGE 4

static uint8
decide_condition(const ObsCondition *condition, const ObsFieldBytes *found)
{
	Datum value;
	bool isnull;

	if (obs_field_equals(found->field, found->bytes, &condition->values))
		return KNOWN | EQUAL;
	if (found->field->type.class == OBS_TYPE_OTHER)
		return KNOWN;

	ObsStatus status = obs_field_decode(found->field, found->bytes, &value, &isnull);

	return status == OBS_OK || obs_status_blames_column(status) ? KNOWN : KNOWN | GARBAGE;
}

static uint8
condition_outcome(const ObsCondition *condition, const ObsFieldBytes *found)
{
	ObsConditionMemo *memo = condition->memo;
	uint64 key = 0;

	if (found->bytes == NULL)
		return KNOWN;
	if (memo == NULL)
		return decide_condition(condition, found);

	for (int i = 0; i < found->field->length; i++)
		key = key << 8 | found->bytes[i];

	int entry = (int) (key * UINT64CONST(0x9E3779B97F4A7C15) >> 32) & (OBS_MEMO_SIZE - 1);

	if (memo->outcomes[entry] == 0 || memo->bytes[entry] != key)
	{
		memo->outcomes[entry] = decide_condition(condition, found);
		memo->bytes[entry] = key;
	}
	return memo->outcomes[entry];
}

bool
obs_condition_equals(const ObsCondition *condition, const ObsFieldBytes *found)
{
	return condition_outcome(condition, found) & EQUAL;
}

/* If the column that only_if looks at is garbage, a NULL here would be a guess. */
static ObsStatus
test_only_if(const ObsLayout *layout, const ObsRecord *record, const ObsCondition *condition,
			 bool *present)
{
	ObsFieldBytes found;

	if (obs_record_find(layout, record, condition->field, &found) != OBS_OK)
		return OBS_BAD_SELECTOR;

	uint8 outcome = condition_outcome(condition, &found);

	*present = ((outcome & EQUAL) != 0) != condition->negated;
	return outcome & GARBAGE ? OBS_BAD_SELECTOR : OBS_OK;
}

static ObsStatus
test_indicator(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
			   bool *present)
{
	uint8 indicator = obs_null_indicator(layout, record->data, &record->entry, field);

	*present = record->entry.has_image && indicator == OBS_INDICATOR_VALUE;
	if (*present || !record->entry.has_image || indicator == OBS_INDICATOR_NULL ||
		indicator == OBS_INDICATOR_OMITTED)
		return OBS_OK;
	return field->field_number > record->entry.indicators ? OBS_PAST_INDICATORS : OBS_BAD_INDICATOR;
}

ObsStatus
obs_record_has_field(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
					 bool *present)
{
	bool selector_omitted =
		field->only_if && obs_record_omits(layout, record, field->only_if->field);
	ObsStatus status = OBS_OK;

	Assert(obs_field_is_stored(field));
	*present = !(field->binary_in_code_b && record->entry.code == 'B');
	if (field->only_if && !selector_omitted)
		status = test_only_if(layout, record, field->only_if, present);
	if (status == OBS_OK && *present && field->origin == OBS_FROM_IMAGE)
		status = test_indicator(layout, record, field, present);
	return status == OBS_OK && *present && selector_omitted ? OBS_SELECTOR_OMITTED : status;
}

/*
 * Goes down the tree through the outer "depth" dimensions of the element that the record names.
 * Sets *placed to the instances of the repeats within that element, and *shift to the element's
 * own. Returns the count that leaves the element out, or that is not known; else PG_INT32_MAX.
 */
static inline int
descend(const ObsRecord *record, const ObsField *field, int depth, const ObsPlaced **placed,
		int *shift)
{
	*placed = record->placed;
	*shift = 0;
	for (int d = 0; d < depth && field->dims[d].repeat != NULL; d++)
	{
		const ObsRepeat *repeat = field->dims[d].repeat;
		const ObsPlaced *instance = &(*placed)[repeat->index];

		*shift = instance->shift_before;
		if (*shift == OBS_UNKNOWN)
			return OBS_UNKNOWN;
		if (record->element[d] >= instance->count)
			return instance->count;
		if (repeat->children != NIL)
		{
			*placed = instance->inner + record->element[d] * list_length(repeat->children);
			*shift = (*placed)->shift_before;
		}
	}
	return PG_INT32_MAX;
}

ObsStatus
obs_record_offset(const ObsRecord *record, const ObsField *field, int *offset)
{
	const ObsPlaced *placed;
	int declared = field->offset;
	int shift;
	int count = descend(record, field, field->ndims, &placed, &shift);

	*offset = OBS_ABSENT;
	if (count != PG_INT32_MAX)
		return count == OBS_UNKNOWN ? OBS_BAD_COUNT : OBS_OK;
	if (field->repeats_before > 0)
		shift = placed[field->repeats_before - 1].shift_after;
	for (int d = 0; d < field->ndims; d++)
		declared += record->element[d] * field->dims[d].stride;
	if (shift == OBS_UNKNOWN || shift > declared)
		return OBS_BAD_COUNT;
	*offset = record->unshifted ? declared : declared - shift;
	return OBS_OK;
}

int
obs_record_dimension(const ObsRecord *record, const ObsField *field, int d)
{
	const ObsRepeat *repeat = field->dims[d].repeat;
	const ObsPlaced *placed;
	int shift;

	if (descend(record, field, d, &placed, &shift) == OBS_UNKNOWN)
		return OBS_UNKNOWN;
	if (repeat == NULL)
		return field->dims[d].count;
	return placed[repeat->index].shift_before == OBS_UNKNOWN ? OBS_UNKNOWN
															 : placed[repeat->index].count;
}

/*
 * Widens place->shape for dimension "d" and the later ones, within the element that the record
 * names.
 */
static ObsStatus
measure_shape(ObsRecord *record, const ObsField *field, int d, ObsPlace *place)
{
	int count = obs_record_dimension(record, field, d);

	if (count == OBS_UNKNOWN)
		return OBS_BAD_COUNT;
	place->shape[d] = Max(place->shape[d], count);

	/* Only a dimension that is a node can differ from one element to the next. */
	int to_visit = d + 1 == field->ndims ? 0 : field->dims[d + 1].repeat ? count : Min(count, 1);

	for (record->element[d] = 0; record->element[d] < to_visit; record->element[d]++)
		if (measure_shape(record, field, d + 1, place) != OBS_OK)
			return OBS_BAD_COUNT;
	return OBS_OK;
}

void
obs_record_choose_element(ObsRecord *record, const ObsField *field, const ObsPlace *place,
						  int element)
{
	Assert(element >= 0 && element < place->nelements);
	for (int d = field->ndims - 1; d >= 0; d--)
	{
		record->element[d] = element % place->shape[d];
		element /= place->shape[d];
	}
}

/* The offset of the first element that exists, searching from "element" in steps of 1 or -1. */
static ObsStatus
find_element(ObsRecord *record, const ObsField *field, const ObsPlace *place, int element, int step,
			 int *offset)
{
	ObsStatus status = OBS_OK;

	for (*offset = OBS_ABSENT; status == OBS_OK && *offset == OBS_ABSENT; element += step)
	{
		obs_record_choose_element(record, field, place, element);
		status = obs_record_offset(record, field, offset);
	}
	return status;
}

static ObsStatus
locate_array(ObsRecord record, const ObsField *field, ObsPlace *place)
{
	int last;

	for (int d = 0; d < field->ndims; d++)
		place->shape[d] = OBS_NO_COUNT;

	ObsStatus status = measure_shape(&record, field, 0, place);

	if (status != OBS_OK || place->shape[0] == OBS_NO_COUNT)
		return status;
	for (int d = 0; d < field->ndims; d++)
		place->nelements *= place->shape[d] = Max(place->shape[d], 0);
	if (place->nelements == 0)
	{
		place->offset =
			Max(field->offset - record.placed[field->dims[0].repeat->index].shift_before, 0);
		return OBS_OK;
	}

	status = find_element(&record, field, place, place->nelements - 1, -1, &last);
	if (status == OBS_OK)
		status = find_element(&record, field, place, 0, 1, &place->offset);
	place->size = last + field->length - place->offset;
	return status;
}

ObsStatus
obs_record_locate(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				  ObsPlace *place)
{
	bool present;
	ObsStatus status = obs_record_has_field(layout, record, field, &present);

	place->offset = OBS_ABSENT;
	place->size = 0;
	place->nelements = 1;
	if (status != OBS_OK || !present)
		return status;
	if (field->array)
		return locate_array(*record, field, place);
	place->size = field->length;
	return obs_record_offset(record, field, &place->offset);
}

/* A text field of which the record has only "held" bytes, filled up with what pads it. */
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

/* Applies length_from to a field that has been found at "offset". */
static ObsStatus
cut_to_length(const ObsLayout *layout, const ObsRecord *record, int offset, ObsFieldBytes *found)
{
	const ObsField *field = found->field;
	int unit = obs_field_length_unit(field);
	bool absent;

	/* A field that was never set has a length that was never set. */
	if (obs_field_equals(field, found->bytes, &field->nulls))
		return OBS_OK;

	int count = obs_record_count(layout, record, field->length_from, field->length / unit, &absent);

	if (count == OBS_UNKNOWN)
		return OBS_BAD_LENGTH_FROM;
	if (count == OBS_NO_COUNT)
		found->bytes = NULL;
	else if (offset + count * unit > record->length && layout->framing.format != OBS_LINES)
		return OBS_FIELD_CUT;
	else
		found->field = obs_field_cut(field, count * unit, &found->cut);
	return OBS_OK;
}

/* The bytes after such a field's length are another field's, so it is always read from a copy. */
static ObsStatus
copy_unpadded(const ObsLayout *layout, const ObsRecord *record, int offset, ObsFieldBytes *found)
{
	const ObsField *field = found->field;
	int unit = obs_field_length_unit(field);
	bool absent;
	int count = obs_record_count(layout, record, field->length_from, field->length / unit, &absent);

	if (count < 0)
		return count == OBS_UNKNOWN ? OBS_BAD_LENGTH_FROM : OBS_OK;
	if (offset + count * unit > record->length)
		return OBS_FIELD_CUT;

	uint8 *padded = palloc(field->length);

	/* The copy is padded so that it equals a filling such as blanks only if the used bytes do. */
	memset(padded, count > 0 ? record->data[offset] : 0x01, field->length);
	found->bytes = memcpy(padded, record->data + offset, count * unit);
	found->field = obs_field_cut(field, count * unit, &found->cut);
	return OBS_OK;
}

ObsStatus
obs_record_bytes(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				 int offset, bool lenient, ObsFieldBytes *found)
{
	ObsStatus status = OBS_OK;

	found->field = field;
	found->bytes = NULL;
	if (offset == OBS_ABSENT)
		return OBS_OK;
	if (field->unpadded)
		return copy_unpadded(layout, record, offset, found);
	if (field->origin == OBS_FROM_IMAGE &&
		offset + field->length > layout->geometry.esd_offset + record->entry.data_kept)
		return OBS_PAST_IMAGE;

	if (offset + field->length <= record->length)
		found->bytes = record->data + offset;
	else if (!lenient)
		return OBS_FIELD_CUT;
	else if (offset < record->length)
		status = pad_cut_text(field, record->data + offset, record->length - offset, &found->bytes);

	if (status == OBS_OK && found->bytes && field->length_from)
		return cut_to_length(layout, record, offset, found);
	return status;
}

ObsStatus
obs_record_find(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
				ObsFieldBytes *found)
{
	int offset = OBS_ABSENT;
	bool present;

	found->field = field;
	found->bytes = NULL;

	/* This is the usual case, and it comes up for every record of a file with several types. */
	if (field->origin == OBS_FROM_RECORD && field->ndims == 0 && !field->only_if &&
		field->repeats_before == 0 && field->end <= record->length && !field->length_from)
	{
		found->bytes = record->data + field->offset;
		return OBS_OK;
	}

	ObsStatus status = obs_record_has_field(layout, record, field, &present);

	if (status == OBS_OK && present)
		status = obs_record_offset(record, field, &offset);
	if (status != OBS_OK)
		return status;

	/* A text field past the end reads as blanks here, so that a trimmed line matches "blanks". */
	if (offset >= record->length && field->origin == OBS_FROM_RECORD && !field->unpadded &&
		field->syntax->extent == OBS_EXTENT_BLANK_PADDED)
		return pad_cut_text(field, record->data, 0, &found->bytes);
	return obs_record_bytes(layout, record, field, offset, true, found);
}

int
obs_record_count(const ObsLayout *layout, const ObsRecord *record, const ObsField *counter,
				 int most, bool *absent)
{
	ObsFieldBytes found;
	ObsDecimal number;
	bool isnull = true;
	int64 count;

	*absent = false;
	if (obs_record_omits(layout, record, counter) ||
		obs_record_find(layout, record, counter, &found) != OBS_OK ||
		(found.bytes &&
		 obs_field_decode_number(found.field, found.bytes, &number, &isnull) != OBS_OK))
		return OBS_UNKNOWN;

	*absent = found.bytes == NULL && !obs_record_marks(layout, record, counter, OBS_INDICATOR_NULL);
	if (isnull)
		return OBS_NO_COUNT;
	return obs_decimal_to_int64(&number, 0, &count) == OBS_OK && count >= 0 && count <= most
			   ? (int) count
			   : OBS_UNKNOWN;
}
