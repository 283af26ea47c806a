/*
 * dates.h
 *		Finds out whether a column's numbers or texts are dates, and in which formats.
 *
 * Every format that could fit is tried on every value, until it has failed too often. A value fits
 * only if its year is a likely one, which is what tells YYYYMMDD from DDMMYYYY.
 */
#ifndef OBS_DETECT_DATES_H
#define OBS_DETECT_DATES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OBS_DATE_FORMATS 12
#define OBS_DATE_TEXT_SIZE 32
#define OBS_DATE_MOST_NONES 4

typedef struct ObsDateCandidate
{
	const char *pattern; /* without separators */
	int width;
	int64_t misses;
	int32_t first_day;
	int32_t last_day;
	uint64_t sum_of_days;
} ObsDateCandidate;

typedef struct ObsDateGuess
{
	int field_digits; /* how many a number's field holds; 0 for text */
	int first_year;

	int64_t values; /* apart from those that stand for none */
	int most_digits;
	char shape[OBS_DATE_TEXT_SIZE]; /* of the first text, with a 9 for each digit */
	int ncandidates;				/* 0 once nothing fits, and then no more values are needed */
	ObsDateCandidate candidates[OBS_DATE_FORMATS];

	/* The values that stand for no date, such as 0 and 99999999 */
	int nnones;
	char nones[OBS_DATE_MOST_NONES][OBS_DATE_TEXT_SIZE];
} ObsDateGuess;

typedef enum ObsDateVerdict
{
	OBS_NO_DATES,
	OBS_NEARLY_DATES,	 /* a few values do not fit */
	OBS_AMBIGUOUS_DATES, /* several formats fit them all */
	OBS_PERHAPS_DATES,	 /* one does, but that may be chance */
	OBS_SURELY_DATES,
} ObsDateVerdict;

extern void obs_date_guess_init(ObsDateGuess *guess, int field_digits, int first_year);
extern void obs_date_guess_add_number(ObsDateGuess *guess, int64_t number);
extern void obs_date_guess_add_text(ObsDateGuess *guess, const char *text, size_t length);

/* Leaves just the candidates that the verdict is about. The column's name is a hint. */
extern ObsDateVerdict obs_date_guess_finish(ObsDateGuess *guess, const char *name);

/* A candidate as a datetime_format, with the separators of the values. */
extern void obs_date_guess_format(const ObsDateGuess *guess, const ObsDateCandidate *candidate,
								  char format[OBS_DATE_TEXT_SIZE]);

#endif
