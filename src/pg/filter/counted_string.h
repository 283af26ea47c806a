/*
 * counted_string.h
 *		The bytes of a text, as the screens and the exact matches both compare them.
 */
#ifndef OBS_FILTER_COUNTED_STRING_H
#define OBS_FILTER_COUNTED_STRING_H

typedef struct ObsString
{
	const char *text;
	int length;
} ObsString;

static inline ObsString
obs_without_blanks(const char *text, int length)
{
	while (length > 0 && text[length - 1] == ' ')
		length--;
	return (ObsString){text, length};
}

/* An order for qsort and bsearch, in which shorter strings come first. */
static inline int
obs_compare_strings(const void *left, const void *right)
{
	const ObsString *a = left;
	const ObsString *b = right;

	return a->length != b->length ? a->length - b->length : memcmp(a->text, b->text, a->length);
}

#endif
