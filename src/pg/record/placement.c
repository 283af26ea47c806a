/*
 * placement.c
 *		Places a layout's tree for one record.
 *
 * The tree is walked in the order of the bytes, with a running shift: the bytes that the counts so
 * far have left out. A count comes before its array, so it can be located from the part that has
 * been placed already. After a bad count the shift is unknown, and so is the place of every later
 * field. Under odo 'fixed' nothing moves, and the shift stays 0.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/record/image.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"

/* Until an instance is placed, whatever depends on it is unknown. */
static ObsPlaced *
new_instances(const ObsLayout *layout, int count)
{
	ObsPlaced *placed = palloc(count * sizeof(ObsPlaced));
	int shift = layout->options.odo_fixed ? 0 : OBS_UNKNOWN;

	for (int i = 0; i < count; i++)
		placed[i] = (ObsPlaced){OBS_UNKNOWN, shift, shift, NULL};
	return placed;
}

static int place_children(const ObsLayout *layout, ObsRecord *record, const ObsRepeat *parent,
						  ObsPlaced *placed, int shift);

/* Places one instance of a repeat, and returns the shift after it. */
static int
place_repeat(const ObsLayout *layout, ObsRecord *record, const ObsRepeat *repeat,
			 ObsPlaced *instance, int shift)
{
	int nchildren = list_length(repeat->children);
	bool absent = false;
	int count = repeat->counter
					? obs_record_count(layout, record, repeat->counter, repeat->max_count, &absent)
					: repeat->max_count;

	instance->shift_before = shift;
	if (nchildren > 0 && count > 0)
		instance->inner = new_instances(layout, count * nchildren);
	instance->count = count;

	for (int element = 0; nchildren > 0 && element < count; element++)
	{
		CHECK_FOR_INTERRUPTS();
		record->element[repeat->depth] = element;
		shift =
			place_children(layout, record, repeat, instance->inner + element * nchildren, shift);
	}
	record->element[repeat->depth] = 0;

	/* An array in another branch of a REDEFINES moves nothing. One with a NULL count may have. */
	if (layout->options.odo_fixed || absent)
		return shift;
	if (count < 0 || shift == OBS_UNKNOWN)
		return OBS_UNKNOWN;

	int64 after = shift + (int64) (repeat->max_count - count) * repeat->stride;

	return after <= OBS_MAX_RECORD_LENGTH ? (int) after : OBS_UNKNOWN;
}

/* Branches may share their bytes because no record has both. Does this one, after all? */
static bool
meets_rival(const ObsRepeat *parent, const ObsPlaced *placed, const ObsRepeat *repeat)
{
	if (!repeat->is_branch || repeat->counter == NULL || placed[repeat->index].count < 0)
		return false;
	for (int i = repeat->index - 1;
		 i >= 0 && ((ObsRepeat *) list_nth(parent->children, i))->end > repeat->start; i--)
		if (placed[i].shift_after != placed[i].shift_before)
			return true;
	return false;
}

static int
place_children(const ObsLayout *layout, ObsRecord *record, const ObsRepeat *parent,
			   ObsPlaced *placed, int shift)
{
	/* The fields that come before the first child, its count among them, find their shift here. */
	placed[0].shift_before = shift;
	for (int i = 0; i < list_length(parent->children); i++)
	{
		const ObsRepeat *repeat = list_nth(parent->children, i);

		shift = placed[i].shift_after = place_repeat(layout, record, repeat, &placed[i], shift);
		if (meets_rival(parent, placed, repeat))
			placed[i] = (ObsPlaced){OBS_UNKNOWN, OBS_UNKNOWN, shift = OBS_UNKNOWN};
	}
	return shift;
}

void
obs_record_place_by(const ObsLayout *layout, const ObsRepeat *root, ObsRecord *record)
{
	if (root->children == NIL)
		return;
	record->placed = new_instances(layout, list_length(root->children));
	(void) place_children(layout, record, root, record->placed, 0);
}

void
obs_record_place(const ObsLayout *layout, ObsRecord *record)
{
	obs_record_place_by(layout, layout->root, record);
}

bool
obs_record_prepare(const ObsLayout *layout, ObsRecord *record)
{
	if (obs_layout_is_journal(layout) &&
		!obs_journal_entry_read(&layout->geometry, record->data, record->length, &record->entry))
		return false;
	obs_entry_adopt(layout, record->data, &record->entry);
	obs_record_place(layout, record);
	return true;
}
