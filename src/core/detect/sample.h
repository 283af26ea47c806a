/*
 * sample.h
 *		The start of a file, on which all guessing is done.
 *
 * Guesses only ever advise or refuse. No record is read by one.
 */
#ifndef OBS_DETECT_SAMPLE_H
#define OBS_DETECT_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

#define OBS_SAMPLE_SIZE (128 * 1024)

/* The room for the sentences of a hint, or for the options of a guess */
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

#endif
