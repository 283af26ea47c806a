/*
 * replace.c
 *		Replacing a server file all at once.
 *
 * The phases are: lock the destination, write a draft beside it, seal the draft, and rename it. The
 * lock is an advisory one, keyed by the folder's inode and the file's name. It keeps out the other
 * writers of this cluster from the first write until the transaction ends; readers never take it.
 * Whatever can be expected to fail is done before the rename.
 */
#include "postgres.h"

#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/hashfn.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "storage/proc.h"

#include "pg/storage/file.h"
#include "pg/storage/replace.h"

/* Sets our advisory locks apart from those of SQL's functions, which have 1 or 2 here. */
#define LOCK_CLASS 0x0B5F

/* As core's COPY TO creates files */
#define NEW_FILE_MODE 0644

/* The disk is set to work after each stretch of this size, so that the sync has little left. */
#define WRITEBACK_SIZE (4 * 1024 * 1024)

static char *
follow_links(const char *name)
{
	char resolved[PATH_MAX];

	return realpath(name, resolved) ? pstrdup(resolved) : NULL;
}

bool
obs_destination_resolve(ObsDestination *target, const char *name)
{
	const char *path = follow_links(name);
	struct stat folder;

	if (path == NULL && errno != ENOENT)
		return false;
	if (path == NULL)
		path = name;

	const char *base = strrchr(path, '/');

	base = base ? base + 1 : path;
	*target = (ObsDestination){.name = pstrdup(name)};
	target->folder = follow_links(base == path ? "." : pnstrdup(path, base - path));
	if (target->folder == NULL || stat(target->folder, &folder) != 0)
		return false;
	target->path = psprintf("%s/%s", target->folder, base);
	target->name_hash = hash_bytes_extended((const unsigned char *) base, strlen(base), 0);

	/* The file's own inode will not do: it changes with every write. */
	uint64 identity[] = {folder.st_dev, folder.st_ino, target->name_hash};
	uint64 key = hash_bytes_extended((const unsigned char *) identity, sizeof(identity), 0);

	SET_LOCKTAG_ADVISORY(target->lock, InvalidOid, (uint32) (key >> 32), (uint32) key, LOCK_CLASS);
	return true;
}

static void
report_unwritable(const ObsDestination *target)
{
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not open file \"%s\" for writing: %m", target->name),
					errhint("The operating system user that runs PostgreSQL must be able to write "
							"both the file and its directory.")));
}

static char *
draft_prefix(const ObsDestination *target)
{
	return psprintf(OBS_STAGED_PREFIX "%016llx-", (unsigned long long) target->name_hash);
}

static void
remove_stray_drafts(const ObsDestination *target)
{
	const char *prefix = draft_prefix(target);
	DIR *folder = AllocateDir(target->folder);
	const struct dirent *entry;

	while ((entry = ReadDir(folder, target->folder)) != NULL)
		if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
			obs_draft_remove(psprintf("%s/%s", target->folder, entry->d_name));
	FreeDir(folder);
}

void
obs_destination_lock(ObsDestination *target)
{
	/* Unlike flock(), a heavyweight lock takes part in deadlock detection and lock_timeout. */
	(void) LockAcquire(&target->lock, ExclusiveLock, false, false);

	target->exists = lstat(target->path, &target->status) == 0;
	if (target->exists && !S_ISREG(target->status.st_mode))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a regular file", target->name)));

	/* A rename would replace even a file that has been made read-only. */
	if (target->exists ? access(target->path, W_OK) != 0 : errno != ENOENT)
		report_unwritable(target);
	remove_stray_drafts(target);
}

void
obs_destination_unlock(const ObsDestination *target)
{
	LockRelease(&target->lock, ExclusiveLock, false);
}

bool
obs_destination_locked_by_leader(const ObsDestination *target)
{
	int count;
	VirtualTransactionId *holders = GetLockConflicts(&target->lock, ExclusiveLock, &count);
	VirtualTransactionId leader;

	GET_VXID_FROM_PGPROC(leader, *MyProc->lockGroupLeader);
	return count > 0 && VirtualTransactionIdEquals(holders[0], leader);
}

void
obs_destination_check_unchanged(const ObsDestination *target)
{
	const struct stat *then = &target->status;
	struct stat now;
	bool exists = lstat(target->path, &now) == 0;

	if (exists != target->exists ||
		(exists && (now.st_ino != then->st_ino || now.st_size != then->st_size ||
					now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
					now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)))
		ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
						errmsg("file \"%s\" was changed by another program while rows were being "
							   "added to it",
							   target->name),
						errhint("Run the transaction again.")));
}

/* The name is random, so that a writer in another cluster can never publish our draft. */
char *
obs_draft_path(const ObsDestination *target)
{
	unsigned long long suffix;

	if (!pg_strong_random(&suffix, sizeof(suffix)))
		elog(ERROR, "could not generate a random file name");
	return psprintf("%s/%s%016llx", target->folder, draft_prefix(target), suffix);
}

static int
open_draft(const ObsDestination *target, const char *draft, int flags)
{
	int fd = OpenTransientFilePerm(draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | flags, 0600);

	if (fd < 0)
		report_unwritable(target);
	return fd;
}

