/*
 * geometry.h
 *		Where the parts of an outfile's record lie, by OUTFILFMT, ENTDTALEN and NULLINDLEN.
 */
#ifndef OBS_JOURNAL_GEOMETRY_H
#define OBS_JOURNAL_GEOMETRY_H

#include <stddef.h>
#include <stdint.h>

#include "core/journal/header.h"

#define OBS_GEOMETRY_PROBLEM_SIZE 256
#define OBS_JOURNAL_PREFIX 2 /* bytes of length before a varying JONVI or JOESD */
#define OBS_JOURNAL_DEFAULT_DATA 100
#define OBS_JOURNAL_CALC_DATA 130 /* the least that *CALC makes room for */
#define OBS_JOURNAL_DEFAULT_INDICATORS 50
#define OBS_JOURNAL_MAX_INDICATORS 8000
#define OBS_JOURNAL_MAX_RECORD 32766

/* What JOENTL counts besides the header and the data, in TYPE3 to 5 with default options */
#define OBS_JOURNAL_USUAL_OVERHEAD 52

/* An ENTDTALEN or NULLINDLEN as the user typed it. All zero is *OUTFILFMT. */
typedef struct ObsJournalLength
{
	bool given; /* other than *OUTFILFMT */
	bool varying;
	int length; /* 0 for *CALC */
} ObsJournalLength;

typedef struct ObsJournalGeometry
{
	int type; /* 1 to 5 */
	int header_length;

	bool nvi_varying;
	int nvi_offset; /* of the first indicator, after any prefix */
	int nvi_length; /* 0 in TYPE1 and 2 */

	bool esd_varying;
	int esd_offset; /* of the first byte of data, after any prefix; the data ends the record */

	bool calculated;	/* by *CALC, which cuts data only at longest_record */
	int record_length;	/* 0 under *CALC: each file has its own */
	int longest_record; /* that DSPJRN makes in this form, prefixes included */
} ObsJournalGeometry;

/* These return a sentence that says what is wrong, or NULL. */
extern const char *obs_journal_parse_entdtalen(const char *text, ObsJournalLength *result);
extern const char *obs_journal_parse_nullindlen(const char *text, ObsJournalLength *result);

/*
 * "record_length" is the option, or 0. False, with a sentence in "problem", if DSPJRN would not
 * take these together or record_length disagrees with them.
 */
extern bool obs_journal_geometry(int type, const ObsJournalLength *entdtalen,
								 const ObsJournalLength *nullindlen, int record_length,
								 ObsJournalGeometry *geometry,
								 char problem[OBS_GEOMETRY_PROBLEM_SIZE]);

#endif
