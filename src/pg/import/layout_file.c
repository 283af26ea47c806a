/*
 * layout_file.c
 *		Runs a kind's parser on a layout, with the server's memory and the files beside the layout.
 *
 * This is the host that the parsers of src/import call back. A layout file is read whole and turned
 * into UTF-8; an EBCDIC one with no line ends is first cut into its records. A source that the
 * layout draws in is looked up in the layout's folder, and then in those of layout_path. Each has
 * an index, which is built once for all layouts.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"

#include "core/import/lines.h"
#include "core/import/name_index.h"
#include "core/import/ibmi/model_file.h"
#include "pg/import/layout_file.h"
#include "pg/import/rules.h"
#include "pg/storage/file.h"
#include "pg/value/charset.h"

#define CARD_BYTES 80
#define LONGEST_MEMBER_RECORD 32766
#define EBCDIC_BLANK 0x40
#define EBCDIC_CR 0x0D

typedef struct Host
{
	MemoryContext memory;
	const ObsImportRequest *request;
	ObsImportFolder *folder; /* the layout's, and then one for each of layout_path; or NULL */
	const char *path;
} Host;

struct ObsImportFolder
{
	Host host; /* these two only let the index allocate, in the folder's own context */
	ObsImport import;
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

static bool
is_line_end(char byte)
{
	return byte == OBS_EBCDIC_NL || byte == OBS_EBCDIC_LF;
}

static bool
has_line_ends(ObsSlice bytes)
{
	return memchr(bytes.text, OBS_EBCDIC_NL, bytes.length) != NULL ||
		   memchr(bytes.text, OBS_EBCDIC_LF, bytes.length) != NULL;
}

/* Drops the line end or end-of-file mark that a tool may add even to a file of fixed records. */
static ObsSlice
trim_file_end(ObsSlice bytes)
{
	while (obs_slice_ends(bytes, OBS_EBCDIC_NL) || obs_slice_ends(bytes, OBS_EBCDIC_LF) ||
		   obs_slice_ends(bytes, EBCDIC_CR) || obs_slice_ends(bytes, OBS_END_OF_FILE_MARK))
		bytes.length--;
	return bytes;
}

/* Do the EBCDIC digits of a sequence number and a date start at every multiple of "step"? */
static bool
has_prefix_every(ObsSlice bytes, size_t step)
{
	for (size_t at = 0; at + OBS_MEMBER_PREFIX <= bytes.length; at += step)
		for (size_t i = at; i < at + OBS_MEMBER_PREFIX; i++)
			if ((uint8) bytes.text[i] < 0xF0 || (uint8) bytes.text[i] > 0xF9)
				return false;
	return true;
}

/*
 * The length of the records of an EBCDIC layout that was sent in binary, or 0 if it has lines.
 *
 * An IBM i source member is known by the digits that begin each record. Its records usually have 92
 * bytes, but a source file can be made with any length. Anything else is taken to be cards.
 */
static size_t
find_record_length(ObsSlice bytes)
{
	bool has_lines = has_line_ends(bytes);
	size_t longest = Min(bytes.length, LONGEST_MEMBER_RECORD);

	for (size_t step = OBS_MEMBER_PREFIX + 1; step <= longest; step++)
	{
		bool has_second = step + OBS_MEMBER_PREFIX <= bytes.length;

		/* X'25' may be a colour in a member's comment; in whole records it ends no line. */
		if ((has_second || step == bytes.length) && has_prefix_every(bytes, step))
			return !has_lines || (has_second && bytes.length % step == 0) ? step : 0;
	}
	return has_lines ? 0 : CARD_BYTES;
}

/* Gives text in another CCSID as UTF-8, or returns why not. The bytes may be changed. */
static const char *
convert(int ccsid, char *bytes, size_t size, ObsSlice *text)
{
	const ObsCharset *charset = obs_charset_get(ccsid, false, false);
	size_t step = size;
	StringInfoData utf8;

	if (charset->ebcdic)
	{
		size = trim_file_end((ObsSlice){bytes, size}).length;
		step = find_record_length((ObsSlice){bytes, size});
		if (step != 0 && size % step != 0)
			return psprintf("it has no EBCDIC line ends, and its %zu bytes are no whole number of "
							"%zu-byte %s. Check layout_ccsid, or transfer it as text",
							size, step, step == CARD_BYTES ? "cards" : "records");
		for (size_t i = 0; step != 0 && i < size; i++)
			if (is_line_end(bytes[i]))
				bytes[i] = EBCDIC_BLANK;
		step = step != 0 ? step : size;
	}
	initStringInfo(&utf8);
	for (size_t at = 0; at < size; at += step)
	{
		int length;

		CHECK_FOR_INTERRUPTS();
		enlargeStringInfo(&utf8, (int) OBS_UTF8_SIZE(step));
		if (obs_text_decode(charset, (const uint8 *) bytes + at, (int) step, false,
							utf8.data + utf8.len, &length) != OBS_OK)
			return psprintf("it is not text in CCSID %s. Check layout_ccsid", charset->name);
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
	return ccsid == OBS_CCSID_UTF8 ? check_utf8(*text) : convert(ccsid, bytes, size, text);
}

ObsImportFolder *
obs_import_folder_create(const ObsImportRequest *request)
{
	int count = 1 + list_length(request->layout_path);
	ObsImportFolder *folders = palloc0(count * sizeof(ObsImportFolder));

	for (ObsImportFolder *folder = folders; folder < folders + count; folder++)
	{
		folder->host.memory =
			AllocSetContextCreate(CurrentMemoryContext, "obs_fdw folder", ALLOCSET_DEFAULT_SIZES);
		folder->import = (ObsImport){.allocate = allocate, .host = &folder->host};
	}
	return folders;
}

static void
index_file(ObsImportFolder *folder, char *file, size_t length)
{
	ObsSlice key = {file, length};

	obs_name_index_put(&folder->import, &folder->files, key,
					   lappend(obs_name_index_find(&folder->files, key), file));
}

/*
 * Indexes a folder, unless it is the one indexed last. A file can be found by its whole name, by
 * the part before its first period, and by the part that would name its table.
 */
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

/*
 * How likely a file is to be the member's source; lower is better. The member's data and compiled
 * forms often lie beside it, with the same name and another ending.
 */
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
	List *others = host->request->layout_path;
	List *files = NIL;

	for (int i = 0; files == NIL && i <= list_length(others); i++)
	{
		if (i > 0)
			folder = list_nth(others, i - 1);
		list_folder(&host->folder[i], folder, host->request->kind->name_ends_at);
		files = obs_name_index_find(&host->folder[i].files, obs_slice(member));
	}
	foreach(cell, files)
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
		return others != NIL
				   ? "no file beside the layout or in layout_path has that name, with any ending"
				   : "no file beside the layout has that name, with any ending. The option "
					 "layout_path adds other folders";
	if (rival != NULL)
		return psprintf("it could be \"%s\" or \"%s\". Move one of them away",
						strcmp(best, rival) < 0 ? best : rival,
						strcmp(best, rival) < 0 ? rival : best);

	char *path = psprintf("%s%s", folder, best);
	const char *why = obs_import_check_file(path);

	return why != NULL ? why : read_text(path, host->request->layout_ccsid, text);
}

static const char *
to_utf8(const char *text)
{
	return text != NULL ? pg_server_to_any(text, (int) strlen(text), PG_UTF8) : NULL;
}

static const char *
column_name(void *host, const char *name)
{
	return to_utf8(obs_definition_item_name(((Host *) host)->request, name));
}

static bool
wants_group(void *host, const char *name)
{
	return obs_rules_name_item(((Host *) host)->request, name);
}

/* Moves everything in the description to after the bytes that come before the layout. */
static void
add_prefix(ObsImportTable *tables, int prefix)
{
	if (tables->type_field != NULL)
		unconstify(ObsImportField *, tables->type_field)->offset += prefix;
	for (ObsImportTable *table = tables; table != NULL; table = table->next)
	{
		table->record_length += prefix;
		table->type_length += prefix;
		for (ObsImportField *field = table->fields; field != NULL; field = field->next)
			field->offset += prefix;
		for (ObsImportRepeat *repeat = table->repeats; repeat != NULL; repeat = repeat->next)
			repeat->offset += prefix;
	}
}

/* "unreadable" is NULL, or the reason why there is no text. */
static ObsImportTable *
parse(Host *host, ObsSlice text, const char *unreadable)
{
	const ObsImportRequest *request = host->request;
	const char **types = palloc(list_length(request->record_types) * sizeof(char *));
	ObsImport import = {
		.allocate = allocate,
		.load = load_member,
		.poll = poll_interrupts,
		.column_name = column_name,
		.wants_group = wants_group,
		.host = host,
		.keep_fillers = request->keep_fillers,
		.replacing = to_utf8(request->replacing),
		.type_field = to_utf8(request->type_field),
		.record_types = types,
		.record_type_count = list_length(request->record_types),
		.redefines = to_utf8(request->redefines),
		.odo_fixed = request->options.odo_fixed,
		.decimal_comma = request->options.decimal_comma,
		.decimal_point_given = obs_import_is_given(request, "decimal_point"),
		.long_names = request->long_names,
	};

	for (int i = 0; i < import.record_type_count; i++)
		types[i] = to_utf8(((ObsRecordType *) list_nth(request->record_types, i))->name);
	if (unreadable == NULL)
		request->kind->parse(&import, text);
	else
	{
		obs_import_add_table(&import);
		obs_import_problem(&import, OBS_IMPORT_NOWHERE, "Cannot read the layout: %s.", unreadable);
	}
	if (request->options.entry && request->options.format == OBS_FORMAT_JOURNAL)
		obs_import_drop_model_headers(&import, request->options.outfilfmt);
	add_prefix(import.tables, request->record_prefix);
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

	return parse(&host, obs_slice(to_utf8(layout)), NULL);
}
