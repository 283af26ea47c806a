/*
 * geometry.h
 *		Where the parts of an outfile's record lie, by OUTFILFMT, ENTDTALEN and NULLINDLEN.
 */
#ifndef OBS_JOURNAL_GEOMETRY_H
#define OBS_JOURNAL_GEOMETRY_H

#include "io/sniff.h"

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

	int record_length; /* 0 under *CALC: each file has its own */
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
								 ObsJournalGeometry *geometry, char problem[OBS_ADVICE_SIZE]);

#endif
