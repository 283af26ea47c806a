/*
 * names.h
 *		Notices when the options object, library and member fail to name the journaled file.
 */
#ifndef OBS_REPLAY_NAMES_H
#define OBS_REPLAY_NAMES_H

#include "pg/replay/export.h"

/* What the entries have shown so far. It starts as all zero. */
typedef struct ObsNameCheck
{
	bool has_changes; /* to any file */
	bool has_match;	  /* some entry has every name that the options give */

	/* The first entry whose names differ from the options only in national characters */
	ObsEntryId lookalike;
	int filter; /* the index of a name filter that it fails */
	uint8 name[OBS_NAME_LENGTH];
} ObsNameCheck;

/* Takes the entries of the export; at least the first for each object. */
extern void obs_names_observe(ObsNameCheck *check, const ObsLayout *layout, const ObsExport *export,
							  const ObsRecord *record, const ObsEntryId *id);

/* An option that is certainly in the wrong CCSID is reported at "elevel", and doubts below it. */
extern void obs_names_report(const ObsNameCheck *check, const ObsLayout *layout, int elevel);

#endif
