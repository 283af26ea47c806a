/*
 * selection.c
 *		The rows of a batch of records that are still wanted, made ready for the batch decoders.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"
#include "utils/memutils.h"

#include "core/frame/framer.h"
#include "pg/batch/selection.h"
#include "pg/batch/unfold.h"
#include "pg/kernel/cells.h"
#include "pg/record/image.h"
#include "pg/record/judge.h"
#include "pg/record/locate.h"
#include "pg/record/values.h"

/* By position: where the fields that move as "field" does are to be found. */
typedef struct ObsAnchor
{
	const ObsField *field;
	uint64 version; /* of the selection for which the rest was worked out */

	const uint8 *addresses[OBS_BATCH_RECORDS];
	int room[OBS_BATCH_RECORDS]; /* a field is there if its declared end is no further; else -1 */
	bool absent[OBS_BATCH_RECORDS]; /* the fields are NULL, as opposed to unsure */
	int least_room;
} ObsAnchor;

ObsSelection *
obs_selection_create(const ObsLayout *layout, bool need_image)
{
	ObsSelection *selection = palloc0(sizeof(ObsSelection));

	selection->layout = layout;
	selection->need_image = need_image;
	selection->batch_context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw selection", ALLOCSET_DEFAULT_SIZES);
	selection->prepared = palloc(OBS_BATCH_RECORDS * sizeof(ObsRecord));
	if (layout->rows_of)
	{
		selection->unfolding = palloc0(sizeof(ObsUnfolding));
		selection->elements = palloc(OBS_BATCH_RECORDS * sizeof(*selection->elements));
	}
	selection->anchors = palloc0(layout->nfields * sizeof(ObsAnchor *));
	for (int i = 0; i < layout->nfields; i++)
		selection->image_fields = Max(selection->image_fields, layout->fields[i].field_number);
	return selection;
}

static ObsRecord *
prepare_record(ObsSelection *selection, int index)
{
	if (!selection->is_prepared[index])
	{
		MemoryContext caller = MemoryContextSwitchTo(selection->batch_context);

		obs_batch_record(selection->layout, selection->batch, index, &selection->prepared[index]);
		selection->is_prepared[index] = true;
		MemoryContextSwitchTo(caller);
	}
	return &selection->prepared[index];
}

const ObsRecord *
obs_selection_record(ObsSelection *selection, int position)
{
	Assert(position >= 0 && position < selection->count);

	ObsRecord *record = prepare_record(selection, selection->indexes[position]);

	if (selection->elements)
		memcpy(record->element, selection->elements[position], sizeof(record->element));
	return record;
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
	ObsProblem problem;

	if (!journal || layout->matches != NIL)
	{
		const ObsRecord *record = prepare_record(selection, index);

		if (!obs_record_selected(layout, record))
			return false;
		if (!obs_record_check(layout, record, false, &problem))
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

	MemoryContextReset(selection->batch_context);
	memset(selection->is_prepared, false, sizeof(selection->is_prepared));
	selection->version++;
	selection->batch = batch;
	selection->all_plain = true;
	selection->any_faulty = false;
	selection->count = selection->records_selected = frames->count;
	memset(selection->shapes, OBS_SHAPE_PLAIN, sizeof(selection->shapes));
	memcpy(selection->records, frames->data, frames->count * sizeof(frames->data[0]));
	for (int i = 0; i < OBS_BATCH_RECORDS; i++)
		selection->indexes[i] = (uint8) i;

	/* Usually the lengths alone show that every record is a sound row. */
	if (!obs_layout_is_journal(layout) && layout->matches == NIL && !layout->rows_of &&
		(frames->min_length >= layout->end || layout->short_records_null) &&
		frames->max_length <= layout->framing.record_length)
		return;
	MemoryContext caller = MemoryContextSwitchTo(selection->batch_context);

	for (int i = 0; i < selection->count; i++)
		keep[i] = judge_record(selection, i);
	MemoryContextSwitchTo(caller);
	obs_selection_keep(selection, keep);
	selection->records_selected = selection->count;

	if (selection->unfolding)
	{
		*selection->unfolding = (ObsUnfolding){selection->count};
		memcpy(selection->unfolding->indexes, selection->indexes, selection->count);
		(void) obs_selection_refill(selection);
	}
}

bool
obs_selection_refill(ObsSelection *selection)
{
	ObsUnfolding *unfolding = selection->unfolding;

	if (unfolding == NULL || unfolding->current == unfolding->nrecords)
		return false;

	MemoryContext caller = MemoryContextSwitchTo(selection->batch_context);
	int count = 0;

	while (count < OBS_BATCH_RECORDS && unfolding->current < unfolding->nrecords)
	{
		int index = unfolding->indexes[unfolding->current];
		int added = 1;

		/* A faulty record has one row, by which it is reported. */
		if (selection->shapes[index] == OBS_SHAPE_FAULTY)
		{
			memset(selection->elements[count], 0, sizeof(*selection->elements));
			unfolding->current++;
		}
		else
			added =
				obs_unfold_record(unfolding, selection->layout, prepare_record(selection, index),
								  selection->elements + count, OBS_BATCH_RECORDS - count);
		for (; added > 0; added--, count++)
		{
			selection->indexes[count] = (uint8) index;
			selection->records[count] = selection->batch->frames.data[index];
		}
	}
	selection->count = count;
	selection->version++;
	MemoryContextSwitchTo(caller);
	return true;
}

const uint8 *
obs_selection_claimed(const ObsSelection *selection)
{
	return selection->unfolding ? selection->unfolding->indexes : selection->indexes;
}

bool
obs_selection_has_orphan(const ObsSelection *selection)
{
	int nrules = list_length(selection->layout->parent_rules);

	for (int rule = 0; rule < nrules; rule++)
		for (int i = 0; i < selection->count; i++)
			if (selection->batch->parents[selection->indexes[i] * nrules + rule] == NULL)
				return true;
	return false;
}

/*
 * Makes a bit of each of 64 bytes that are 0 or 1, the first lowest. The multiplication moves the
 * low bits of eight bytes next to each other in the top byte.
 */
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
	for (int i = 0, to = 0; selection->elements && i < count; to += keep[i++])
		memmove(selection->elements[to], selection->elements[i], sizeof(*selection->elements));
	for (int start = 0; start < count; start += 64)
		for (uint64 bits = gather_bits(keep + start); bits != 0; bits &= bits - 1)
		{
			int i = start + pg_rightmost_one_pos64(bits);

			selection->indexes[kept] = selection->indexes[i];
			selection->records[kept++] = selection->records[i];
		}
	selection->count = kept;
	selection->version += kept < count;
}

