/*
 * file.c
 *		Finding and opening the server's files: patterns, regular files only, one version of each.
 *
 * A version is a file's inode, size and time of change. It is noted when the file is opened, and
 * compared after each read, so bytes of two versions are never mixed. Descriptors are kept in a
 * list by last use; if a query has too many, the oldest is closed and later opened again.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hashfn.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "utils/hsearch.h"

#include "pg/storage/file.h"
#include "pg/storage/pattern.h"

void (*obs_staged_file_hook)(ObsFileName *file) = NULL;

/* The files that have a descriptor, the last one read first */
static dlist_head open_files = DLIST_STATIC_INIT(open_files);
static int open_count = 0;

static ObsFileName *
make_file_name(const char *name)
{
	ObsFileName *file = palloc0(sizeof(ObsFileName));

	file->name = pstrdup(name);
	if (obs_staged_file_hook)
		obs_staged_file_hook(file);
	return file;
}

bool
obs_file_is_pattern(const char *name)
{
	struct stat status;

	return strpbrk(name, "*?[") != NULL && lstat(name, &status) != 0;
}

List *
obs_file_expand(const char *pattern, bool missing_ok)
{
	List *files = NIL;
	ListCell *cell;

	if (!obs_file_is_pattern(pattern))
		return list_make1(make_file_name(pattern));

	foreach(cell, obs_pattern_match(pattern, missing_ok))
		if (strncmp(strrchr(lfirst(cell), '/') + 1, OBS_STAGED_PREFIX, strlen(OBS_STAGED_PREFIX)) !=
			0)
			files = lappend(files, make_file_name(lfirst(cell)));

	if (files == NIL && !missing_ok)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches the pattern \"%s\"", pattern)));
	return files;
}

static ObsFileVersion
version_of(const struct stat *status)
{
	return (ObsFileVersion){
		status->st_dev, status->st_ino, status->st_size,
		(int64) ((uint64) status->st_mtim.tv_sec * 1000000000 + (uint64) status->st_mtim.tv_nsec)};
}

/* The files that the scans of one running query have listed. */
typedef struct QueryFiles
{
	dlist_node link;
	MemoryContext query;
	MemoryContextCallback forgetter;
	HTAB *files; /* of ListedFile */
} QueryFiles;

typedef struct ListedFile
{
	uint64 name_hash;
	ObsFileName *first;
} ListedFile;

static dlist_head running_queries = DLIST_STATIC_INIT(running_queries);

static void
forget_query(void *files)
{
	dlist_delete(&((QueryFiles *) files)->link);
}

static HTAB *
files_of_query(MemoryContext query)
{
	HASHCTL control = {.keysize = sizeof(uint64), .entrysize = sizeof(ListedFile), .hcxt = query};
	dlist_iter each;

	dlist_foreach(each, &running_queries)
		if (dlist_container(QueryFiles, link, each.cur)->query == query)
			return dlist_container(QueryFiles, link, each.cur)->files;

	QueryFiles *known = MemoryContextAlloc(query, sizeof(QueryFiles));

	known->query = query;
	known->files =
		hash_create("obs_fdw files of a query", 8, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	known->forgetter = (MemoryContextCallback){.func = forget_query, .arg = known};
	MemoryContextRegisterResetCallback(query, &known->forgetter);
	dlist_push_head(&running_queries, &known->link);
	return known->files;
}

/*
 * A file that only one scan reads is left alone, so that the scan takes whichever version it finds
 * when it gets there. A staged file is pinned by its size already.
 */
void
obs_files_pin(MemoryContext query, List *files)
{
	HTAB *listed = files_of_query(query);
	ListCell *cell;

	foreach(cell, files)
	{
		ObsFileName *file = lfirst(cell);
		uint64 hash =
			hash_bytes_extended((const unsigned char *) file->name, (int) strlen(file->name), 0);
		struct stat status;
		bool found;
		ListedFile *entry = hash_search(listed, &hash, HASH_ENTER, &found);

		if (!found)
			entry->first = file;
		if (!found || file->staged_path || file->program ||
			strcmp(file->name, entry->first->name) != 0)
			continue;
		if (entry->first->version.inode == 0 && stat(file->name, &status) == 0)
			entry->first->version = version_of(&status);
		file->version = entry->first->version;
	}
}

int64
obs_file_size(const ObsFileName *name)
{
	struct stat status;

	if (name->program)
		return -1;
	if (name->staged_path)
		return name->staged_size;
	return stat(name->name, &status) == 0 ? status.st_size : -1;
}

static void
require_regular(const ObsFileName *name, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						S_ISDIR(status->st_mode)
							? errmsg("\"%s\" is a directory", obs_file_label(name->name))
							: errmsg("\"%s\" is not a regular file", obs_file_label(name->name))));
}

