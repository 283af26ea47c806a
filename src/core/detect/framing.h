/*
 * framing.h
 *		Which framing fits a file that is no journal outfile, in words.
 */
#ifndef OBS_DETECT_FRAMING_H
#define OBS_DETECT_FRAMING_H

#include "core/detect/guess.h"
#include "core/frame/framer.h"

/* The name of the format if the sample begins as a compressed file or an archive does, or NULL. */
extern const char *obs_sniff_packing(const ObsSample *sample);

/* If it does, adds a sentence that says what to do, and returns true. */
extern bool obs_sniff_advise_unpacking(const ObsSample *sample, char advice[OBS_ADVICE_SIZE]);

/* Adds the framings that fit, each with the kind of its text. */
extern void obs_sniff_guess(const ObsSample *sample, ObsGuesses *guesses);

/*
 * For a file that "declared" does not fit: sentences for a hint that say what would (another
 * length, RDWs, BDWs, no descriptors after all, line ends, a final X'1A', compression), or "". They
 * hold none of the file's data.
 */
extern void obs_sniff_advice(const ObsSample *sample, const ObsFraming *declared,
							 char advice[OBS_ADVICE_SIZE]);

#endif