/* The transaction's abort closes the descriptor. */
static void
check_write(const ObsDestination *target, bool succeeded)
{
	bool disk_full = errno == ENOSPC;

	if (!succeeded)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not write file \"%s\": %m", target->name),
				 disk_full ? errhint("A file is replaced by a copy, so its directory "
									 "needs room for both versions.")
						   : 0));
}

void
obs_draft_create(const ObsDestination *target, const char *draft)
{
	check_write(target, CloseTransientFile(open_draft(target, draft, O_CREAT | O_EXCL)) == 0);
}

/* Not pg_flush_data(), which can PANIC. Any failure comes up again in the sync. */
static void
start_writeback(int fd, int64 from, int64 to)
{
#ifdef HAVE_SYNC_FILE_RANGE
	from -= from % WRITEBACK_SIZE;
	to -= to % WRITEBACK_SIZE;
	if (enableFsync && to > from)
		(void) sync_file_range(fd, from, to - from, SYNC_FILE_RANGE_WRITE);
#endif
}

void
obs_draft_write(const ObsDestination *target, const char *draft, int64 offset, const uint8 *bytes,
				size_t size)
{
	int fd = open_draft(target, draft, 0);

	for (size_t done = 0; done < size;)
	{
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_WRITE);

		ssize_t count = pwrite(fd, bytes + done, size - done, offset + done);

		pgstat_report_wait_end();

		if (count == 0)
			errno = ENOSPC;
		check_write(target, count > 0 || errno == EINTR);
		done += Max(count, 0);
	}
	start_writeback(fd, offset, offset + size);
	check_write(target, CloseTransientFile(fd) == 0);
}

/* Gives the owning group of a POSIX ACL only what others have. */
static void
demote_group(char *acl, size_t size)
{
	struct posix_acl_xattr_entry *entries = (void *) (acl + sizeof(struct posix_acl_xattr_header));
	size_t count = (size - sizeof(struct posix_acl_xattr_header)) / sizeof(*entries);

	/* The entry for others is always the last. */
	for (size_t i = 0; i < count; i++)
		if (le16toh(entries[i].e_tag) == ACL_GROUP_OBJ)
			entries[i].e_perm = entries[count - 1].e_perm;
}

/*
 * Gives the draft the file's access control list, or takes away the one that it has inherited from
 * its folder if the file has none. With a list, the group bits of a mode are only a mask, so they
 * would give the group rights that it never had.
 */
static void
copy_access_list(const ObsDestination *target, int fd, bool group_kept)
{
	static const char posix_acl[] = "system.posix_acl_access";
	static const char *const kinds[] = {posix_acl, "system.nfs4_acl"};
	char *acl = palloc(XATTR_SIZE_MAX);

	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		ssize_t size = getxattr(target->path, kinds[i], acl, XATTR_SIZE_MAX);

		if (size > 0 && kinds[i] == posix_acl && !group_kept)
			demote_group(acl, size);
		if (size > 0)
			check_write(target, fsetxattr(fd, kinds[i], acl, size, 0) == 0);
		else if (errno == ENODATA)
			(void) fremovexattr(fd, kinds[i]);
		else
			check_write(target, errno == ENOTSUP || errno == ENOENT);
	}
	pfree(acl);
}

void
obs_draft_seal(const ObsDestination *target, const char *draft, int64 size)
{
	int fd = open_draft(target, draft, 0);
	mode_t mode = target->exists ? target->status.st_mode & 0777 : NEW_FILE_MODE;

	/* If the group cannot be kept, the server's own must not inherit its rights. */
	bool group_kept = !target->exists || fchown(fd, -1, target->status.st_gid) == 0;

	if (!group_kept)
		mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;

	/* Some network file systems have no modes to set. The draft's own then stands. */
	(void) fchmod(fd, mode);
	if (target->exists)
		copy_access_list(target, fd, group_kept);

	pgstat_report_wait_start(WAIT_EVENT_DATA_FILE_SYNC);
	check_write(target, ftruncate(fd, size) == 0 && pg_fsync(fd) == 0);
	pgstat_report_wait_end();
	check_write(target, CloseTransientFile(fd) == 0);
}

void
obs_draft_publish(const ObsDestination *target, const char *draft)
{
	if (rename(draft, target->path) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not replace file \"%s\": %m", target->name)));

	/* The new file is in place, so an error from here on would tell the user a falsehood. */
	int fd = BasicOpenFile(target->folder, O_RDONLY);

	if (fd < 0 || (pg_fsync(fd) != 0 && errno != EINVAL && errno != EBADF))
		ereport(WARNING, (errcode_for_file_access(),
						  errmsg("could not fsync directory \"%s\": %m", target->folder)));
	if (fd >= 0)
		close(fd);
}

void
obs_draft_remove(const char *draft)
{
	if (unlink(draft) != 0 && errno != ENOENT)
		ereport(WARNING,
				(errcode_for_file_access(), errmsg("could not remove file \"%s\": %m", draft)));
}
