/*
 * content.h
 *		What the kinds of byte in a file show: its family of text, its lines, its period.
 */
#ifndef OBS_DETECT_CONTENT_H
#define OBS_DETECT_CONTENT_H

#include "core/detect/sample.h"
#include "core/frame/framer.h"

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
