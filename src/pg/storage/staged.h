/*
 * staged.h
 *		The files that this transaction has written: seen by itself, put in place as it commits.
 *
 * An ObsStagedFile is valid until the (sub)transaction that first opened the file aborts. Several
 * statements may write to one file at once, as a trigger's does with its caller's.
 */
#ifndef OBS_STORAGE_STAGED_H
#define OBS_STORAGE_STAGED_H

#include "core/frame/framer.h"
#include "pg/storage/output.h"

typedef struct ObsStagedFile ObsStagedFile;

/* Registers for transaction events, and sets obs_staged_file_hook. */
extern void obs_staged_init(void);

/*
 * Waits for other writers, and gives this transaction's version of the file. The first time, that
 * is a copy of the file if "keep" is set, and otherwise empty.
 */
extern ObsStagedFile *obs_staged_open(const char *name, bool keep);

/* Makes the file empty. Scans that have begun keep what they had. */
extern void obs_staged_clear(ObsStagedFile *file);

/*
 * Adds one record, or bytes that are framed already. The record's place is right if the file began
 * empty, or obs_staged_set_contents has been called.
 */
extern ObsFramePosition obs_staged_record(ObsStagedFile *file, const ObsOutputFormat *format,
										  const uint8 *record, int length);
extern void obs_staged_bytes(ObsStagedFile *file, const ObsOutputFormat *format, const uint8 *bytes,
							 size_t size);

/*
 * Writes what is buffered and frees the buffers. Call it before "format" goes away. A compressed
 * file with nothing in it gets an empty member, since gunzip refuses a file of no bytes.
 */
extern void obs_staged_finish(ObsStagedFile *file, const ObsOutputFormat *format);

/*
 * True if the file was last finished by this subtransaction or one that has not been rolled back,
 * in the same framing and compression: then it is known to be sound, and its line end is copied to
 * "format".
 */
extern bool obs_staged_continues(const ObsStagedFile *file, ObsOutputFormat *format);

/* Notes how many records the file has now, and how many bytes those are when not compressed. */
extern void obs_staged_set_contents(ObsStagedFile *file, int64 records, int64 bytes);

/*
 * For COPY TO: an empty file that no scan sees, and that obs_staged_publish puts in place at once
 * and frees. It is an error if a table has written the file in this transaction.
 */
extern ObsStagedFile *obs_staged_open_private(const char *name);
extern void obs_staged_publish(ObsStagedFile *file);

#endif
