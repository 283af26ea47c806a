/*
 * step.h
 *		One piece of a migration: a transaction of its own, whose failure does not end the call.
 */
#ifndef OBS_MIGRATE_STEP_H
#define OBS_MIGRATE_STEP_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

typedef void (*ObsStepWork)(void *argument);

/*
 * Runs the work under READ COMMITTED, connected to SPI, and commits. Returns NULL, or the error by
 * which it was rolled back. A cancel passes through. What the work allocates is freed afterwards.
 */
extern ErrorData *obs_step_try(ObsStepWork work, void *argument);

/* The same, but an error ends the call. */
extern void obs_step(ObsStepWork work, void *argument);

/* An error's message, detail, hint and record, as one text. */
extern char *obs_error_text(const ErrorData *error);

/* The rest is for use within a step. */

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
