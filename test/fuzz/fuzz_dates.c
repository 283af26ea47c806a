/*
 * fuzz_dates.c
 *		The guess at a column's date format. A format that is offered must read the values.
 *
 * The input is a byte for the field's digits, which is 0 for text, and then a line for each value.
 */
#include "core/codec/datetime.h"
#include "core/detect/dates.h"
#include "input.h"

#define MOST_VALUES 16

static bool
is_none(const ObsDateGuess *guess, const char *text)
{
	for (int i = 0; i < guess->nnones; i++)
		if (strcmp(guess->nones[i], text) == 0)
			return true;
	return false;
}

static void
check_format(const ObsDateGuess *guess, char **values, int count)
{
	char pattern[OBS_DATE_TEXT_SIZE];
	ObsDatetimeFormat format;
	ObsDatetime value;

	obs_date_guess_format(guess, &guess->candidates[0], pattern);

	const char *fault =
		obs_datetime_compile(pattern, strchr(pattern, 'H') ? OBS_TIMESTAMP : OBS_DATE, &format);

	assert(fault == NULL);
	for (int i = 0; guess->field_digits == 0 && i < count; i++)
		assert(is_none(guess, values[i]) ||
			   obs_datetime_from_text(&format, values[i], strlen(values[i]), &value) == OBS_OK);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	char *values[MOST_VALUES];
	ObsDateGuess guess;
	int count = 0;

	obs_date_guess_init(&guess, take_byte(&input) % 20, OBS_DEFAULT_FIRST_YEAR);
	for (; input.size > 0 && count < MOST_VALUES; count++)
	{
		values[count] = take_line(&input);
		if (guess.field_digits > 0)
			obs_date_guess_add_number(&guess, strtoll(values[count], NULL, 10));
		else
			obs_date_guess_add_text(&guess, values[count], strlen(values[count]));
	}
	if (obs_date_guess_finish(&guess, "date") == OBS_SURELY_DATES)
		check_format(&guess, values, count);
	while (count > 0)
		free(values[--count]);
	return 0;
}
