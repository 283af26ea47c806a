/*
 * Finds the line of headings by trying each separator on each line in turn, until
 * one gives at least two headings that are known. Whatever is above that line is
 * a title. Each later row is then split into cells, and those under a known
 * heading are handed out by that heading; the other columns are ignored.
 */
#include <string.h>

#include "core/import/ibmi/dspffd_rows.h"

const char *const obs_ffd_headings[OBS_FFD_COLUMNS] = {
	[OBS_WHFLDE] = "WHFLDE", [OBS_WHFLDT] = "WHFLDT", [OBS_WHFOBO] = "WHFOBO",
	[OBS_WHFLDB] = "WHFLDB", [OBS_WHFLDP] = "WHFLDP", [OBS_WHVARL] = "WHVARL",
	[OBS_WHFLDD] = "WHFLDD", [OBS_WHFILE] = "WHFILE", [OBS_WHLIB] = "WHLIB",
	[OBS_WHNAME] = "WHNAME", [OBS_WHRLEN] = "WHRLEN", [OBS_WHCSID] = "WHCSID",
	[OBS_WHFMT] = "WHFMT",	 [OBS_WHNULL] = "WHNULL", [OBS_WHALIS] = "WHALIS",
	[OBS_WHFTXT] = "WHFTXT", [OBS_WHTEXT] = "WHTEXT", [OBS_WHFTYP] = "WHFTYP",
	[OBS_WHALI2] = "WHALI2",
};

static ObsFfdColumn
column_of(ObsSlice heading)
{
	ObsFfdColumn column = 0;

	while (column < OBS_FFD_COLUMNS && !obs_slice_is(heading, obs_ffd_headings[column]))
		column++;
	return column;
}

/*
 * Reads a line as headings. Returns how many of its cells are known ones, and
 * names one that comes twice.
 */
static int
read_headings(ObsFfdRows *rows, ObsSlice line, const char **repeated)
{
	ObsCsv csv = rows->csv;
	ObsSlice cell;
	int known = 0;

	csv.lines.rest = line;
	memset(rows->position, 0, sizeof(rows->position));
	rows->width = rows->least_width = 0;
	*repeated = NULL;
	while (!csv.row_ended && obs_csv_next(&csv, &cell))
	{
		ObsFfdColumn column = column_of(cell);

		rows->width++;
		if (column == OBS_FFD_COLUMNS)
			continue;
		if (rows->position[column] != 0)
			*repeated = obs_ffd_headings[column];
		if (column < OBS_FFD_FIRST_DISPENSABLE)
			rows->least_width = rows->width;
		rows->position[column] = rows->width;
		known++;
	}
	return known;
}

static bool
check_headings(ObsFfdRows *rows, const char *repeated)
{
	ObsLines *lines = &rows->csv.lines;

	if (repeated != NULL)
		return OBS_IMPORT_FAIL(lines->import, lines->place,
							   "The heading %s comes twice. Remove one of the columns.", repeated);
	for (ObsFfdColumn column = 0; column < OBS_FFD_FIRST_OPTIONAL; column++)
		if (rows->position[column] == 0)
			return OBS_IMPORT_FAIL(lines->import, lines->place,
								   "The heading %s is missing. Export every column of the "
								   "DSPFFD outfile.",
								   obs_ffd_headings[column]);
	return true;
}

bool
obs_ffd_rows_open(ObsFfdRows *rows, ObsImport *import, ObsSlice text)
{
	ObsSlice line;
	const char *repeated;

	*rows = (ObsFfdRows){0};
	if (!obs_lines_open(&rows->csv.lines, import, NULL, text))
		return false;
	while (obs_lines_next(&rows->csv.lines, &line))
		for (const char *separator = ",;\t|"; *separator != '\0'; separator++)
		{
			rows->csv.separator = *separator;
			if (memchr(line.text, *separator, line.length) != NULL &&
				read_headings(rows, line, &repeated) > 1)
				return check_headings(rows, repeated);
		}
	return OBS_IMPORT_FAIL(import, OBS_IMPORT_NOWHERE,
						   "No line holds headings such as WHFLDE and WHFLDT, separated by commas, "
						   "semicolons, tabs or bars. Export with CPYTOIMPF ADDCOLNAM(*SYS).");
}

/* Counts the row's cells, and gives the position of the last that is not empty. */
static bool
read_row(ObsFfdRows *rows, ObsFfdRow *row, int *count, int *last_filled)
{
	ObsSlice cell;

	row->place = (ObsImportPlace){NULL, rows->csv.lines.place.line + 1};
	for (ObsFfdColumn column = 0; column < OBS_FFD_COLUMNS; column++)
		row->cells[column] = obs_slice("");
	*count = *last_filled = 0;
	do
	{
		if (!obs_csv_next(&rows->csv, &cell))
			return OBS_IMPORT_FAIL(rows->csv.lines.import, row->place,
								   "A quoted string is not closed.");
		(*count)++;
		if (cell.length == 0)
			continue;
		*last_filled = *count;
		for (ObsFfdColumn column = 0; column < OBS_FFD_COLUMNS; column++)
			if (rows->position[column] == *count)
				row->cells[column] = cell;
	} while (!rows->csv.row_ended);
	return true;
}

bool
obs_ffd_rows_next(ObsFfdRows *rows, ObsFfdRow *row)
{
	int count;
	int last_filled;

	while (rows->csv.lines.rest.length > 0 && read_row(rows, row, &count, &last_filled))
	{
		/* Empty rows, and the headings again where exports were joined. */
		if (last_filled == 0 || obs_slice_is(row->cells[OBS_WHFLDT], "WHFLDT"))
			continue;
		if (count < rows->least_width || last_filled > rows->width)
			return OBS_IMPORT_FAIL(rows->csv.lines.import, row->place,
								   "The row has %d cells under %d headings. Remove it if it "
								   "describes no field; otherwise check its quotes and separators.",
								   count, rows->width);
		return true;
	}
	return false;
}
