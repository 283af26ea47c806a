/*
 * The layout parsers, and what they share.
 *
 * They know nothing of the server. Memory, other sources and cancellation
 * come through callbacks, any of which may leave by longjmp: the parsers hold
 * nothing but that memory, and never free it. Time and memory are linear in
 * the text, and recursion stops at the limits below.
 */
#ifndef OBS_IMPORT_PARSER_H
#define OBS_IMPORT_PARSER_H

#include "core/import/description.h"
#include "core/import/slice.h"

#define OBS_IMPORT_MAX_TEXT ((size_t) 16 * 1024 * 1024) /* a layout and all that it draws in */
#define OBS_IMPORT_MAX_NESTING 16
#define OBS_IMPORT_MAX_SOURCES 1000
#define OBS_IMPORT_MAX_FIELDS 1600
#define OBS_IMPORT_MAX_RECORD (1024 * 1024)

typedef struct ObsImport
{
	/* Zeroed memory, aligned for any type; never NULL. */
	void *(*allocate)(void *host, size_t size);
	/* Gives the text of the member beside the layout; returns NULL, or why not as a phrase. */
	const char *(*load)(void *host, const char *member, ObsSlice *text);
	/* Called at least once for each line. */
	void (*poll)(void *host);
	/*
	 * For copybooks: a layout's name as a column would have it, and whether a group is to be one.
	 */
	const char *(*column_name)(void *host, const char *name);
	bool (*wants_group)(void *host, const char *name);
	void *host;

	/* The import option fillers is 'keep'. */
	bool keep_fillers;

	/* For copybooks: these import options, or NULL. Of record_types, only the types' names. */
	const char *replacing;
	const char *type_field;
	const char *const *record_types;
	int record_type_count;

	/* For copybooks: the import option "redefines" or NULL, and whether odo is 'fixed'. */
	const char *redefines;
	bool odo_fixed;

	/* For copybooks: decimal_point, and whether the import gave it rather than a default. */
	bool decimal_comma;
	bool decimal_point_given;

	/* For DSPFFD: the import option "long_names". */
	bool long_names;

	/* The result: at least one table, each with its fields or its problem. */
	ObsImportTable *tables;

	/* The parsers' own; zero at the start. */
	ObsImportTable *table; /* the one that fields and notes go to */
	ObsImportTable *last_table;
	int fillers; /* in the current table */
	size_t text_loaded;
	int sources_loaded;
} ObsImport;

/* A line of the layout, or of a member that it draws in. */
typedef struct ObsImportPlace
{
	const char *member;
	int line;
} ObsImportPlace;

#define OBS_IMPORT_NOWHERE ((ObsImportPlace){NULL, 0})

/* Each takes UTF-8 text and fills import->tables. */
typedef void (*ObsImportParser)(ObsImport *import, ObsSlice text);

extern const char *obs_cards_character_set(int ccsid); /* its first name, in 4 bytes; or NULL */
extern void obs_cards_parse(ObsImport *import, ObsSlice text);
extern void obs_copybook_parse(ObsImport *import, ObsSlice text);
extern void obs_dds_parse(ObsImport *import, ObsSlice text);
extern void obs_dspffd_parse(ObsImport *import, ObsSlice text);

/*
 * Returns why a name may not become part of a path, as a phrase, or NULL if it may.
 */
extern const char *obs_import_check_name(const char *name);

/* The rest is for the parsers. A false or NULL result means that the table has its problem. */

#define OBS_IMPORT_NEW(import, type) ((type *) obs_import_allocate((import), sizeof(type)))

extern void *obs_import_allocate(ObsImport *import, size_t size);
extern char *obs_import_copy(ObsImport *import, ObsSlice slice);

/* A new string, made as by printf. It is cut if it is longer than any message needs to be. */
extern const char *obs_import_format(ObsImport *import, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Starts a table, and makes it the current one. */
extern ObsImportTable *obs_import_add_table(ObsImport *import);

/* Appends a copy of the field to the current table. */
extern ObsImportField *obs_import_add_field(ObsImport *import, ObsImportPlace place,
											const ObsImportField *field);

/* Appends the field of that name to the key. If there is none, the table has no key at all. */
extern bool obs_import_add_to_key(ObsImport *import, ObsImportPlace place, ObsSlice name);

/* A field for bytes that the layout leaves unnamed, numbered after the table's others. */
extern ObsImportField obs_import_filler(ObsImport *import, int length);

/* Loads another source, within the limits; "depth" is 1 for one that the layout itself names. */
extern bool obs_import_load(ObsImport *import, ObsImportPlace place, const char *member, int depth,
							ObsSlice *text);

/* Each takes whole sentences. A table keeps its first problem, and 20 warnings of each format. */
extern void obs_import_problem(ObsImport *import, ObsImportPlace place, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
extern void obs_import_warn(ObsImport *import, ObsImportPlace place, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Records the table's problem and is false, for "return OBS_IMPORT_FAIL(...)". */
#define OBS_IMPORT_FAIL(...) (obs_import_problem(__VA_ARGS__), false)

#endif
