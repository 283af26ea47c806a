/*
 * report.c
 *		A change as the audit tells of it: with its values as text, and what is wrong with them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "pg/record/judge.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"
#include "pg/replay/images.h"
#include "pg/replay/report.h"
#include "pg/replay/target.h"
#include "pg/value/cast.h"

static Oid
type_of(const ObsField *field)
{
	return field->array ? field->array->base : field->type.base;
}

ObsAuditedTable *
obs_audited_table(ObsJournalTable *table)
{
	const ObsLayout *layout = table->layout;
	ObsAuditedTable *audited = palloc0(sizeof(ObsAuditedTable));
	List *key = obs_journal_key_names(layout);
	ListCell *cell;

	*audited = (ObsAuditedTable){layout, obs_heading_create(table),
								 .key_row = CreateTemplateTupleDesc(list_length(key))};
	for (ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (field->origin == OBS_FROM_IMAGE)
		{
			obs_journal_table_need(table, field);
			audited->fields = lappend(audited->fields, field);
		}
	foreach(cell, key)
	{
		ObsField *field =
			obs_is_rrn_key(layout, lfirst(cell)) ? NULL : obs_layout_find(layout, lfirst(cell));

		if (field)
			obs_journal_table_need(table, field);
		audited->key_fields = lappend(audited->key_fields, field);
		TupleDescInitEntry(audited->key_row, (AttrNumber) (foreach_current_index(cell) + 1),
						   lfirst(cell), field ? type_of(field) : INT8OID, -1, 0);
	}
	BlessTupleDesc(audited->key_row);
	return audited;
}

/* "record" may be NULL. */
static ObsReportedValue
read_value(const ObsLayout *layout, const ObsRecord *record, const ObsField *field)
{
	ObsProblem problem;
	Datum value;
	bool isnull;

	if (record == NULL || obs_record_omits(layout, record, field))
		return (ObsReportedValue){false};
	if (!obs_record_field(layout, record, field, &value, &isnull, &problem))
		return (ObsReportedValue){true, NULL, obs_problem_text(layout, record, &problem)};
	return (ObsReportedValue){
		true, isnull ? NULL : TextDatumGetCString(obs_cast_to_text(type_of(field), value))};
}

/* NULL unless the images have the whole key. A bad field in it is null. */
static const char *
read_key(const ObsAuditedTable *table, const ObsChange *change, const ObsRecord *image,
		 const ObsRecord *older)
{
	const ObsLayout *layout = table->layout;
	Datum *values = palloc0(list_length(table->key_fields) * sizeof(Datum));
	bool *isnull = palloc(list_length(table->key_fields) * sizeof(bool));
	ObsProblem problem;

	for (int i = 0; i < list_length(table->key_fields); i++)
	{
		const ObsField *field = list_nth(table->key_fields, i);
		const ObsRecord *record = field && field->origin == OBS_FROM_IMAGE ? image : change->record;

		if (field && record && obs_record_omits(layout, record, field))
			record = older;
		if (record == NULL || (field && obs_record_omits(layout, record, field)))
			return NULL;
		values[i] = Int64GetDatum((int64) change->rrn);
		isnull[i] = change->rrn > PG_INT64_MAX;
		if (field && !obs_record_field(layout, record, field, &values[i], &isnull[i], &problem))
			isnull[i] = true;
	}
	return table->key_fields == NIL
			   ? NULL
			   : DatumGetCString(DirectFunctionCall1(
					 jsonb_out, obs_cast_row_to_jsonb(table->key_row, values, isnull)));
}

