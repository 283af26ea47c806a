/*
 * filter.h
 *		Screens: tests of a simple condition on a record's bytes, made before any other field is
 *		read.
 *
 * A screen only discards a record that is sure to fail it, and that record's other fields are never
 * judged. Whatever it cannot decide, it keeps. predicate.h has the exact tests.
 */
#ifndef OBS_FILTER_FILTER_H
#define OBS_FILTER_FILTER_H

#include "pg/batch/column.h"
#include "pg/batch/selection.h"
#include "pg/filter/text_filter.h"

typedef struct ObsFilter
{
	const ObsField *field;
	ObsColumn column; /* for the keys */
	bool keep_null;

	/* For text */
	ObsTextFilter *text;

	/* For the rest: the keys that pass, or with "negated" those that fail */
	int64 low;
	int64 high;
	bool negated;
	int nkeys; /* if not 0, only these of the range, in order */
	const int64 *keys;
	bool is_loose; /* the operand has too many digits to be placed, so every key passes */

	/* How many records it has seen of late, and discarded */
	uint32 seen;
	uint32 discarded;
} ObsFilter;

/*
 * Numbers, dates, times and booleans are compared as keys: integers in the order of the values. A
 * numeric's key is its value times ten to this power.
 */
extern int obs_key_scale(const ObsField *field);
extern int64 obs_float_key(double number);

/* False for a numeric that has no key. */
extern bool obs_datum_key(const ObsField *field, Datum datum, int64 *key);

static inline bool
obs_filter_passes_key(const ObsFilter *filter, int64 key)
{
	const int64 *keys = filter->keys;
	bool inside = (key >= filter->low) & (key <= filter->high);

	if (filter->nkeys == 0 || !inside)
		return inside != filter->negated;
	for (int count = filter->nkeys; count > 1; count -= count / 2)
		keys += keys[count / 2] <= key ? count / 2 : 0;
	return (*keys == key) != filter->negated;
}

/* Chooses how to get the field's keys. Every key passes, until the caller says otherwise. */
extern void obs_filter_init(ObsFilter *filter, const ObsField *field);

/*
 * Applies ObsFilters, and moves those that discard most for their cost to the front of the list.
 * May leave garbage in the current memory context.
 */
extern void obs_filters_apply(void *list, ObsSelection *selection);

#endif
