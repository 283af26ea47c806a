/*
 * Every function takes slices by value and returns parts of them, so none
 * allocates. Asking for more than a slice has gives what there is, which lets the
 * parsers treat a short line as if it were padded with blanks. Columns count
 * characters, not bytes: a national letter takes one column, as it did in EBCDIC.
 */
#include <limits.h>
#include <string.h>

#include "core/import/slice.h"

#define LONGEST_QUOTE 64

static bool
is_space(char c)
{
	return c == ' ' || c == '\t';
}

static bool
continues_character(char c)
{
	return ((unsigned char) c & 0xC0) == 0x80;
}

ObsSlice
obs_slice(const char *string)
{
	return (ObsSlice){string, strlen(string)};
}

ObsSlice
obs_slice_skip(ObsSlice slice, size_t count)
{
	if (count > slice.length)
		count = slice.length;
	return (ObsSlice){slice.text + count, slice.length - count};
}

ObsSlice
obs_slice_trim_end(ObsSlice slice)
{
	while (slice.length > 0 && is_space(slice.text[slice.length - 1]))
		slice.length--;
	return slice;
}

static ObsSlice
trim_start(ObsSlice slice)
{
	while (slice.length > 0 && is_space(slice.text[0]))
		slice = obs_slice_skip(slice, 1);
	return slice;
}

ObsSlice
obs_slice_trim(ObsSlice slice)
{
	return obs_slice_trim_end(trim_start(slice));
}

static size_t
bytes_of_characters(ObsSlice slice, int count)
{
	size_t at = 0;

	for (; count > 0 && at < slice.length; count--)
	{
		at++;
		while (at < slice.length && continues_character(slice.text[at]))
			at++;
	}
	return at;
}

ObsSlice
obs_slice_from_column(ObsSlice line, int first)
{
	return obs_slice_skip(line, bytes_of_characters(line, first - 1));
}

ObsSlice
obs_slice_columns(ObsSlice line, int first, int last)
{
	ObsSlice rest = obs_slice_from_column(line, first);

	rest.length = bytes_of_characters(rest, last - first + 1);
	return rest;
}

char
obs_slice_letter(ObsSlice line, int column)
{
	ObsSlice rest = obs_slice_from_column(line, column);

	if (rest.length == 0)
		return ' ';
	if ((unsigned char) rest.text[0] > SCHAR_MAX)
		return '?';
	return obs_upper(rest.text[0]);
}

ObsSlice
obs_slice_word(ObsSlice *rest)
{
	ObsSlice from = trim_start(*rest);
	ObsSlice word = {from.text, 0};

	while (word.length < from.length && !is_space(from.text[word.length]))
		word.length++;
	*rest = obs_slice_skip(from, word.length);
	return word;
}

bool
obs_slice_is_blank(ObsSlice slice)
{
	return trim_start(slice).length == 0;
}

bool
obs_slice_same(ObsSlice a, ObsSlice b)
{
	if (a.length != b.length)
		return false;
	for (size_t i = 0; i < a.length; i++)
		if (obs_upper(a.text[i]) != obs_upper(b.text[i]))
			return false;
	return true;
}

bool
obs_slice_is(ObsSlice slice, const char *word)
{
	return obs_slice_same(slice, obs_slice(word));
}

bool
obs_slice_starts(ObsSlice slice, const char *prefix)
{
	size_t length = strlen(prefix);

	return slice.length >= length && obs_slice_is((ObsSlice){slice.text, length}, prefix);
}

bool
obs_slice_ends(ObsSlice slice, char last)
{
	return slice.length > 0 && slice.text[slice.length - 1] == last;
}

bool
obs_slice_in(ObsSlice slice, const char *list)
{
	while (*list != '\0')
	{
		ObsSlice word = {list, strcspn(list, " ")};

		if (obs_slice_same(slice, word))
			return true;
		list += word.length + (list[word.length] == ' ');
	}
	return false;
}

bool
obs_slice_number(ObsSlice slice, int *number)
{
	long long value = 0;

	for (size_t i = 0; i < slice.length; i++)
	{
		if (!obs_is_digit(slice.text[i]))
			return false;
		value = value * 10 + (slice.text[i] - '0');
		if (value > OBS_SLICE_HUGE)
			value = OBS_SLICE_HUGE;
	}
	*number = (int) value;
	return slice.length > 0;
}

int
obs_slice_quoted_length(ObsSlice slice)
{
	size_t length = slice.length;

	if (length <= LONGEST_QUOTE)
		return (int) length;
	length = LONGEST_QUOTE;
	while (length > 0 && continues_character(slice.text[length]))
		length--;
	return (int) length;
}
