/*
 * sum.h
 *		An exact sum of any size.
 *
 * Values that fit 64 bits at the sum's scale are added as integers, and 2^63 of them cannot
 * overflow 128 bits. The others are added as numerics.
 */
#ifndef OBS_VALUE_SUM_H
#define OBS_VALUE_SUM_H

typedef struct ObsSum
{
	int128 ints; /* in units of 10^-scale */
	int scale;
	int display_scale; /* the most places that a value in "ints" shows */
	int64 count;	   /* of the values that were added as numerics */
	Datum rest;		   /* a numeric, or 0 */
	MemoryContext context;
} ObsSum;

/* A sum of zero, which lives in the current memory context. */
extern ObsSum obs_sum_start(int scale);

/* Both leave garbage in the current memory context. */
extern void obs_sum_add_numeric(ObsSum *sum, Datum numeric);
extern Datum obs_sum_result(const ObsSum *sum);

/* A new numeric of number * 10^-scale. "display_scale" must be enough to hold it. */
extern Datum obs_numeric_from_int128(int128 number, int scale, int display_scale);

#endif
