/*
 * framing.h
 *		Which framing fits a file, judged from its first bytes and its size.
 *
 * This only ever advises or refuses. No record is read by a guess.
 */
#ifndef OBS_DETECT_FRAMING_H
#define OBS_DETECT_FRAMING_H

#include "core/frame/framer.h"

#define OBS_SAMPLE_SIZE (128 * 1024)
#define OBS_ADVICE_SIZE 512

/* The start of a file, decompressed, without header_bytes and trailer_bytes. */
typedef struct ObsSample
{
	const uint8_t *data;
	size_t length; /* OBS_SAMPLE_SIZE, or the whole file if that is less */
	int64_t total; /* the whole file's size, or -1 if it is not known */
	int last_byte; /* the file's last byte, or -1 if it is not known */
} ObsSample;

/* The whole file's size if it is known or the sample is all of it, else -1. */
static inline int64_t
obs_sample_total(const ObsSample *sample)
{
	if (sample->total < 0 && sample->length < OBS_SAMPLE_SIZE)
		return (int64_t) sample->length;
	return sample->total;
}

/*
 * True if the sample plainly consists of records after RDWs, or of blocks after BDWs. Then sets the
 * format, little_endian, includes_self and record_length (the longest seen) of "framing". Every
 * scan of a fixed file with a default record_format asks this, so it must be quick to say no.
 */
extern bool obs_sniff_descriptors(const ObsSample *sample, ObsFraming *framing);

/*
 * For a file that "declared" does not fit: sentences for a hint that say what would (another
 * length, RDWs, BDWs, no descriptors after all, line ends, a final X'1A', compression), or "". They
 * hold none of the file's data.
 */
extern void obs_sniff_advice(const ObsSample *sample, const ObsFraming *declared,
							 char advice[OBS_ADVICE_SIZE]);

#endif
