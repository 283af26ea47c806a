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
#include "pg/record/image.h"
#include "pg/record/judge.h"
#include "pg/record/locate.h"
#include "pg/replay/images.h"

/*
 * Finds the bytes that mean something in a single field, or in one element. False if there are
 * none. A length that is not valid belongs to a null-equivalent, which fills the field.
 */
static bool
find_used(const ObsLayout *layout, ObsRecord record, const ObsField *field, const ObsPlace *place,
		  int element, const uint8 **bytes, int *used)
{
	int prefix = obs_syntax_prefix(field->syntax);
	ObsFieldBytes found;
	const uint8 *content;
	int offset;

	if (field->array)
		obs_record_choose_element(&record, field, place, element);
	if (obs_record_offset(&record, field, &offset) != OBS_OK || offset == OBS_ABSENT)
		return false;

	*bytes = record.data + offset;
	*used = field->length;
	if (field->length_from &&
		obs_record_bytes(layout, &record, field, offset, false, &found) == OBS_OK)
	{
		*used = found.field->used >= 0 ? found.field->used : field->length;
		return found.bytes != NULL;
	}
	if (prefix > 0)
		*used = obs_field_content(field, *bytes, &content, used) == OBS_OK ? prefix + *used
																		   : field->length;
	return true;
}

/* False if the field's null indicator, only_if or a NULL count says that the image lacks it. */
static bool
find_place(const ObsLayout *layout, const ObsField *field, const ObsRecord *record, ObsPlace *place)
{
	return obs_record_locate(layout, record, field, place) == OBS_OK &&
		   place->offset != OBS_ABSENT && place->offset + place->size <= record->length;
}

bool
obs_images_differ(const ObsLayout *layout, const ObsField *field, const ObsRecord *a,
				  const ObsRecord *b)
{
	ObsPlace first;
	ObsPlace second;
	bool in_first = find_place(layout, field, a, &first);
	bool in_second = find_place(layout, field, b, &second);

	Assert(!obs_record_omits(layout, a, field) && !obs_record_omits(layout, b, field));
	if (!in_first || !in_second)
		return in_first != in_second;
	if (memcmp(first.shape, second.shape, field->ndims * sizeof(int)) != 0)
		return true;

	for (int i = 0; i < first.nelements; i++)
	{
		const uint8 *bytes[2] = {NULL, NULL};
		int used[2] = {0, 0};

		in_first = find_used(layout, *a, field, &first, i, &bytes[0], &used[0]);
		in_second = find_used(layout, *b, field, &second, i, &bytes[1], &used[1]);
		if (in_first != in_second ||
			(in_first && (used[0] != used[1] || memcmp(bytes[0], bytes[1], used[0]) != 0)))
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

	Assert(obs_record_omits(layout, after, field));
	for (int d = 0; d < field->ndims && field->dims[d].repeat; d++)
		if (may_change(layout, field->dims[d].repeat->counter, before, after))
			return true;
	return may_change(layout, field->length_from, before, after) ||
		   may_switch(layout, field->only_if, before, after);
}
