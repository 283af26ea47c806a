/*
 * modify.c
 *		INSERT, COPY FROM and TRUNCATE on a writable table.
 *
 * There is no batch routine: rows are buffered below, and batches would lose RETURNING.
 */
#include "postgres.h"

#include <unistd.h>

#include "executor/executor.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "core/frame/framer.h"
#include "pg/layout/build.h"
#include "pg/record/encoder.h"
#include "pg/record/placement.h"
#include "pg/record/problem.h"
#include "pg/record/record.h"
#include "pg/record/values.h"
#include "pg/storage/file.h"
#include "pg/write/append.h"
#include "pg/write/modify.h"

typedef struct ObsInsert
{
	const ObsLayout *layout;
	ObsOutputFormat format;
	ObsEncoder *encoder;
	CmdType operation;
	TupleTableSlot *stored; /* for the row as it reads back */
	bool check_constraints;
	bool well_routed;	 /* core has chosen this partition for the row as we get it */
	ObsStagedFile *file; /* NULL before the first row: a statement that has none costs no copy */
} ObsInsert;

static bool
is_writable(Oid relid)
{
	ObsOptions options;

	obs_options_of_table(&options, relid, NIL);
	return options.writable;
}

static void
require_writable(Oid relid)
{
	if (!is_writable(relid))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("foreign table \"%s\" is not writable", get_rel_name(relid)),
						errhint("Add the table option writable 'true'.")));
}

/* Resolves a table that is about to be written, or raises an error that says why it cannot be. */
static ObsLayout *
layout_for_writing(Relation rel, ObsOutputFormat *format)
{
	require_writable(RelationGetRelid(rel));

	/* Core lets a read-only transaction write temporary tables, but this file is not temporary. */
	PreventCommandIfReadOnly("a write to a file");

	ObsLayout *layout = obs_layout_build(rel, NIL);
	const char *filename = layout->options.filename;

	obs_layout_output_format(layout, filename, format);
	if (filename == NULL || obs_file_is_pattern(filename))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot write to foreign table \"%s\"", layout->name),
						filename ? errdetail("Its filename is a pattern, and those are read-only.")
								 : errdetail("It has no filename.")));
	return layout;
}

static int
obsIsForeignRelUpdatable(Relation rel)
{
	return is_writable(RelationGetRelid(rel)) ? 1 << CMD_INSERT : 0;
}

/* Core would refuse a little later, but without saying what to do. */
static List *
obsPlanForeignModify(PlannerInfo *root, ModifyTable *plan, Index target, int subplan_index)
{
	if (plan->operation == CMD_INSERT)
		require_writable(planner_rt_fetch(target, root)->relid);
	return NIL;
}

static void
obsBeginForeignInsert(ModifyTableState *mtstate, ResultRelInfo *target)
{
	Relation rel = target->ri_RelationDesc;
	ObsInsert *insert = palloc0(sizeof(ObsInsert));
	bool routed = target->ri_RootResultRelInfo != NULL;

	insert->layout = layout_for_writing(rel, &insert->format);
	insert->encoder = obs_encoder_create(insert->layout, RelationGetDescr(rel));

	insert->operation = mtstate->operation;
	insert->check_constraints = rel->rd_att->constr != NULL && rel->rd_att->constr->num_check > 0;
	insert->well_routed = routed && rel->trigdesc == NULL;
	insert->stored =
		ExecInitExtraTupleSlot(mtstate->ps.state, RelationGetDescr(rel), &TTSOpsVirtual);
	target->ri_FdwState = insert;
}

/*
 * True if anything will look at the row once it is written, and could tell it from the one given.
 */
static bool
is_row_wanted(const ResultRelInfo *target)
{
	const ObsInsert *insert = target->ri_FdwState;

	return target->ri_projectReturning != NULL || target->ri_WithCheckOptions != NIL ||
		   target->ri_TrigDesc != NULL || insert->check_constraints ||
		   (target->ri_RelationDesc->rd_rel->relispartition &&
			obs_encoder_filled_in(insert->encoder));
}

