/*
 * sorter.h
 *		Sorts items of any size by two numbers, on disk if they do not fit work_mem.
 */
#ifndef OBS_REPLAY_SORTER_H
#define OBS_REPLAY_SORTER_H

typedef struct ObsSorter ObsSorter;

typedef struct ObsSortKey
{
	uint64 major;
	int64 minor;
} ObsSortKey;

/* It lives in the current memory context. */
extern ObsSorter *obs_sorter_begin(void);

/* Room for an item, aligned, to be filled before the next call. Add them all before reading any. */
extern void *obs_sorter_add(ObsSorter *sorter, uint64 major, int64 minor, Size size);

/* The next item, valid until the next call, or NULL. "size" may be NULL. */
extern void *obs_sorter_next(ObsSorter *sorter, Size *size);

/* The key of an item that obs_sorter_next has given. */
static inline ObsSortKey
obs_sorter_key(const void *item)
{
	return ((const ObsSortKey *) item)[-1];
}

extern void obs_sorter_end(ObsSorter *sorter);

#endif
