/*
 * Pieces of a layout's text, which is UTF-8. A slice borrows its bytes and
 * has no terminator. Letter case is ignored for ASCII only, as the systems
 * that these layouts come from do.
 */
#ifndef OBS_IMPORT_SLICE_H
#define OBS_IMPORT_SLICE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ObsSlice
{
	const char *text;
	size_t length;
} ObsSlice;

/* The two arguments of a "%.*s" that quotes a slice in a message. */
#define OBS_QUOTED(slice) obs_slice_quoted_length(slice), (slice).text

/* obs_slice_number() gives this for anything larger, so sums and products cannot overflow. */
#define OBS_SLICE_HUGE 999999999

static inline bool
obs_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char
obs_upper(char c)
{
	return (char) (c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

extern ObsSlice obs_slice(const char *string);

/* What is left after the first "count" bytes. */
extern ObsSlice obs_slice_skip(ObsSlice slice, size_t count);

/* Without blanks and tabs at both ends, or only at the end. */
extern ObsSlice obs_slice_trim(ObsSlice slice);
extern ObsSlice obs_slice_trim_end(ObsSlice slice);

/* The characters in columns first to last, counted from 1; fewer if the line ends sooner. */
extern ObsSlice obs_slice_columns(ObsSlice line, int first, int last);
extern ObsSlice obs_slice_from_column(ObsSlice line, int first);

/* The upper-case character in a column: a blank past the end, '?' if it is not ASCII. */
extern char obs_slice_letter(ObsSlice line, int column);

/* Takes the next blank-separated word off the front of "rest"; empty when there is none. */
extern ObsSlice obs_slice_word(ObsSlice *rest);

extern bool obs_slice_is_blank(ObsSlice slice);
extern bool obs_slice_same(ObsSlice a, ObsSlice b);
extern bool obs_slice_is(ObsSlice slice, const char *word);
extern bool obs_slice_starts(ObsSlice slice, const char *prefix);
extern bool obs_slice_ends(ObsSlice slice, char last);

/* Is it one of the blank-separated words of "list"? */
extern bool obs_slice_in(ObsSlice slice, const char *list);

/* True if it is digits and nothing else. */
extern bool obs_slice_number(ObsSlice slice, int *number);

/* As much as a message should quote, ending on a whole character. */
extern int obs_slice_quoted_length(ObsSlice slice);

#endif
