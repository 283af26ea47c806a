/*
 * row.h
 *		A row of the target, as far as the journal gives it.
 */
#ifndef OBS_REPLAY_ROW_H
#define OBS_REPLAY_ROW_H

#include "pg/replay/target.h"

/* A row is an array of these, one for each ObsTargetColumn. */
typedef struct ObsRowValue
{
	Datum value;
	bool isnull;
	bool known; /* false if the journal does not say */
} ObsRowValue;

/* The three comparisons that row.c describes. They take known cells, and NULL equals NULL. */
extern bool obs_cells_identical(const ObsTargetColumn *column, const ObsRowValue *a,
								const ObsRowValue *b);
extern bool obs_cells_alike(const ObsTargetColumn *column, const ObsRowValue *a,
							const ObsRowValue *b);
extern bool obs_cells_equal(const ObsTargetColumn *column, const ObsRowValue *a,
							const ObsRowValue *b);

/* Compares two rows' keys with obs_cells_equal. */
extern bool obs_keys_equal(const ObsTarget *target, const ObsRowValue *a, const ObsRowValue *b);

/* The same for equal keys of one table, whichever journal table they come from. */
extern uint64 obs_key_hash(const ObsTarget *target, const ObsRowValue *row);

/* The value as an SQL literal, for a message. */
extern char *obs_cell_text(const ObsTargetColumn *column, const ObsRowValue *cell);

/* The first column that the row does not know, or NULL. */
extern const ObsTargetColumn *obs_row_lacks(const ObsTarget *target, const ObsRowValue *row);

/* Gives the cells that "row" does not know their values in "older". */
extern void obs_row_complete(const ObsTarget *target, ObsRowValue *row, const ObsRowValue *older);

#endif
