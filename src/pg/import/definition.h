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
	const ObsImportField *field; /* NULL for a journal's header */
	const char *source;			 /* of a header column */
	const char *name;
	const char *type;
	const char *comment;
	List *options;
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

	const char *problem; /* a line for the error; once it is set, the rest is of no use */
	List *messages;		 /* of ObsDefinitionMessage */
} ObsDefinition;

/* Names the table, which is all that LIMIT TO and EXCEPT need. */
extern ObsDefinition *obs_definition_begin(const ObsImportRequest *request, const char *path,
										   const ObsImportTable *table);

/* Settles its options and columns, or its problem. */
extern void obs_definition_complete(ObsDefinition *definition);

/* Turns the problem of a file that is not physical into the notice that it is left out. */
extern void obs_definition_leave_out(ObsDefinition *definition);

/* These take sentences, and put the layout's name and the line, unless it is 0, before them. */
extern void obs_definition_fail(ObsDefinition *definition, int line, const char *text);
extern void obs_definition_tell(ObsDefinition *definition, int level, int line, const char *text);

/* A description's text in the database's encoding, with "?" for what that lacks. */
extern char *obs_definition_text(const char *utf8);

/* The same for a file's name, whose bytes need not be text in any encoding. */
extern const char *obs_definition_path_text(const char *path);

/* import_columns.c */
extern void obs_definition_add_columns(ObsDefinition *definition);

/* True if the import reads its floats as IEEE ones, not hexadecimal. */
extern bool obs_definition_has_ieee_floats(const ObsDefinition *definition);

/* import_constant.c: sets the option constant, or the definition's problem. */
extern void obs_definition_set_constant(ObsDefinition *definition, ObsDefinitionColumn *column);

/* import_names.c: a name in lower case, with "_" for "-", and cut to an identifier's length. */
extern char *obs_definition_fold_name(const char *name);

/* Gives every column a name that no other has. */
extern void obs_definition_name_columns(ObsDefinition *definition);

/* import_journal.c: adds image_length and object, and a ccsid if the file's name needs one. */
extern void obs_definition_add_journal_options(ObsDefinition *definition);

/* import_advice.c: tells the user where the columns may not give what is expected of them. */
extern void obs_definition_advise(ObsDefinition *definition);

/* import_framing.c: adds the framing options that fit the data, or warns that none do. */
extern void obs_definition_find_framing(ObsDefinition *definition, const char *filename);

/* import_sql.c: the first has no semicolon; the second writes whole statements. */
extern void obs_definition_write_create(const ObsDefinition *definition, StringInfo sql);
extern void obs_definition_write_comments(const ObsDefinition *definition, StringInfo sql);

#endif
