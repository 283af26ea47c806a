/*
 * statement.h
 *		The SQL that a replay runs on its target, as the calling user and with values as parameters.
 *
 * Use it within SPI_connect.
 */
#ifndef OBS_REPLAY_STATEMENT_H
#define OBS_REPLAY_STATEMENT_H

#include "executor/spi.h"

#include "pg/replay/row.h"

typedef enum ObsStatement
{
	OBS_SQL_FIND, /* gives every ObsTargetColumn */
	OBS_SQL_INSERT,
	OBS_SQL_UPDATE, /* leaves out the columns that are seldom set */
	OBS_SQL_UPDATE_ALL,
	OBS_SQL_DELETE,

	/* These two choose rows by the member columns that "values" knows. */
	OBS_SQL_CLEAR,
	OBS_SQL_FIND_ANY,

	OBS_SQL_COUNT,
} ObsStatement;

typedef struct ObsStatements
{
	const ObsTarget *target;
	SPIPlanPtr plans[OBS_SQL_COUNT]; /* each is made when first needed */
} ObsStatements;

/*
 * Finds rows by the key in "key", and writes "values"; either is NULL where it is not used. Returns
 * the number of rows written, or found (no more than two, in SPI_tuptable).
 */
extern uint64 obs_statement_run(ObsStatements *statements, ObsStatement statement,
								const ObsRowValue *key, const ObsRowValue *values);

/* Frees the plans, which are made again if they are needed. */
extern void obs_statements_free(ObsStatements *statements);

#endif
