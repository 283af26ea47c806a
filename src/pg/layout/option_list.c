/*
 * option_list.c
 *		The comma-separated lists in option values.
 */
#include "postgres.h"

#include "common/string.h"
#include "miscadmin.h"
#include "lib/stringinfo.h"

#include "core/frame/framer.h"
#include "pg/layout/option_list.h"

#define BLANKS " \t\r\n"

void
obs_refuse_option_value(const char *option, const char *value, const char *detail)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for option \"%s\": \"%s\"", option, value),
					errdetail_internal("%s", detail)));
}

char *
obs_trimmed(const char *text)
{
	text += strspn(text, BLANKS);

	size_t length = strlen(text);

	while (length > 0 && strchr(BLANKS, text[length - 1]))
		length--;
	return pnstrdup(text, length);
}

bool
obs_keyword_is(const char *text, const char *keyword)
{
	char *word = obs_trimmed(text);
	bool same = pg_strcasecmp(word + (*word == '*'), keyword + (*keyword == '*')) == 0;

	pfree(word);
	return same;
}

bool
obs_item_is_hex(const char *text)
{
	size_t length = strlen(text);

	return length >= 4 && length % 2 == 0 && pg_strncasecmp(text, "0x", 2) == 0 &&
		   strspn(text + 2, "0123456789abcdefABCDEF") == length - 2;
}

bool
obs_item_is_highest(const char *text)
{
	return obs_keyword_is(text, "highest") || obs_keyword_is(text, "highvalue");
}

/* Reads one item. Returns the delimiter or terminator after it, or NULL if it is malformed. */
static const char *
read_item(const char *next, const char *delimiter, ObsListItem *item)
{
	next += strspn(next, BLANKS);
	item->quoted = *next == '"';
	item->high = NULL;
	item->negated = false;
	if (!item->quoted)
	{
		size_t length = strcspn(next, delimiter);

		item->text = obs_trimmed(pnstrdup(next, length));
		return length > 0 ? next + length : NULL;
	}

	const char *start = ++next;
	size_t length = 0;

	for (; *next != '"' || next[1] == '"'; next += *next == '"' ? 2 : 1)
		if (*next == '\0')
			return NULL;
	item->text = palloc0(next - start + 1);
	for (const char *from = start; from < next; from += *from == '"' ? 2 : 1)
		item->text[length++] = *from;
	next += 1 + strspn(next + 1, BLANKS);
	if (*delimiter == ',' && pg_strncasecmp(next, "THRU ", strlen("THRU ")) == 0)
	{
		check_stack_depth();
		item->high = palloc(sizeof(ObsListItem));
		next = read_item(next + strlen("THRU "), delimiter, item->high);
		return item->high->high == NULL ? next : NULL;
	}
	item->negated = *delimiter == '=' && *next == '!';
	next += item->negated;
	return *next == '\0' || *next == *delimiter ? next : NULL;
}

static List *
read_items(const char *option, const char *value, const char *next)
{
	List *items = NIL;

	do
	{
		ObsListItem *item = palloc(sizeof(ObsListItem));

		next = read_item(next, ",", item);
		if (next == NULL)
			obs_refuse_option_value(option, value,
									"Values are separated by commas. One that is empty or holds a "
									"comma goes in double quotes.");
		items = lappend(items, item);
	} while (*next++ != '\0');
	return items;
}

List *
obs_list_parse(const char *option, const char *value)
{
	return read_items(option, value, value);
}

const char *
obs_list_quote(const char *text)
{
	StringInfoData item;

	if (*text != '\0' && text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0')
		return text;
	initStringInfo(&item);
	appendStringInfoChar(&item, '"');
	for (; *text != '\0'; text++)
		appendBinaryStringInfo(&item, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
	appendStringInfoChar(&item, '"');
	return item.data;
}

List *
obs_list_parse_condition(const char *option, const char *value, ObsListItem *column)
{
	const char *next = read_item(value, "=", column);

	if (next == NULL || *next != '=')
		obs_refuse_option_value(option, value, "The form is column=value,value,...");
	return read_items(option, value, next + 1);
}

int
obs_list_parse_counts(const char *option, const char *value, int *counts, int most)
{
	List *items = obs_list_parse(option, value);

	if (list_length(items) > most)
		obs_refuse_option_value(option, value,
								psprintf("An array has at most %d dimensions.", most));
	for (int i = 0; i < list_length(items); i++)
		counts[i] = obs_parse_integer(option, ((ObsListItem *) list_nth(items, i))->text, 1,
									  OBS_MAX_RECORD_LENGTH);
	return list_length(items);
}

int
obs_parse_integer(const char *option, const char *value, int min, int max)
{
	char *text = obs_trimmed(value);
	char *end;

	errno = 0;

	int number = strtoint(text, &end, 10);

	if (errno != 0 || end == text || *end != '\0' || number < min || number > max)
		obs_refuse_option_value(option, value,
								psprintf("It must be a whole number from %d to %d.", min, max));
	return number;
}
