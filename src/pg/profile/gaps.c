/*
 * gaps.c
 *		The bytes of a record, or of a journal's row image, that no column reads.
 */
#include "postgres.h"

#include "pg/profile/gaps.h"
#include "pg/value/charset.h"

static void
cover(bool *covered, int end, const ObsField *field, int d, int offset)
{
	if (d == field->ndims)
		memset(covered + Min(offset, end), true, Max(Min(field->length, end - offset), 0));
	else
		for (int i = 0; i < field->dims[d].count; i++)
			cover(covered, end, field, d + 1, offset + i * field->dims[d].stride);
}

List *
obs_layout_gaps(const ObsLayout *layout)
{
	bool is_journal = obs_layout_is_journal(layout);
	int start = is_journal ? layout->geometry.esd_offset : 0;
	int end = is_journal ? start + layout->image_length : layout->framing.record_length;
	List *gaps = NIL;
	ListCell *cell;

	foreach(cell, layout->root->children)
		end = Min(end, ((ObsRepeat *) lfirst(cell))->start);
	if (layout->rows_of)
		return NIL;

	bool *covered = palloc0(end + 1);

	for (const ObsField *field = layout->fields; field < layout->fields + layout->nall; field++)
		if (obs_field_is_stored(field) && field->parent_rule == NULL)
			cover(covered, end, field, 0, field->offset);
	for (int offset = start; offset < end; offset++)
	{
		if (covered[offset])
			continue;
		if (offset == start || covered[offset - 1])
		{
			gaps = lappend(gaps, palloc0(sizeof(ObsGap)));
			((ObsGap *) llast(gaps))->offset = offset;
		}
		((ObsGap *) llast(gaps))->length++;
	}
	return gaps;
}

static bool
holds_data(const uint8 *bytes, int length, uint8 blank)
{
	bool found = false;

	for (int i = 0; i < length; i++)
		found |= bytes[i] != blank && bytes[i] != 0x00 && bytes[i] != 0xFF;
	return found;
}

void
obs_gaps_add(List *gaps, const ObsColumnBatch *batch)
{
	const ObsLayout *layout = batch->selection->layout;
	const ObsRecordBatch *records = batch->selection->batch;
	uint8 blank = obs_charset_get(layout->options.ccsid, false, false)->blank[1];
	ListCell *cell;

	foreach(cell, gaps)
		for (int row = 0; row < batch->count; row++)
		{
			ObsGap *gap = lfirst(cell);
			int index = obs_batch_row_index(batch, row);
			int end = !obs_layout_is_journal(layout) ? records->frames.length[index]
					  : records->entries[index].has_image
						  ? layout->geometry.esd_offset + records->entries[index].data_kept
						  : 0;
			int held = Max(Min(gap->length, end - gap->offset), 0);
			bool filled =
				held > 0 && holds_data(records->frames.data[index] + gap->offset, held, blank);

			gap->used = Max(gap->used, held);
			gap->filled += filled;
			gap->empty += !filled;
		}
}
