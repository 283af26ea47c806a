/*
 * records.h
 *		The records of a table's files, or of a stream, in order and not yet decoded.
 *
 * Framing faults, and journal records with no valid header, are raised from here. Everything is
 * released with the memory context that was current at creation.
 */
#ifndef OBS_READER_RECORDS_H
#define OBS_READER_RECORDS_H

#include "reader/record.h"

typedef struct ObsRecords ObsRecords;

/* "files" are ObsFileNames, as obs_layout_files gives them. Each is opened when it is reached. */
extern ObsRecords *obs_records_from_files(const ObsLayout *layout, List *files);

/* "name" may be NULL. It is for messages, the source file_name, and compression by name. */
extern ObsRecords *obs_records_from_stream(const ObsLayout *layout, ObsReadFunction read,
										   void *stream, const char *name);

/* The table's files as they are now. It is an error if it has no filename. */
extern List *obs_layout_files(const ObsLayout *layout);

/*
 * The next record that is a row of the table, prepared; false at the end. It is valid until the
 * next call. What it needs is allocated in the current memory context.
 */
extern bool obs_records_next(ObsRecords *records, ObsRecord *record);

/* Closes the open file and frees the buffers ahead of the memory context. */
extern void obs_records_close(ObsRecords *records);

#endif
