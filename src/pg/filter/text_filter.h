/*
 * text_filter.h
 *		Whether a text field may equal one of some strings, or begin with one.
 *
 * Trailing blanks are ignored on both sides, which is never stricter than any text type's own rule.
 * Equality must be that of a deterministic collation.
 */
#ifndef OBS_FILTER_TEXT_FILTER_H
#define OBS_FILTER_TEXT_FILTER_H

#include "pg/layout/field.h"

typedef struct ObsTextFilter
{
	const ObsField *field;
	bool prefix;
	int count;
	struct ObsString *strings; /* in order */

	/* For each byte, a bit for each of the first places at which it may stand */
	int positions;
	uint8 allowed[256];
} ObsTextFilter;

/* "strings" are text Datums. A prefix comes alone. */
extern ObsTextFilter *obs_text_filter_create(const ObsField *field, const Datum *strings, int count,
											 bool prefix);

/* True for the empty prefix. */
extern bool obs_text_filter_passes_all(const ObsTextFilter *filter);

/* Sets "keep" to 0 for records whose first filter->positions bytes rule them out, else to 1. */
extern void obs_text_filter_screen(const ObsTextFilter *filter, const uint8 *const *records,
								   int count, uint8 *keep);

/* These are false if the field's bytes, or its value, are sure to fail. */
extern bool obs_text_filter_bytes(const ObsTextFilter *filter, const uint8 *bytes);
extern bool obs_text_filter_datum(const ObsTextFilter *filter, Datum value);

#endif
