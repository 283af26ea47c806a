/*
 * One DDS source of a physical file, as written: references to other fields
 * and files are noted here, and followed in dds.c.
 */
#ifndef OBS_IBMI_DDS_SOURCE_H
#define OBS_IBMI_DDS_SOURCE_H

#include "core/import/name_index.h"

#define OBS_DDS_BLANK (-1)

/* The date_form or time_form of a field whose format is left to the job that creates the file. */
#define OBS_DDS_JOB_FORM "*JOB"

/* The file itself, its record format or a field, with the keywords that follow it. */
typedef struct ObsDdsEntry
{
	struct ObsDdsEntry *next;
	ObsImportPlace place;
	const char *name;

	bool by_reference;
	int length;		   /* or OBS_DDS_BLANK */
	int length_change; /* of +n or -n */
	char type;
	int decimals;		 /* or OBS_DDS_BLANK */
	int decimals_change; /* of +n or -n */

	/* From keywords; NULL or 0 without them. */
	const char *alias;
	const char *text;
	const char *heading;
	const char *date_form;
	const char *time_form;
	int float_bytes;
	int ccsid;
	bool varying;
	bool nullable;
	bool unique;
	const char *referred_field;
	const char *referred_file; /* of REF, FORMAT or REFFLD; "*SRC" for this source */

	/* For dds.c. */
	int number;				 /* of a field, from 1; 0 for other entries */
	bool resolved;			 /* it has all that it inherits, and its defaults */
	bool resolving;			 /* its reference is being followed, so meeting it again is a circle */
	bool ccsid_is_the_files; /* from a CCSID keyword at file level, not on a field */
} ObsDdsEntry;

typedef struct ObsDdsKey
{
	struct ObsDdsKey *next;
	ObsImportPlace place;
	ObsSlice name;
} ObsDdsKey;

typedef struct ObsDdsSource
{
	ObsDdsEntry file;
	ObsDdsEntry record;
	ObsDdsEntry *fields;
	ObsDdsKey *keys;
	ObsNameIndex names;
} ObsDdsSource;

extern bool obs_dds_source_read(ObsImport *import, const char *member, ObsSlice text,
								ObsDdsSource *source);

/* Applies an entry's keywords, joined into one line. In dds_keywords.c. */
extern bool obs_dds_keywords_read(ObsImport *import, ObsImportPlace place, ObsSlice keywords,
								  ObsDdsEntry *entry);

/* Does the text hold a keyword that changes how bytes are read? */
extern bool obs_dds_keywords_matter(ObsSlice text);

#endif
