/*
 * sql.h
 *		Statements that the extension runs for itself. Use them within SPI_connect.
 */
#ifndef OBS_COMPAT_SQL_H
#define OBS_COMPAT_SQL_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

/* Runs a statement, and returns its count of rows. Any user's text in it must have been quoted. */
extern uint64 obs_sql(const char *format, ...) pg_attribute_printf(1, 2);

/* A value of the last statement's result, counted from 0, as text. NULL for a null. */
extern char *obs_sql_text(uint64 row, int column);
extern int64 obs_sql_int(uint64 row, int column);
extern bool obs_sql_bool(uint64 row, int column);

/* A quoted constant, or the word NULL. */
extern const char *obs_sql_literal(const char *text);

/* The names, quoted, with commas between. */
extern char *obs_sql_names(List *names);

#endif
