/*
 * extent.c
 *		How long a record is, under the framings in which that is for the record to tell.
 *
 * A wrong length would put every later record out of step, so whatever is in doubt gives no length,
 * and the scan ends with a framing error.
 */
#include "postgres.h"

#include "pg/record/extent.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"

/*
 * Where the last field that the record has ends. One that has no field with only_if is of no known
 * type.
 */
static int
end_of_fields(const ObsLayout *layout, const ObsRecord *record)
{
	bool has_type = false;
	int end = 0;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nall; field++)
	{
		const ObsRepeat *repeat = field->dims[0].repeat;
		bool present;
		int offset;

		if (!obs_field_is_stored(field) || field->parent_rule || field->unpadded)
			continue;
		if (obs_record_has_field(layout, record, field, &present) != OBS_OK)
			return 0;
		if (!present)
			continue;

		has_type |= field->only_if != NULL;
		if (repeat != NULL && record->placed[repeat->index].count != OBS_NO_COUNT)
			end = Max(end, repeat->start + repeat->max_count * repeat->stride -
							   record->placed[repeat->index].shift_after);
		else if (repeat == NULL && obs_record_offset(record, field, &offset) == OBS_OK)
			end = Max(end, offset + field->end - field->offset);
	}
	return has_type ? end : 0;
}

int
obs_record_computed_length(const ObsLayout *layout, const ObsRecord *record)
{
	int shift = obs_record_shift(layout, record);

	Assert(layout->framing.format == OBS_COMPUTED);
	if (shift == OBS_UNKNOWN)
		return 0;
	return layout->ends_by_fields ? end_of_fields(layout, record)
								  : Max(layout->framing.record_length - shift, 0);
}

int
obs_record_measure(const ObsLayout *layout, const uint8 *bytes, int held)
{
	const ObsField *field = layout->length_column;
	ObsRecord record = {bytes, held};
	bool absent;

	if (field == NULL)
	{
		obs_record_place(layout, &record);
		return obs_record_computed_length(layout, &record);
	}

	/* The file ends before the field does, so the record is longer than what is left. */
	if (held < field->end)
		return field->end;

	int stated =
		obs_record_count(layout, &record, field, PG_INT32_MAX - OBS_MAX_RECORD_LENGTH, &absent);
	int length = stated + layout->options.length_adjust;

	return stated >= 0 && length >= field->end ? length : 0;
}
