/*
 * edit.c
 *		A change, or its undoing, in the target's terms: what must be found, and what to write.
 *
 * Each image is decoded into a row of cells, one for each column that the journal fills. A cell can
 * be unknown: a minimized image leaves out the fields that did not change, and a file that is
 * journaled with after-images only gives no old values. An unknown cell is not compared, and keeps
 * the value that the target has. To undo a change, its two rows are swapped.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "core/codec/decimal.h"
#include "pg/record/image.h"
#include "pg/record/judge.h"
#include "pg/record/problem.h"
#include "pg/replay/edit.h"
#include "pg/replay/images.h"

static void
stop_at_column(const ObsEntryId *entry, ObsStop stop, const ObsTargetColumn *column)
{
	obs_replay_stop(entry, stop, psprintf("The column is \"%s\".", column->name));
}

/* A row that knows only its relative record number, if the target has a column for that. */
static ObsRowValue *
new_row(const ObsTarget *target, const ObsChange *change)
{
	ObsRowValue *row = palloc0(target->ncolumns * sizeof(ObsRowValue));
	ObsDecimal rrn;

	if (!target->by_rrn)
		return row;
	if (change->rrn == 0 || change->rrn == OBS_NO_NUMBER)
		obs_replay_stop(change->id, OBS_STOP_NO_RRN, NULL);

	ObsRowValue *cell = &row[target->keys[0]];

	cell->known = true;
	obs_decimal_from_magnitude(&rrn, change->rrn, false);
	if (obs_type_from_decimal(&target->rrn_type, &rrn, &cell->value) != OBS_OK ||
		obs_type_check(&target->rrn_type, cell->value, false) != OBS_OK)
		stop_at_column(change->id, OBS_STOP_DOES_NOT_FIT, &target->columns[target->keys[0]]);
	return row;
}

/*
 * Fills in the member columns, for a clear or for a change that has no before-image. A clear of the
 * whole file leaves jombr unknown, unless the journal table is for one member: the rows of the
 * others are then other replays' to clear.
 */
static void
read_member(const ObsTarget *target, const ObsChange *change, ObsRowValue *row)
{
	const ObsLayout *layout = target->journal;
	const ObsRecord *record = change->record;
	bool is_clear = obs_action_is_clear(change->action);
	bool every_member = change->action == OBS_ACTION_CLEAR_FILE && layout->options.member == NULL;

	/* The options give any name that the entry leaves blank, as one of code D does its member. */
	for (int i = 0; is_clear && i < layout->nname_filters; i++)
		memcpy(unconstify(uint8 *, record->data) + layout->name_filters[i].offset,
			   layout->name_filters[i].name, OBS_NAME_LENGTH);
	for (int i = 0; i < target->ncolumns; i++)
	{
		const ObsTargetColumn *column = &target->columns[i];

		if (column->member_part == OBS_MEMBER_NONE || (!is_clear && !column->in_key) ||
			(column->member_part == OBS_MEMBER_JOMBR && every_member))
			continue;
		row[i].value = obs_single_decode(&column->decoder, layout, record, &row[i].isnull);
		row[i].known = true;

		bool unnamed = column->member_part != OBS_MEMBER_CONSTANT &&
					   !obs_name_is_set(record->data + column->field->offset);

		if (is_clear && (unnamed || row[i].isnull))
			stop_at_column(change->id, OBS_STOP_NO_MEMBER, column);
	}
}

/* Decodes an entry's image, with the header fields that the target takes. NULL if it has none. */
static ObsRowValue *
read_row(const ObsTarget *target, const ObsChange *change, const ObsRecord *record,
		 const ObsEntryId *id)
{
	const ObsLayout *layout = target->journal;
	ObsProblem problem;
	ObsEntryContext context;

	if (!record->entry.has_image)
		return NULL;

	ObsRowValue *row = new_row(target, change);

	obs_entry_context_push(&context, id, id);
	if (!obs_record_check(layout, record, true, &problem))
		obs_problem_report(ERROR, layout, record, &problem);
	for (int i = 0; i < target->ncolumns; i++)
	{
		const ObsTargetColumn *column = &target->columns[i];

		if (column->field == NULL || obs_record_omits(layout, record, column->field))
			continue;
		row[i].value = obs_single_decode(&column->decoder, layout, record, &row[i].isnull);
		row[i].known = true;
	}
	obs_entry_context_pop(&context);
	return row;
}

