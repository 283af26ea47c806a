/*
 * The rows of a DSPFFD outfile saved as CSV, with their cells found by the
 * headings, whatever the separator and the order of the columns.
 */
#ifndef OBS_IBMI_DSPFFD_ROWS_H
#define OBS_IBMI_DSPFFD_ROWS_H

#include "core/import/ibmi/csv.h"

typedef enum ObsFfdColumn
{
	/* Required. */
	OBS_WHFLDE,
	OBS_WHFLDT,
	OBS_WHFOBO,
	OBS_WHFLDB,
	OBS_WHFLDP,
	OBS_WHVARL,
	/* Optional. */
	OBS_WHFLDD,
	OBS_WHFILE,
	OBS_WHLIB,
	OBS_WHNAME,
	OBS_WHRLEN,
	OBS_WHCSID,
	OBS_WHFMT,
	/* A row may end before these, which do not change how bytes are read. */
	OBS_WHNULL,
	OBS_WHFTYP,
	OBS_WHALIS,
	OBS_WHALI2,
	/* Descriptions, which may hold any character. */
	OBS_WHFTXT,
	OBS_WHTEXT,
	OBS_FFD_COLUMNS
} ObsFfdColumn;

/* The first column of each of those groups */
#define OBS_FFD_FIRST_OPTIONAL OBS_WHFLDD
#define OBS_FFD_FIRST_DISPENSABLE OBS_WHNULL
#define OBS_FFD_FIRST_DESCRIPTION OBS_WHFTXT

_Static_assert(OBS_WHVARL + 1 == OBS_FFD_FIRST_OPTIONAL &&
				   OBS_WHFMT + 1 == OBS_FFD_FIRST_DISPENSABLE &&
				   OBS_WHALI2 + 1 == OBS_FFD_FIRST_DESCRIPTION,
			   "columns are told apart by comparing them with the first of a group");

extern const char *const obs_ffd_headings[OBS_FFD_COLUMNS];

typedef struct ObsFfdRows
{
	ObsCsv csv;
	int position[OBS_FFD_COLUMNS]; /* from 1; 0 if there is no such heading */
	int width;
	int least_width;
} ObsFfdRows;

typedef struct ObsFfdRow
{
	ObsImportPlace place;
	ObsSlice cells[OBS_FFD_COLUMNS]; /* empty where the heading is absent */
} ObsFfdRow;

extern bool obs_ffd_rows_open(ObsFfdRows *rows, ObsImport *import, ObsSlice text);

/* False after the last row, or if the current table was given a problem. */
extern bool obs_ffd_rows_next(ObsFfdRows *rows, ObsFfdRow *row);

#endif
