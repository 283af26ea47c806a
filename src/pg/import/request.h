/*
 * request.h
 *		What an import asks for: the kind of layout, and its options, checked.
 */
#ifndef OBS_IMPORT_REQUEST_H
#define OBS_IMPORT_REQUEST_H

#include "foreign/foreign.h"

#include "core/import/parser.h"
#include "pg/layout/options.h"

#define OBS_CCSID_UTF8 1208

typedef struct ObsImportKind
{
	const char *name;
	ObsImportParser parse;
	ObsFormat format;		  /* unless the import says otherwise */
	bool ibmi;				  /* so floats are IEEE, and nulls are kept outside the record */
	bool names_tables;		  /* in its text, so a file's name does not show what it describes */
	const char *name_ends_at; /* the characters that end a table's name within a file's */
	const char *endings;	  /* usual for a source that a layout draws in; NULL if it cannot */
	bool has_redefines;
	bool has_long_names;
} ObsImportKind;

/* One "field=value,..." of the option match. */
typedef struct ObsImportMatch
{
	const char *field;
	const char *values;
} ObsImportMatch;

typedef struct ObsImportRequest
{
	const ObsImportKind *kind;
	ForeignServer *server;

	/* The import's own options; NULL if not given */
	const char *layout;
	const char *table;
	const char *redefines; /* in UTF-8 */
	List *matches;
	int layout_ccsid;
	bool long_names;

	List *table_options; /* DefElems for every table: the user's, and those that the kind implies */
	ObsOptions options;	 /* the server's, and then those */
} ObsImportRequest;

/* "given" are DefElems with string values. Raises an error for a bad one. Opens no file. */
extern ObsImportRequest *obs_import_request(const char *kind, ForeignServer *server, List *given);

/* True if the import or its server sets this table option. */
extern bool obs_import_is_told(const ObsImportRequest *request, const char *option);

/* True if the import itself does. */
extern bool obs_import_is_given(const ObsImportRequest *request, const char *option);

/* Appends an option to a list of DefElems. */
extern void obs_import_add_option(List **options, const char *name, const char *value);

#endif
