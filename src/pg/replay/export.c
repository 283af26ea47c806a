/*
 * export.c
 *		The entries that a replay reads: those of one outfile, or of a chain of overlapping ones.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/timestamp.h"

#include "pg/datum/decode.h"
#include "pg/layout/build.h"
#include "pg/layout/source.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"
#include "pg/replay/export.h"
#include "pg/value/charset.h"
#include "pg/value/numeric.h"
#include "pg/value/sum.h"

ObsExport *
obs_export_open(const ObsLayout *layout)
{
	ObsExport *export = palloc0(sizeof(ObsExport));
	ObsHeaderField header;
	ListCell *cell;

	export->layout = layout;
	export->memory = CurrentMemoryContext;
	foreach(cell, obs_layout_files(layout))
	{
		ObsExportFile *file = palloc(sizeof(ObsExportFile));

		*file = (ObsExportFile){lfirst(cell), 1};
		export->files = lappend(export->files, file);
	}
	export->sequence = obs_layout_source_field(layout, "joseqn", NUMERICOID);
	export->cycle = obs_layout_source_field(layout, "joccid", NUMERICOID);
	export->rrn = obs_layout_source_field(layout, "joctrr", NUMERICOID);
	export->time = obs_layout_source_field(layout, "jotstp", TIMESTAMPOID);
	if (obs_journal_header_find(layout->geometry.type, "joignapy", &header))
		export->ignore_offset = header.offset;
	return export;
}

static pg_noinline bool
next_batch(ObsExport *export)
{
	export->next_record = 0;
	while (export->scanner == NULL ||
		   (export->batch = obs_scanner_next_batch(export->scanner)) == NULL)
	{
		if (export->scanner)
			obs_scanner_close(export->scanner);
		export->scanner = NULL;
		if (export->next_file == list_length(export->files))
			return false;

		const ObsExportFile *file = list_nth(export->files, export->next_file++);
		MemoryContext caller = MemoryContextSwitchTo(export->memory);

		export->scanner = obs_scanner_from_files(export->layout, list_make1(file->name));
		obs_scanner_restrict(export->scanner, file->first, PG_INT64_MAX, NULL);
		MemoryContextSwitchTo(caller);
	}

	/* A file that cannot seek gives the records before the first all the same. */
	const ObsFrames *frames = &export->batch->frames;
	int64 first = ((ObsExportFile *) list_nth(export->files, export->next_file - 1))->first;

	export->next_record = (int) Min(Max(first - frames->first_number, 0), frames->count);
	return true;
}

void
obs_export_entry(const ObsExport *export, const ObsRecordBatch *batch, int index, ObsRecord *record,
				 ObsEntryId *id)
{
	const ObsFrames *frames = &batch->frames;
	const ObsJournalEntry *entry = &batch->entries[index];

	*record =
		(ObsRecord){frames->data[index],   frames->length[index], frames->first_number + index,
					frames->offset[index], batch->file_name,	  *entry};
	*id = (ObsEntryId){.file_name = record->file_name,
					   .number = record->number,
					   .offset = record->offset,
					   .position = {obs_export_number(export, record, export->sequence),
									obs_stamp_read(export->layout->geometry.type, record->data)},
					   .code = entry->code,
					   .type = {entry->type[0], entry->type[1]},
					   .of_library = export->of_library};
}

bool
obs_export_next(ObsExport *export, ObsRecord *record, ObsEntryId *id)
{
	while (export->batch == NULL || export->next_record == export->batch->frames.count)
		if (!next_batch(export))
			return false;
	obs_export_entry(export, export->batch, export->next_record++, record, id);
	id->ordinal = ++export->entries;
	return true;
}

static pg_noinline uint64
read_unusual_number(const ObsExport *export, const ObsRecord *record, const ObsField *field)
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

/* Nearly always the field is plain digits, and in TYPE5 the first ten of its twenty are zeros. */
uint64
obs_export_number(const ObsExport *export, const ObsRecord *record, const ObsField *field)
{
	static const uint8 zeros[10] = {0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0};
	const uint8 *digits = record->data + field->end - sizeof(zeros);
	bool is_plain = field->length == sizeof(zeros) ||
					memcmp(record->data + field->offset, zeros, sizeof(zeros)) == 0;
	uint64 number = 0;

	Assert(field->length == sizeof(zeros) || field->length == 2 * sizeof(zeros));
#pragma GCC unroll 10
	for (size_t i = 0; i < sizeof(zeros); i++)
	{
		uint8 digit = digits[i] - 0xF0;

		is_plain &= digit <= 9;
		number = number * 10 + digit;
	}
	return is_plain ? number : read_unusual_number(export, record, field);
}

Timestamp
obs_export_time(const ObsExport *export, const ObsRecord *record)
{
	const ObsLayout *layout = export->layout;
	ObsProblem problem;
	int64 quick;
	Datum time;
	bool isnull;

	if (obs_stamp_time(obs_stamp_read(layout->geometry.type, record->data), layout->job_date,
					   &quick))
		return quick;
	if (!obs_record_field(layout, record, export->time, &time, &isnull, &problem))
		obs_problem_report(ERROR, layout, record, &problem);
	if (isnull)
		ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("journal entry has no time"),
				obs_errcontext_record(record->file_name, record->number, record->offset));
	return DatumGetTimestamp(time);
}

Timestamp
obs_position_time(const ObsExport *export, const ObsPosition *position)
{
	int64 time;

	return obs_stamp_time(position->stamp, export->layout->job_date, &time) ? time : DT_NOBEGIN;
}

char *
obs_export_name_text(const ObsLayout *layout, const uint8 *name)
{
	const ObsCharset *charset = obs_charset_get(obs_header_ccsid(&layout->options), false, false);
	char *text = "";
	int length;

	(void) obs_charset_to_server(charset, name, obs_text_trim(charset, name, OBS_NAME_LENGTH, true),
								 true, &text, &length);
	return text;
}

Datum
obs_number_datum(uint64 number)
{
	Datum numeric;

	if (number > PG_INT64_MAX)
		return obs_numeric_from_int128(number, 0, 0);
	obs_numerics_from_ints(&(int64){(int64) number}, 1, 0, 0, false, palloc(OBS_SMALL_NUMERIC_SIZE),
						   &numeric);
	return numeric;
}
