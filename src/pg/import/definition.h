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

#endif
