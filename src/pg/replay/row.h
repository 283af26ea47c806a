/*
 * row.h
 *		A row of the target, as far as the journal gives it.
 */
#ifndef OBS_REPLAY_ROW_H
#define OBS_REPLAY_ROW_H

#include "pg/replay/target.h"

/* A row is an array of these, one for each ObsTargetColumn. */
typedef struct ObsCell
{
	Datum value;
	bool isnull;
	bool known; /* false if the journal does not say */
} ObsCell;

/* The three comparisons that row.c describes. They take known cells, and NULL equals NULL. */
extern bool obs_cells_identical(const ObsTargetColumn *column, const ObsCell *a, const ObsCell *b);
extern bool obs_cells_alike(const ObsTargetColumn *column, const ObsCell *a, const ObsCell *b);
extern bool obs_cells_equal(const ObsTargetColumn *column, const ObsCell *a, const ObsCell *b);

/* Compares two rows' keys with obs_cells_equal. */
extern bool obs_keys_equal(const ObsTarget *target, const ObsCell *a, const ObsCell *b);

/* The value as an SQL literal, for a message. */
extern char *obs_cell_text(const ObsTargetColumn *column, const ObsCell *cell);

/* The first column that the row does not know, or NULL. */
extern const ObsTargetColumn *obs_row_lacks(const ObsTarget *target, const ObsCell *row);

/* Gives the cells that "row" does not know their values in "older". */
extern void obs_row_complete(const ObsTarget *target, ObsCell *row, const ObsCell *older);

#endif
