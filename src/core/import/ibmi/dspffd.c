/*
 * A DSPFFD outfile as tables: one for each file that it describes.
 *
 * There is a row for each field. The rows may have been sorted in any way, so
 * they are first gathered by library and file, and each file's fields are then
 * sorted by position and checked for gaps and overlaps. A bad row is the problem
 * of its own file only, so that the other files can still be imported.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/import/ibmi/dspffd_rows.h"
#include "core/import/ibmi/ibmi_field.h"
#include "core/import/name_index.h"

#define WHALIS_WIDTH 30

typedef struct FfdField
{
	struct FfdField *next;
	ObsIbmiField field;
	int offset;
	bool name_is_cut;
} FfdField;

typedef struct FfdFile
{
	struct FfdFile *next;
	ObsImportTable *table;
	ObsSlice format;
	FfdField *fields;
	size_t count;
} FfdFile;

typedef struct FfdFiles
{
	ObsNameIndex libraries; /* of an ObsNameIndex of FfdFile each */
	ObsNameIndex physical;	/* the physical files of all libraries */
	FfdFile *list;
} FfdFiles;

/*
 * Whole numbers come as "12", "12.0" or ".0", with either decimal mark. "1.000"
 * is refused, since it is a thousand in some countries.
 */
static bool
read_number(ObsImport *import, const ObsFfdRow *row, ObsFfdColumn column, int *number)
{
	ObsSlice cell = row->cells[column];
	ObsSlice digits = {cell.text, 0};

	while (digits.length < cell.length && obs_is_digit(cell.text[digits.length]))
		digits.length++;

	ObsSlice rest = obs_slice_skip(cell, digits.length);

	if (rest.length > 0 && !obs_slice_in(rest, ".0 ,0 .00 ,00"))
		return OBS_IMPORT_FAIL(import, row->place, "%s is \"%.*s\". It should be plain digits.",
							   obs_ffd_headings[column], OBS_QUOTED(cell));
	if (!obs_slice_number(digits, number))
		*number = 0;
	return true;
}

static bool
read_flag(ObsImport *import, const ObsFfdRow *row, ObsFfdColumn column, bool *flag)
{
	ObsSlice cell = row->cells[column];

	*flag = obs_slice_is(cell, "Y");
	if (*flag || cell.length == 0 || obs_slice_is(cell, "N"))
		return true;
	return OBS_IMPORT_FAIL(import, row->place, "%s is \"%.*s\". It should be Y or N.",
						   obs_ffd_headings[column], OBS_QUOTED(cell));
}

static bool
read_type(ObsImport *import, const ObsFfdRow *row, ObsIbmiField *field)
{
	ObsSlice form = row->cells[OBS_WHFMT];

	if (row->cells[OBS_WHFLDT].length != 1)
		return OBS_IMPORT_FAIL(import, row->place, "WHFLDT should be one letter or digit.");
	field->type = obs_slice_letter(row->cells[OBS_WHFLDT], 1);
	if (strchr("SPB", field->type) != NULL && row->cells[OBS_WHFLDP].length == 0)
		return OBS_IMPORT_FAIL(import, row->place,
							   "WHFLDP is empty, which leaves the scale of a number uncertain.");
	if (field->digits == 0 && row->cells[OBS_WHFLDD].length == 0)
		field->digits = field->type == 'S' ? field->bytes : field->bytes * 2 - 1;
	if ((field->type != 'L' && field->type != 'T') || form.length == 0)
		return true;
	field->form = obs_ibmi_form(field->type, form);
	if (field->form == NULL)
		return OBS_IMPORT_FAIL(import, row->place, "WHFMT \"%.*s\" is no form of a %s.",
							   OBS_QUOTED(form), field->type == 'L' ? "date" : "time");
	return true;
}

/* WHALIS holds the first 30 characters of a long name, and WHALI2, in newer releases, all of it. */
static void
read_alias(ObsImport *import, const ObsFfdRow *row, FfdField *entry)
{
	ObsSlice alias = row->cells[OBS_WHALIS];
	ObsSlice whole = row->cells[OBS_WHALI2];
	bool is_longer = whole.length > alias.length && !obs_slice_same(whole, row->cells[OBS_WHFLDE]);

	entry->field.alias = obs_csv_text(import, is_longer && import->long_names ? whole : alias);
	entry->name_is_cut = is_longer && !import->long_names;
	if (import->long_names && whole.length == 0 &&
		obs_slice_from_column(alias, WHALIS_WIDTH).length > 0)
		obs_import_warn(import, row->place,
						"%.*s may be cut at 30 characters, and there is no WHALI2 for long_names "
						"to take. Export every column of the DSPFFD outfile.",
						OBS_QUOTED(alias));
}

