/*
 * file.c
 *		Finding and opening the server's files: patterns, regular files only, one version of each.
 */
#include "postgres.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "io/file.h"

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

/* A folder that cannot be listed may hold matches, so passing over it could lose rows. */
static int
folder_failed(const char *path, int error)
{
	return error != ENOENT && error != ENOTDIR;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(((ObsFileName *) lfirst(a))->name, ((ObsFileName *) lfirst(b))->name);
}

static List *
list_matches(const glob_t *matches)
{
	List *files = NIL;

	for (size_t i = 0; i < matches->gl_pathc; i++)
	{
		const char *path = matches->gl_pathv[i];
		const char *slash = strrchr(path, '/');

		if (strncmp(slash ? slash + 1 : path, OBS_STAGED_PREFIX, strlen(OBS_STAGED_PREFIX)) != 0)
			files = lappend(files, make_file_name(path));
	}
	list_sort(files, compare_names);
	return files;
}

List *
obs_file_expand(const char *pattern, bool missing_ok)
{
	List *volatile files = NIL;
	glob_t matches = {0};

	if (!obs_file_is_pattern(pattern))
		return list_make1(make_file_name(pattern));

	PG_TRY();
	{
		int result = glob(pattern, GLOB_NOSORT, folder_failed, &matches);

		if (result == 0)
			files = list_matches(&matches);
		else if (result != GLOB_NOMATCH && !missing_ok)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not list the files that match \"%s\": %m", pattern)));
	}
	PG_FINALLY();
	{
		globfree(&matches);
	}
	PG_END_TRY();

	if (files == NIL && !missing_ok)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches the pattern \"%s\"", pattern)));
	return files;
}

int64
obs_file_size(const ObsFileName *name)
{
	struct stat status;

	if (name->staged_path)
		return name->staged_size;
	return stat(name->name, &status) == 0 ? status.st_size : -1;
}

static void
require_regular(const ObsFileName *name, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 S_ISDIR(status->st_mode) ? errmsg("\"%s\" is a directory", name->name)
										  : errmsg("\"%s\" is not a regular file", name->name)));
}

static ObsFileVersion
current_version(const ObsFile *file)
{
	struct stat status;

	if (fstat(file->fd, &status) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not stat file \"%s\": %m", file->name->name)));
	require_regular(file->name, &status);

	/* Our own transaction may append to a staged file, and the reader must not see that. */
	if (file->name->staged_path)
		return (ObsFileVersion){status.st_dev, status.st_ino, file->name->staged_size, 0};
	return (ObsFileVersion){
		status.st_dev, status.st_ino, status.st_size,
		(int64) ((uint64) status.st_mtim.tv_sec * 1000000000 + (uint64) status.st_mtim.tv_nsec)};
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

		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not open file \"%s\" for reading: %m", name->name),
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
	ereport(ERROR,
			(errcode(ERRCODE_OBJECT_IN_USE),
			 errmsg("file \"%s\" changed while it was being read", file->name->name),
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
		count = pread(file->fd, buffer, size, offset);
	} while (count < 0 && errno == EINTR);

	if (count < 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read file \"%s\": %m", file->name->name)));
	if (count == 0)
		report_changed(file);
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