/* The row that a scan will give for a record that has just been written. */
static TupleTableSlot *
read_back(const ResultRelInfo *target, const uint8 *bytes, int length, ObsFramePosition place)
{
	const ObsInsert *insert = target->ri_FdwState;
	TupleTableSlot *row = ExecClearTuple(insert->stored);
	ObsRecord record = {bytes, length, place.records + 1, place.offset,
						insert->layout->options.filename};

	(void) obs_record_prepare(insert->layout, &record);
	obs_record_decode(insert->layout, &record, row->tts_values, row->tts_isnull);
	row->tts_tableOid = RelationGetRelid(target->ri_RelationDesc);
	return ExecStoreVirtualTuple(row);
}

/* Core leaves a foreign table's constraints and row policies to whoever stores the rows: us. */
static void
check_row(EState *estate, ResultRelInfo *target, TupleTableSlot *row)
{
	const ObsInsert *insert = target->ri_FdwState;

	/* An UPDATE can move a row here from another partition; a MERGE can do either. */
	if (target->ri_WithCheckOptions != NIL && insert->operation != CMD_UPDATE)
		ExecWithCheckOptions(WCO_RLS_INSERT_CHECK, target, row, estate);
	if (target->ri_WithCheckOptions != NIL && insert->operation != CMD_INSERT)
		ExecWithCheckOptions(WCO_RLS_UPDATE_CHECK, target, row, estate);
	if (insert->check_constraints)
		ExecConstraints(target, row, estate);
	if (target->ri_RelationDesc->rd_rel->relispartition &&
		(row == insert->stored || !insert->well_routed))
		(void) ExecPartitionCheck(target, row, estate, true);
}

static void
obsBeginForeignModify(ModifyTableState *mtstate, ResultRelInfo *target, List *fdw_private,
					  int subplan_index, int eflags)
{
	if ((eflags & EXEC_FLAG_EXPLAIN_ONLY) == 0)
		obsBeginForeignInsert(mtstate, target);
}

static TupleTableSlot *
obsExecForeignInsert(EState *estate, ResultRelInfo *target, TupleTableSlot *slot,
					 TupleTableSlot *plan_slot)
{
	ObsInsert *insert = target->ri_FdwState;

	slot_getallattrs(slot);

	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	int length;
	const uint8 *record =
		obs_encoder_record(insert->encoder, slot->tts_values, slot->tts_isnull, &length);

	if (insert->file == NULL)
		insert->file = obs_append_begin(insert->layout, &insert->format);

	/* If a check fails, the abort takes the record out again. */
	ObsFramePosition place = obs_staged_record(insert->file, &insert->format, record, length);

	if (is_row_wanted(target))
		slot = read_back(target, record, length, place);
	check_row(estate, target, slot);
	MemoryContextSwitchTo(caller);
	return slot;
}

static void
obsEndForeignInsert(EState *estate, ResultRelInfo *target)
{
	ObsInsert *insert = target->ri_FdwState;

	if (insert == NULL)
		return;
	if (insert->file == NULL && access(insert->layout->options.filename, F_OK) != 0)
		insert->file = obs_append_begin(insert->layout, &insert->format);
	if (insert->file != NULL)
		obs_staged_finish(insert->file, &insert->format);
}

static void
obsExecForeignTruncate(List *rels, DropBehavior behavior, bool restart_sequences)
{
	ListCell *cell;

	foreach(cell, rels)
	{
		ObsOutputFormat format;
		const ObsLayout *layout = layout_for_writing(lfirst(cell), &format);

		if (layout->matches != NIL)
			ereport(ERROR,
					(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					 errmsg("cannot truncate foreign table \"%s\"", layout->name),
					 errdetail("With match or match_not, its file may hold other tables' rows."),
					 errhint("Truncate a table on the same file that has neither.")));

		ObsStagedFile *file = obs_staged_open(layout->options.filename, false);

		obs_staged_clear(file);
		obs_staged_finish(file, &format);
	}
}

void
obs_modify_set_routines(FdwRoutine *routine)
{
	routine->IsForeignRelUpdatable = obsIsForeignRelUpdatable;
	routine->PlanForeignModify = obsPlanForeignModify;
	routine->BeginForeignModify = obsBeginForeignModify;
	routine->BeginForeignInsert = obsBeginForeignInsert;
	routine->ExecForeignInsert = obsExecForeignInsert;
	routine->EndForeignModify = obsEndForeignInsert;
	routine->EndForeignInsert = obsEndForeignInsert;
	routine->ExecForeignTruncate = obsExecForeignTruncate;
}

void
obs_modify_init(void)
{
	obs_staged_init();
}
