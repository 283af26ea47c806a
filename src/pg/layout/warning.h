/*
 * warning.h
 *		Warnings that a table's values may not be what their user expects. Each is given once for
 *		each use of the table, however many records or processes there are.
 */
#ifndef OBS_LAYOUT_WARNING_H
#define OBS_LAYOUT_WARNING_H

#include "access/htup_details.h"
#include "nodes/pg_list.h"
#include "port/atomics.h"

#include "pg/layout/options.h"

/* What the data can give cause to warn of. */
typedef enum ObsWarningKind
{
	OBS_WARN_MIXED_LINE_ENDS,
	OBS_WARN_LONGER_THAN_COUNT,
	OBS_WARN_BLANK_BINARY, /* plus the index of the column, so it must stay last */
} ObsWarningKind;

/* A bit for each of those that has been given. A parallel scan keeps this in shared memory. */
typedef struct ObsWarningsGiven
{
	pg_atomic_uint32 bits[(OBS_WARN_BLANK_BINARY + MaxHeapAttributeNumber) / 32 + 1];
} ObsWarningsGiven;

typedef struct ObsWarnings
{
	List *of_definition; /* found while the options were resolved, and not given yet */
	ObsWarningsGiven *given;
	ObsWarningsGiven own;
} ObsWarnings;

extern ObsWarnings *obs_warnings_create(void);

/* Notes a doubt about the table's definition, unless the same message has been noted. */
extern void obs_warnings_add(ObsWarnings *warnings, const char *message, const char *hint);

/* Notes one if the CCSID is written as cp932 or the like. */
extern void obs_warnings_doubt_ccsid_spelling(ObsWarnings *warnings, const ObsOptions *options);

/* Gives those. Call it when records are about to be read or written, and not for planning. */
extern void obs_warnings_give(ObsWarnings *warnings);

/* For a later reading of records that have had their warnings: no more are given. */
extern void obs_warnings_silence(ObsWarnings *warnings);

/* True the first time that any process asks about this ObsWarningKind. The caller then warns. */
extern bool obs_warnings_claim(ObsWarnings *warnings, int kind);

/* Moves the bits to "shared", or back again if that is NULL. A worker takes them as they are. */
extern void obs_warnings_share(ObsWarnings *warnings, ObsWarningsGiven *shared);

#endif
