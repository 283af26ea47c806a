/*
 * descriptors.h
 *		Whether a file begins with RDWs or BDWs.
 */
#ifndef OBS_DETECT_DESCRIPTORS_H
#define OBS_DETECT_DESCRIPTORS_H

#include "core/detect/sample.h"
#include "core/frame/framer.h"

typedef enum ObsChainEnd
{
	OBS_CHAIN_SOUND, /* it ends with the file, or goes on past the sample */
	OBS_CHAIN_CUT,	 /* the file ends inside a record or a block */
	OBS_CHAIN_BROKEN,
} ObsChainEnd;

/* Where following descriptors from the first byte leads. */
typedef struct ObsChain
{
	ObsFraming framing; /* record_length is the longest seen */
	int records;
	int blocks;
	int shortest;
	bool spanned;
	ObsChainEnd end;
	size_t end_offset; /* of the descriptor at fault */
	bool plain;		   /* chance does not explain it */
} ObsChain;

/* The forms of descriptor to try: blocks first, as they also pass for records; IBM's own first. */
#define OBS_CHAIN_FORMS 8
extern ObsFraming obs_chain_form(int index);

/* Follows the format, little_endian and includes_self of "framing". */
extern void obs_chain_follow(const ObsSample *sample, const ObsFraming *framing, ObsChain *chain);

/* The first variant that is plain, or else one that is sound. False if there is none. */
extern bool obs_chain_find(const ObsSample *sample, ObsChain *chain);

/*
 * True if the sample plainly consists of records after RDWs, or of blocks after BDWs. Then sets the
 * format, little_endian, includes_self and record_length (the longest seen) of "framing". Every
 * scan of a fixed file with a default record_format asks this, so it must be quick to say no.
 */
extern bool obs_sniff_descriptors(const ObsSample *sample, ObsFraming *framing);

#endif
