/*
 * dictionary.h
 *		Numbers the different values of a column that is passed by reference, by their bytes.
 */
#ifndef OBS_AGGREGATE_DICTIONARY_H
#define OBS_AGGREGATE_DICTIONARY_H

#include "pg/batch/column.h"

typedef struct ObsDictionary ObsDictionary;

/* It lives in the current memory context, with copies of the values. */
extern ObsDictionary *obs_dictionary_create(const ObsType *type);

/* Numbers count from 1. */
extern uint32 obs_dictionary_number_one(ObsDictionary *dictionary, Datum value);

/* Sets numbers[i] for each row that is wanted and has this cell. */
extern void obs_dictionary_number(ObsDictionary *dictionary, const ObsColumn *from, uint8 cell,
								  const uint8 *wanted, int count, uint64 *numbers);

extern Datum obs_dictionary_value(const ObsDictionary *dictionary, uint64 number);

#endif
