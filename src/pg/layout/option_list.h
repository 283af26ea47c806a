/*
 * option_list.h
 *		The comma-separated lists in option values.
 */
#ifndef OBS_LAYOUT_OPTION_LIST_H
#define OBS_LAYOUT_OPTION_LIST_H

#include "nodes/pg_list.h"

typedef struct ObsListItem
{
	char *text;				  /* without its quotes, or else without surrounding blanks */
	bool quoted;			  /* so it is data, never a keyword */
	struct ObsListItem *high; /* if it is written as "low" THRU high */
	bool negated;			  /* a column in quotes that has "!=" after it */
} ObsListItem;

/* Raises the error for a bad option value. "detail" says what would be good. */
extern void obs_refuse_option_value(const char *option, const char *value, const char *detail)
	__attribute__((noreturn));

/* A copy without surrounding blanks. */
extern char *obs_trimmed(const char *text);

/* Compares as keywords are: in any case, without surrounding blanks, with or without IBM's "*". */
extern bool obs_keyword_is(const char *text, const char *keyword);

/* True of bytes written as 0x..., and of the keyword highest or its alias. */
extern bool obs_item_is_hex(const char *text);
extern bool obs_item_is_highest(const char *text);

/* The ObsListItems of an option's value. There is at least one. */
extern List *obs_list_parse(const char *option, const char *value);

/* The text as an item of such a list: in double quotes, unless it is a plain lower-case name. */
extern const char *obs_list_quote(const char *text);

/* Splits "column=value,..." into its column and the ObsListItems after it. */
extern List *obs_list_parse_condition(const char *option, const char *value, ObsListItem *column);

/* Reads a list of up to "most" positive numbers, and returns how many it has. */
extern int obs_list_parse_counts(const char *option, const char *value, int *counts, int most);

/* Reads a whole number within limits. */
extern int obs_parse_integer(const char *option, const char *value, int min, int max);

#endif
