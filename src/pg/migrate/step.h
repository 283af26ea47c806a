/*
 * step.h
 *		One piece of a migration: a transaction of its own, whose failure does not end the call.
 */
#ifndef OBS_MIGRATE_STEP_H
#define OBS_MIGRATE_STEP_H

#include "pg/compat/sql.h"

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

#endif
