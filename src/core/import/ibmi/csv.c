/*
 * Cells are slices of the layout's text, so nothing is copied until a caller asks
 * for a cell's text. The reader works on the whole text rather than on lines,
 * since a quoted cell can span several, and counts the line ends that it passes.
 */
#include "core/import/ibmi/csv.h"

static size_t
skip_blanks(ObsSlice text, size_t at)
{
	while (at < text.length && text.text[at] == ' ')
		at++;
	return at;
}

static bool
ends_cell(const ObsCsv *csv, size_t at)
{
	ObsSlice text = csv->lines.rest;

	return at == text.length || text.text[at] == csv->separator || text.text[at] == '\n';
}

/*
 * CPYTOIMPF does not double the quotes inside a string unless it is asked to,
 * so a lone quote closes the cell only where the cell can end.
 */
static bool
find_closing_quote(ObsCsv *csv, size_t *at)
{
	ObsSlice text = csv->lines.rest;

	for (; *at < text.length; (*at)++)
	{
		if (text.text[*at] == '\n')
			csv->lines.place.line++;
		if (text.text[*at] != '"')
			continue;
		if (*at + 1 < text.length && text.text[*at + 1] == '"')
			(*at)++;
		else if (ends_cell(csv, skip_blanks(text, *at + 1)))
			return true;
	}
	return false;
}

bool
obs_csv_next(ObsCsv *csv, ObsSlice *cell)
{
	ObsSlice text = csv->lines.rest;
	size_t start = skip_blanks(text, 0);
	size_t end = start;

	if (start < text.length && text.text[start] == '"')
	{
		end = ++start;
		if (!find_closing_quote(csv, &end))
			return false;
		*cell = (ObsSlice){text.text + start, end - start};
		end = skip_blanks(text, end + 1);
	}
	else
	{
		while (!ends_cell(csv, end))
			end++;
		*cell = (ObsSlice){text.text + start, end - start};
	}
	*cell = obs_slice_trim(*cell);
	csv->row_ended = end == text.length || text.text[end] == '\n';
	if (csv->row_ended)
	{
		csv->lines.place.line++;
		csv->lines.import->poll(csv->lines.import->host);
	}
	csv->lines.rest = obs_slice_skip(text, end + 1);
	return true;
}

const char *
obs_csv_text(ObsImport *import, ObsSlice cell)
{
	if (cell.length == 0)
		return NULL;

	char *text = obs_import_allocate(import, cell.length + 1);
	size_t length = 0;

	for (size_t i = 0; i < cell.length; i++)
	{
		text[length++] = cell.text[i];
		if (cell.text[i] == '"' && i + 1 < cell.length && cell.text[i + 1] == '"')
			i++;
	}
	return text;
}
