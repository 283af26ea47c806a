/*
 * The tokens of a copybook, with each COPY replaced by its member and without
 * the statements that only shape a listing. Once the table has its problem,
 * the stream is at its end.
 */
#ifndef OBS_IMPORT_COPYBOOK_STREAM_H
#define OBS_IMPORT_COPYBOOK_STREAM_H

#include "import/copybook_replacing.h"

typedef struct ObsCobolStream
{
	ObsImport *import;
	ObsCobolToken token;
	int depth;
	struct
	{
		ObsCobolScanner scanner;
		const ObsCobolReplacing *replacing;
	} sources[OBS_IMPORT_MAX_NESTING + 1];
} ObsCobolStream;

extern void obs_cobol_stream_open(ObsCobolStream *stream, ObsImport *import, ObsSlice text);
extern void obs_cobol_advance(ObsCobolStream *stream);

/* Passes over the token if it is one of these blank-separated words. */
extern bool obs_cobol_accept(ObsCobolStream *stream, const char *words);

/* Records that the token is not what belongs here, and is false. */
extern bool obs_cobol_expected(ObsCobolStream *stream, const char *what);

#endif