static void
read_images(ObsReport *report, const ObsChange *change)
{
	const ObsAuditedTable *table = report->table;
	const ObsLayout *layout = table->layout;
	const ObsRecord *own = change->record->entry.has_image ? change->record : NULL;
	const ObsRecord *images[] = {change->action == OBS_ACTION_DELETE ? own : change->before,
								 change->action == OBS_ACTION_DELETE ? NULL : own};
	ObsProblem problem;

	for (int i = 0; i < 2; i++)
		if (images[i] && !obs_record_check(layout, images[i], true, &problem))
			report->problem = obs_problem_text(layout, images[i], &problem);
	if (report->problem)
		return;

	report->key = read_key(table, change, own, images[0]);
	for (report->ncolumns = 0; report->ncolumns < list_length(table->fields); report->ncolumns++)
	{
		const ObsField *field = list_nth(table->fields, report->ncolumns);
		ObsReportedColumn *column = &report->columns[report->ncolumns];

		*column = (ObsReportedColumn){read_value(layout, images[0], field),
									  read_value(layout, images[1], field)};
		if (column->old.known && column->new.known)
			column->differs = obs_images_differ(layout, field, images[0], images[1]);
		else if (images[1] && !column->new.known &&
				 obs_images_hide_value(layout, field, images[0], images[1]))
			*column = (ObsReportedColumn){
				column->old, {true, NULL, obs_stop_cause(OBS_STOP_NO_VALUE)}, true};
	}
}

ObsReport *
obs_report_change(ObsAuditedTable *table, const ObsExport *export, const ObsChange *change)
{
	ObsReport *report = palloc0(offsetof(ObsReport, columns) +
								list_length(table->fields) * sizeof(ObsReportedColumn));

	table->era += change->action == OBS_ACTION_STOP;
	*report = (ObsReport){.table = table,
						  .operation = obs_change_operation(change),
						  .action = change->action,
						  .before_window = change->before_window,
						  .era = table->era,
						  .ordinal = change->id->ordinal,
						  .commit = change->commit ? *change->commit : *change->id,
						  .sequence = change->id->position.sequence,
						  .time = obs_position_time(export, &change->id->position),
						  .rrn = change->rrn,
						  .problem = change->stop ? obs_stop_cause(change->stop) : NULL};
	for (int name = 0; name < OBS_HEADING_NAMES; name++)
	{
		bool isnull;
		Datum value = obs_heading_name(table->heading, name, change->record, &isnull);

		report->names[name] = isnull ? NULL : TextDatumGetCString(value);
	}
	if (obs_action_is_row(change->action))
		read_images(report, change);
	return report;
}

static Size
report_size(const ObsReport *report)
{
	return offsetof(ObsReport, columns) + report->ncolumns * sizeof(ObsReportedColumn);
}

/* The place of the nth text of a report, or NULL past the last. */
static const char **
text_at(ObsReport *report, int n)
{
	if (n < OBS_HEADING_NAMES + 2)
		return n < OBS_HEADING_NAMES	? &report->names[n]
			   : n == OBS_HEADING_NAMES ? &report->key
										: &report->problem;
	n -= OBS_HEADING_NAMES + 2;
	if (n >= 4 * report->ncolumns)
		return NULL;

	ObsReportedValue *value = n % 4 < 2 ? &report->columns[n / 4].old : &report->columns[n / 4].new;

	return n % 2 == 0 ? &value->text : &value->problem;
}

/* The struct comes first, and then each text that it points to. */
void
obs_report_pack(const ObsReport *report, StringInfo bytes)
{
	const char **text;

	appendBinaryStringInfo(bytes, (const char *) report, (int) report_size(report));
	for (int n = 0; (text = text_at(unconstify(ObsReport *, report), n)) != NULL; n++)
		if (*text)
			appendBinaryStringInfo(bytes, *text, (int) strlen(*text) + 1);
}

ObsReport *
obs_report_unpack(const char *bytes, Size size)
{
	ObsReport *report = memcpy(palloc(size), bytes, size);
	const char *next = (char *) report + report_size(report);
	const char **text;

	for (int n = 0; (text = text_at(report, n)) != NULL; n++)
		if (*text)
		{
			*text = next;
			next += strlen(next) + 1;
		}
	return report;
}
