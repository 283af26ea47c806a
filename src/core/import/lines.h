/*
 * A layout's text as lines, freed of what editors and transfers add: a byte
 * order mark, any kind of line end, a final X'1A', and blanks that only look
 * like blanks.
 */
#ifndef OBS_IMPORT_LINES_H
#define OBS_IMPORT_LINES_H

#include "core/import/parser.h"

/* The digits before each line of an IBM i source member: a sequence number and a date. */
#define OBS_MEMBER_PREFIX 12

/* May be copied, to read the same lines twice. */
typedef struct ObsLines
{
	ObsImport *import;
	ObsSlice rest;		  /* lines end in LF here */
	ObsImportPlace place; /* of the line last returned */
	size_t margin;		  /* bytes to drop from the start of each line */
} ObsLines;

/* Counts the text against the size limit, and refuses X'00'. */
extern bool obs_lines_open(ObsLines *lines, ObsImport *import, const char *member, ObsSlice text);

/* The next line, without its end or trailing blanks; false after the last. */
extern bool obs_lines_next(ObsLines *lines, ObsSlice *line);

/* For layouts in fixed columns, where nothing says how wide a tab was meant to be. */
extern bool obs_lines_refuse_tabs(ObsLines *lines, ObsSlice line);

/* For text that the parser acts on, as opposed to a comment or a description. */
extern bool obs_lines_refuse_controls(ObsImport *import, ObsImportPlace place, ObsSlice text);

/* A description with U+FFFD for X'1A', and blanks for other control characters. NULL gives NULL. */
extern const char *obs_lines_printable(ObsImport *import, const char *text);

#endif
