/*
 * Two tables, indexed by clause and by usage, hold the spellings of each. The
 * name of a usage also starts a clause, since the word USAGE is optional. Words
 * that older copybooks use as names, such as DATE and TITLE, are not here: they
 * are recognized by what follows them.
 */
#include "core/import/cobol/words.h"

#define COUNT(array) ((int) (sizeof(array) / sizeof((array)[0])))

static const char *const clauses[] = {
	[OBS_CLAUSE_PICTURE] = "PIC PICTURE",
	[OBS_CLAUSE_USAGE] = "USAGE GROUP-USAGE",
	[OBS_CLAUSE_VALUE] = "VALUE VALUES",
	[OBS_CLAUSE_REDEFINES] = "REDEFINES",
	[OBS_CLAUSE_OCCURS] = "OCCURS",
	[OBS_CLAUSE_DEPENDING] = "DEPENDING",
	[OBS_CLAUSE_KEYS] = "ASCENDING DESCENDING INDEXED",
	[OBS_CLAUSE_SIGN] = "SIGN LEADING TRAILING",
	[OBS_CLAUSE_SYNC] = "SYNC SYNCHRONIZED SYNCHRONISED",
	[OBS_CLAUSE_BLANK] = "BLANK",
	[OBS_CLAUSE_JUSTIFIED] = "JUST JUSTIFIED",
	[OBS_CLAUSE_SCOPE] = "EXTERNAL GLOBAL VOLATILE",
};

static const char *const usages[] = {
	[OBS_USAGE_DISPLAY] = "DISPLAY",
	[OBS_USAGE_DBCS] = "DISPLAY-1",
	[OBS_USAGE_NATIONAL] = "NATIONAL",
	[OBS_USAGE_UTF8] = "UTF-8",
	[OBS_USAGE_BINARY] = "BINARY COMP COMP-0 COMP-4 COMPUTATIONAL COMPUTATIONAL-0 COMPUTATIONAL-4",
	[OBS_USAGE_NATIVE_BINARY] = "COMP-5 COMPUTATIONAL-5",
	[OBS_USAGE_COMPACT_BINARY] = "COMP-X COMPUTATIONAL-X",
	[OBS_USAGE_PACKED] = "COMP-3 COMPUTATIONAL-3 PACKED-DECIMAL",
	[OBS_USAGE_SIGNLESS_PACKED] = "COMP-6 COMPUTATIONAL-6",
	[OBS_USAGE_SHORT_FLOAT] = "COMP-1 COMPUTATIONAL-1",
	[OBS_USAGE_LONG_FLOAT] = "COMP-2 COMPUTATIONAL-2",
	[OBS_USAGE_INDEX] = "INDEX",
	[OBS_USAGE_POINTER] = "POINTER POINTER-32 FUNCTION-POINTER",
	[OBS_USAGE_LONG_POINTER] = "PROCEDURE-POINTER",
};

_Static_assert(OBS_CLAUSE_NONE == 0 && OBS_USAGE_UNSTATED == 0, "find() gives 0 for other words");
_Static_assert(COUNT(clauses) == OBS_CLAUSE_COUNT && COUNT(usages) == OBS_USAGE_COUNT,
			   "each clause and usage has its spellings");

/* The index of the list that has the word. None has a word shorter than PIC. */
static int
find(ObsSlice word, const char *const *lists, int count)
{
	for (int i = 1; i < count && word.length >= sizeof("PIC") - 1; i++)
		if (obs_slice_in(word, lists[i]))
			return i;
	return 0;
}

ObsCobolUsage
obs_cobol_usage(ObsSlice word)
{
	return (ObsCobolUsage) find(word, usages, COUNT(usages));
}

ObsCobolClause
obs_cobol_clause(ObsSlice word)
{
	ObsCobolClause clause = (ObsCobolClause) find(word, clauses, COUNT(clauses));

	if (clause == OBS_CLAUSE_NONE && obs_cobol_usage(word) != OBS_USAGE_UNSTATED)
		return OBS_CLAUSE_USAGE;
	return clause;
}
