/*
 * import_source.c
 *		Runs a kind's parser on a layout, with the server's memory and the files beside the layout.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"

#include "fdw/import_source.h"
#include "import/index.h"
#include "io/file.h"
#include "layout/charset.h"

#define CARD_BYTES 80
#define EBCDIC_CR 0x0D
#define EBCDIC_NL 0x15
#define EBCDIC_LF 0x25
#define END_OF_FILE_MARK 0x1A

typedef struct Host
{
	MemoryContext memory;
	const ObsImportRequest *request;
	ObsImportFolder *folder; /* NULL for a layout that is no file */
	const char *path;
} Host;

struct ObsImportFolder
{
	Host host;		  /* only for its memory */
	ObsImport import; /* likewise */
	const char *path;
	ObsNameIndex files; /* a List of files' names for each name that they answer to */
};

static void *
allocate(void *host, size_t size)
{
	return MemoryContextAllocZero(((Host *) host)->memory, size);
}

static void
poll_interrupts(void *host)
{
	CHECK_FOR_INTERRUPTS();
}

const char *
obs_import_check_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || access(path, R_OK) != 0)
		return pstrdup(strerror(errno));
	return S_ISREG(status.st_mode) ? NULL : "it is not a regular file";
}

static const char *
check_utf8(ObsSlice bytes)
{
	int valid = pg_encoding_verifymbstr(PG_UTF8, bytes.text, (int) bytes.length);
	int line = 1;

	if ((size_t) valid == bytes.length)
		return NULL;
	for (int i = 0; i < valid; i++)
		line += bytes.text[i] == '\n';
	return psprintf("line %d is not UTF-8 text. Set layout_ccsid to the layout's CCSID, such as 37 "
					"(EBCDIC), 1252 (Windows) or 1202 (Windows' UTF-16)",
					line);
}

/* A source member that was sent in binary has no line ends, but for one that a tool may add. */
static bool
is_deck(ObsSlice *bytes)
{
	while (obs_slice_ends(*bytes, EBCDIC_NL) || obs_slice_ends(*bytes, EBCDIC_LF) ||
		   obs_slice_ends(*bytes, EBCDIC_CR) || obs_slice_ends(*bytes, END_OF_FILE_MARK))
		bytes->length--;
	return memchr(bytes->text, EBCDIC_NL, bytes->length) == NULL &&
		   memchr(bytes->text, EBCDIC_LF, bytes->length) == NULL;
}

static const char *
convert(int ccsid, ObsSlice bytes, ObsSlice *text)
{
	const ObsCharset *charset = obs_charset_get(ccsid, false, false);
	bool deck = charset->ebcdic && is_deck(&bytes);
	size_t step = deck ? CARD_BYTES : bytes.length;
	StringInfoData utf8;

	if (deck && bytes.length % CARD_BYTES != 0)
		return psprintf("it has no EBCDIC line ends, and its %zu bytes are no whole number of "
						"80-byte cards. Check layout_ccsid, or transfer it as text",
						bytes.length);
	initStringInfo(&utf8);
	for (size_t at = 0; at < bytes.length; at += step)
	{
		int length;

		CHECK_FOR_INTERRUPTS();
		enlargeStringInfo(&utf8, (int) OBS_UTF8_SIZE(step));
		if (obs_text_decode(charset, (const uint8 *) bytes.text + at, (int) step, false,
							utf8.data + utf8.len, &length) != OBS_OK)
			return psprintf("it is not text in CCSID %d. Check layout_ccsid", ccsid);
		utf8.len += length;
		appendStringInfoChar(&utf8, '\n');
	}
	*text = (ObsSlice){utf8.data, (size_t) utf8.len};
	return NULL;
}

/* Gives a file's text in UTF-8, or returns why not. */
static const char *
read_text(const char *path, int ccsid, ObsSlice *text)
{
	ObsFileName name = {.name = path};
	ObsFile *file = obs_file_open(&name);
	size_t size = (size_t) file->version.size;

	if (size > OBS_IMPORT_MAX_TEXT)
	{
		obs_file_close(file);
		return "it is larger than 16 MiB. If it is a layout and not the data, import it in parts";
	}

	char *bytes = palloc(size);

	for (size_t got = 0; got < size;)
		got += obs_file_read(file, (int64) got, (uint8 *) bytes + got, size - got);
	obs_file_check_unchanged(file);
	obs_file_close(file);

	*text = (ObsSlice){bytes, size};
	return ccsid == OBS_CCSID_UTF8 ? check_utf8(*text) : convert(ccsid, *text, text);
}

ObsImportFolder *
obs_import_folder_create(void)
{
	ObsImportFolder *folder = palloc0(sizeof(ObsImportFolder));

	folder->host.memory =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw folder", ALLOCSET_DEFAULT_SIZES);
	folder->import = (ObsImport){.allocate = allocate, .host = &folder->host};
	return folder;
}

