/*
 * strings.c
 *		Batch decoders for text whose characters are a byte each: the portable one, and the choice.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "pg/datum/decode.h"
#include "pg/kernel/strings.h"

/* Longer text gains little from a batch, and would crowd the others out of the cache. */
#define LONGEST_TEXT 4096

/* The vector kernel writes whole blocks. */
#define SLACK 32

int
obs_finish_unusual_text(const ObsTextLoader *loader, const uint8 *bytes, int length, bool ascii,
						char *text, uint8 *cell)
{
	const ObsField *field = loader->field;
	int max_chars = field->type.max_chars;
	int size = length;

	if (length == 0 && field->default_nulls && obs_field_equals(field, bytes, &field->nulls))
	{
		*cell = obs_null_cell(field);
		return 0;
	}
	if (length > 0 && !ascii)
	{
		const uint8 *content = bytes + obs_syntax_prefix(field->syntax);

		if (GetDatabaseEncoding() != PG_UTF8 ||
			obs_text_decode(field->charset, content, length, false, text, &size) != OBS_OK)
			size = -1;
		else if (max_chars >= 0)
			length = pg_mbstrlen_with_len(text, size);
	}
	if (size < 0 || (max_chars >= 0 && length > max_chars))
	{
		*cell = OBS_CELL_UNSURE;
		return 0;
	}
	if (field->type.base != BPCHAROID || max_chars < 0)
		return size;
	memset(text + size, ' ', max_chars - length);
	return size + max_chars - length;
}

static int
trimmed_length(const uint8 *bytes, int length, uint8 padding)
{
	uint64 padding_word = UINT64CONST(0x0101010101010101) * padding;
	uint64 word;

	for (; length >= 8; length -= 8)
	{
		memcpy(&word, bytes + length - 8, sizeof(word));
		if (word != padding_word)
			break;
	}
	while (length > 0 && (bytes[length - 1] == padding || bytes[length - 1] == 0))
		length--;
	return length;
}

static char *
load_portably(const ObsTextLoader *loader, const uint8 *const *records, int count, char *memory,
			  Datum *datums, uint8 *cells)
{
	const ObsField *field = loader->field;
	const uint8 *table = field->charset->ascii;

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + field->offset;
		const uint8 *content = bytes + obs_syntax_prefix(field->syntax);
		int length = loader->counted ? obs_counted_length(field, bytes)
									 : trimmed_length(bytes, field->length, loader->padding);
		int unmapped = 0;

		for (int k = 0; k < length; k++)
		{
			uint8 character = table[content[k]];

			memory[VARHDRSZ + k] = (char) character;
			unmapped |= character - 1;
		}
		memory =
			obs_finish_text(loader, bytes, length, unmapped >= 0, memory, &datums[i], &cells[i]);
	}
	return memory;
}

static void
judge_portably(const ObsTextLoader *loader, const uint8 *const *records, int count, uint8 *cells)
{
	const ObsField *field = loader->field;

	for (int i = 0; i < count; i++)
	{
		const uint8 *bytes = records[i] + field->offset;

		cells[i] = memchr(bytes, 0, trimmed_length(bytes, field->length, loader->padding))
					   ? OBS_CELL_UNSURE
					   : OBS_CELL_VALUE;
	}
}

/* True if X'00' before the padding is the only thing that can make the field bad. */
static bool
only_zeros_are_bad(const ObsTextLoader *loader)
{
	const ObsField *field = loader->field;

	return !loader->counted && !field->not_null && GetDatabaseEncoding() == PG_UTF8 &&
		   (field->type.max_chars < 0 || field->type.max_chars >= field->length) &&
		   memchr(field->charset->utf8_length + 1, 0, 255) == NULL;
}

ObsTextLoader *
obs_text_loader_create(const ObsField *field)
{
	int max_chars = field->type.max_chars;

	if (!obs_field_suits_kernels(field) || field->syntax->family != OBS_FAMILY_TEXT ||
		field->type.class != OBS_TYPE_TEXT || field->charset->unit != 1 ||
		field->length > LONGEST_TEXT || obs_field_has_number_null(field))
		return NULL;

	bool padded = field->type.base == BPCHAROID && max_chars >= 0;

	if (padded && max_chars > LONGEST_TEXT)
		return NULL;

	ObsTextLoader *loader = palloc0(sizeof(ObsTextLoader));

	loader->field = field;
	loader->size =
		MAXALIGN(VARHDRSZ + OBS_UTF8_SIZE(field->length) + (padded ? max_chars : 0) + SLACK);
	loader->counted = obs_syntax_prefix(field->syntax) > 0;
	loader->padding =
		field->syntax->extent == OBS_EXTENT_BLANK_PADDED ? field->charset->blank[0] : 0;
	loader->usual_limit = padded ? 0 : max_chars >= 0 ? max_chars : field->length;
	loader->kernel = load_portably;
	loader->judge = only_zeros_are_bad(loader) ? judge_portably : NULL;
	if (obs_use_avx2())
		obs_choose_avx2_text_kernel(loader);
	return loader;
}

/* Leaves to the complete rules what equals a null-equivalent's text, trailing blanks apart. */
static void
doubt_null_text(const char *null, const Datum *datums, int count, uint8 *cells)
{
	int length = bpchartruelen(unconstify(char *, null), (int) strlen(null));

	for (int i = 0; i < count; i++)
	{
		char *text = VARDATA(DatumGetPointer(datums[i]));

		if (bpchartruelen(text, (int) VARSIZE(DatumGetPointer(datums[i])) - VARHDRSZ) == length &&
			memcmp(text, null, length) == 0)
			cells[i] = OBS_CELL_UNSURE;
	}
}

char *
obs_text_loader_run(const ObsTextLoader *loader, const uint8 *const *records, int count,
					char *memory, Datum *datums, uint8 *cells)
{
	const ObsField *field = loader->field;

	memset(cells, OBS_CELL_VALUE, count);
	memory = loader->kernel(loader, records, count, memory, datums, cells);

	/* The default null-equivalents are all empty text, which the kernels have seen to. */
	obs_mark_null_bytes(field, field->default_nulls, records, count, cells);
	for (int item = 0; item < field->nulls.count; item++)
		if (field->nulls.items[item].kind == OBS_VALUE_TEXT)
			doubt_null_text(field->nulls.items[item].text, datums, count, cells);
	return memory;
}
