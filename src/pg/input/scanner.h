/*
 * scanner.h
 *		The records of a table's files, or of a stream, in order and not yet decoded.
 *
 * Framing faults, and journal records with no valid header, are raised from here. Everything is
 * released with the memory context that was current at creation.
 */
#ifndef OBS_INPUT_SCANNER_H
#define OBS_INPUT_SCANNER_H

#include "pg/input/input.h"
#include "pg/input/share.h"

typedef struct ObsScanner ObsScanner;

/* "files" are ObsFileNames, as obs_layout_files gives them. Each is opened when it is reached. */
extern ObsScanner *obs_scanner_from_files(const ObsLayout *layout, List *files);

/* "name" may be NULL. It is for messages, the source file_name, and compression by name. */
extern ObsScanner *obs_scanner_from_stream(const ObsLayout *layout, ObsReadFunction read,
										   void *stream, const char *name);

/* The table's files as they are now, or its program. It is an error if it has neither. */
extern List *obs_layout_files(const ObsLayout *layout);

/*
 * The next record that is a row of the table, prepared; false at the end. It is valid until the
 * next call. What it needs is allocated in the current memory context.
 */
extern bool obs_scanner_next(ObsScanner *scanner, ObsRecord *record);

/* Instead of that: the next records, rows of the table or not. NULL at the end. */
extern const ObsRecordBatch *obs_scanner_next_batch(ObsScanner *scanner);

/*
 * Says that only records "first" to "last" of each file are of interest, and no file for which
 * "skipped" (which may be NULL) is true. Others may still be given. Call it before a pass.
 */
extern void obs_scanner_restrict(ObsScanner *scanner, int64 first, int64 last, const bool *skipped);

/* Makes a scanner of one file begin at a place, as obs_input_resume does, if the file can seek. */
extern void obs_scanner_begin_at(ObsScanner *scanner, const ObsFramePosition *place,
								 const void *parents);

/* True if any record is left out. */
extern bool obs_scanner_is_restricted(const ObsScanner *scanner);

/*
 * Makes the scanner give single records of fixed files that can seek. "choose" returns the number
 * of the next one in the open file, which has so many, or 0 to go on to the next file.
 */
typedef int64 (*ObsChooseRecord)(void *argument, int64 records_in_file);

extern void obs_scanner_sample(ObsScanner *scanner, ObsChooseRecord choose, void *argument);

/* Begins another pass over the same versions of the files. */
extern void obs_scanner_rewind(ObsScanner *scanner);

/* From now on, gives only what no other process with this share does. NULL ends the sharing. */
extern void obs_scanner_share(ObsScanner *scanner, ObsShare *share);

/* Closes the open file and frees the buffers ahead of the memory context. */
extern void obs_scanner_close(ObsScanner *scanner);

#endif
