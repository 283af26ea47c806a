/*
 * A copybook's lines as program text: without sequence numbers, comments and
 * directives, and with continuation lines joined. Each source is in fixed
 * form unless a directive says otherwise or an entry starts before column 8.
 */
#ifndef OBS_COBOL_SOURCE_H
#define OBS_COBOL_SOURCE_H

#include "core/import/parser.h"

/* Every word keeps its line number, but for those on continuation lines. */
extern bool obs_cobol_program_text(ObsImport *import, const char *member, ObsSlice text,
								   ObsSlice *program);

static inline bool
obs_cobol_is_space(char c)
{
	return c == ' ' || c == '\t' || c == '\n';
}

static inline bool
obs_cobol_is_quote(char c)
{
	return c == '\'' || c == '"';
}

#endif
