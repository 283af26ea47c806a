/*
 * slow_reads.c
 *		Preloaded into a server, this makes its files on slow storage: while a file's name with
 *		".hold" added exists, a read from past the file's start waits, and heeds no signal. That
 *		is so for the offsets up to the size of the ".hold" file.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* glibc's names for the parameters of pread are reserved, so ours must differ. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#include <unistd.h>

static int
is_held(int fd, off_t offset)
{
	struct stat hold;
	char link[32];
	char path[PATH_MAX + sizeof(".hold")];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);

	ssize_t length = readlink(link, path, PATH_MAX);

	if (length < 0)
		return 0;
	memcpy(path + length, ".hold", sizeof(".hold"));
	return stat(path, &hold) == 0 && offset < hold.st_size;
}

ssize_t
pread(int fd, void *buffer, size_t size, off_t offset)
{
	while (offset > 0 && size > 1 && is_held(fd, offset))
		usleep(10000);
	return syscall(SYS_pread64, fd, buffer, size, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
