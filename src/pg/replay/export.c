/*
 * export.c
 *		The one outfile that a replay reads: its entries' headers, and entries kept for later.
 *
 * The file may be compressed, and is read once. An entry that may matter is copied to a temporary
 * file, so that the sorts carry only its place there, and it is decoded only if it turns out to
 * take effect. Header fields are read through fields of the export's own, so the journal table need
 * not declare them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "core/codec/decimal.h"
#include "core/journal/header.h"
#include "pg/datum/decode.h"
#include "pg/layout/build.h"
#include "pg/record/placement.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"
#include "pg/replay/export.h"
#include "pg/storage/file.h"
#include "pg/value/numeric.h"

#define EBCDIC_ONE 0xF1

static void
refuse(const ObsLayout *layout, const char *cause, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot follow the changes in table \"%s\": %s", layout->name, cause),
			errhint("%s", hint));
}

static void
check_options(const ObsLayout *layout)
{
	bool replaces = layout->options.replace_invalid_text;

	if (!obs_layout_is_journal(layout))
		refuse(layout, "it is not a journal", "An outfile of DSPJRN needs format 'journal'.");
	if (layout->matches != NIL)
		refuse(layout, "it has match or match_not",
			   "They could leave out a commit, or half of an update. Choose entries with the "
			   "options object, library and member.");
	for (int i = 0; i < layout->nfields; i++)
		replaces |= layout->fields[i].replace_invalid_text;
	if (replaces)
		refuse(layout, "it has invalid_text 'replace'",
			   "Different values could then look the same. Set invalid_text to 'error'.");
}

static void
find_header_fields(ObsExport *export)
{
	const ObsLayout *layout = export->layout;
	int type = layout->geometry.type;
	ObsHeaderField field;

	export->sequence = obs_layout_source_field(layout, "joseqn", NUMERICOID);
	export->cycle = obs_layout_source_field(layout, "joccid", NUMERICOID);
	export->rrn = obs_layout_source_field(layout, "joctrr", NUMERICOID);
	if (obs_journal_header_find(type, "joobj", &field))
		export->names_offset = field.offset;
	if (obs_journal_header_find(type, "joignapy", &field))
		export->ignore_offset = field.offset;
	if (obs_journal_header_find(type, "jotstp", &field))
	{
		export->time_offset = field.offset;
		export->time_length = field.length;
	}
}

ObsExport *
obs_export_open(Oid relid)
{
	ObsExport *export = palloc0(sizeof(ObsExport));
	ObsLayout *layout = obs_layout_open(relid, NIL);

	check_options(layout);

	List *files = obs_layout_files(layout);

	if (list_length(files) != 1)
		refuse(layout, "its filename matches several files",
			   "Exports overlap. Name one file at a time, oldest first.");

	/* Other objects' entries are read too, since a position can name any entry. */
	ObsLayout *unfiltered = palloc(sizeof(ObsLayout));

	*unfiltered = *layout;
	unfiltered->nname_filters = 0;

	export->layout = layout;
	export->file_name = ((ObsFileName *) linitial(files))->name;
	export->records = obs_scanner_from_files(unfiltered, files);
	export->memory = CurrentMemoryContext;
	export->kept = BufFileCreateTemp(false);
	find_header_fields(export);
	return export;
}

void
obs_export_close(ObsExport *export)
{
	obs_scanner_close(export->records);
	BufFileClose(export->kept);
}

bool
obs_export_next(ObsExport *export, ObsRecord *record)
{
	CHECK_FOR_INTERRUPTS();
	return obs_scanner_next(export->records, record);
}

uint64
obs_export_number(const ObsExport *export, const ObsRecord *record, const ObsField *field)
{
	ObsDecimal value;
	bool isnull;
	ObsUint128 number = 0;
	ObsStatus status =
		obs_field_decode_number(field, record->data + field->offset, &value, &isnull);

	if (status != OBS_OK)
	{
		ObsProblem problem = {status, field, field->offset, field->length};

		obs_problem_report(ERROR, export->layout, record, &problem);
	}
	if (isnull || value.negative)
		return OBS_NO_NUMBER;
	for (int i = 0; i < value.ndigits; i++)
		number = number * 10 + value.digits[i];
	return (uint64) Min(number, OBS_NO_NUMBER);
}

