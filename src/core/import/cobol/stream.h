/*
 * The tokens of a copybook as the compiler proper would see them: with COPY and
 * EXEC SQL INCLUDE replaced by their members, with REPLACE applied, and without
 * the statements that only shape a listing. Once the table has its problem, the
 * stream is at its end.
 */
#ifndef OBS_COBOL_STREAM_H
#define OBS_COBOL_STREAM_H

#include "core/import/cobol/replacing.h"

/* The layout, or a member that is being copied. */
typedef struct ObsCobolSource
{
	ObsCobolScanner scanner; /* at the statement, or the end, that follows the current passage */
	const ObsCobolReplacing *replacing; /* of the COPY that drew it in, or of one around that */
} ObsCobolSource;

typedef struct ObsCobolStream
{
	ObsImport *import;
	ObsCobolToken token;
	ObsCobolScanner passage;		  /* the text that tokens now come from, after replacing */
	const ObsCobolReplacing *replace; /* the REPLACE statements in force */
	const ObsCobolReplacing *option;  /* the import option replacing */
	int depth;						  /* of the innermost source */
	ObsCobolSource sources[OBS_IMPORT_MAX_NESTING + 1];
} ObsCobolStream;

extern void obs_cobol_stream_open(ObsCobolStream *stream, ObsImport *import, ObsSlice text);
extern void obs_cobol_advance(ObsCobolStream *stream);

/* Is the token after this one among these blank-separated words? It does not see past a COPY. */
extern bool obs_cobol_next_in(const ObsCobolStream *stream, const char *words);

/* Passes over the token if it is one of these blank-separated words. */
extern bool obs_cobol_accept(ObsCobolStream *stream, const char *words);

/* Records that the token is not what belongs here, and is false. */
extern bool obs_cobol_expected(ObsCobolStream *stream, const char *what);

#endif
