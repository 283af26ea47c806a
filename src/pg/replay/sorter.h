/*
 * sorter.h
 *		Sorts blocks of bytes by typed keys, on disk if need be.
 */
#ifndef OBS_REPLAY_SORTER_H
#define OBS_REPLAY_SORTER_H

typedef struct ObsSorter ObsSorter;

/* In kB. No more than three sorters or stores are open at once, and they share work_mem. */
extern int obs_sorter_memory(void);

/* The types must have a default order. "collations" is NULL if none of them needs one. */
extern ObsSorter *obs_sorter_begin(int nkeys, const Oid *types, const Oid *collations);

/* No key is NULL. Allocates in the current memory context, which may then be reset. */
extern void obs_sorter_put(ObsSorter *sorter, const Datum *keys, const void *item, size_t size);

/* The next item, or NULL. It is not aligned, and is valid until the next call. */
extern const char *obs_sorter_next(ObsSorter *sorter);

/* The same for items of one size; false at the end. */
extern bool obs_sorter_read(ObsSorter *sorter, void *item, size_t size);

extern void obs_sorter_end(ObsSorter *sorter);

#endif
