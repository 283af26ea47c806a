/*
 * Reads the clauses of one entry into its item, in whatever order they come. The
 * first word of a clause picks the function that reads the rest. No clause takes
 * a word that it cannot account for, so a lost period never hides the entry after
 * it. What the clauses mean together is left to storage.c.
 */
#include <string.h>

#include "core/import/cobol/item.h"

#define LONGEST_NAME 255
#define MAX_QUALIFIERS 49
#define ZEROES "ZERO ZEROS ZEROES"

static bool
is_number(const ObsCobolToken *token, int *number)
{
	return token->kind == OBS_TOKEN_WORD && obs_slice_number(token->text, number);
}

static bool
is_name(const ObsCobolToken *token)
{
	int number;

	return token->kind == OBS_TOKEN_WORD && !is_number(token, &number) &&
		   token->text.length <= LONGEST_NAME && !obs_cobol_starts_clause(token->text);
}

static bool
read_name(ObsCobolStream *stream, ObsSlice *name)
{
	*name = stream->token.text;
	if (!is_name(&stream->token))
		return obs_cobol_expected(stream, "a name");
	obs_cobol_advance(stream);
	return true;
}

static bool
read_qualified_name(ObsCobolStream *stream, const ObsImportGroup **names)
{
	for (int count = 0; count == 0 || obs_cobol_accept(stream, "OF IN"); count++)
	{
		ObsImportGroup *link = OBS_IMPORT_NEW(stream->import, ObsImportGroup);
		ObsSlice name;

		if (count > MAX_QUALIFIERS)
			return obs_cobol_expected(stream, "a period");
		if (!read_name(stream, &name))
			return false;
		link->name = obs_import_copy(stream->import, name);
		*names = link;
		names = &link->outer;
	}
	return true;
}

static bool
is_constant(const ObsCobolToken *token)
{
	if (token->kind != OBS_TOKEN_WORD)
		return token->kind == OBS_TOKEN_LITERAL;
	if (obs_slice_in(token->text, ZEROES " SPACE SPACES LOW-VALUE LOW-VALUES HIGH-VALUE "
										 "HIGH-VALUES QUOTE QUOTES NULL NULLS"))
		return true;
	for (size_t i = 0; i < token->text.length; i++)
		if (strchr(i == 0 ? "0123456789+-.," : "0123456789+-.,Ee", token->text.text[i]) == NULL)
			return false;
	return true;
}

/* Is the token a number such as 1,50, with the decimal point that the dialect does not have? */
static bool
has_other_point(const ObsCobolToken *token, const ObsPictureDialect *dialect)
{
	return token->kind == OBS_TOKEN_WORD && is_constant(token) &&
		   memchr(token->text.text, dialect->decimal_comma ? '.' : ',', token->text.length) != NULL;
}

static bool
read_value(ObsCobolStream *stream)
{
	obs_cobol_accept(stream, "IS ARE");
	do
	{
		obs_cobol_accept(stream, "ALL");
		if (!is_constant(&stream->token) && !is_name(&stream->token))
			return obs_cobol_expected(stream, "a value");
		obs_cobol_advance(stream);
	} while (obs_cobol_accept(stream, "&"));
	return true;
}

static bool
read_byte_length(ObsCobolStream *stream, ObsCobolItem *item)
{
	obs_cobol_accept(stream, "IS");
	if (item->picture.kind != OBS_PICTURE_UTF8 || item->picture.positions != 1)
		return OBS_ITEM_FAIL(stream, item, "%.*s has BYTE-LENGTH, which needs the picture U.");
	if (!is_number(&stream->token, &item->byte_length) || item->byte_length == 0)
		return obs_cobol_expected(stream, "a number of bytes above 0");
	obs_cobol_advance(stream);
	return true;
}

static bool
read_picture(ObsCobolStream *stream, const ObsPictureDialect *dialect, ObsCobolItem *item)
{
	obs_cobol_accept(stream, "IS");
	if (stream->token.kind != OBS_TOKEN_WORD)
		return obs_cobol_expected(stream, "a picture");
	item->picture_text = stream->token.text;

	const char *why = obs_picture_parse(item->picture_text, dialect, &item->picture);

	if (why != NULL)
		return OBS_IMPORT_FAIL(stream->import, stream->token.place,
							   "%.*s cannot have the picture \"%.*s\": %s.", OBS_ITEM_NAME(item),
							   OBS_QUOTED(item->picture_text), why);
	item->shows_other_point |= item->picture.fits_only_other_point;
	obs_cobol_advance(stream);
	return !obs_cobol_accept(stream, "BYTE-LENGTH") || read_byte_length(stream, item);
}