ObsEntryId
obs_export_identify(const ObsExport *export, const ObsRecord *record)
{
	return (ObsEntryId){.file_name = export->file_name,
						.number = record->number,
						.offset = record->offset,
						.sequence = obs_export_number(export, record, export->sequence),
						.code = record->entry.code,
						.type = {record->entry.type[0], record->entry.type[1]}};
}

Datum
obs_export_field(const ObsExport *export, const ObsRecord *record, const ObsField *field,
				 bool *isnull)
{
	Datum datum = 0;
	ObsProblem problem;

	if (!obs_record_field(export->layout, record, field, &datum, isnull, &problem))
		obs_problem_report(ERROR, export->layout, record, &problem);
	return datum;
}

Timestamp
obs_export_time(ObsExport *export, const ObsRecord *record)
{
	bool isnull;

	/* TYPE1 and 2 need job_date_format for this, and for nothing else that a replay reads. */
	if (export->time == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(export->memory);

		export->time = obs_layout_source_field(export->layout, "jotstp", TIMESTAMPOID);
		MemoryContextSwitchTo(caller);
	}

	Datum time = obs_export_field(export, record, export->time, &isnull);

	if (isnull)
		ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("journal entry has no time"),
				obs_errcontext_record(record->file_name, record->number, record->offset));
	return DatumGetTimestamp(time);
}

bool
obs_export_names_object(const ObsExport *export, const ObsRecord *record)
{
	return obs_name_is_set(record->data + export->names_offset);
}

bool
obs_export_ignores(const ObsExport *export, const ObsRecord *record)
{
	return export->ignore_offset != 0 && record->data[export->ignore_offset] == EBCDIC_ONE;
}

ObsKeptEntry
obs_export_keep(ObsExport *export, const ObsRecord *record)
{
	ObsKeptEntry entry = {obs_export_identify(export, record), record->length, record->length};

	/* Most of a record can be the padding of JOESD, so a final run of one byte is stored once. */
	while (entry.stored > 1 && record->data[entry.stored - 2] == record->data[record->length - 1])
		entry.stored--;
	BufFileTell(export->kept, &entry.segment, &entry.offset);
	BufFileWrite(export->kept, (void *) record->data, entry.stored);
	return entry;
}

void
obs_export_fetch(ObsExport *export, const ObsKeptEntry *entry, ObsRecord *record)
{
	uint8 *data = (uint8 *) palloc0(entry->length + 2 * OBS_RECORD_MARGIN) + OBS_RECORD_MARGIN;

	*record = (ObsRecord){.data = data,
						  .length = entry->length,
						  .number = entry->id.number,
						  .offset = entry->id.offset,
						  .file_name = export->file_name};
	if (BufFileSeek(export->kept, entry->segment, entry->offset, SEEK_SET) != 0 ||
		BufFileRead(export->kept, data, entry->stored) != (size_t) entry->stored)
		ereport(ERROR, errcode(ERRCODE_IO_ERROR),
				errmsg("could not read a journal entry back from a temporary file"));
	memset(data + entry->stored, data[entry->stored - 1], entry->length - entry->stored);
	if (!obs_record_prepare(export->layout, record))
		elog(ERROR, "journal entry has changed in its temporary file");
}

void
obs_export_fill_names(const ObsExport *export, ObsRecord *record)
{
	const ObsLayout *layout = export->layout;

	Assert(obs_record_names_object(layout, record->data));
	for (int i = 0; i < layout->nname_filters; i++)
		memcpy(unconstify(uint8 *, record->data) + layout->name_filters[i].offset,
			   layout->name_filters[i].name, OBS_NAME_LENGTH);
}

Datum
obs_number_datum(uint64 number)
{
	ObsDecimal value;

	obs_decimal_from_magnitude(&value, number, false);
	return obs_numeric_from_decimal(&value, 0);
}
