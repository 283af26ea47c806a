/*
 * length_prefix.h
 *		Whether each record of a file holds its own length, in a field near its start.
 */
#ifndef OBS_DETECT_LENGTH_PREFIX_H
#define OBS_DETECT_LENGTH_PREFIX_H

#include <stdbool.h>

#include "core/detect/sample.h"

typedef struct ObsLengthPrefix
{
	const char *options; /* of a column that reads the field, but for its offset and length */
	int offset;
	int length;
	int adjust; /* to add to its value, for the record's whole length */

	int records;
	int shortest;
	int longest;
	bool likely; /* chance does not explain it */
} ObsLengthPrefix;

/* False if no field leads through the sample from record to record, with lengths that differ. */
extern bool obs_sniff_length_prefix(const ObsSample *sample, ObsLengthPrefix *found);

#endif
