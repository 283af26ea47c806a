/*
 * text_filter.c
 *		Whether a text field may equal one of some strings, or begin with one.
 */
#include "postgres.h"

#include "pg/compat/compat.h"
#include "pg/datum/decode.h"
#include "pg/filter/text_filter.h"
#include "pg/kernel/cells.h"
#include "pg/value/charset.h"

#define SCREENED_BYTES 8

typedef struct ObsString
{
	const char *text;
	int length;
} ObsString;

static ObsString
without_blanks(const char *text, int length)
{
	while (length > 0 && text[length - 1] == ' ')
		length--;
	return (ObsString){text, length};
}

static ObsString
datum_string(Datum value)
{
	text *whole = DatumGetTextPP(value);

	return without_blanks(VARDATA_ANY(whole), (int) VARSIZE_ANY_EXHDR(whole));
}

static int
compare_strings(const void *left, const void *right)
{
	const ObsString *a = left;
	const ObsString *b = right;

	return a->length != b->length ? a->length - b->length : memcmp(a->text, b->text, a->length);
}

/*
 * How many leading bytes can be screened. We screen by ASCII characters only, and let any other
 * byte pass; so we must stop where one of those may have put later characters out of step.
 */
static int
screened_positions(const ObsTextTest *test)
{
	const ObsField *field = test->field;

	if (!obs_field_is_simple(field) || field->syntax->family != OBS_FAMILY_TEXT ||
		field->charset->unit != 1)
		return 0;

	int prefix = obs_syntax_prefix(field->syntax);
	int positions = field->charset->kind == OBS_CHARSET_SINGLE
						? Min(field->length - prefix, SCREENED_BYTES)
						: 1;

	for (int i = 0; i < test->count; i++)
	{
		const ObsString *string = &test->strings[i];

		/* What follows a prefix is anything, and what follows counted text is junk. */
		if (test->prefix || prefix > 0)
			positions = Min(positions, string->length);
		for (int k = 0; k < Min(positions, string->length); k++)
			if (IS_HIGHBIT_SET(string->text[k]))
				positions = k + 1;
	}
	return positions;
}

ObsTextTest *
obs_text_test_create(const ObsField *field, const Datum *strings, int count, bool prefix)
{
	ObsTextTest *test = palloc0(sizeof(ObsTextTest));
	uint8 by_character[256] = {0};

	test->field = field;
	test->prefix = prefix;
	test->count = count;
	test->strings = palloc(count * sizeof(ObsString));
	for (int i = 0; i < count; i++)
		test->strings[i] = datum_string(strings[i]);
	qsort(test->strings, count, sizeof(ObsString), compare_strings);

	test->positions = screened_positions(test);
	for (int i = 0; i < count; i++)
		for (int k = 0; k < test->positions; k++)
			by_character[k < test->strings[i].length ? (uint8) test->strings[i].text[k] : ' '] |=
				1 << k;
	by_character[0] = 0xFF;
	for (int byte = 0; byte < 256 && test->positions > 0; byte++)
		test->allowed[byte] = by_character[field->charset->ascii[byte]];
	return test;
}

void
obs_text_test_screen(const ObsTextTest *test, const uint8 *const *records, int count, uint8 *keep)
{
	int start = test->field->offset + obs_syntax_prefix(test->field->syntax);

#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
		keep[i] = test->allowed[records[i][start]] & 1;
	for (int k = 1; k < test->positions; k++)
		for (int i = 0; i < count; i++)
			keep[i] &= test->allowed[records[i][start + k]] >> k;
}

static bool
passes(const ObsTextTest *test, ObsString value)
{
	if (test->prefix)
		value.length = Min(value.length, test->strings[0].length);
	return bsearch(&value, test->strings, test->count, sizeof(ObsString), compare_strings) != NULL;
}

bool
obs_text_test_bytes(const ObsTextTest *test, const uint8 *bytes)
{
	const ObsField *field = test->field;
	char *text;
	int length;

	if (obs_field_text(field, bytes, &text, &length) != OBS_OK)
		return true;

	bool result = passes(test, without_blanks(text, length));

	pfree(text);
	return result;
}

bool
obs_text_test_datum(const ObsTextTest *test, Datum value)
{
	return passes(test, datum_string(value));
}
