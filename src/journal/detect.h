/*
 * detect.h
 *		What the start of an outfile shows of its geometry.
 */
#ifndef OBS_JOURNAL_DETECT_H
#define OBS_JOURNAL_DETECT_H

#include "io/guess.h"
#include "journal/geometry.h"

/* Under *CALC: the record length of this file, which is not empty, or 0 if none fits. */
extern int obs_journal_find_record_length(const ObsJournalGeometry *geometry,
										  const ObsSample *sample);

/* The same for an outfile of which only the TYPE is known. */
extern int obs_journal_find_stride(int type, const ObsSample *sample);

/* Adds the options that fit, if the sample begins with a header. */
extern void obs_journal_guess(const ObsSample *sample, ObsGuesses *guesses);

/* Sentences for a hint that give the options that do fit the file, or "". */
extern void obs_journal_advice(const ObsSample *sample, char advice[OBS_ADVICE_SIZE]);

#endif
