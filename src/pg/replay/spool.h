/*
 * spool.h
 *		Items of any size, written once and read back in order. Few of them need no file.
 */
#ifndef OBS_REPLAY_SPOOL_H
#define OBS_REPLAY_SPOOL_H

typedef struct ObsSpool ObsSpool;

typedef struct ObsSpoolReader
{
	ObsSpool *spool;
	int64 position; /* of the next item */
	int64 end;
	char *buffer; /* holds the spool from "start" on */
	int64 start;
	Size filled;
	Size capacity;
} ObsSpoolReader;

/* It lives in the current memory context, and its file belongs to the current resource owner. */
extern ObsSpool *obs_spool_create(void);
extern void obs_spool_close(ObsSpool *spool);

/* Room for the next item, aligned, to be filled before the next call. */
extern void *obs_spool_add(ObsSpool *spool, Size size);

/* Writes out all items. Do so before reading them, if more will be added meanwhile. */
extern void obs_spool_flush(ObsSpool *spool);

/* The position that the next item will have. */
extern int64 obs_spool_position(const ObsSpool *spool);

/* Reads the items between two positions. Its buffer is in the current memory context. */
extern ObsSpoolReader obs_spool_reader(ObsSpool *spool, int64 from, int64 to, Size buffer_size);

/* The next item, aligned and valid until the next call, or NULL. "size" may be NULL. */
extern void *obs_spool_read(ObsSpoolReader *reader, Size *size);

#endif