static ObsFileVersion
current_version(const ObsFile *file)
{
	struct stat status;

	if (fstat(file->fd, &status) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not stat file \"%s\": %m",
														  obs_file_label(file->name->name))));
	require_regular(file->name, &status);

	/* Our own transaction may append to a staged file, and the reader must not see that. */
	if (file->name->staged_path)
		return (ObsFileVersion){status.st_dev, status.st_ino, file->name->staged_size, 0};
	return version_of(&status);
}

static void
close_on_reset(void *file)
{
	obs_file_close(file);
}

/*
 * The descriptor is not a transient file, since those close when a subtransaction aborts, which
 * would break a cursor.
 */
static void
take_descriptor(ObsFile *file)
{
	const ObsFileName *name = file->name;
	const char *path = name->staged_path ? name->staged_path : name->name;
	struct stat status;

	/* A query can leave a scan of every partition unfinished. Take half of what extensions may. */
	if (open_count >= max_safe_fds / 6)
		obs_file_close(dlist_tail_element(ObsFile, link, &open_files));

	/* Merely opening a device or a FIFO can have effects, or block. */
	if (stat(path, &status) == 0)
		require_regular(name, &status);
	if (AcquireExternalFD())
	{
		file->fd = BasicOpenFile(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
		if (file->fd < 0)
			ReleaseExternalFD();
	}
	if (file->fd < 0)
	{
		bool unseen = errno == ENOENT || errno == EACCES;

		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not open file \"%s\" for reading: %m", obs_file_label(name->name)),
				 unseen ? errhint("The file is read on the server, by the operating system "
								  "user that runs PostgreSQL.")
						: 0));
	}
	dlist_push_head(&open_files, &file->link);
	open_count++;
}

ObsFile *
obs_file_open(const ObsFileName *name)
{
	ObsFile *file = palloc0(sizeof(ObsFile));

	file->name = name;
	file->fd = -1;
	file->closer.func = close_on_reset;
	file->closer.arg = file;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &file->closer);
	take_descriptor(file);
	file->version = current_version(file);
	return file;
}

void
obs_file_close(ObsFile *file)
{
	if (file->fd < 0)
		return;
	close(file->fd);
	ReleaseExternalFD();
	dlist_delete(&file->link);
	open_count--;
	file->fd = -1;
}

static void
report_changed(ObsFile *file)
{
	obs_file_close(file);
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_IN_USE),
		 errmsg("file \"%s\" changed while it was being read", obs_file_label(file->name->name)),
		 errhint("Transfer a file under another name, and rename it once it is whole.")));
}

/* We do not map the file: if it were cut short, the SIGBUS would restart the whole server. */
size_t
obs_file_read(void *stream, int64_t offset, uint8_t *buffer, size_t size)
{
	ObsFile *file = stream;
	ssize_t count;

	if (offset >= file->version.size)
		return 0;
	size = Min(size, (uint64) (file->version.size - offset));
	if (file->fd < 0)
		obs_file_check_unchanged(file);
	dlist_move_head(&open_files, &file->link);
	do
	{
		CHECK_FOR_INTERRUPTS();
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_READ);
		count = pread(file->fd, buffer, size, offset);
		pgstat_report_wait_end();
	} while (count < 0 && errno == EINTR);

	if (count < 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not read file \"%s\": %m",
														  obs_file_label(file->name->name))));
	if (count == 0)
		report_changed(file);

	/* The reader may stop at any row, so each read must be known to be of the same version. */
	obs_file_check_unchanged(file);
	file->position = offset + count;
	return (size_t) count;
}

void
obs_file_check_unchanged(ObsFile *file)
{
	if (file->fd < 0)
		take_descriptor(file);
	ObsFileVersion now = current_version(file);

	if (memcmp(&now, &file->version, sizeof(now)) != 0)
		report_changed(file);
}
