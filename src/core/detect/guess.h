/*
 * guess.h
 *		Sets of table options that may fit a file, each with its evidence.
 */
#ifndef OBS_DETECT_GUESS_H
#define OBS_DETECT_GUESS_H

#include <stdbool.h>

#include "core/detect/sample.h"

#define OBS_MAX_GUESSES 8

typedef struct ObsGuess
{
	char options[OBS_ADVICE_SIZE];	/* as in an OPTIONS clause; "" if none will read the file */
	char evidence[OBS_ADVICE_SIZE]; /* sentences, with none of the file's data */
	bool likely;					/* false if the bytes leave it open */
} ObsGuess;

/* Best first. */
typedef struct ObsGuesses
{
	int count;
	ObsGuess items[OBS_MAX_GUESSES + 1]; /* the last takes what there is no room for */
} ObsGuesses;

/* A new guess with empty texts. */
extern ObsGuess *obs_guess_add(ObsGuesses *guesses, bool likely);

/* These append to a text: a sentence, after a blank; an option, after a comma. */
extern void obs_add_sentence(char text[OBS_ADVICE_SIZE], const char *format, ...)
	__attribute__((format(printf, 2, 3)));
extern void obs_add_option(char text[OBS_ADVICE_SIZE], const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline const char *
obs_plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
