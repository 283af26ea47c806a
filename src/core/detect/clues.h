/*
 * clues.h
 *		The detectors behind sniff.h and guess.h: descriptors, text and lines, periodicity.
 */
#ifndef OBS_DETECT_CLUES_H
#define OBS_DETECT_CLUES_H

#include "core/detect/framing.h"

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

typedef enum ObsTextKind
{
	OBS_TEXT_UNKNOWN,
	OBS_TEXT_EBCDIC,
	OBS_TEXT_ASCII,
	OBS_TEXT_UTF8, /* with characters beyond ASCII */
} ObsTextKind;

extern ObsTextKind obs_sniff_text(const ObsSample *sample);

typedef struct ObsLineSurvey
{
	int count; /* of line ends */
	int shortest;
	int longest;
} ObsLineSurvey;

/* True if the sample is text in lines. */
extern bool obs_sniff_lines(const ObsSample *sample, bool ebcdic, ObsLineSurvey *lines);

/* The length of the line end that closes every record of this length, or 0. */
extern int obs_sniff_record_ends(const ObsSample *sample, int length);

#define OBS_MAX_PERIODS 3

typedef struct ObsPeriod
{
	int length;
	int percent;  /* of the changes between kinds of byte that come again so many bytes later */
	int64_t left; /* bytes over when the file's size is divided by it; -1 if that is not known */
	bool likely;
} ObsPeriod;

/* Record lengths at which the sample's pattern repeats, best first. Returns how many. */
extern int obs_sniff_periods(const ObsSample *sample, ObsPeriod periods[OBS_MAX_PERIODS]);

#endif
