/*
 * request.h
 *		What an import asks for: the kind of layout, and its options, checked.
 */
#ifndef OBS_IMPORT_REQUEST_H
#define OBS_IMPORT_REQUEST_H

#include "foreign/foreign.h"

#include "core/import/parser.h"
#include "pg/layout/column_list.h"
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
	bool is_cobol;			  /* so it can have REDEFINES, REPLACING and several types of record */
	bool has_long_names;
} ObsImportKind;

/* One "name=value,..." of the options match, record_types and parents. */
typedef struct ObsImportMatch
{
	const char *field;
	const char *values;
} ObsImportMatch;

/* One definition of the option columns. */
typedef struct ObsImportRule
{
	const ObsColumnDefinition *column;
	const char *folded; /* its name, as a layout's would be folded */
	bool is_pattern;
	bool can_add; /* it says where its value comes from, so it needs no field of the layout */
	bool is_used; /* by some table so far */
} ObsImportRule;

/* One type of the option record_types, with what the option parents says of it. */
typedef struct ObsRecordType
{
	const char *name;
	List *values;		 /* strings, each as it was written */
	bool is_other;		 /* it has every value that no other type has */
	int parent;			 /* its index among the types, or -1 */
	List *parent_fields; /* strings */
} ObsRecordType;

typedef struct ObsImportRequest
{
	const ObsImportKind *kind;
	ForeignServer *server;

	/* The import's own options; NULL if not given */
	const char *layout;
	const char *table;
	const char *redefines;
	const char *replacing;
	const char *type_field;
	List *matches;
	List *rules;		/* of ObsImportRule */
	List *record_types; /* of ObsRecordType */
	List *prefixes;		/* strings */
	List *layout_path;	/* strings */
	int layout_ccsid;
	int record_prefix;
	bool long_names;
	bool keep_fillers;
	bool occurs_as_rows;

	List *table_options; /* DefElems for every table: the user's, and those that the kind implies */
	ObsOptions options;	 /* the server's, and then those */
} ObsImportRequest;

/* True if the import or its server sets this table option. */
extern bool obs_import_is_told(const ObsImportRequest *request, const char *option);

/* True if the import itself does. */
extern bool obs_import_is_given(const ObsImportRequest *request, const char *option);

/* True if one layout can give tables that are named after it, and that belong together. */
static inline bool
obs_import_makes_families(const ObsImportRequest *request)
{
	return request->record_types != NIL || request->occurs_as_rows;
}

/* These work on a list of DefElems. To set an option to NULL removes it. */
extern void obs_import_add_option(List **options, const char *name, const char *value);
extern void obs_import_set_option(List **options, const char *name, const char *value);
extern const char *obs_import_get_option(List *options, const char *name);

#endif