static bool
read_field(ObsImport *import, const ObsFfdRow *row, FfdField *entry)
{
	ObsIbmiField *field = &entry->field;

	for (ObsFfdColumn column = 0; column < OBS_FFD_FIRST_DESCRIPTION; column++)
		if (!obs_lines_refuse_controls(import, row->place, row->cells[column]))
			return false;
	field->place = row->place;
	field->name = obs_csv_text(import, row->cells[OBS_WHFLDE]);
	read_alias(import, row, entry);
	field->description = obs_lines_printable(import, obs_csv_text(import, row->cells[OBS_WHFTXT]));
	if (field->name == NULL)
		return OBS_IMPORT_FAIL(import, row->place, "WHFLDE, the field's name, is empty.");
	if (!read_number(import, row, OBS_WHFOBO, &entry->offset) ||
		!read_number(import, row, OBS_WHFLDB, &field->bytes) ||
		!read_number(import, row, OBS_WHFLDD, &field->digits) ||
		!read_number(import, row, OBS_WHFLDP, &field->decimals) ||
		!read_number(import, row, OBS_WHCSID, &field->ccsid) ||
		!read_flag(import, row, OBS_WHVARL, &field->varying) ||
		!read_flag(import, row, OBS_WHNULL, &field->nullable))
		return false;
	if (entry->offset-- == 0)
		return OBS_IMPORT_FAIL(import, row->place, "WHFOBO should be a position, from 1.");
	return read_type(import, row, field);
}

static ObsImportFileType
file_type_of(ObsSlice letter)
{
	if (letter.length == 0 || obs_slice_is(letter, "P"))
		return OBS_IMPORT_PHYSICAL;
	return obs_slice_is(letter, "L") ? OBS_IMPORT_LOGICAL : OBS_IMPORT_DEVICE;
}

/* The file that the row belongs to. Its first row makes it, and its table. */
static FfdFile *
find_file(ObsImport *import, FfdFiles *files, const ObsFfdRow *row)
{
	ObsNameIndex *library = obs_name_index_find(&files->libraries, row->cells[OBS_WHLIB]);

	if (library == NULL)
	{
		library = OBS_IMPORT_NEW(import, ObsNameIndex);
		obs_name_index_put(import, &files->libraries, row->cells[OBS_WHLIB], library);
	}

	FfdFile *file = obs_name_index_find(library, row->cells[OBS_WHFILE]);

	if (file != NULL)
		return file;
	file = OBS_IMPORT_NEW(import, FfdFile);
	file->table = obs_import_add_table(import);
	file->table->name = obs_csv_text(import, row->cells[OBS_WHFILE]);
	file->table->record_name = obs_csv_text(import, row->cells[OBS_WHNAME]);
	file->table->description =
		obs_lines_printable(import, obs_csv_text(import, row->cells[OBS_WHTEXT]));
	file->table->file_type = file_type_of(row->cells[OBS_WHFTYP]);
	if (file->table->file_type == OBS_IMPORT_PHYSICAL)
		obs_name_index_put(import, &files->physical, row->cells[OBS_WHFILE], file);
	file->format = row->cells[OBS_WHNAME];
	file->next = files->list;
	files->list = file;
	obs_name_index_put(import, library, row->cells[OBS_WHFILE], file);
	return file;
}

static bool
add_row(ObsImport *import, FfdFile *file, const ObsFfdRow *row)
{
	FfdField *entry = OBS_IMPORT_NEW(import, FfdField);
	int record_length;

	if (!obs_slice_same(file->format, row->cells[OBS_WHNAME]))
		return OBS_IMPORT_FAIL(import, row->place, "The file has a second record format%s.",
							   file->table->file_type == OBS_IMPORT_PHYSICAL
								   ? ", so it is no physical file. Leave it out with EXCEPT"
								   : "");
	if (!read_field(import, row, entry) || !read_number(import, row, OBS_WHRLEN, &record_length))
		return false;
	if (file->count > 0 && record_length != file->table->record_length)
		return OBS_IMPORT_FAIL(import, row->place, "WHRLEN is %d, but %d in an earlier row.",
							   record_length, file->table->record_length);
	file->table->record_length = record_length;
	entry->next = file->fields;
	file->fields = entry;
	file->count++;
	return true;
}