static bool
move_alike(const ObsField *a, const ObsField *b)
{
	const char *a_if = a->options.only_if;
	const char *b_if = b->options.only_if;

	return a->within == b->within && a->repeats_before == b->repeats_before &&
		   a->parent_rule == b->parent_rule &&
		   (a_if && b_if ? strcmp(a_if, b_if) == 0 : a_if == b_if);
}

static ObsAnchor *
find_anchor(ObsSelection *selection, const ObsField *field)
{
	for (int i = 0; i < selection->layout->nfields; i++)
		if (selection->anchors[i] && move_alike(selection->anchors[i]->field, field))
			return selection->anchors[i];

	ObsAnchor *anchor = MemoryContextAllocZero(GetMemoryChunkContext(selection), sizeof(ObsAnchor));

	anchor->field = field;
	return anchor;
}

/* Locates the anchor's field in one row, by the complete rules. */
static void
locate_row(ObsSelection *selection, ObsAnchor *anchor, int position)
{
	const ObsLayout *layout = selection->layout;
	const ObsField *field = anchor->field;
	const ObsRecord *record = obs_record_holder(obs_selection_record(selection, position), field);
	int offset = OBS_ABSENT;
	bool present = true;
	bool sure =
		record != NULL &&
		(!field->only_if || obs_record_has_field(layout, record, field, &present) == OBS_OK) &&
		(!present || obs_record_offset(record, field, &offset) == OBS_OK);
	bool found = sure && offset != OBS_ABSENT && offset <= record->length;

	anchor->absent[position] = sure && offset == OBS_ABSENT;
	anchor->addresses[position] = found ? record->data + (offset - field->offset) : NULL;
	anchor->room[position] = found ? record->length - (offset - field->offset) : -1;
	if (found && obs_field_can_move(field) && !field->parent_rule &&
		!obs_selection_is_faulty(selection, position))
		obs_record_doubt_shift(layout, record);
}

/*
 * How far the field lies from where it is in the row before, if that can be told without locating
 * it; else -1. That is so for siblings under one parent, and for elements of one size in one array.
 */
