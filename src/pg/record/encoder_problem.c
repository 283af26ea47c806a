/*
 * encoder_problem.c
 *		The words for a value that cannot be written.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/layout/privileges.h"
#include "pg/record/encoder_problem.h"

#define SHOWN_BYTES 80

/* Each cause is followed by: in column "name" */
static const struct
{
	int sqlstate;
	const char *cause;
	const char *hint;
} words[] = {
	[OBS_REFUSE_RANGE] = {ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, "value does not fit the field"},
	[OBS_REFUSE_NEGATIVE] = {ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							 "negative value for the unsigned field"},
	[OBS_REFUSE_NOT_FINITE] = {ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							   "cannot write infinity or NaN to the field"},
	[OBS_REFUSE_ROUNDING] = {ERRCODE_DATA_EXCEPTION, "value would be rounded by the field",
							 "Round it yourself to what the field keeps."},
	[OBS_REFUSE_NOT_NUMBER] = {ERRCODE_INVALID_TEXT_REPRESENTATION, "text is not a number"},
	[OBS_REFUSE_YEAR] = {ERRCODE_DATETIME_VALUE_OUT_OF_RANGE, "year is out of range for the field",
						 "YY holds a hundred years from first_year, which is 1940 by default. CYY "
						 "holds 1900 to 2899, and other dates 0000 to 9999."},
	[OBS_REFUSE_TOO_LONG] = {ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
							 "value is too long for the field"},
	[OBS_REFUSE_TOO_SHORT] = {ERRCODE_STRING_DATA_LENGTH_MISMATCH,
							  "value is too short for the field",
							  "This syntax has no padding, so a value must fill the field."},
	[OBS_REFUSE_CHARACTER] = {ERRCODE_UNTRANSLATABLE_CHARACTER,
							  "text has a character that the CCSID lacks"},
	[OBS_REFUSE_TRAILING_BLANK] = {ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
								   "trailing blanks would be lost",
								   "This syntax takes them for padding. Remove them with rtrim(), "
								   "or give the value the type char(n)."},
	[OBS_REFUSE_READS_AS_NULL] = {ERRCODE_DATA_EXCEPTION, "value would be read back as NULL",
								  "It equals a null-equivalent of the field. Write NULL, or set "
								  "null_equivalent to something else or to 'novalue'."},
	[OBS_REFUSE_READS_DIFFERENTLY] = {ERRCODE_DATA_EXCEPTION,
									  "value would not be read back the same"},
	[OBS_REFUSE_VISUAL_ORDER] =
		{ERRCODE_DATA_EXCEPTION, "text would be read back in another order",
		 "Visual order cannot show whether a number beside a right-to-left word comes before or "
		 "after it. To write the text anyway, reorder it yourself and set text_order to 'stored'."},
	[OBS_REFUSE_NO_NULL] = {ERRCODE_NULL_VALUE_NOT_ALLOWED, "no null-equivalent to write for NULL",
							"Set the column's null_equivalent to something that the field can "
							"hold, or supply a value."},
	[OBS_REFUSE_NOT_NULL] = {ERRCODE_NOT_NULL_VIOLATION, "the layout does not allow NULL"},
	[OBS_REFUSE_COLUMN_TYPE] = {ERRCODE_DATA_EXCEPTION,
								"value does not suit the type that the layout declares"},
	[OBS_REFUSE_CONSTANT] = {ERRCODE_DATA_EXCEPTION, "value differs from the constant",
							 "The file has no place for this column. Leave it out."},
	[OBS_REFUSE_ABSENT] = {ERRCODE_DATA_EXCEPTION, "value for a field that this row lacks",
						   "The column's only_if does not hold for this row, so it must be NULL."},
	[OBS_REFUSE_MATCH] = {ERRCODE_DATA_EXCEPTION, "value fails match or match_not",
						  "The record would not be a row of this table."},
	[OBS_REFUSE_WRONG_LENGTH] =
		{ERRCODE_STRING_DATA_LENGTH_MISMATCH,
		 "value differs from the length of the field that it counts",
		 "Supply NULL or leave the column out, and the length is filled in."},
	[OBS_REFUSE_WRONG_SHAPE] = {ERRCODE_ARRAY_SUBSCRIPT_ERROR,
								"array does not have the shape of the field",
								"It needs a dimension for each item of occurs, numbered from 1. "
								"One with no depending_on must be full."},
	[OBS_REFUSE_WRONG_COUNT] = {ERRCODE_ARRAY_SUBSCRIPT_ERROR,
								"value does not agree with the counts of its record",
								"A count must be the length of its arrays. Supply NULL or leave "
								"the column out, and it is filled in."},
	[OBS_REFUSE_LINE_END] = {ERRCODE_DATA_EXCEPTION, "value holds a line end or a byte order mark",
							 "A file with record_format 'lines' cannot hold it."},
};

static void
append_value(StringInfo detail, const ObsRefused *refused)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(refused->type->base, &function, &is_varlena);

	const char *text = OidOutputFunctionCall(function, refused->datum);
	int shown = pg_mbcliplen(text, strlen(text), SHOWN_BYTES);

	appendStringInfo(detail, "The value is \"%.*s\"%s. ", shown, text, text[shown] ? "..." : "");
}

static void
append_field(StringInfo detail, const ObsField *field)
{
	appendStringInfo(detail, "The column is %s",
					 format_type_with_typemod(field->type.base, field->type.typmod));
	if (obs_field_is_stored(field))
	{
		appendStringInfo(detail, ", with syntax %s, length %d", field->syntax->name, field->length);
		if (field->decimals != 0)
			appendStringInfo(detail, ", decimals %d", field->decimals);
		if (field->syntax->family == OBS_FAMILY_TEXT)
			appendStringInfo(detail, ", CCSID %s", field->charset->name);
	}
	appendStringInfoChar(detail, '.');
}

void
obs_refusal_report(const ObsLayout *layout, const ObsRefused *refused)
{
	const char *hint = words[refused->refusal].hint;
	StringInfoData detail;

	initStringInfo(&detail);
	if (!refused->isnull && obs_may_see_bytes(layout->relid))
		append_value(&detail, refused);
	append_field(&detail, refused->field);
	if (refused->refusal == OBS_REFUSE_NOT_NULL && !refused->isnull)
		hint = "In format osb the empty string is NULL.";

	ereport(ERROR,
			(errcode(words[refused->refusal].sqlstate),
			 errmsg("%s in column \"%s\"", words[refused->refusal].cause, refused->field->name),
			 errdetail_internal("%s", detail.data), hint ? errhint("%s", hint) : 0,
			 errcontext("row %lld written by the layout of \"%s\"", (long long) refused->row,
						layout->name)));
}
