/*
 * emit.h
 *		Builds one row twice over: as a legacy record and as a line of CSV.
 *
 * Nothing here comes from src/, so that the two agreeing says something about the decoder.
 */
#ifndef OBS_BENCH_EMIT_H
#define OBS_BENCH_EMIT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Row
{
	unsigned char record[4096];
	int record_length;
	char line[4096];
	int line_length;
} Row;

/* A string in both forms. It needs no quoting in CSV. */
typedef struct Text
{
	char utf8[100];
	unsigned char ebcdic[60];
	int ebcdic_length;
} Text;

extern void text_set(Text *text, const char *utf8, const char *charset);

extern void row_start(Row *row);

/* Either file may be NULL. */
extern void row_write(Row *row, FILE *records, FILE *lines);

/* These add to the record only. */
extern void put_fill(Row *row, int byte, int length);
extern void put_binary(Row *row, int64_t value, int length);
extern void put_ascii(Row *row, const char *ascii, int length);

/* This adds to the line only; the empty string is NULL. */
extern void put_csv(Row *row, const char *value);

/* These add a field to both. */
extern void emit_binary(Row *row, int64_t value, int length);
extern void emit_packed(Row *row, int64_t value, int length, int decimals);
extern void emit_digits(Row *row, int64_t value, int length);
extern void emit_ascii(Row *row, const char *ascii, int length);
extern void emit_text(Row *row, const Text *text, int length, int padding);

#endif
