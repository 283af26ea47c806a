/*
 * definition.h
 *		A table on its way from a layout's description to SQL. Strings are in the database's
 *		encoding, but for those of the description.
 */
#ifndef OBS_IMPORT_DEFINITION_H
#define OBS_IMPORT_DEFINITION_H

#include "lib/stringinfo.h"

#include "pg/import/request.h"

typedef struct ObsDefinitionColumn
{
	const ObsImportField *field; /* NULL for a column that is not of the layout */
	const char *source;			 /* of a header column, or of one such as record_number */
	const char *name;
	const char *type; /* of an element */
	int dimensions;
	const char *collation;
	bool not_null;
	const char *comment;
	List *options;

	bool hidden;	   /* it goes into the option hidden_columns */
	bool has_own_type; /* the option columns gave it another type than the layout implies */
	bool is_added;	   /* by the option columns */

	/* For a copy, the column, and for a marker, the repeat that it stands for; see loan.h */
	const void *origin;
	const struct ObsDefinition *lender; /* of a copy */
} ObsDefinitionColumn;

typedef struct ObsDefinitionMessage
{
	int level; /* NOTICE or WARNING */
	const char *text;
} ObsDefinitionMessage;

typedef struct ObsDefinition
{
	const ObsImportRequest *request;
	const char *path; /* of the layout; NULL if it is no file, and then no file may be opened */
	const ObsImportTable *table;

	const char *own_name; /* as the layout or its file spells it; NULL if neither does */
	const char *spelt;	  /* the option table, or else that */
	const char *name;	  /* in SQL; NULL only with a problem */

	int ccsid; /* the table's, which the layout may have changed from the request's */
	List *options;
	List *columns;
	List *unfit;		 /* the names of columns that match a pattern, and fit none */
	bool needs_checking; /* it has more than the layout alone gives, so the user may be wrong */
	bool has_given_key;	 /* the import's option key applies to it */
	bool is_child_rows;	 /* it has a row for each element of an OCCURS */
	const char *only_if; /* for every field, if records of other types can be of other lengths */
	List *record_key;	 /* the columns that tell its records, or its elements, apart */

	const char *problem; /* a line for the error; once it is set, the rest is of no use */
	List *messages;		 /* of ObsDefinitionMessage */
} ObsDefinition;

/* Names the table, which is all that LIMIT TO and EXCEPT need. */
extern ObsDefinition *obs_definition_begin(const ObsImportRequest *request, const char *path,
										   const ObsImportTable *table);

/* Appends a column, which has no name yet unless it is a source. */
extern ObsDefinitionColumn *obs_definition_add_column(ObsDefinition *definition,
													  ObsDefinitionColumn column);

/* The column, hidden or not, with exactly this name, or NULL. */
extern ObsDefinitionColumn *obs_definition_column(const ObsDefinition *definition,
												  const char *name);

/* The column that has this name in SQL, or else all those whose fields have it in the layout. */
extern List *obs_definition_find_columns(const ObsDefinition *definition, const char *name);

/* The one such column. If there is none, or several, it returns NULL and fails "failing". */
extern ObsDefinitionColumn *obs_definition_require_column(ObsDefinition *failing,
														  const ObsDefinition *definition,
														  const char *option, const char *name);

/* The name with the suffix, and a number between them if a column has that name already. */
extern const char *obs_definition_free_name(const ObsDefinition *definition, const char *name,
											const char *suffix);

/* A column as the layout code takes it, and the options of a table that has the columns. */
extern ObsColumnDefinition *obs_definition_resolve_column(const ObsDefinitionColumn *column);
extern ObsOptions obs_definition_options(const ObsDefinition *definition);

/* Turns the problem of a file that is not physical into the notice that it is left out. */
extern void obs_definition_leave_out(ObsDefinition *definition);

/* These take sentences, and put the layout's name and the line, unless it is 0, before them. */
extern void obs_definition_fail(ObsDefinition *definition, int line, const char *text);
extern void obs_definition_tell(ObsDefinition *definition, int level, int line, const char *text);

/* A parser's note with the same before it, and a way to keep such a text as a message. */
extern char *obs_definition_locate(const ObsDefinition *definition, const ObsImportNote *note);
extern void obs_definition_add_message(ObsDefinition *definition, int level, const char *text);

/* The name of the layout's file, without its folder. */
extern const char *obs_definition_file_name(const ObsDefinition *definition);

/* A description's text in the database's encoding, with "?" for what that lacks. */
extern char *obs_definition_text(const char *utf8);

/* The same for a file's name, whose bytes need not be text in any encoding. */
extern const char *obs_definition_path_text(const char *path);

/* A name in lower case, with "_" for "-". */
extern char *obs_definition_fold(const char *name);

/* A name with a suffix, cut before that to an identifier's length. */
extern char *obs_definition_cut_name(const char *name, const char *suffix);

/* Both of those, with no suffix. */
extern char *obs_definition_fold_name(const char *name);

/* A layout's name for a field or group, folded and without its prefix. It is not yet cut. */
extern const char *obs_definition_item_name(const ObsImportRequest *request, const char *utf8);

#endif
