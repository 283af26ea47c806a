/*
 * progress.h
 *		A scan's bytes in pg_stat_progress_copy, unless the backend is reporting another command.
 */
#ifndef OBS_INPUT_PROGRESS_H
#define OBS_INPUT_PROGRESS_H

#include "nodes/pg_list.h"

typedef struct ObsProgress
{
	Oid relid;
	List *files;
	int64 *starts; /* the bytes before each file, and then the bytes in all */
	bool reporting;
} ObsProgress;

/* Says that file number "index" has been read up to "position". */
extern void obs_progress_update(ObsProgress *progress, int index, int64 position);
extern void obs_progress_end(ObsProgress *progress);

#endif
