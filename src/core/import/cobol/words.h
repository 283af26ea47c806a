/*
 * The reserved words that start a clause of a data description entry.
 */
#ifndef OBS_COBOL_WORDS_H
#define OBS_COBOL_WORDS_H

#include "core/import/slice.h"

typedef enum ObsCobolClause
{
	OBS_CLAUSE_NONE,
	OBS_CLAUSE_PICTURE,
	OBS_CLAUSE_USAGE,
	OBS_CLAUSE_VALUE,
	OBS_CLAUSE_REDEFINES,
	OBS_CLAUSE_OCCURS,
	OBS_CLAUSE_DEPENDING,
	OBS_CLAUSE_KEYS, /* of a table: ASCENDING, DESCENDING, INDEXED */
	OBS_CLAUSE_SIGN,
	OBS_CLAUSE_SYNC,
	OBS_CLAUSE_BLANK,
	OBS_CLAUSE_JUSTIFIED,
	OBS_CLAUSE_SCOPE, /* says who may use the item, and nothing of its bytes */
	OBS_CLAUSE_COUNT
} ObsCobolClause;

typedef enum ObsCobolUsage
{
	OBS_USAGE_UNSTATED,
	OBS_USAGE_DISPLAY,
	OBS_USAGE_DBCS,
	OBS_USAGE_NATIONAL,
	OBS_USAGE_UTF8,
	OBS_USAGE_BINARY,
	OBS_USAGE_NATIVE_BINARY,
	OBS_USAGE_COMPACT_BINARY,
	OBS_USAGE_PACKED,
	OBS_USAGE_SIGNLESS_PACKED,
	OBS_USAGE_SHORT_FLOAT,
	OBS_USAGE_LONG_FLOAT,
	OBS_USAGE_INDEX,
	OBS_USAGE_POINTER,
	OBS_USAGE_LONG_POINTER,
	OBS_USAGE_COUNT
} ObsCobolUsage;

extern ObsCobolClause obs_cobol_clause(ObsSlice word);

/* OBS_USAGE_UNSTATED if the word names no usage. */
extern ObsCobolUsage obs_cobol_usage(ObsSlice word);

static inline bool
obs_cobol_starts_clause(ObsSlice word)
{
	return obs_cobol_clause(word) != OBS_CLAUSE_NONE;
}

#endif
