/*
 * audit.c
 *		obs_journal_audit: a row for each changed column, across a library's tables and exports.
 *
 * The changes are sorted twice. By record, so that one with no before-image gets its old values
 * from the record's last image. Then by commit, so that the last row has the position to go on
 * from.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/compat/result.h"
#include "pg/replay/chain.h"
#include "pg/replay/library.h"
#include "pg/replay/report.h"
#include "pg/replay/timeline.h"
#include "pg/value/hash.h"

PG_FUNCTION_INFO_V1(obs_journal_audit);

#define NO_OLD_VALUE                                                                               \
	"the exports have no earlier image of this record, so the old value is not known"
#define NO_NEW_VALUE "the minimized image leaves this value out"

/* The function's result columns, in the order of its declaration in SQL */
typedef enum Column
{
	COMMIT_POSITION,
	SEQUENCE_NUMBER,
	CHANGED_AT,
	USER_NAME,
	JOB,
	PROGRAM,
	TABLE_NAME,
	MEMBER,
	RRN,
	OPERATION,
	KEY,
	COLUMN_NAME,
	OLD_VALUE,
	NEW_VALUE,
	PROBLEM,
	NCOLUMNS,
} Column;

typedef struct Row
{
	Datum values[NCOLUMNS];
	bool isnull[NCOLUMNS];
} Row;

static void
sort_report(ObsSorter *sorter, uint64 major, const ObsReport *report)
{
	StringInfoData bytes;

	initStringInfo(&bytes);
	obs_report_pack(report, &bytes);
	memcpy(obs_sorter_add(sorter, major, report->ordinal, bytes.len), bytes.data, bytes.len);
}

static void
sort_by_record(ObsTimeline *timeline, List *audited, ObsSorter *by_record)
{
	ObsChange change;

	for (; obs_timeline_next(timeline, &change); MemoryContextReset(CurrentMemoryContext))
	{
		const ObsReport *report =
			obs_report_change(list_nth(audited, change.table->index), timeline->export, &change);

		sort_report(
			by_record,
			obs_mix_next(hash_bytes_extended(change.names, OBS_NAMES_LENGTH, 0), change.rrn),
			report);
	}
}

/* "last" is the change before it with the same names and record number, or NULL. */
static void
complete(ObsReport *report, const ObsReport *last)
{
	bool is_insert = strcmp(report->operation, "insert") == 0;
	bool follows = last && !is_insert && last->table == report->table && last->era == report->era &&
				   last->rrn == report->rrn && report->rrn != OBS_NO_NUMBER && last->ncolumns > 0 &&
				   last->action != OBS_ACTION_DELETE;

	for (int i = 0; i < report->ncolumns; i++)
	{
		ObsReportedColumn *column = &report->columns[i];
		bool is_compared = column->old.known || column->differs;

		if (!column->old.known && follows)
			column->old = last->columns[i].new;
		if (column->new.known && !is_compared)
			column->differs = !column->old.known || column->old.problem || column->new.problem ||
							  (column->old.text && column->new.text
								   ? strcmp(column->old.text, column->new.text) != 0
								   : column->old.text != column->new.text);
		else if (!column->new.known && !is_insert && report->action != OBS_ACTION_DELETE)
			column->new = column->old;
	}
	if (report->key == NULL && follows)
		report->key = last->key;
}

static void
sort_by_commit(ObsSorter *by_record, ObsSorter *by_commit)
{
	MemoryContext last_context = AllocSetContextCreate(MemoryContextGetParent(CurrentMemoryContext),
													   "last image", ALLOCSET_DEFAULT_SIZES);
	const ObsReport *last = NULL;
	uint64 last_hash = 0;
	const char *bytes;
	Size size;

	for (; (bytes = obs_sorter_next(by_record, &size)) != NULL;
		 MemoryContextReset(CurrentMemoryContext))
	{
		ObsReport *report = obs_report_unpack(bytes, size);
		StringInfoData packed;

		complete(report, obs_sorter_key(bytes).major == last_hash ? last : NULL);
		if (!report->before_window)
			sort_report(by_commit, report->commit.ordinal, report);

		initStringInfo(&packed);
		obs_report_pack(report, &packed);
		MemoryContextReset(last_context);

		MemoryContext scratch = MemoryContextSwitchTo(last_context);

		last = obs_report_unpack(packed.data, packed.len);
		last_hash = obs_sorter_key(bytes).major;
		MemoryContextSwitchTo(scratch);
	}
	MemoryContextDelete(last_context);
	obs_sorter_end(by_record);
}

static void
set(Row *row, Column column, Datum value, bool present)
{
	row->values[column] = value;
	row->isnull[column] = !present;
}

