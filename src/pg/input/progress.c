/*
 * progress.c
 *		A scan's bytes in pg_stat_progress_copy, unless the backend is reporting another command.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/progress.h"
#include "pgstat.h"

#include "pg/input/progress.h"
#include "pg/storage/file.h"

/* A cursor's scan may find that another command has taken the backend's one slot meanwhile. */
static bool
still_reporting(const ObsProgress *progress)
{
	return progress->reporting && MyBEEntry->st_progress_command == PROGRESS_COMMAND_COPY &&
		   MyBEEntry->st_progress_command_target == progress->relid;
}

static void
begin_reporting(ObsProgress *progress)
{
	int count = list_length(progress->files);

	if (progress->starts == NULL)
	{
		progress->starts = palloc0((count + 1) * sizeof(int64));
		for (int i = 0; i < count; i++)
		{
			int64 size = obs_file_size(list_nth(progress->files, i));

			progress->starts[i + 1] = progress->starts[i] + Max(size, 0);
		}
	}
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, progress->relid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND, PROGRESS_COPY_COMMAND_FROM);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE, PROGRESS_COPY_TYPE_FILE);
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, progress->starts[count]);
	progress->reporting = true;
}

void
obs_progress_update(ObsProgress *progress, int index, int64 position)
{
	if (MyBEEntry == NULL || IsParallelWorker())
		return;
	if (MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID)
		begin_reporting(progress);
	if (still_reporting(progress))
		pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED,
									 progress->starts[index] + position);
}

void
obs_progress_end(ObsProgress *progress)
{
	if (still_reporting(progress))
		pgstat_progress_end_command();
	progress->reporting = false;
}
