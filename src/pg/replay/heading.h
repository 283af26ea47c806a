/*
 * heading.h
 *		What obs_journal_changes and obs_journal_audit both say of a change: what, when and by whom.
 */
#ifndef OBS_REPLAY_HEADING_H
#define OBS_REPLAY_HEADING_H

#include "pg/record/single.h"
#include "pg/replay/change.h"

typedef enum ObsHeadingName
{
	OBS_HEADING_USER,
	OBS_HEADING_JOB,
	OBS_HEADING_PROGRAM,
	OBS_HEADING_LIBRARY,
	OBS_HEADING_MEMBER,
	OBS_HEADING_NAMES,
} ObsHeadingName;

typedef struct ObsHeading
{
	const ObsLayout *layout;
	ObsSingleDecoder names[OBS_HEADING_NAMES];
	ObsSingleDecoder profile; /* its field is NULL in TYPE1 */
} ObsHeading;

/* Tells the table that its entries' headers are needed. */
extern ObsHeading *obs_heading_create(ObsJournalTable *table);

/* A text. The user is the profile in effect, where the entry has it. */
extern Datum obs_heading_name(const ObsHeading *heading, ObsHeadingName name,
							  const ObsRecord *record, bool *isnull);

extern const char *obs_change_operation(const ObsChange *change);

#endif
