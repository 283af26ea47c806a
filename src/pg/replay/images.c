/*
 * images.c
 *		Whether an update changed a field, judged from the bytes of its two images.
 *
 * Decoded values would hide some changes: two null-equivalents both read as NULL, and a timestamp
 * loses the digits past the sixth. So bytes are compared, but not those that mean nothing and can
 * hold junk: a field whose null indicator is set, the unused part of a field of varying length, and
 * the elements past an array's count.
 */
#include "postgres.h"

#include "pg/datum/decode.h"
#include "pg/record/locate.h"
#include "pg/replay/images.h"

/* A field in one image */
typedef struct Place
{
	const ObsRecord *record;
	const uint8 *bytes; /* NULL if its null indicator, only_if or a NULL count says it has none */
	int count;			/* of an array's outermost dimension */
} Place;

static Place
find_place(const ObsLayout *layout, const ObsField *field, const ObsRecord *record)
{
	Place place = {record};
	int offset;

	if (obs_record_locate(layout, record, field, &offset, &place.count) == OBS_OK && offset >= 0 &&
		offset + obs_field_size(field, place.count) <= record->length)
		place.bytes = record->data + offset;
	return place;
}

/*
 * How many bytes of a scalar field, or of one element, mean something. A length that is not valid
 * belongs to a null-equivalent, which fills the field. -1 if length_from names a NULL.
 */
static int
used_length(const ObsLayout *layout, const ObsField *field, const Place *place, int element,
			int offset)
{
	int prefix = obs_syntax_prefix(field->syntax);
	const ObsField *counted = field;
	ObsField cut;
	const uint8 *content;
	int length;

	if (field->length_from && !obs_field_equals(field, place->bytes + offset, &field->nulls) &&
		obs_record_cut(layout, place->record, element, &counted, &cut) == OBS_OK)
		return counted ? counted->used : -1;
	if (prefix > 0 && obs_field_content(field, place->bytes + offset, &content, &length) == OBS_OK)
		return prefix + length;
	return field->length;
}

bool
obs_images_differ(const ObsLayout *layout, const ObsField *field, const ObsRecord *a,
				  const ObsRecord *b)
{
	Place first = find_place(layout, field, a);
	Place second = find_place(layout, field, b);
	int elements = first.count;

	Assert(!obs_record_omits(layout, a, field) && !obs_record_omits(layout, b, field));
	if (first.bytes == NULL || second.bytes == NULL)
		return first.bytes != second.bytes;
	if (first.count != second.count)
		return true;

	for (int d = 1; field->array && d < field->array->ndims; d++)
		elements *= field->array->counts[d];
	for (int i = 0; i < elements; i++)
	{
		int offset = field->array ? obs_element_offset(field->array, i) : 0;
		int used = used_length(layout, field, &first, i, offset);

		if (used != used_length(layout, field, &second, i, offset) ||
			(used > 0 && memcmp(first.bytes + offset, second.bytes + offset, used) != 0))
			return true;
	}
	return false;
}

/* False if the images show that the update left this field as it was. */
static bool
may_change(const ObsLayout *layout, const ObsField *field, const ObsRecord *before,
		   const ObsRecord *after)
{
	if (field == NULL || field->origin != OBS_FROM_IMAGE || obs_record_omits(layout, after, field))
		return false;
	return before == NULL || obs_record_omits(layout, before, field) ||
		   obs_images_differ(layout, field, before, after);
}

/* The same for the outcome of an only_if. */
static bool
may_switch(const ObsLayout *layout, const ObsCondition *only_if, const ObsRecord *before,
		   const ObsRecord *after)
{
	if (only_if == NULL || !may_change(layout, only_if->field, before, after))
		return false;
	return before == NULL || obs_record_omits(layout, before, only_if->field) ||
		   obs_record_matches(layout, before, only_if) !=
			   obs_record_matches(layout, after, only_if);
}

bool
obs_images_hide_value(const ObsLayout *layout, const ObsField *field, const ObsRecord *before,
					  const ObsRecord *after)
{
	const ObsArray *array = field->array;
	const ObsField *count =
		array && array->group >= 0 ? layout->groups[array->group].counter : NULL;

	Assert(obs_record_omits(layout, after, field));
	return may_change(layout, field->length_from, before, after) ||
		   may_change(layout, count, before, after) ||
		   may_switch(layout, field->only_if, before, after);
}