static int
compare_offsets(const void *left, const void *right)
{
	const FfdField *a = left;
	const FfdField *b = right;

	return a->offset != b->offset ? a->offset - b->offset
								  : a->field.place.line - b->field.place.line;
}

static bool
check_end(ObsImport *import, ObsImportPlace place, int end)
{
	ObsImportTable *table = import->table;

	if (table->record_length == 0)
		table->record_length = end;
	if (end > table->record_length || table->record_length > OBS_IBMI_MAX_RECORD)
		return OBS_IMPORT_FAIL(import, place, "The fields take %d bytes, but WHRLEN is %d.", end,
							   table->record_length);
	if (end < table->record_length)
		obs_import_warn(import, place, "No row describes the record's last %d bytes.",
						table->record_length - end);
	return true;
}

/* After a gap nothing says how many fields are missing, so later ones get no field_number. */
static bool
add_fields(ObsImport *import, const FfdFile *file)
{
	FfdField *sorted = obs_import_allocate(import, file->count * sizeof(FfdField));
	size_t count = 0;
	bool complete = true;
	int end = 0;

	for (const FfdField *entry = file->fields; entry != NULL; entry = entry->next)
		sorted[count++] = *entry;
	assert(count == file->count && count > 0);
	qsort(sorted, count, sizeof(FfdField), compare_offsets);
	for (size_t i = 0; i < count; i++)
	{
		const FfdField *entry = &sorted[i];

		if (entry->offset < end)
			return OBS_IMPORT_FAIL(import, entry->field.place,
								   "The field overlaps that of line %d. Remove any row that is "
								   "repeated.",
								   sorted[i - 1].field.place.line);
		if (entry->offset > end)
		{
			complete = false;
			obs_import_warn(import, entry->field.place,
							"No row describes the %d bytes before this field.",
							entry->offset - end);
		}
		if (!obs_ibmi_add_field(import, &entry->field, entry->offset, complete ? (int) i + 1 : 0))
			return false;
		import->table->last_field->name_is_cut = entry->name_is_cut;
		end = entry->offset + entry->field.bytes;
	}
	return check_end(import, sorted[count - 1].field.place, end);
}

void
obs_dspffd_parse(ObsImport *import, ObsSlice text)
{
	/* Takes the problems of the text as a whole, and is the result only if there is one. */
	ObsImportTable *whole = OBS_IMPORT_NEW(import, ObsImportTable);
	FfdFiles files = {0};
	ObsFfdRows rows;
	ObsFfdRow row;

	import->table = whole;
	if (obs_ffd_rows_open(&rows, import, text))
		while (obs_ffd_rows_next(&rows, &row))
		{
			FfdFile *file = find_file(import, &files, &row);

			import->table = file->table;
			if (file->table->problem == NULL)
				add_row(import, file, &row);
			import->table = whole;
		}
	if (files.list == NULL)
		obs_import_problem(import, OBS_IMPORT_NOWHERE, "No row follows the headings.");
	if (whole->problem != NULL)
	{
		import->tables = whole;
		return;
	}
	for (const FfdFile *file = files.list; file != NULL; file = file->next)
	{
		import->poll(import->host);
		import->table = file->table;
		if (rows.position[OBS_WHCSID] == 0)
			obs_import_warn(import, OBS_IMPORT_NOWHERE,
							"There is no WHCSID column, so all text is read in the table's CCSID.");
		if (file->table->file_type != OBS_IMPORT_PHYSICAL && file->table->name != NULL &&
			obs_name_index_find(&files.physical, obs_slice(file->table->name)) != NULL)
			obs_import_problem(import, OBS_IMPORT_NOWHERE,
							   "A physical file in another library has the same name.");
		if (file->table->problem == NULL)
			add_fields(import, file);
	}
}
