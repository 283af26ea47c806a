/*
 * pairs.c
 *		Joins each before-image to the entry that follows it for the same row.
 *
 * Any number of updates can be unfinished at once, so the entries are sorted by row.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "pg/replay/pairs.h"
#include "pg/value/hash.h"

static void
add_pairing(ObsTimeline *timeline, int64 at, ObsPairing pairing)
{
	*(ObsPairing *) obs_sorter_add(timeline->pairs, at, 0, sizeof(ObsPairing)) = pairing;
}

static ObsSorter *
sort_by_row(ObsTimeline *timeline, int64 from)
{
	ObsSpoolReader reader =
		obs_spool_reader(timeline->spool, from, obs_spool_position(timeline->spool), 64 * 1024);
	ObsSorter *rows = obs_sorter_begin();
	const ObsKeptEntry *entry;

	for (int64 at = from; (entry = obs_spool_read(&reader, NULL)) != NULL; at = reader.position)
		if (entry->rrn != OBS_NO_NUMBER)
			memcpy(
				obs_sorter_add(rows,
							   obs_mix_next(hash_bytes_extended(entry->names, OBS_NAMES_LENGTH, 0),
											entry->rrn),
							   at, offsetof(ObsKeptEntry, entry)),
				entry, offsetof(ObsKeptEntry, entry));
	pfree(reader.buffer);
	return rows;
}

void
obs_pair_images(ObsTimeline *timeline, int64 from)
{
	ObsSorter *rows = sort_by_row(timeline, from);
	ObsKeptEntry previous = {0};
	ObsSortKey previous_key = {0};
	const ObsKeptEntry *entry;

	while ((entry = obs_sorter_next(rows, NULL)) != NULL)
	{
		ObsSortKey key = obs_sorter_key(entry);

		if (obs_action_is_before(previous.action) && key.major == previous_key.major)
		{
			bool completes = obs_entry_completes(&previous, entry);

			add_pairing(timeline, previous_key.minor,
						(ObsPairing){completes ? OBS_PAIR_FIRST_HALF : OBS_PAIR_BROKEN});
			if (completes)
				add_pairing(timeline, key.minor,
							(ObsPairing){OBS_PAIR_SECOND_HALF, previous_key.minor});
		}
		memcpy(&previous, entry, offsetof(ObsKeptEntry, entry));
		previous_key = key;
	}
	obs_sorter_end(rows);
}