/* DATE FORMAT tells the compiler which digits are a year, and changes nothing that is stored. */
static bool
skip_date_format(ObsCobolStream *stream)
{
	obs_cobol_accept(stream, "DATE");
	obs_cobol_accept(stream, "FORMAT");
	obs_cobol_accept(stream, "IS");

	ObsSlice pattern = stream->token.text;
	bool fits = stream->token.kind == OBS_TOKEN_WORD;

	for (size_t i = 0; i < pattern.length; i++)
		fits &= strchr("XY", obs_upper(pattern.text[i])) != NULL;
	if (!fits)
		return obs_cobol_expected(stream, "a date pattern, such as YYXXXX,");
	obs_cobol_advance(stream);
	return true;
}

/* DATE alone is a common name in older copybooks. */
static bool
at_date_format(const ObsCobolStream *stream)
{
	return obs_cobol_token_in(&stream->token, "DATE") && obs_cobol_next_in(stream, "FORMAT");
}

static bool
read_usage(ObsCobolStream *stream, ObsCobolItem *item, ObsSlice keyword)
{
	item->usage = obs_cobol_usage(keyword);
	if (item->usage != OBS_USAGE_UNSTATED)
		return true;
	obs_cobol_accept(stream, "IS");
	item->usage = obs_cobol_usage(stream->token.text);
	if (stream->token.kind != OBS_TOKEN_WORD || item->usage == OBS_USAGE_UNSTATED)
		return obs_cobol_expected(stream, "a usage that can be read, such as COMP-3,");
	obs_cobol_advance(stream);
	return true;
}

static bool
read_count(ObsCobolStream *stream, int *count)
{
	if (!is_number(&stream->token, count))
		return obs_cobol_expected(stream, "the number of occurrences");
	obs_cobol_advance(stream);
	return true;
}

static bool
read_occurs(ObsCobolStream *stream, ObsCobolItem *item, bool *is_range)
{
	int least = 0;

	if (!read_count(stream, &least))
		return false;
	item->occurs = least;
	*is_range = obs_cobol_accept(stream, "TO");
	if (*is_range && !read_count(stream, &item->occurs))
		return false;
	obs_cobol_accept(stream, "TIMES");
	return (item->occurs > 0 && item->occurs >= least) ||
		   OBS_ITEM_FAIL(stream, item, "%.*s must occur at least once, and at least its minimum.");
}

static bool
read_keys(ObsCobolStream *stream)
{
	ObsSlice name;

	obs_cobol_accept(stream, "KEY BY");
	obs_cobol_accept(stream, "IS");
	if (!read_name(stream, &name))
		return false;

	/* A usage that is not known must not pass for the name of one more index. */
	while (is_name(&stream->token) && !at_date_format(stream) &&
		   !(obs_slice_starts(stream->token.text, "COMP-") && stream->token.text.length == 6))
		obs_cobol_advance(stream);
	return true;
}

static bool
read_sign(ObsCobolStream *stream, ObsCobolItem *item, ObsSlice keyword)
{
	if (obs_slice_is(keyword, "SIGN"))
	{
		obs_cobol_accept(stream, "IS");
		keyword = stream->token.text;
		if (!obs_cobol_accept(stream, "LEADING TRAILING"))
			return obs_cobol_expected(stream, "LEADING or TRAILING");
	}
	item->sign.stated = true;
	item->sign.leading = obs_slice_is(keyword, "LEADING");
	item->sign.separate = obs_cobol_accept(stream, "SEPARATE");
	if (item->sign.separate)
		obs_cobol_accept(stream, "CHARACTER");
	return true;
}

static bool
read_clause(ObsCobolStream *stream, const ObsPictureDialect *dialect, ObsCobolItem *item,
			ObsCobolClause clause, bool *is_range)
{
	ObsSlice keyword = stream->token.text;

	obs_cobol_advance(stream);
	switch (clause)
	{
		case OBS_CLAUSE_PICTURE:
			return read_picture(stream, dialect, item);
		case OBS_CLAUSE_USAGE:
			return read_usage(stream, item, keyword);
		case OBS_CLAUSE_VALUE:
			obs_cobol_accept(stream, "IS");
			item->shows_other_point |= has_other_point(&stream->token, dialect);
			return read_value(stream);
		case OBS_CLAUSE_REDEFINES:
			return read_name(stream, &item->redefines);
		case OBS_CLAUSE_OCCURS:
			return read_occurs(stream, item, is_range);
		case OBS_CLAUSE_DEPENDING:
			obs_cobol_accept(stream, "ON");
			return read_qualified_name(stream, &item->counted_by);
		case OBS_CLAUSE_KEYS:
			return read_keys(stream);
		case OBS_CLAUSE_SIGN:
			return read_sign(stream, item, keyword);
		case OBS_CLAUSE_SYNC:
			item->synchronized = true;
			obs_cobol_accept(stream, "LEFT RIGHT");
			return true;
		case OBS_CLAUSE_BLANK:
			item->blank_when_zero = true;
			obs_cobol_accept(stream, "WHEN");
			return obs_cobol_accept(stream, ZEROES) || obs_cobol_expected(stream, "ZERO");
		case OBS_CLAUSE_JUSTIFIED:
			obs_cobol_accept(stream, "RIGHT");
			return true;
		default:
			return true;
	}
}

