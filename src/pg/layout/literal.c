/*
 * literal.c
 *		The text of constant, match or only_if as a value of a column's type.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/datetime.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "pg/layout/literal.h"
#include "pg/value/rounding.h"

#define DIGITS "0123456789"

static bool
has_word(const char *text, const char *word)
{
	for (; *text; text++)
		if (pg_strncasecmp(text, word, strlen(word)) == 0)
			return true;
	return false;
}

static bool
depends_on_clock(const char *text)
{
	return has_word(text, "now") || has_word(text, "today") || has_word(text, "tomorrow") ||
		   has_word(text, "yesterday");
}

/* DateStyle has no say if the year comes first, or has four digits beside a month's name. */
static bool
depends_on_datestyle(const char *text)
{
	const char *first = text + strcspn(text, DIGITS);
	bool has_year = false;
	bool has_month = false;

	for (const char *next = first; *next; next++)
		has_year |= strspn(next, DIGITS) >= 4;
	for (int month = 0; month < MONTHS_PER_YEAR; month++)
		has_month |= has_word(text, months[month]);
	return *first != '\0' && strspn(first, DIGITS) < 4 && !(has_year && has_month);
}

static char *
read_and_show(Oid typid, const char *text, const char *setting, const char *value)
{
	int level = NewGUCNestLevel();
	Oid function;
	Oid parameter;
	bool is_varlena;

	(void) set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
							 false);
	getTypeInputInfo(typid, &function, &parameter);

	Datum datum = OidInputFunctionCall(function, unconstify(char *, text), parameter, -1);

	AtEOXact_GUC(true, level);
	getTypeOutputInfo(typid, &function, &is_varlena);
	return OidOutputFunctionCall(function, datum);
}

static bool
depends_on_setting(Oid typid, const char *text, const char *setting, const char *one,
				   const char *other)
{
	return strcmp(read_and_show(typid, text, setting, one),
				  read_and_show(typid, text, setting, other)) != 0;
}

/* What the meaning of the text depends on, other than the text; NULL if nothing. */
static const char *
find_dependence(Oid typid, const char *text)
{
	Oid scalar = OidIsValid(get_element_type(typid)) ? get_element_type(typid) : typid;

	if (type_is_range(scalar))
		scalar = get_range_subtype(scalar);

	bool has_date = scalar == DATEOID || scalar == TIMESTAMPOID || scalar == TIMESTAMPTZOID;

	if ((has_date || scalar == TIMEOID || scalar == TIMETZOID) && depends_on_clock(text))
		return "clock";
	if (has_date && depends_on_datestyle(text))
		return "DateStyle";
	if ((scalar == TIMESTAMPTZOID || scalar == TIMETZOID) &&
		depends_on_setting(typid, text, "timezone", "UTC0", "UTC1"))
		return "TimeZone";
	if (scalar == INTERVALOID &&
		depends_on_setting(typid, text, "intervalstyle", "postgres", "sql_standard"))
		return "IntervalStyle";
	return NULL;
}

Datum
obs_literal_value(const ObsField *field, const char *text)
{
	const ObsType *type = &field->type;
	Oid function;
	Oid parameter;

	getTypeInputInfo(type->base, &function, &parameter);

	Datum value = OidInputFunctionCall(function, unconstify(char *, text), parameter, type->typmod);
	const char *dependence = find_dependence(type->base, text);

	/* The text types drop only trailing blanks, and refuse whatever else is too long. */
	if (type->class != OBS_TYPE_TEXT &&
		obs_input_rounding(type->base, type->typmod, text) != OBS_OK)
		obs_field_refuse(field, psprintf("The column's type would round \"%s\".", text), NULL);
	if (dependence != NULL)
		obs_warnings_add(
			field->warnings,
			psprintf("the value \"%s\" for column \"%s\" depends on the session's %s", text,
					 field->name, dependence),
			"Write it in ISO form, such as 2020-02-01 or 2020-02-01 13:30+01, so that the table "
			"means the same in every session.");
	return value;
}
