/*
 * judge.c
 *		Whether a prepared record is a row of a table, and whether it is sound as a whole.
 */
#include "postgres.h"

#include "core/frame/framer.h"
#include "pg/record/image.h"
#include "pg/record/judge.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"

/*
 * Finds a field that match looks at. One that is cut short or under a bad selector equals no value.
 */
static ObsStatus
find_matched(const ObsLayout *layout, const ObsRecord *record, const ObsField *field,
			 ObsFieldBytes *found)
{
	if ((record = obs_record_holder(record, field)) == NULL)
		return OBS_NO_PARENT;

	ObsStatus status = obs_record_find(layout, record, field, found);

	if (field->origin == OBS_FROM_IMAGE &&
		obs_image_status(layout, &record->entry) == OBS_IMAGE_MINIMIZED)
		return OBS_IMAGE_MINIMIZED;
	if (obs_record_omits(layout, record, field))
		return OBS_MATCH_OMITTED;
	return status == OBS_FIELD_CUT || status == OBS_BAD_SELECTOR ? OBS_OK : status;
}

bool
obs_record_matches(const ObsLayout *layout, const ObsRecord *record, const ObsCondition *match)
{
	ObsFieldBytes found;

	return find_matched(layout, record, match->field, &found) != OBS_OK ||
		   obs_condition_equals(match, &found) != match->negated;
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

/* False if a field that this record should hold runs past its end. */
static bool
holds_fields(const ObsLayout *layout, const ObsRecord *record)
{
	int shift = obs_record_shift(layout, record);

	if (record->length < layout->needed_end)
		return false;
	if (record->length >= layout->end ||
		(shift != OBS_UNKNOWN && record->length >= layout->full_length - shift))
		return true;

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		ObsPlace place;

		if (obs_field_is_stored(field) && !field->parent_rule && !field->unpadded &&
			field->end > record->length &&
			obs_record_locate(layout, record, field, &place) == OBS_OK &&
			place.offset != OBS_ABSENT && place.size > 0 &&
			place.offset + place.size > record->length)
			return false;
	}
	return true;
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
	return holds_fields(layout, record) ? OBS_OK : OBS_RECORD_SHORT;
}

/* Without its counts, it is not known how many rows a record stands for. */
static ObsStatus
rows_status(const ObsLayout *layout, const ObsRecord *record)
{
	ObsPlace place;

	if (!layout->rows_of->only_if && !layout->options.odo_fixed &&
		obs_record_shift(layout, record) != OBS_UNKNOWN)
		return OBS_OK;
	return obs_record_locate(layout, record, layout->rows_of, &place);
}

bool
obs_record_check(const ObsLayout *layout, const ObsRecord *record, bool need_image,
				 ObsProblem *problem)
{
	ListCell *cell;

	foreach(cell, layout->matches)
	{
		const ObsField *field = ((ObsCondition *) lfirst(cell))->field;
		ObsFieldBytes found;

		*problem = (ObsProblem){find_matched(layout, record, field, &found), field, OBS_ABSENT, 0};
		if (problem->status != OBS_OK)
			return false;
	}

	*problem = (ObsProblem){OBS_OK, NULL, 0, record->length};
	if (!obs_layout_is_journal(layout))
		problem->status = length_status(layout, record);
	else if (need_image)
		problem->status = obs_image_status(layout, &record->entry);
	if (problem->status == OBS_OK && layout->rows_of)
		problem->status = rows_status(layout, record);
	return problem->status == OBS_OK;
}
