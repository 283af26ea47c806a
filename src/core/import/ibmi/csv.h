/*
 * Splits CSV text into cells. A quoted cell may hold separators, doubled
 * quotes and line ends. Blanks around a cell, inside or outside its quotes,
 * are dropped.
 */
#ifndef OBS_IBMI_CSV_H
#define OBS_IBMI_CSV_H

#include "core/import/lines.h"

typedef struct ObsCsv
{
	ObsLines lines; /* lines.place.line counts the line ends passed */
	char separator;
	bool row_ended; /* the cell last returned was the last of its row */
} ObsCsv;

/* Gives the next cell, whose quotes are still doubled. False if a quote is not closed. */
extern bool obs_csv_next(ObsCsv *csv, ObsSlice *cell);

/* A cell's text with its doubled quotes made single, or NULL if it is empty. */
extern const char *obs_csv_text(ObsImport *import, ObsSlice cell);

#endif
