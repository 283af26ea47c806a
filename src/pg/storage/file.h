/*
 * file.h
 *		Finding and opening the server's files: patterns, regular files only, one version of each.
 *
 * Nothing here checks a role: see obs_require_read_role().
 */
#ifndef OBS_STORAGE_FILE_H
#define OBS_STORAGE_FILE_H

#include "lib/ilist.h"
#include "nodes/pg_list.h"

#include "pg/storage/label.h"

/* A file whose name begins so is being staged by a writer, and no pattern matches it. */
#define OBS_STAGED_PREFIX ".obs_fdw-"

/* Tells one version of a file from another. */
typedef struct ObsFileVersion
{
	uint64 device;
	uint64 inode;
	int64 size;
	int64 modified; /* in nanoseconds */
} ObsFileVersion;

typedef struct ObsFileName
{
	const char *name; /* as the user knows it */

	/* If this transaction has written the file: where that version is, and its size just now */
	const char *staged_path;
	int64 staged_size;

	struct ObsProgram *program; /* if not NULL, "name" is its command, and its output is the file */

	/* The version that this query reads; all zero until it has opened or pinned the file */
	ObsFileVersion version;
} ObsFileName;

typedef struct ObsFile
{
	const ObsFileName *name;
	ObsFileVersion version;
	int64 position;	 /* where the last read ended */
	int fd;			 /* -1 once closed, or while it has made room for others */
	dlist_node link; /* among those with a descriptor */
	MemoryContextCallback closer;
} ObsFile;

/*
 * Set by the writing code, so that a transaction reads its own writes: fills in the staged_ members
 * if file->name has been written. The first staged_size bytes must be a whole, flushed file.
 */
extern void (*obs_staged_file_hook)(ObsFileName *file);

/*
 * The ObsFileNames that an absolute path or pattern stands for, in byte order. No match is an
 * error, or with "missing_ok" an empty list.
 */
extern List *obs_file_expand(const char *pattern, bool missing_ok);

/*
 * Makes all scans of one query read the same version of each file, or fail. "query" is the memory
 * context that lasts as long as the query, and holds "files".
 */
extern void obs_files_pin(MemoryContext query, List *files);

/* True if "name" has pattern characters and no file bears it. */
extern bool obs_file_is_pattern(const char *name);

/* The size for planning, or -1 if the file cannot be seen. */
extern int64 obs_file_size(const ObsFileName *name);

/*
 * Opens a regular file. It is closed at the latest when the current memory context is reset. With
 * very many open, it may be closed and opened again; if it has been replaced by then, that is an
 * error.
 */
extern ObsFile *obs_file_open(const ObsFileName *name);
extern void obs_file_close(ObsFile *file);

/*
 * An ObsReadFunction on an ObsFile. It ends at version.size; a file changed in place is an error.
 */
extern size_t obs_file_read(void *stream, int64_t offset, uint8_t *buffer, size_t size);

/* Raises an error if the file has been written to in place since it was opened. */
extern void obs_file_check_unchanged(ObsFile *file);

#endif
