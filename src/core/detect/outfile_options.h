/*
 * outfile_options.h
 *		The options of DSPJRN that fit an outfile, in words.
 */
#ifndef OBS_DETECT_OUTFILE_OPTIONS_H
#define OBS_DETECT_OUTFILE_OPTIONS_H

#include "core/detect/guess.h"

/* Adds the options that fit, if the sample begins with a header. */
extern void obs_journal_guess(const ObsSample *sample, ObsGuesses *guesses);

/* Sentences for a hint that give the options that do fit the file, or "". */
extern void obs_journal_advice(const ObsSample *sample, char advice[OBS_ADVICE_SIZE]);

#endif
