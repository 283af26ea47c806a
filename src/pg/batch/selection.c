/*
 * selection.c
 *		The records of a batch that are still in the running, made ready for the batch decoders.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"
#include "utils/memutils.h"

#include "pg/batch/selection.h"
#include "pg/kernel/cells.h"
#include "pg/record/locate.h"

ObsSelection *
obs_selection_create(const ObsLayout *layout, bool need_image)
{
	ObsSelection *selection = palloc0(sizeof(ObsSelection));

	selection->layout = layout;
	selection->need_image = need_image;
	for (int i = 0; i < layout->nfields; i++)
		selection->image_fields = Max(selection->image_fields, layout->fields[i].field_number);
	return selection;
}

static ObsShape
entry_shape(const ObsSelection *selection, const uint8 *data, const ObsJournalEntry *entry)
{
	const ObsLayout *layout = selection->layout;
	const uint8 *indicators = data + layout->geometry.nvi_offset;

	if (!entry->has_image)
		return OBS_SHAPE_NO_IMAGE;
	if (!selection->need_image)
		return OBS_SHAPE_PLAIN;
	if (obs_image_status(layout, entry) != OBS_OK)
		return OBS_SHAPE_FAULTY;
	if (entry->data_kept < layout->image_length)
		return OBS_SHAPE_PARTIAL_IMAGE;
	if (entry->indicators == 0)
		return OBS_SHAPE_PLAIN;

	/* Are the indicators all there, and all the same as a first that says "value"? */
	return entry->indicators >= selection->image_fields && indicators[0] == OBS_INDICATOR_VALUE &&
				   memcmp(indicators, indicators + 1, Max(selection->image_fields - 1, 0)) == 0
			   ? OBS_SHAPE_PLAIN
			   : OBS_SHAPE_PARTIAL_IMAGE;
}

/* False if the record is no row of the table. */
static bool
judge_record(ObsSelection *selection, int index)
{
	const ObsLayout *layout = selection->layout;
	const ObsRecordBatch *batch = selection->batch;
	const uint8 *data = batch->frames.data[index];
	bool journal = obs_layout_is_journal(layout);
	ObsShape shape = OBS_SHAPE_PLAIN;
	ObsRecord record;
	ObsProblem problem;

	if (!journal || layout->matches != NIL)
	{
		obs_batch_record(layout, batch, index, &record);
		if (!obs_record_selected(layout, &record))
			return false;
		if (!obs_record_check(layout, &record, false, &problem))
			shape = OBS_SHAPE_FAULTY;
	}
	else if (!obs_record_names_object(layout, data))
		return false;

	if (journal && shape != OBS_SHAPE_FAULTY)
		shape = entry_shape(selection, data, &batch->entries[index]);
	selection->shapes[index] = shape;
	selection->all_plain &= shape == OBS_SHAPE_PLAIN;
	selection->any_faulty |= shape == OBS_SHAPE_FAULTY;
	return true;
}

void
obs_selection_start(ObsSelection *selection, const ObsRecordBatch *batch)
{
	const ObsLayout *layout = selection->layout;
	const ObsFrames *frames = &batch->frames;
	uint8 keep[OBS_BATCH_RECORDS];

	selection->batch = batch;
	selection->all_plain = true;
	selection->any_faulty = false;
	selection->count = frames->count;
	memset(selection->shapes, OBS_SHAPE_PLAIN, sizeof(selection->shapes));
	memcpy(selection->records, frames->data, frames->count * sizeof(frames->data[0]));
	for (int i = 0; i < OBS_BATCH_RECORDS; i++)
		selection->indexes[i] = (uint8) i;

	if (!obs_layout_is_journal(layout) && layout->matches == NIL &&
		(frames->min_length >= layout->end || layout->short_records_null) &&
		frames->max_length <= layout->framing.record_length)
		return;
	for (int i = 0; i < selection->count; i++)
		keep[i] = judge_record(selection, i);
	obs_selection_keep(selection, keep);
}

/* A bit for each of 64 bytes that are 0 or 1, the first lowest. */
static inline uint64
gather_bits(const uint8 *bytes)
{
	uint64 bits = 0;

#pragma GCC unroll 8
	for (int i = 0; i < 64; i += 8)
	{
		uint64 word;

		memcpy(&word, bytes + i, sizeof(word));
#ifdef WORDS_BIGENDIAN
		word = pg_bswap64(word);
#endif
		bits |= word * UINT64CONST(0x0102040810204080) >> 56 << i;
	}
	return bits;
}

void
obs_selection_keep(ObsSelection *selection, uint8 keep[OBS_BATCH_RECORDS])
{
	int count = selection->count;
	int kept = 0;

	memset(keep + count, 0, OBS_BATCH_RECORDS - count);
	for (int start = 0; start < count; start += 64)
		for (uint64 bits = gather_bits(keep + start); bits != 0; bits &= bits - 1)
		{
			int i = start + pg_rightmost_one_pos64(bits);

			selection->indexes[kept] = selection->indexes[i];
			selection->records[kept++] = selection->records[i];
		}
	selection->count = kept;
}

const uint8 *const *
obs_selection_records(ObsSelection *selection, const ObsField *field, int first, int count)
{
	const ObsFrames *frames = &selection->batch->frames;

	if (field->end <= frames->min_length)
		return selection->records + first;

	if (selection->zeros == NULL)
		selection->zeros =
			(uint8 *) MemoryContextAllocZero(GetMemoryChunkContext(selection),
											 selection->layout->end + 2 * OBS_RECORD_MARGIN) +
			OBS_RECORD_MARGIN;
	for (int i = 0; i < count; i++)
		selection->substitutes[i] = frames->length[selection->indexes[first + i]] >= field->end
										? selection->records[first + i]
										: selection->zeros;
	return selection->substitutes;
}

static uint8
image_cell(const ObsSelection *selection, const ObsField *field, int index, uint8 cell)
{
	const ObsLayout *layout = selection->layout;
	const ObsJournalEntry *entry = &selection->batch->entries[index];

	if (selection->shapes[index] == OBS_SHAPE_NO_IMAGE)
		return obs_null_cell(field);

	uint8 indicator =
		obs_null_indicator(layout, selection->batch->frames.data[index], entry, field);

	if (indicator == OBS_INDICATOR_NULL)
		return obs_null_cell(field);
	if (indicator != OBS_INDICATOR_VALUE ||
		field->end > layout->geometry.esd_offset + entry->data_kept)
		return OBS_CELL_UNSURE;
	return cell;
}

void
obs_selection_correct(const ObsSelection *selection, const ObsField *field, int first, int count,
					  uint8 *cells)
{
	const ObsRecordBatch *batch = selection->batch;
	const uint8 *indexes = selection->indexes + first;

	for (int i = 0; field->end > batch->frames.min_length && i < count; i++)
		if (batch->frames.length[indexes[i]] < field->end)
			cells[i] = OBS_CELL_UNSURE;
	if (selection->all_plain ||
		(field->origin == OBS_FROM_HEADER && !field->binary_in_code_b && !selection->any_faulty))
		return;

	for (int i = 0; i < count; i++)
	{
		ObsShape shape = selection->shapes[indexes[i]];

		if (shape == OBS_SHAPE_PLAIN)
			continue;
		if (shape == OBS_SHAPE_FAULTY ||
			(field->binary_in_code_b && batch->entries[indexes[i]].code == 'B'))
			cells[i] = OBS_CELL_UNSURE;
		else if (field->origin == OBS_FROM_IMAGE)
			cells[i] = image_cell(selection, field, indexes[i], cells[i]);
	}
}
