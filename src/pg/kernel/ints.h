/*
 * ints.h
 *		Batch decoders for what fits 64 bits: integers, decimals, dates, times and booleans.
 *
 * A numeric comes out without its decimal point; every other type as its Datum.
 */
#ifndef OBS_KERNEL_INTS_H
#define OBS_KERNEL_INTS_H

#include "pg/compat/avx2.h"
#include "pg/kernel/cells.h"

typedef struct ObsIntLoader ObsIntLoader;

typedef void (*ObsIntKernel)(const ObsIntLoader *loader, const uint8 *const *records, int count,
							 int64 *ints, uint8 *cells);

struct ObsIntLoader
{
	const ObsField *field;
	ObsIntKernel kernel;
	ObsIntKernel lanes_kernel; /* if not NULL: quicker, for a multiple of OBS_LANES records */

	bool only_verdicts;	  /* the kernel need not give the numbers */
	bool takes_any_bytes; /* no field can be bad, so one that is only judged need not be read */

	int64 bias;	 /* added to the number, for a count of days */
	int64 min;	 /* of what the column takes, with the bias */
	uint64 span; /* from there to the most that it takes */

	/* The kernel itself knows one null-equivalent, by the field's last eight bytes. */
	uint64 null_word;
	uint8 null_cell;
	int nulls_known; /* how many of the field's the kernel has dealt with */

	unsigned good_signs; /* a bit for each sign nibble that is allowed */
	uint8 *table;		 /* what each byte means, as the kernel needs it */
	Datum *datums;		 /* for a field of one byte */
	MemoryContext context;

	/* For lanes_kernel */
	bool always_in_range;
	uint8 shuffles[4][16];

	/* The lanes' cells, by a bit for each that has the null_word, and one for each that is good */
	uint8 lane_cells[1 << OBS_LANES][1 << OBS_LANES][OBS_LANES];
};

/*
 * NULL if no batch decoder takes this field. Text of one byte is taken too, as its Datum. With
 * "only_verdicts", the cells are all that counts.
 */
extern ObsIntLoader *obs_int_loader_create(const ObsField *field, bool only_verdicts);

extern void obs_int_loader_run(const ObsIntLoader *loader, const uint8 *const *records, int count,
							   int64 *ints, uint8 *cells);

/*
 * For obs_int_loader_create: these set the kernel and its tables, if they have one for the field.
 */
extern void obs_choose_number_kernel(ObsIntLoader *loader);
extern void obs_choose_avx2_number_kernel(ObsIntLoader *loader);
extern void obs_choose_datetime_kernel(ObsIntLoader *loader);

#endif
