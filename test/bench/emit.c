/*
 * emit.c
 *		Builds one row twice over: as a legacy record and as a line of CSV.
 */
#include "emit.h"

#include <err.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

void
text_set(Text *text, const char *utf8, const char *charset)
{
	iconv_t converter = iconv_open(charset, "UTF-8");
	char *in = text->utf8;
	char *out = (char *) text->ebcdic;
	size_t in_left = strlen(utf8);
	size_t out_left = sizeof(text->ebcdic);

	snprintf(text->utf8, sizeof(text->utf8), "%s", utf8);
	/* The second call shifts back to single bytes. */
	if (converter == (iconv_t) -1 || iconv(converter, &in, &in_left, &out, &out_left) != 0 ||
		iconv(converter, NULL, NULL, &out, &out_left) != 0)
		err(1, "cannot convert \"%s\" to %s", utf8, charset);
	text->ebcdic_length = sizeof(text->ebcdic) - out_left;
	iconv_close(converter);
}

void
row_start(Row *row)
{
	row->record_length = row->line_length = 0;
}

void
row_write(Row *row, FILE *records, FILE *lines)
{
	row->line[row->line_length - 1] = '\n'; /* in place of the last comma */
	if ((records && fwrite(row->record, row->record_length, 1, records) != 1) ||
		(lines && fwrite(row->line, row->line_length, 1, lines) != 1))
		err(1, "cannot write");
}

static unsigned char *
reserve(Row *row, int length)
{
	row->record_length += length;
	return row->record + row->record_length - length;
}

void
put_fill(Row *row, int byte, int length)
{
	memset(reserve(row, length), byte, length);
}

void
put_binary(Row *row, int64_t value, int length)
{
	for (int i = length - 1; i >= 0; i--)
		*reserve(row, 1) = (uint64_t) value >> (8 * i);
}

void
put_ascii(Row *row, const char *ascii, int length)
{
	static unsigned char ebcdic[128];

	for (; *ascii; ascii++, length--)
	{
		unsigned char *known = &ebcdic[*ascii & 0x7F];

		if (*known == 0)
		{
			Text text;

			text_set(&text, (char[]){*ascii, '\0'}, "IBM037");
			*known = text.ebcdic[0];
		}
		*reserve(row, 1) = *known;
	}
	put_fill(row, 0x40, length);
}

void
put_csv(Row *row, const char *value)
{
	while (*value)
		row->line[row->line_length++] = *value++;
	row->line[row->line_length++] = ',';
}

static void
put_csv_number(Row *row, int64_t value, int decimals)
{
	char digits[32];
	char *at = digits + sizeof(digits);
	int64_t rest = llabs(value);

	*--at = '\0';
	for (int place = 1; rest > 0 || place <= decimals + 1; place++, rest /= 10)
	{
		*--at = '0' + rest % 10;
		if (place == decimals)
			*--at = '.';
	}
	if (value < 0)
		*--at = '-';
	put_csv(row, at);
}

void
emit_binary(Row *row, int64_t value, int length)
{
	put_binary(row, value, length);
	put_csv_number(row, value, 0);
}

void
emit_packed(Row *row, int64_t value, int length, int decimals)
{
	unsigned char *field = reserve(row, length);
	int64_t rest = llabs(value) / 10;

	field[length - 1] = llabs(value) % 10 << 4 | (value < 0 ? 0x0D : 0x0C);
	for (int i = length - 2; i >= 0; i--, rest /= 100)
		field[i] = rest / 10 % 10 << 4 | rest % 10;
	put_csv_number(row, value, decimals);
}

void
emit_digits(Row *row, int64_t value, int length)
{
	unsigned char *field = reserve(row, length);

	put_csv_number(row, value, 0);
	for (int i = length - 1; i >= 0; i--, value /= 10)
		field[i] = 0xF0 | value % 10;
}

void
emit_ascii(Row *row, const char *ascii, int length)
{
	put_ascii(row, ascii, length);
	put_csv(row, *ascii ? ascii : "\"\"");
}

void
emit_text(Row *row, const Text *text, int length, int padding)
{
	memcpy(reserve(row, text->ebcdic_length), text->ebcdic, text->ebcdic_length);
	put_fill(row, padding, length - text->ebcdic_length);
	put_csv(row, text->utf8);
}
