/*
 * postponed.c
 *		Postpones the foreign keys between a library's targets until all changes have been made.
 *
 * A journal has the rows that a cascade changed as entries of their own, before or after the
 * parent's. So no order of writes suits an immediate key, and a cascading one would change those
 * rows twice. Here each such key acts as if it were NO ACTION and deferred to the end of the call.
 * It is still checked, by core's own functions, for every row that core would have checked.
 *
 * Core enforces a key by AFTER triggers. It finds a trigger's function in a cache that belongs to
 * the executor state with which the statement's triggers are fired. We run each statement without
 * firing them, as core does for a cascade, and then fire them with a state of our own, whose cache
 * has note_event for those keys. Users' triggers and all other keys fire as usual. The catalog is
 * not touched, and no right is needed beyond those for the statement.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/fmgrprotos.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/replay/postponed.h"
#include "pg/replay/spool.h"

#if PG_VERSION_NUM < 150000
#define ExecGetTriggerResultRel(estate, relid, root) ExecGetTriggerResultRel(estate, relid)
#endif

struct ObsPostponed
{
	MemoryContext context;
	List *tables; /* the OIDs of all targets and their partitions */
	ObsSpool *events;
	const ObsEntryId *entry;
	int nest_level;
	EState *state; /* NULL until it is needed */
};

/*
 * A row that needs its parent; or, followed by its tuple, a parent's row that has gone or changed
 */
typedef struct Event
{
	ObsEntryId entry;
	Oid table;
	Oid trigger;
	ItemPointerData row;
} Event;

static bool
is_postponed(const ObsPostponed *postponed, const Trigger *trigger)
{
	return RI_FKey_trigger_type(trigger->tgfoid) != RI_TRIGGER_NONE &&
		   list_member_oid(postponed->tables, trigger->tgconstrrelid);
}

static bool
has_postponed_key(const ObsPostponed *postponed, const ObsTarget *target)
{
	bool found = false;
	ListCell *cell;

	foreach(cell, target->tables)
	{
		Relation rel = table_open(lfirst_oid(cell), NoLock);

		for (int i = 0; rel->trigdesc && i < rel->trigdesc->numtriggers; i++)
			found |= is_postponed(postponed, &rel->trigdesc->triggers[i]);
		table_close(rel, NoLock);
	}
	return found;
}

ObsPostponed *
obs_postponed_begin(List *targets)
{
	ObsPostponed *postponed = palloc(sizeof(ObsPostponed));
	ListCell *cell;

	*postponed = (ObsPostponed){CurrentMemoryContext, NIL, obs_spool_create(), NULL,
								GetCurrentTransactionNestLevel()};
	foreach(cell, targets)
		postponed->tables =
			list_concat_unique_oid(postponed->tables, ((ObsTarget *) lfirst(cell))->tables);
	foreach(cell, targets)
		if (has_postponed_key(postponed, lfirst(cell)))
			((ObsTarget *) lfirst(cell))->postponed = postponed;
	return postponed;
}

void
obs_postponed_set_entry(ObsPostponed *postponed, const ObsEntryId *entry)
{
	postponed->entry = entry;
}

static Datum
note_event(PG_FUNCTION_ARGS)
{
	ObsPostponed *postponed = fcinfo->flinfo->fn_extra;
	const TriggerData *data = (TriggerData *) fcinfo->context;
	bool of_parent = RI_FKey_trigger_type(data->tg_trigger->tgfoid) == RI_TRIGGER_PK;
	TupleTableSlot *row = !of_parent && TRIGGER_FIRED_BY_UPDATE(data->tg_event) ? data->tg_newslot
																				: data->tg_trigslot;
	MinimalTuple tuple = of_parent ? ExecCopySlotMinimalTuple(row) : NULL;
	Event *event = obs_spool_add(postponed->events, sizeof(Event) + (tuple ? tuple->t_len : 0));

	*event = (Event){*postponed->entry, RelationGetRelid(data->tg_relation),
					 data->tg_trigger->tgoid, row->tts_tid};
	if (tuple)
		memcpy(event + 1, tuple, tuple->t_len);
	return PointerGetDatum(NULL);
}

static void
divert_triggers(ObsPostponed *postponed, EState *state, Oid table)
{
	ResultRelInfo *info = ExecGetTriggerResultRel(state, table, NULL);

	for (int i = 0; info->ri_TrigDesc && i < info->ri_TrigDesc->numtriggers; i++)
		if (is_postponed(postponed, &info->ri_TrigDesc->triggers[i]))
			info->ri_TrigFunctions[i] = (FmgrInfo){.fn_addr = note_event,
												   .fn_oid = info->ri_TrigDesc->triggers[i].tgfoid,
												   .fn_stats = TRACK_FUNC_ALL,
												   .fn_extra = postponed,
												   .fn_mcxt = state->es_query_cxt};
}