static void
set_text(Row *row, Column column, const char *text)
{
	set(row, column, text ? CStringGetTextDatum(text) : (Datum) 0, text != NULL);
}

static void
set_heading(Row *row, const ObsReport *report)
{
	const char *member = report->names[OBS_HEADING_MEMBER];

	set_text(row, COMMIT_POSITION, obs_position_format(&report->commit.position, true));
	set(row, SEQUENCE_NUMBER, obs_number_datum(report->sequence),
		report->sequence != OBS_NO_NUMBER);
	set(row, CHANGED_AT, TimestampGetDatum(report->time), !TIMESTAMP_IS_NOBEGIN(report->time));
	set_text(row, USER_NAME, report->names[OBS_HEADING_USER]);
	set_text(row, JOB, report->names[OBS_HEADING_JOB]);
	set_text(row, PROGRAM, report->names[OBS_HEADING_PROGRAM]);
	set_text(row, TABLE_NAME, report->table->layout->name);
	set_text(row, MEMBER, member && *member ? member : NULL);
	set(row, RRN, Int64GetDatum((int64) report->rrn), report->rrn <= PG_INT64_MAX);
	set_text(row, OPERATION, report->operation);
	set(row, KEY,
		report->key ? DirectFunctionCall1(jsonb_in, CStringGetDatum(report->key)) : (Datum) 0,
		report->key != NULL);
}

static const char *
column_problem(const ObsReport *report, const ObsReportedColumn *column, bool is_insert)
{
	const char *old = is_insert ? NULL : column->old.known ? column->old.problem : NO_OLD_VALUE;
	const char *new = report->action == OBS_ACTION_DELETE ? NULL
					  : column->new.known				  ? column->new.problem
														  : NO_NEW_VALUE;

	if (old && new)
		return psprintf("old value: %s; new value: %s", old, new);
	return old ? old : new;
}

static void
put_report(ReturnSetInfo *result, const ObsReport *report)
{
	bool is_insert = strcmp(report->operation, "insert") == 0;
	Row row;

	memset(row.isnull, true, sizeof(row.isnull));
	set_heading(&row, report);
	set_text(&row, PROBLEM, report->problem);
	if (report->ncolumns == 0)
		tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.isnull);
	for (int i = 0; i < report->ncolumns; i++)
	{
		const ObsReportedColumn *column = &report->columns[i];

		if (!column->differs && !is_insert && report->action != OBS_ACTION_DELETE)
			continue;
		set_text(&row, COLUMN_NAME, ((ObsField *) list_nth(report->table->fields, i))->name);
		set_text(&row, OLD_VALUE, column->old.text);
		set_text(&row, NEW_VALUE, column->new.text);
		set_text(&row, PROBLEM, column_problem(report, column, is_insert));
		tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.isnull);
	}
}

/* Returns an ObsAuditedTable for each table. Earlier exports are read too, for their images. */
static List *
begin_audit(ObsTimeline *timeline, const ObsPosition *position)
{
	List *audited = NIL;
	ListCell *cell;

	foreach(cell, timeline->tables)
	{
		((ObsJournalTable *) lfirst(cell))->position = position;
		audited = lappend(audited, obs_audited_table(lfirst(cell)));
	}

	ObsLandmark mark = {0};

	if (position)
		mark = (ObsLandmark){position->sequence, obs_position_time(timeline->export, position)};
	obs_chain_exports(timeline->export, position ? list_make1(&mark) : NIL, true, position == NULL);
	obs_timeline_build(timeline);
	if (timeline->unseen_cycle != 0)
		ereport(WARNING, errmsg("a transaction was open when the first export began"),
				errdetail("Its cycle starts at entry " UINT64_FORMAT
						  ". Its earlier changes are missing.",
						  timeline->unseen_cycle));
	return audited;
}

Datum
obs_journal_audit(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = obs_result_begin(fcinfo);
	ObsTimeline timeline = {.only_lists = true, .gives_earlier = true};
	const char *bytes;
	Size size;

	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"journals\" must not be NULL"));
	obs_library_open(&timeline, PG_GETARG_OID(0));

	List *audited = begin_audit(
		&timeline,
		PG_ARGISNULL(1) ? NULL : obs_position_parse(text_to_cstring(PG_GETARG_TEXT_PP(1)), true));
	ObsSorter *by_record = obs_sorter_begin();
	ObsSorter *by_commit = obs_sorter_begin();
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "audited change", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	sort_by_record(&timeline, audited, by_record);
	sort_by_commit(by_record, by_commit);
	for (; (bytes = obs_sorter_next(by_commit, &size)) != NULL; MemoryContextReset(scratch))
		put_report(result, obs_report_unpack(bytes, size));
	obs_sorter_end(by_commit);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return (Datum) 0;
}
