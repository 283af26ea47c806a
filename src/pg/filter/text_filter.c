/*
 * text_filter.c
 *		Whether a text field may equal one of some strings, or begin with one.
 */
#include "postgres.h"

#include "pg/compat/compat.h"
#include "pg/datum/decode.h"
#include "pg/filter/counted_string.h"
#include "pg/filter/text_filter.h"
#include "pg/kernel/cells.h"
#include "pg/value/charset.h"

#define SCREENED_BYTES 8

static ObsString
datum_string(Datum value)
{
	text *whole = DatumGetTextPP(value);

	return obs_without_blanks(VARDATA_ANY(whole), (int) VARSIZE_ANY_EXHDR(whole));
}

/*
 * How many leading bytes can be screened. We screen by ASCII characters only, and let any other
 * byte pass; so we must stop where one of those may have put later characters out of step.
 */
static int
screened_positions(const ObsTextFilter *filter)
{
	const ObsField *field = filter->field;

	if (!obs_field_suits_kernels(field) || field->syntax->family != OBS_FAMILY_TEXT ||
		field->charset->unit != 1)
		return 0;

	int prefix = obs_syntax_prefix(field->syntax);
	int positions = field->charset->kind == OBS_CHARSET_SINGLE
						? Min(field->length - prefix, SCREENED_BYTES)
						: 1;

	for (int i = 0; i < filter->count; i++)
	{
		const ObsString *string = &filter->strings[i];

		/* What follows a prefix is anything, and what follows counted text is junk. */
		if (filter->prefix || prefix > 0)
			positions = Min(positions, string->length);
		for (int k = 0; k < Min(positions, string->length); k++)
			if (IS_HIGHBIT_SET(string->text[k]))
				positions = k + 1;
	}
	return positions;
}

ObsTextFilter *
obs_text_filter_create(const ObsField *field, const Datum *strings, int count, bool prefix)
{
	ObsTextFilter *filter = palloc0(sizeof(ObsTextFilter));
	uint8 by_character[256] = {0};

	filter->field = field;
	filter->prefix = prefix;
	filter->count = count;
	filter->strings = palloc(count * sizeof(ObsString));
	for (int i = 0; i < count; i++)
		filter->strings[i] = datum_string(strings[i]);
	qsort(filter->strings, count, sizeof(ObsString), obs_compare_strings);

	filter->positions = screened_positions(filter);
	for (int i = 0; i < count; i++)
		for (int k = 0; k < filter->positions; k++)
			by_character[k < filter->strings[i].length ? (uint8) filter->strings[i].text[k]
													   : ' '] |= 1 << k;
	by_character[0] = 0xFF;
	for (int byte = 0; byte < 256 && filter->positions > 0; byte++)
		filter->allowed[byte] = by_character[field->charset->ascii[byte]];
	return filter;
}

bool
obs_text_filter_passes_all(const ObsTextFilter *filter)
{
	return filter->prefix && filter->strings[0].length == 0;
}

void
obs_text_filter_screen(const ObsTextFilter *filter, const uint8 *const *records, int count,
					   uint8 *keep)
{
	int start = filter->field->offset + obs_syntax_prefix(filter->field->syntax);

#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
		keep[i] = filter->allowed[records[i][start]] & 1;
	for (int k = 1; k < filter->positions; k++)
		for (int i = 0; i < count; i++)
			keep[i] &= filter->allowed[records[i][start + k]] >> k;
}

static bool
passes(const ObsTextFilter *filter, ObsString value)
{
	if (filter->prefix)
		value.length = Min(value.length, filter->strings[0].length);
	return bsearch(&value, filter->strings, filter->count, sizeof(ObsString),
				   obs_compare_strings) != NULL;
}

bool
obs_text_filter_bytes(const ObsTextFilter *filter, const uint8 *bytes)
{
	const ObsField *field = filter->field;
	char *text;
	int length;

	if (obs_field_text(field, bytes, &text, &length) != OBS_OK)
		return true;

	bool result = passes(filter, obs_without_blanks(text, length));

	pfree(text);
	return result;
}

bool
obs_text_filter_datum(const ObsTextFilter *filter, Datum value)
{
	return passes(filter, datum_string(value));
}