static EState *
create_state(ObsPostponed *postponed)
{
	MemoryContext caller = MemoryContextSwitchTo(postponed->context);
	EState *state = CreateExecutorState();
	ListCell *cell;

	MemoryContextSwitchTo(caller);
	foreach(cell, postponed->tables)
		divert_triggers(postponed, state, lfirst_oid(cell));
	return state;
}

static void
free_state(EState *state)
{
	ExecCloseResultRelations(state);
	ExecResetTupleTable(state->es_tupleTable, false);
	FreeExecutorState(state);
}

uint64
obs_postponed_write(const ObsTarget *target, SPIPlanPtr plan, Datum *values, const char *nulls)
{
	ObsPostponed *postponed = target->postponed;
	MemoryContext caller = CurrentMemoryContext;

	/* What a state opens in a subtransaction must be closed there. */
	bool is_nested = GetCurrentTransactionNestLevel() != postponed->nest_level;

	if (!is_nested && postponed->state == NULL)
		postponed->state = create_state(postponed);

	EState *state = is_nested ? create_state(postponed) : postponed->state;

	AfterTriggerBeginQuery();
	if (SPI_execute_snapshot(plan, values, nulls, InvalidSnapshot, InvalidSnapshot, false, false,
							 0) < 0)
		elog(ERROR, "could not change the target");

	uint64 rows = SPI_processed;

	/* Core keeps what it allocates here in the state, as for a row that has changed partitions. */
	MemoryContextSwitchTo(state->es_query_cxt);
	AfterTriggerEndQuery(state);
	MemoryContextSwitchTo(caller);
	if (is_nested)
		free_state(state);
	return rows;
}

static void
explain_check(void *argument)
{
	errcontext("the foreign keys are checked once all changes have been made; this row is that of "
			   "journal %s",
			   obs_entry_name(&((const Event *) argument)->entry));
	if (geterrcode() == ERRCODE_FOREIGN_KEY_VIOLATION)
		errhint("The IBM i's files do not meet this key where the call ends. If a job was then in "
				"the middle of its changes, add a later export, or pass an earlier \"until\". "
				"Otherwise drop the constraint.");
}

static void
check_event(EState *state, Event *event)
{
	ResultRelInfo *info = ExecGetTriggerResultRel(state, event->table, NULL);
	TriggerData data = {T_TriggerData, .tg_relation = info->ri_RelationDesc,
						.tg_trigger = info->ri_TrigDesc->triggers,
						.tg_trigslot = ExecGetTriggerOldSlot(state, info)};
	ErrorContextCallback context = {error_context_stack, explain_check, event};
	LOCAL_FCINFO(call, 0);

	while (data.tg_trigger->tgoid != event->trigger)
		data.tg_trigger++;

	bool of_parent = RI_FKey_trigger_type(data.tg_trigger->tgfoid) == RI_TRIGGER_PK;

	data.tg_event = TRIGGER_EVENT_ROW | (of_parent ? TRIGGER_EVENT_DELETE : TRIGGER_EVENT_INSERT);
	if (of_parent)
		ExecForceStoreMinimalTuple((MinimalTuple) (event + 1), data.tg_trigslot, false);
	else if (!table_tuple_fetch_row_version(data.tg_relation, &event->row, SnapshotSelf,
											data.tg_trigslot))
		return;

	InitFunctionCallInfoData(*call, NULL, 0, InvalidOid, (Node *) &data, NULL);
	error_context_stack = &context;
	(void) (of_parent ? RI_FKey_noaction_del(call) : RI_FKey_check_ins(call));
	error_context_stack = context.previous;
	ExecClearTuple(data.tg_trigslot);
}

void
obs_postponed_finish(ObsPostponed *postponed)
{
	ObsSpoolReader reader =
		obs_spool_reader(postponed->events, 0, obs_spool_position(postponed->events), 64 * 1024);
	EState *state = postponed->state;
	Event *event;

	CommandCounterIncrement();
	while ((event = obs_spool_read(&reader, NULL)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		state = state ? state : create_state(postponed);

		MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(state));

		check_event(state, event);
		MemoryContextSwitchTo(caller);
		ResetPerTupleExprContext(state);
	}
	if (state)
		free_state(state);
	obs_spool_close(postponed->events);
}