static void
index_file(ObsImportFolder *folder, char *file, size_t length)
{
	ObsSlice key = {file, length};

	obs_name_index_put(&folder->import, &folder->files, key,
					   lappend(obs_name_index_find(&folder->files, key), file));
}

/* A file answers to its whole name, and to each start of it that could name a table. */
static void
list_folder(ObsImportFolder *folder, const char *path, const char *name_ends_at)
{
	if (folder->path != NULL && strcmp(folder->path, path) == 0)
		return;
	MemoryContextReset(folder->host.memory);

	MemoryContext caller = MemoryContextSwitchTo(folder->host.memory);
	DIR *listing = AllocateDir(path);
	const struct dirent *entry;

	folder->path = pstrdup(path);
	folder->files = (ObsNameIndex){0};
	while ((entry = ReadDir(listing, path)) != NULL)
	{
		char *file = pstrdup(entry->d_name);
		size_t stem = strcspn(file, ".");

		CHECK_FOR_INTERRUPTS();
		index_file(folder, file, strlen(file));
		if (file[stem] != '\0')
			index_file(folder, file, stem);
		if (strcspn(file, name_ends_at) < stem)
			index_file(folder, file, strcspn(file, name_ends_at));
	}
	FreeDir(listing);
	MemoryContextSwitchTo(caller);
}

static ObsSlice
ending_of(const char *file)
{
	const char *point = strrchr(file, '.');

	return obs_slice(point != NULL ? point + 1 : "");
}

/* Lower is better. A source's data and its compiled forms often lie beside it, under its name. */
static int
rank_file(const Host *host, const char *member, const char *file)
{
	ObsSlice ending = ending_of(file);
	int other_case = strncmp(file, member, strlen(member)) != 0;

	if (obs_slice_same(ending, ending_of(last_dir_separator(host->path) + 1)))
		return other_case;
	if (obs_slice_in(ending, host->request->kind->endings))
		return 2 + other_case;
	return (pg_strcasecmp(file, member) == 0 ? 4 : 6) + other_case;
}

static const char *
load_member(void *argument, const char *member, ObsSlice *text)
{
	const Host *host = argument;
	const char *best = NULL;
	const char *rival = NULL;
	ListCell *cell;

	if (host->folder == NULL)
		return "obs_ddl opens no file. Use IMPORT FOREIGN SCHEMA, or put the definitions in place "
			   "of the reference";

	char *folder = pnstrdup(host->path, last_dir_separator(host->path) + 1 - host->path);

	list_folder(host->folder, folder, host->request->kind->name_ends_at);
	foreach(cell, (List *) obs_name_index_find(&host->folder->files, obs_slice(member)))
	{
		const char *file = lfirst(cell);
		int lead = best == NULL ? 1 : rank_file(host, member, best) - rank_file(host, member, file);

		if (lead >= 0)
		{
			rival = lead == 0 ? best : NULL;
			best = file;
		}
	}
	if (best == NULL)
		return "no file beside the layout has that name, with any ending";
	if (rival != NULL)
		return psprintf("it could be \"%s\" or \"%s\". Move one of them away",
						strcmp(best, rival) < 0 ? best : rival,
						strcmp(best, rival) < 0 ? rival : best);

	char *path = psprintf("%s%s", folder, best);
	const char *why = obs_import_check_file(path);

	return why != NULL ? why : read_text(path, host->request->layout_ccsid, text);
}

static ObsImportTable *
parse(Host *host, ObsSlice text, const char *unreadable)
{
	ObsImport import = {
		.allocate = allocate,
		.load = load_member,
		.poll = poll_interrupts,
		.host = host,
		.redefines = host->request->redefines,
		.odo_fixed = host->request->options.odo_fixed,
	};

	if (unreadable == NULL)
		host->request->kind->parse(&import, text);
	else
	{
		obs_import_add_table(&import);
		obs_import_problem(&import, OBS_IMPORT_NOWHERE, "Cannot read the layout: %s.", unreadable);
	}
	return import.tables;
}

ObsImportTable *
obs_import_parse_file(const ObsImportRequest *request, ObsImportFolder *folder, const char *path)
{
	Host host = {CurrentMemoryContext, request, folder, path};
	ObsSlice text = {0};

	/* A file that was named outright fails as any missing file does. */
	const char *why = strcmp(path, request->layout) == 0 ? NULL : obs_import_check_file(path);

	if (why == NULL)
		why = read_text(path, request->layout_ccsid, &text);
	return parse(&host, text, why);
}

ObsImportTable *
obs_import_parse_text(const ObsImportRequest *request, const char *layout)
{
	Host host = {CurrentMemoryContext, request};

	return parse(&host, obs_slice(pg_server_to_any(layout, (int) strlen(layout), PG_UTF8)), NULL);
}
