/*
 * header.h
 *		The fields of an outfile's header, by IBM's names.
 */
#ifndef OBS_JOURNAL_HEADER_H
#define OBS_JOURNAL_HEADER_H

#include <stdbool.h>

#define OBS_JOURNAL_TYPES 5

typedef enum ObsHeaderKind
{
	OBS_HEADER_NUMBER, /* zoned, or 20 digits as characters */
	OBS_HEADER_TEXT,
	OBS_HEADER_BYTES,
	OBS_HEADER_DATE,	  /* JODATE */
	OBS_HEADER_TIME,	  /* JOTIME */
	OBS_HEADER_TIMESTAMP, /* JOTSTP; in TYPE1 and 2, the 12 bytes of JODATE and JOTIME */
} ObsHeaderKind;

typedef struct ObsHeaderField
{
	const char *name; /* in lower case */
	ObsHeaderKind kind;
	int offset;
	int length;
	const char *sql_type; /* a column type that holds every value */
	const char *description;
} ObsHeaderField;

extern int obs_journal_header_length(int type);

/* The index'th field of a TYPE, from 0; false past the last. JONVI and JOESD are not among them. */
extern bool obs_journal_header_field(int type, int index, ObsHeaderField *field);

/* False if this TYPE has no field of that name. */
extern bool obs_journal_header_find(int type, const char *name, ObsHeaderField *field);

#endif