static inline int
step_from_previous(const ObsSelection *selection, const ObsField *field, int position)
{
	const uint8 *index = selection->indexes + position;

	if (field->parent_rule)
	{
		const ObsRecord *const *parents = selection->batch->parents + field->parent_rule->index;
		int nrules = list_length(selection->layout->parent_rules);

		return parents[index[0] * nrules] == parents[index[-1] * nrules] ? 0 : -1;
	}
	if (index[0] != index[-1] || field->only_if)
		return -1;
	if (field->ndims == 0 || selection->elements == NULL)
		return field->ndims == 0 ? 0 : -1;

	const int *element = selection->elements[position];
	const int *previous = selection->elements[position - 1];
	int last = field->ndims - 1;

	for (int d = 0; d < last; d++)
		if (element[d] != previous[d])
			return -1;
	return element[last] == previous[last] || field->within->children == NIL
			   ? (element[last] - previous[last]) * field->within->stride
			   : -1;
}

static void
place_anchor(ObsSelection *selection, ObsAnchor *anchor)
{
	MemoryContext caller = MemoryContextSwitchTo(selection->batch_context);

	anchor->least_room = PG_INT32_MAX;
	for (int i = 0; i < selection->count; i++)
	{
		int step = i > 0 ? step_from_previous(selection, anchor->field, i) : -1;

		if (step >= 0 && step <= anchor->room[i - 1])
		{
			anchor->absent[i] = false;
			anchor->addresses[i] = anchor->addresses[i - 1] + step;
			anchor->room[i] = anchor->room[i - 1] - step;
		}
		else
			locate_row(selection, anchor, i);
		anchor->least_room = Min(anchor->least_room, anchor->room[i]);
	}
	anchor->version = selection->version;
	MemoryContextSwitchTo(caller);
}

/* NULL for a field with a fixed place. */
static const ObsAnchor *
current_anchor(ObsSelection *selection, const ObsField *field)
{
	if (obs_field_has_fixed_place(field))
		return NULL;

	ObsAnchor **anchor = &selection->anchors[field - selection->layout->fields];

	Assert(field >= selection->layout->fields &&
		   field < selection->layout->fields + selection->layout->nfields);
	if (*anchor == NULL)
		*anchor = find_anchor(selection, field);
	if ((*anchor)->version != selection->version)
		place_anchor(selection, *anchor);
	return *anchor;
}

static inline int
room_at(const ObsSelection *selection, const ObsAnchor *anchor, int position)
{
	return anchor ? anchor->room[position]
				  : selection->batch->frames.length[selection->indexes[position]];
}

static inline int
least_room(const ObsSelection *selection, const ObsAnchor *anchor)
{
	return anchor ? anchor->least_room : selection->batch->frames.min_length;
}

static const uint8 *
zero_record(ObsSelection *selection)
{
	const ObsLayout *layout = selection->layout;
	int length = 0;

	for (int i = 0; selection->zeros == NULL && i < layout->nfields; i++)
		length = Max(length, layout->fields[i].end);
	if (selection->zeros == NULL)
		selection->zeros = (uint8 *) MemoryContextAllocZero(GetMemoryChunkContext(selection),
															length + 2 * OBS_RECORD_MARGIN) +
						   OBS_RECORD_MARGIN;
	return selection->zeros;
}

const uint8 *const *
obs_selection_addresses(ObsSelection *selection, const ObsField *field, int first, int count)
{
	const ObsAnchor *anchor = current_anchor(selection, field);
	const uint8 *const *addresses = (anchor ? anchor->addresses : selection->records) + first;

	Assert(first + count <= selection->count);
	if (field->end <= least_room(selection, anchor))
		return addresses;

	const uint8 *zeros = zero_record(selection);

	for (int i = 0; i < count; i++)
		selection->substitutes[i] =
			field->end <= room_at(selection, anchor, first + i) ? addresses[i] : zeros;
	return selection->substitutes;
}

bool
obs_selection_all_have(ObsSelection *selection, const ObsField *field)
{
	return selection->all_plain &&
		   field->end <= least_room(selection, current_anchor(selection, field));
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
obs_selection_correct(ObsSelection *selection, const ObsField *field, int first, int count,
					  uint8 *cells)
{
	const ObsRecordBatch *batch = selection->batch;
	const uint8 *indexes = selection->indexes + first;

	const ObsAnchor *anchor = current_anchor(selection, field);

	for (int i = 0; field->end > least_room(selection, anchor) && i < count; i++)
		if (field->end > room_at(selection, anchor, first + i))
			cells[i] = anchor && anchor->absent[first + i] ? obs_null_cell(field) : OBS_CELL_UNSURE;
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
