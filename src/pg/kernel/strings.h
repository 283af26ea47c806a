/*
 * strings.h
 *		Batch decoders for text whose characters are a byte each.
 */
#ifndef OBS_KERNEL_STRINGS_H
#define OBS_KERNEL_STRINGS_H

#include "pg/compat/compat.h"
#include "pg/kernel/cells.h"

typedef struct ObsTextLoader ObsTextLoader;

/*
 * Builds the values in "memory", which is aligned, and returns where they end. The cells come as
 * OBS_CELL_VALUE.
 */
typedef char *(*ObsTextKernel)(const ObsTextLoader *loader, const uint8 *const *records, int count,
							   char *memory, Datum *datums, uint8 *cells);

/* Bytes whose row and column have a bit in common become ASCII by adding the row's addend. */
typedef struct ObsTextRuns
{
	uint8 addends[16];
	uint8 row_bits[16];
	uint8 column_bits[16];
} ObsTextRuns;

struct ObsTextLoader
{
	const ObsField *field;
	ObsTextKernel kernel;

	/* If not NULL: a quicker way to find only the unsure cells. It leaves the others as values. */
	void (*judge)(const ObsTextLoader *loader, const uint8 *const *records, int count,
				  uint8 *cells);
	int size; /* the most memory that one value takes, or writes in */

	bool counted;
	uint8 padding;	 /* beside X'00' */
	int usual_limit; /* text from 1 to so many ASCII characters needs nothing more done to it */

	/* The vector kernels' tables */
	ObsTextRuns runs;
	uint8 rows[16][16];
};

/* NULL if no batch decoder takes this field. */
extern ObsTextLoader *obs_text_loader_create(const ObsField *field);

extern char *obs_text_loader_run(const ObsTextLoader *loader, const uint8 *const *records,
								 int count, char *memory, Datum *datums, uint8 *cells);

/* The rest is for the kernels. */

extern void obs_choose_avx2_text_kernel(ObsTextLoader *loader);

/* The length of counted text, or -1 if the count is too large. */
static inline int
obs_counted_length(const ObsField *field, const uint8 *bytes)
{
	int length = field->form.little_endian ? bytes[1] << 8 | bytes[0] : bytes[0] << 8 | bytes[1];

	return length <= field->length - 2 ? length : -1;
}

/*
 * Finishes a value that is empty, not ASCII, or has a type modifier to meet. "length" bytes of
 * content have been translated to "text", rightly if "ascii". Returns the text's length.
 */
extern int obs_finish_unusual_text(const ObsTextLoader *loader, const uint8 *bytes, int length,
								   bool ascii, char *text, uint8 *cell);

static inline char *
obs_finish_text(const ObsTextLoader *loader, const uint8 *bytes, int length, bool ascii,
				char *memory, Datum *datum, uint8 *cell)
{
	if (unlikely(!ascii || (unsigned) (length - 1) >= (unsigned) loader->usual_limit))
		length = obs_finish_unusual_text(loader, bytes, length, ascii, memory + VARHDRSZ, cell);
	SET_VARSIZE(memory, VARHDRSZ + length);
	*datum = PointerGetDatum(memory);
	return memory + INTALIGN(VARHDRSZ + length);
}

#endif
