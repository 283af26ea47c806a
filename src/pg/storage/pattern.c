/*
 * pattern.c
 *		The paths that a glob pattern matches.
 *
 * The C library's glob() will not do. Where the last part of the pattern is a plain name, it takes
 * a folder that it may not enter for one that lacks the file, and rows would be lost with no word.
 */
#include "postgres.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "pg/storage/label.h"
#include "pg/storage/pattern.h"

typedef struct Search
{
	const char *pattern;
	bool lenient;
	List *paths;
} Search;

/* Judges errno after a failure to look at "path". */
static void
judge_failure(const Search *search, const char *path)
{
	if (errno == ENOENT || errno == ENOTDIR || search->lenient || strstr(path, "/lost+found/"))
		return;

	int cause = errno;
	const char *label = obs_file_label(path);

	errno = cause;
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not list the files that match \"%s\": %m", search->pattern),
					errdetail("The server cannot look at \"%s\", which may hold rows.", label)));
}

/* The names in a folder that match one part of the pattern. The folder's path ends in a slash. */
static List *
matching_names(const Search *search, const char *folder, const char *part)
{
	DIR *listing = AllocateDir(folder);
	const struct dirent *entry;
	List *names = NIL;

	if (listing == NULL)
	{
		judge_failure(search, folder);
		return NIL;
	}
	while ((entry = ReadDir(listing, folder)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
			fnmatch(part, entry->d_name, FNM_PERIOD) == 0)
			names = lappend(names, pstrdup(entry->d_name));
	}
	FreeDir(listing);
	return names;
}

static char *
without_escapes(char *part)
{
	char *to = part;

	for (const char *from = part; *from; from++)
		*to++ = *(from[0] == '\\' && from[1] ? ++from : from);
	*to = '\0';
	return part;
}

/* Adds what "rest" of the pattern matches in "folder". */
static void
search_folder(Search *search, const char *folder, const char *rest)
{
	size_t length = strcspn(rest, "/");
	char *part = pnstrdup(rest, length);
	List *names = strpbrk(part, "*?[") ? matching_names(search, folder, part)
									   : list_make1(without_escapes(part));
	ListCell *cell;

	check_stack_depth();
	foreach(cell, names)
	{
		char *path = psprintf("%s%s%s", folder, (char *) lfirst(cell), rest[length] ? "/" : "");
		struct stat status;

		CHECK_FOR_INTERRUPTS();
		if (rest[length] != '\0')
			search_folder(search, path, rest + length + 1);
		else if (lstat(path, &status) == 0)
			search->paths = lappend(search->paths, path);
		else
			judge_failure(search, path);
	}
}

static int
compare_paths(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

List *
obs_pattern_match(const char *pattern, bool lenient)
{
	Search search = {pattern, lenient, NIL};

	Assert(is_absolute_path(pattern));
	search_folder(&search, "/", pattern + 1);
	list_sort(search.paths, compare_paths);
	return search.paths;
}
