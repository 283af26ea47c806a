/*
 * guess.c
 *		Builds the list of guesses and their texts.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/detect/guess.h"

ObsGuess *
obs_guess_add(ObsGuesses *guesses, bool likely)
{
	ObsGuess *guess = &guesses->items[guesses->count];

	if (guesses->count < OBS_MAX_GUESSES)
		guesses->count++;
	*guess = (ObsGuess){.likely = likely};
	return guess;
}

/* What does not fit is left out whole, so that no text ends in half an option. */
static void __attribute__((format(printf, 3, 0)))
append(char text[OBS_ADVICE_SIZE], const char *separator, const char *format, va_list arguments)
{
	char addition[OBS_ADVICE_SIZE];
	size_t used = strlen(text);
	size_t room = OBS_ADVICE_SIZE - used;

	vsnprintf(addition, sizeof addition, format, arguments);
	if ((size_t) snprintf(text + used, room, "%s%s", used > 0 ? separator : "", addition) >= room)
		text[used] = '\0';
}

void
obs_add_sentence(char text[OBS_ADVICE_SIZE], const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append(text, " ", format, arguments);
	va_end(arguments);
}

void
obs_add_option(char text[OBS_ADVICE_SIZE], const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append(text, ", ", format, arguments);
	va_end(arguments);
}