static bool
refuse_word(ObsCobolStream *stream, const ObsCobolItem *item)
{
	const ObsCobolToken *token = &stream->token;
	int level;

	if (token->kind == OBS_TOKEN_END || (is_number(token, &level) && token->text.length <= 2))
		return OBS_ITEM_FAIL(stream, item, "The entry of %.*s has no period at its end.");
	return OBS_IMPORT_FAIL(stream->import, token->place,
						   "\"%.*s\" in the entry of %.*s is no clause that can be honoured.",
						   OBS_QUOTED(token->text), OBS_ITEM_NAME(item));
}

static void
read_item_name(ObsCobolStream *stream, ObsCobolItem *item)
{
	if (obs_cobol_accept(stream, "FILLER") || !is_name(&stream->token) || at_date_format(stream))
		return;
	item->name = obs_import_copy(stream->import, stream->token.text);
	obs_cobol_advance(stream);
}

bool
obs_cobol_read_entry(ObsCobolStream *stream, const ObsPictureDialect *dialect, ObsCobolItem *item)
{
	_Static_assert(OBS_CLAUSE_COUNT <= 32, "a bit of \"seen\" stands for each kind of clause");

	unsigned seen = 0;
	bool is_range = false;

	read_item_name(stream, item);
	while (stream->token.kind != OBS_TOKEN_PERIOD)
	{
		if (at_date_format(stream))
		{
			if (!skip_date_format(stream))
				return false;
			continue;
		}
		obs_cobol_accept(stream, "IS");

		ObsCobolClause clause = obs_cobol_clause(stream->token.text);

		if (stream->token.kind != OBS_TOKEN_WORD || clause == OBS_CLAUSE_NONE)
			return refuse_word(stream, item);
		if ((seen & 1u << clause) != 0 && clause != OBS_CLAUSE_KEYS && clause != OBS_CLAUSE_SCOPE)
			return OBS_ITEM_FAIL(stream, item, "%.*s has a second clause of the kind of %.*s.",
								 OBS_QUOTED(stream->token.text));
		seen |= 1u << clause;
		if (!read_clause(stream, dialect, item, clause, &is_range))
			return false;
	}
	if (item->counted_by != NULL ? item->occurs == 0 : is_range)
		return OBS_ITEM_FAIL(stream, item, "%.*s needs both OCCURS and DEPENDING ON to vary.");
	return true;
}

/* Reads the values of a level-88 entry. The one after FALSE is not among them. */
static bool
read_condition(ObsCobolStream *stream, ObsCobolItem *item)
{
	ObsCobolCondition *condition = OBS_IMPORT_NEW(stream->import, ObsCobolCondition);
	ObsCobolValue **link = &condition->values;
	ObsCobolValue next = {0};
	bool is_joined = false;
	bool is_false = false;

	condition->name = item->name != NULL ? item->name : "FILLER";
	item->conditions = condition;
	obs_cobol_accept(stream, "IS ARE");
	for (;; obs_cobol_advance(stream))
	{
		const ObsCobolToken *token = &stream->token;

		if (obs_cobol_token_in(token, "THRU THROUGH ALL & WHEN SET TO FALSE IS"))
		{
			next.ends_range |= obs_cobol_token_in(token, "THRU THROUGH");
			next.repeated |= obs_cobol_token_in(token, "ALL");
			is_joined |= obs_cobol_token_in(token, "&");
			is_false |= obs_cobol_token_in(token, "FALSE");
			continue;
		}

		/* Only the first value can be a name, or a lost period would hide the next entry. */
		if (!is_constant(token) && !((condition->values == NULL || is_joined) && is_name(token)))
			break;
		if (is_false)
			continue;
		next.token = *token;
		*link = OBS_IMPORT_NEW(stream->import, ObsCobolValue);
		**link = next;
		link = &(*link)->next;
		next = (ObsCobolValue){0};
	}
	if (condition->values == NULL)
		return obs_cobol_expected(stream, "a value");
	if (is_joined)
		condition->values = NULL;
	return true;
}

bool
obs_cobol_read_alias(ObsCobolStream *stream, ObsCobolItem *item)
{
	const ObsImportGroup *names;

	read_item_name(stream, item);
	if (!obs_cobol_accept(stream, item->level == 66 ? "RENAMES" : "VALUE VALUES"))
		return obs_cobol_expected(stream, item->level == 66 ? "RENAMES" : "VALUE");
	if (item->level == 66)
	{
		if (!read_qualified_name(stream, &names) ||
			(obs_cobol_accept(stream, "THRU THROUGH") && !read_qualified_name(stream, &names)))
			return false;
	}
	else if (!(item->level == 88 ? read_condition(stream, item) : read_value(stream)))
		return false;
	return stream->token.kind == OBS_TOKEN_PERIOD ||
		   obs_cobol_expected(stream, "the period that ends an entry");
}
