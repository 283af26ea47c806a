/*
 * finding.c
 *		A column's survey as advice in words, and as a rule for the import option "columns".
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "pg/profile/finding.h"

static const struct
{
	const char *name;
	const char *item; /* of null_equivalent */
} fillings[OBS_FILLINGS] = {
	[OBS_FILLED_WITH_BLANKS] = {"blanks", "blanks"},
	[OBS_FILLED_WITH_LOW_VALUES] = {"LOW-VALUES (X'00')", "0x00"},
	[OBS_FILLED_WITH_HIGH_VALUES] = {"HIGH-VALUES (X'FF')", "0xFF"},
};

static void
add_item(StringInfo list, const char *separator, const char *item)
{
	appendStringInfo(list, "%s%s", list->len > 0 ? separator : "", item);
}

/* "1 value is" or "2 values are", with the verb in its two forms */
static const char *
so_many(int64 count, const char *one, const char *several)
{
	return psprintf("%lld %s %s", (long long) count, count == 1 ? "value" : "values",
					count == 1 ? one : several);
}

static void
describe_fillings(const ObsSurvey *survey, StringInfo advice)
{
	bool is_text = survey->field->type.class == OBS_TYPE_TEXT;

	for (ObsFilling filling = 0; filling < OBS_FILLINGS; filling++)
	{
		if (survey->bad_fillings[filling] > 0)
			add_item(advice, " ",
					 psprintf("%s %s, and bad for that.",
							  so_many(survey->bad_fillings[filling], "is", "are"),
							  fillings[filling].name));
		if (survey->good_fillings[filling] > 0)
			add_item(advice, " ",
					 psprintf("%s %s, and read as %s.",
							  so_many(survey->good_fillings[filling], "is", "are"),
							  fillings[filling].name,
							  !is_text								   ? "a number"
							  : filling == OBS_FILLED_WITH_HIGH_VALUES ? "text"
																	   : "empty text"));
	}
	if (survey->first_problem)
		add_item(advice, " ",
				 psprintf("%s bad, first %s",
						  so_many(survey->bad_fillings[OBS_FILLINGS], "is", "are"),
						  survey->first_problem));
	if (advice->len > 0 && advice->data[advice->len - 1] != '.')
		appendStringInfoChar(advice, '.');
	if (survey->with_controls > 0)
		add_item(advice, " ",
				 psprintf("%s control characters: check the ccsid, and whether the field is text.",
						  so_many(survey->with_controls, "has", "have")));
}

/* The values that stand for no date, as items of null_equivalent */
static void
add_nones(const ObsDateGuess *dates, StringInfo list)
{
	for (int i = 0; i < dates->nnones; i++)
		add_item(list, ", ",
				 dates->field_digits > 0 ? dates->nones[i] : psprintf("\"%s\"", dates->nones[i]));
}

static void
describe_dates(const ObsDateGuess *dates, ObsDateVerdict verdict, StringInfo advice)
{
	const ObsDateCandidate *best = &dates->candidates[0];
	char format[OBS_DATE_TEXT_SIZE];
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < dates->ncandidates; i++)
	{
		obs_date_guess_format(dates, &dates->candidates[i], format);
		add_item(&list, " or ", format);
	}
	switch (verdict)
	{
		case OBS_NO_DATES:
			return;
		case OBS_NEARLY_DATES:
			appendStringInfo(advice, "Most values are dates as %s, but %s not.", list.data,
							 so_many(best->misses, "is", "are"));
			break;
		case OBS_AMBIGUOUS_DATES:
			appendStringInfo(advice, "The values fit %s, and do not tell which is meant.",
							 list.data);
			break;
		case OBS_PERHAPS_DATES:
			appendStringInfo(advice, "The values fit %s, but that may be chance.", list.data);
			break;
		case OBS_SURELY_DATES:
			appendStringInfo(advice, "The values are %s as %s.",
							 strchr(format, 'H') ? "timestamps" : "dates", format);
			if (format[0] != 'C' && strstr(format, "YYYY") == NULL)
				appendStringInfo(advice, " They have no century: first_year makes them %d to %d.",
								 dates->first_year, dates->first_year + 99);
			break;
	}
	resetStringInfo(&list);
	add_nones(dates, &list);
	if (list.len > 0)
		appendStringInfo(advice, " %s %s for none.", list.data,
						 dates->nnones == 1 ? "stands" : "stand");
}

/* A rule's null_equivalent replaces the column's, so it begins with that. */
static const char *
own_nulls(const ObsField *field)
{
	const char *given = field->options.null_equivalent;

	if (field->default_nulls)
		return field->syntax->osb_null[0] ? field->syntax->osb_null : "\"\"";
	return given && !obs_keyword_is(given, "novalue") ? given : NULL;
}

static const char *
make_rule(const ObsSurvey *survey, bool has_dates)
{
	const ObsField *field = survey->field;
	const char *type = format_type_with_typemod(
		field->type.declared, field->type.declared == field->type.base ? field->type.typmod : -1);
	char format[OBS_DATE_TEXT_SIZE];
	StringInfoData nulls;
	StringInfoData options;

	initStringInfo(&nulls);
	initStringInfo(&options);
	if (has_dates)
	{
		obs_date_guess_format(&survey->dates, &survey->dates.candidates[0], format);
		type = strchr(format, 'H') ? "timestamp" : "date";
		appendStringInfo(&options, "datetime_format %s", quote_literal_cstr(format));
		add_nones(&survey->dates, &nulls);
	}

	/* Blanks are an ordinary value of text. */
	for (ObsFilling filling = 0; filling < OBS_FILLINGS; filling++)
		if (survey->good_fillings[filling] > 0 && obs_syntax_is_binary(field->syntax))
			add_item(&options, ", ", "blank_binary 'null'");
		else if (survey->bad_fillings[filling] > 0 ||
				 (survey->good_fillings[filling] > 0 &&
				  (has_dates || filling != OBS_FILLED_WITH_BLANKS)))
			add_item(&nulls, ", ", fillings[filling].item);
	if (nulls.len > 0)
		add_item(&options, ", ",
				 psprintf("null_equivalent %s",
						  quote_literal_cstr(own_nulls(field)
												 ? psprintf("%s, %s", own_nulls(field), nulls.data)
												 : nulls.data)));
	return options.len == 0
			   ? NULL
			   : psprintf("%s %s OPTIONS (%s)", quote_identifier(field->name), type, options.data);
}

ObsFinding
obs_survey_finding(ObsSurvey *survey)
{
	const ObsField *field = survey->field;
	ObsDateVerdict verdict = obs_date_guess_finish(&survey->dates, field->name);
	bool takes_rule = field->origin == OBS_FROM_RECORD || field->origin == OBS_FROM_IMAGE;
	StringInfoData advice;

	initStringInfo(&advice);
	describe_dates(&survey->dates, verdict, &advice);
	describe_fillings(survey, &advice);
	return (ObsFinding){advice.len > 0 ? advice.data : NULL,
						takes_rule && verdict != OBS_AMBIGUOUS_DATES
							? make_rule(survey, verdict == OBS_SURELY_DATES)
							: NULL};
}
