/*
 * share.c
 *		What the processes of a parallel scan have in common: the files, and how far they have got.
 *
 * After the versions, each file has its staged size, its name, and its staged path or "". Last
 * comes the state of the lineage, if the table has parents.
 */
#include "postgres.h"

#include "pgstat.h"

#include "pg/input/lineage.h"
#include "pg/input/share.h"

/* A walk takes less time than going to sleep and being woken, so its end is awaited awake first. */
#define SPINS_FOR_A_WALK 2000

void
obs_counts_init(ObsCounts *counts, ObsCounts *from)
{
	pg_atomic_init_u64(&counts->read, from ? pg_atomic_read_u64(&from->read) : 0);
	pg_atomic_init_u64(&counts->matched, from ? pg_atomic_read_u64(&from->matched) : 0);
	pg_atomic_init_u64(&counts->images, from ? pg_atomic_read_u64(&from->images) : 0);
	pg_atomic_init_u64(&counts->discarded, from ? pg_atomic_read_u64(&from->discarded) : 0);
	pg_atomic_init_u64(&counts->rejected, from ? pg_atomic_read_u64(&from->rejected) : 0);
	pg_atomic_init_u64(&counts->rejected_before,
					   from ? pg_atomic_read_u64(&from->rejected_before) : 0);
}

void
obs_counts_next_pass(ObsCounts *counts)
{
	pg_atomic_write_u64(&counts->rejected_before, pg_atomic_read_u64(&counts->rejected));
}

static const char *
staged_path(const ObsFileName *file)
{
	return file->staged_path ? file->staged_path : "";
}

Size
obs_share_size(const ObsLayout *layout, List *files)
{
	Size size = offsetof(ObsShare, versions);
	ListCell *cell;

	foreach(cell, files)
	{
		const ObsFileName *file = lfirst(cell);

		size += sizeof(ObsFileVersion) + sizeof(file->staged_size) + strlen(file->name) + 1 +
				strlen(staged_path(file)) + 1;
	}
	return MAXALIGN(size) + obs_lineage_state_size(layout);
}

void
obs_share_init(ObsShare *share, List *files)
{
	char *next = (char *) &share->versions[list_length(files)];
	ListCell *cell;

	memset(share, 0, next - (char *) share);
	share->nfiles = list_length(files);

	SpinLockInit(&share->mutex);
	ConditionVariableInit(&share->turn_ended);
	pg_atomic_init_u64(&share->walks_ended, 0);
	ConditionVariableInit(&share->walk_ended);

	foreach(cell, files)
	{
		const ObsFileName *file = lfirst(cell);

		share->versions[foreach_current_index(cell)] = file->version;
		memcpy(next, &file->staged_size, sizeof(file->staged_size));
		next = stpcpy(next + sizeof(file->staged_size), file->name) + 1;
		next = stpcpy(next, staged_path(file)) + 1;
	}
	share->parents_offset = MAXALIGN(next - (char *) share);
}

List *
obs_share_files(const ObsShare *share)
{
	const char *next = (const char *) &share->versions[share->nfiles];
	List *files = NIL;

	for (int i = 0; i < share->nfiles; i++)
	{
		ObsFileName *file = palloc0(sizeof(ObsFileName));

		memcpy(&file->staged_size, next, sizeof(file->staged_size));
		file->name = pstrdup(next + sizeof(file->staged_size));
		next += sizeof(file->staged_size) + strlen(file->name) + 1;
		file->staged_path = *next ? pstrdup(next) : NULL;
		next += strlen(next) + 1;
		files = lappend(files, file);
	}
	return files;
}

void
obs_share_rewind(ObsShare *share)
{
	Assert(pg_atomic_read_u64(&share->walks_ended) == share->walks_claimed);
	obs_counts_next_pass(&share->counts);
	share->file = 0;
	share->begun = false;
}

static bool
try_to_take_turn(ObsShare *share)
{
	SpinLockAcquire(&share->mutex);

	bool was_free = !share->turn_taken;

	share->turn_taken = true;
	SpinLockRelease(&share->mutex);
	return was_free;
}

void
obs_share_take_turn(ObsShare *share)
{
	while (!try_to_take_turn(share))
		ConditionVariableSleep(&share->turn_ended, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
}

void
obs_share_end_turn(ObsShare *share)
{
	SpinLockAcquire(&share->mutex);
	Assert(share->turn_taken);
	share->turn_taken = false;
	SpinLockRelease(&share->mutex);
	ConditionVariableSignal(&share->turn_ended);
}

void
obs_share_begin_walk(ObsShare *share, uint64 walks_before)
{
	for (int spins = 0; pg_atomic_read_u64(&share->walks_ended) != walks_before; spins++)
		if (spins < SPINS_FOR_A_WALK)
			pg_spin_delay();
		else
			ConditionVariableSleep(&share->walk_ended, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
	pg_memory_barrier();
}

void
obs_share_end_walk(ObsShare *share)
{
	pg_atomic_fetch_add_u64(&share->walks_ended, 1);
	ConditionVariableBroadcast(&share->walk_ended);
}
