/*
 * span.h
 *		The options that choose a journal's entries by kind and by time.
 */
#ifndef OBS_LAYOUT_SPAN_H
#define OBS_LAYOUT_SPAN_H

/* Each raises the error for a bad value. */

/* The option entry, as a code and a type in upper case: "TAF". */
extern void obs_parse_entry_kind(const char *text, char kind[4]);

/* The same in every session, so the date must be in ISO order. Microseconds from 2000. */
extern int64 obs_parse_span_time(const char *option, const char *text);

/* Such a time as the option takes it. */
extern char *obs_span_time_text(int64 time);

#endif