/* A column that a minimized update leaves out keeps its value, so that must be safe to assume. */
static void
check_omitted(const ObsTarget *target, const ObsChange *change, const ObsRowValue *row)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		const ObsTargetColumn *column = &target->columns[i];

		if (!row[i].known &&
			obs_images_hide_value(target->journal, column->field, change->before, change->record))
			stop_at_column(change->id, OBS_STOP_NO_VALUE, column);
	}
}

/* Reads the images as the journal has them. Only a delete has no "after". */
static void
read_images(const ObsTarget *target, const ObsChange *change, ObsEdit *edit)
{
	ObsRowValue *image = read_row(target, change, change->record, change->id);

	if (change->action == OBS_ACTION_DELETE)
	{
		edit->kind = OBS_EDIT_DELETE;
		edit->before = image;
		return;
	}
	if (image == NULL)
		obs_replay_stop(&edit->first, OBS_STOP_NO_AFTER_IMAGE, NULL);
	edit->after = image;

	if (change->before)
		edit->before = read_row(target, change, change->before, &change->before_id);
	if (obs_row_lacks(target, image))
		check_omitted(target, change, image);
	if (change->action == OBS_ACTION_INSERT)
		edit->kind = OBS_EDIT_INSERT;
	else if (change->action == OBS_ACTION_RESTORE && change->before == NULL)
		edit->kind = OBS_EDIT_PUT;
	else
		edit->kind = OBS_EDIT_UPDATE;
}

/* Turns an edit into its undoing, which needs the old value of every column that it changed. */
static void
reverse(const ObsTarget *target, ObsEdit *edit)
{
	ObsRowValue *old = edit->before;

	edit->before = edit->after;
	edit->after = old;
	if (edit->kind != OBS_EDIT_UPDATE)
	{
		edit->kind = old ? OBS_EDIT_INSERT : OBS_EDIT_DELETE;
		return;
	}
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (edit->before[i].known && !old[i].known)
			stop_at_column(&edit->first, OBS_STOP_NO_VALUE, &target->columns[i]);
	}
}

static void
require_key(const ObsTarget *target, const ObsEdit *edit, const ObsRowValue *row)
{
	for (int i = 0; row && i < target->nkeys; i++)
	{
		int key = target->keys[i];

		if (!row[key].known || row[key].isnull)
			obs_replay_stop(&edit->first, OBS_STOP_NO_KEY,
							psprintf("Column \"%s\" is %s.", target->columns[key].name,
									 row[key].known ? "NULL" : "left out of a minimized image"));
	}
}

ObsEdit *
obs_edit_from_change(const ObsChange *change, bool undo)
{
	ObsTarget *target = change->table->target;
	ObsEdit *edit = palloc(sizeof(ObsEdit));

	*edit = (ObsEdit){OBS_EDIT_CLEAR, change->accepted,		.target = target,
					  .count = 1,	  .first = *change->id, .last = *change->id};
	if (obs_action_is_clear(change->action))
	{
		if (undo)
			obs_replay_stop(&edit->first, OBS_STOP_CLEAR_REMOVED, NULL);
		edit->before = palloc0(target->ncolumns * sizeof(ObsRowValue));
		read_member(target, change, edit->before);
		return edit;
	}

	Assert(obs_action_is_row(change->action));
	read_images(target, change, edit);
	if (edit->before == NULL && (edit->kind == OBS_EDIT_UPDATE || edit->kind == OBS_EDIT_DELETE))
	{
		/* Only a before-image can show that an update has changed the key. */
		if (undo || !target->by_rrn)
			obs_replay_stop(&edit->first, OBS_STOP_NO_BEFORE_IMAGE, NULL);
		edit->before = new_row(target, change);
		if (target->nkeys > 1)
			read_member(target, change, edit->before);
	}
	if (edit->kind == OBS_EDIT_UPDATE)
		obs_row_complete(target, edit->after, edit->before);
	if (undo)
		reverse(target, edit);

	for (int i = 0; edit->before && i < target->ncolumns; i++)
		edit->before[i].known &= !target->columns[i].describes_entry;
	require_key(target, edit, edit->before);
	require_key(target, edit, edit->after);
	if (edit->kind == OBS_EDIT_INSERT)
		obs_edit_require_whole(target, edit);
	return edit;
}

bool
obs_edit_changes_key(const ObsTarget *target, const ObsEdit *edit)
{
	return edit->kind == OBS_EDIT_UPDATE && !obs_keys_equal(target, edit->before, edit->after);
}

void
obs_edit_require_whole(const ObsTarget *target, const ObsEdit *edit)
{
	const ObsTargetColumn *column = obs_row_lacks(target, edit->after);

	if (column)
		stop_at_column(&edit->first, OBS_STOP_NO_VALUE, column);
}
