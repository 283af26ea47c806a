/*
 * problem.c
 *		The words for a bad field or record.
 *
 * Each status has a message and a general hint. Where the user may see the bytes, their look can
 * give a better hint. No hint may lead to a wrong value, so one that could says when it applies.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "core/codec/decimal.h"
#include "core/codec/number.h"
#include "pg/datum/decode.h"
#include "pg/layout/privileges.h"
#include "pg/record/problem.h"
#include "pg/storage/file.h"

#define SHOWN_BYTES 64

#define BAD_BYTES ERRCODE_INVALID_BINARY_REPRESENTATION
#define BAD_RECORD ERRCODE_BAD_COPY_FILE_FORMAT

static const char check_place[] = "Check the offset and length of this field and of those before "
								  "it: obs_inspect() shows the record field by field.";
static const char whole_images[] = "Journal with MINENTDTA(*NONE).";
static const char text_mode[] =
	"The file may have been transferred as text. Transfer it in binary.";

/* What is wrong, and the hint to give when the bytes suggest no better one */
static const struct
{
	int sqlstate;
	const char *what;
	const char *hint;
} wordings[] = {
	[OBS_BAD_DIGIT] = {BAD_BYTES, "digit", check_place},
	[OBS_BAD_SIGN] = {BAD_BYTES, "sign", check_place},
	[OBS_UNUSUAL_SIGN] = {BAD_BYTES, "sign other than C, D or F", text_mode},
	[OBS_LEADING_BLANK] = {BAD_BYTES, "leading blank in a zoned decimal",
						   "Without strict_decimals, leading blanks are zeros."},
	[OBS_MINUS_IN_UNSIGNED] = {BAD_BYTES, "minus sign in an unsigned field",
							   "If the field is signed, drop the option sign."},
	[OBS_BAD_LENGTH_PREFIX] = {BAD_BYTES, "length prefix that does not fit the field", check_place},
	[OBS_BLANK_BINARY] = {BAD_BYTES, "blanks in a binary field",
						  "If the field was never set, set blank_binary to 'null'. If the number "
						  "is real, set it to 'value'."},
	[OBS_BAD_LENGTH_FROM] =
		{BAD_BYTES, "no valid length for the field",
		 "The column that length_from names must hold from 0 to the field's length."},
	[OBS_BAD_CHARACTER] = {ERRCODE_CHARACTER_NOT_IN_REPERTOIRE, "invalid character",
						   "Check the option ccsid, or set invalid_text to 'replace'."},
	[OBS_ZERO_CHARACTER] = {ERRCODE_CHARACTER_NOT_IN_REPERTOIRE, "X'00' inside text",
							"Check that the field is text, or set invalid_text to 'replace'."},
	[OBS_BAD_NUMBER_TEXT] =
		{ERRCODE_INVALID_TEXT_REPRESENTATION, "invalid number",
		 "A number is written as -1,234.50 or 12.5- or 12.50CR. If its last digit is a letter or a "
		 "brace, the syntax is 'zoned'. For 1.234,50 set decimal_point to 'comma'."},
	[OBS_BAD_BOOLEAN] = {ERRCODE_INVALID_TEXT_REPRESENTATION, "invalid boolean",
						 "A boolean is Y or N, 1 or 0, T or F."},
	[OBS_BAD_DATETIME_FORM] = {ERRCODE_INVALID_DATETIME_FORMAT, "date or time in another form",
							   "Set datetime_format to the form that the field has."},
	[OBS_BAD_DATETIME_VALUE] = {ERRCODE_DATETIME_FIELD_OVERFLOW, "date or time out of range",
								"Check datetime_format. If this value stands for no date, name it "
								"in null_equivalent."},
	[OBS_UNTRANSLATABLE] = {ERRCODE_UNTRANSLATABLE_CHARACTER,
							"character that the database's encoding lacks",
							"Use a UTF8 database, or set invalid_text to 'replace'."},
	[OBS_OUT_OF_RANGE] = {ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, "value out of range",
						  "Use a wider type. If this value stands for NULL, name it in "
						  "null_equivalent."},
	[OBS_WOULD_ROUND] = {ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, "value that would be rounded",
						 "Use a type that keeps more decimal places."},
	[OBS_TOO_LONG] = {ERRCODE_STRING_DATA_RIGHT_TRUNCATION, "value too long", "Use the type text."},
	[OBS_MISREAD_BY_TYPE] = {ERRCODE_INVALID_DATETIME_FORMAT, "date or time that would be misread",
							 "Use the type that the layout declares, and cast it."},
	[OBS_INPUT_REFUSED] = {ERRCODE_INVALID_TEXT_REPRESENTATION, "invalid input", NULL},
	[OBS_DOMAIN_VIOLATION] = {ERRCODE_DATA_EXCEPTION, "value outside the domain", NULL},
	[OBS_NULL_REFUSED] = {ERRCODE_NULL_VALUE_NOT_ALLOWED, "null value where none is allowed",
						  "If these bytes are a real value, set null_equivalent to 'novalue'."},
	[OBS_FIELD_CUT] = {BAD_RECORD, "field cut by the end of the record", NULL},
	[OBS_BAD_COUNT] = {BAD_RECORD, "no valid count for an array that is or precedes the field",
					   "The column that depending_on names must hold from 0 to occurs."},
	[OBS_NO_PARENT] = {BAD_RECORD, "no parent record",
					   "No earlier record of the file is of the type that from_record names, or "
					   "one that across does not list lies between."},
	[OBS_BAD_SELECTOR] = {BAD_RECORD, "only_if looks at a bad field", NULL},
	[OBS_SELECTOR_OMITTED] = {BAD_RECORD, "only_if looks at a field that the image leaves out",
							  whole_images},
	[OBS_MATCH_OMITTED] = {BAD_RECORD, "match looks at a field that the image leaves out",
						   whole_images},
	[OBS_PAST_IMAGE] = {BAD_RECORD, "field past the end of a cut image", NULL},
	[OBS_PAST_INDICATORS] = {BAD_RECORD, "field past the null indicators that were kept", NULL},
	[OBS_BAD_INDICATOR] = {BAD_RECORD, "invalid null indicator",
						   "Check the option nullindlen against what was typed on DSPJRN."},
	[OBS_NO_DATE_FORMAT] = {ERRCODE_INVALID_DATETIME_FORMAT, "date in an unknown format",
							"Set job_date_format to the date format of the job that ran DSPJRN."},
	[OBS_RECORD_SHORT] = {BAD_RECORD, NULL,
						  "Set short_records to 'null' to read missing fields as NULL, or use "
						  "match to leave out other types of record."},
	[OBS_RECORD_LONG] = {BAD_RECORD, NULL,
						 "Set record_length to the length of the longest record, or use match to "
						 "leave out other types of record."},
	[OBS_IMAGE_LENGTH] = {BAD_RECORD, NULL,
						  "The file's layout has changed, or the table does not declare all of it. "
						  "The option image_length is the record length of the journaled file."},
	[OBS_IMAGE_MINIMIZED] = {BAD_RECORD, "row image is minimized and cannot be read",
							 "Journal with MINENTDTA(*NONE), or with *FLDBDY and export as *TYPE3 "
							 "or later."},
};

static const char *
record_message(const ObsLayout *layout, const ObsRecord *record, ObsStatus status)
{
	const ObsJournalEntry *entry = &record->entry;

	if (status == OBS_RECORD_SHORT)
		return psprintf("record of %d bytes ends before its fields do", record->length);
	if (status == OBS_RECORD_LONG)
		return psprintf("record of %d bytes is longer than the record length, %d", record->length,
						layout->framing.record_length);
	if (status == OBS_IMAGE_LENGTH)
		return psprintf("row image has %s%d bytes, not %d",
						entry->data_length < 0 ? "at least " : "",
						Max(entry->data_length, entry->data_least), layout->image_length);
	return wordings[status].what;
}

static const char *
message(const ObsLayout *layout, const ObsRecord *record, const ObsProblem *problem)
{
	const ObsField *field = problem->field;
	ObsStatus status = problem->status;
	const char *what = wordings[status].what;

	if (field == NULL)
		return record_message(layout, record, status);
	if (status == OBS_BAD_DIGIT || status == OBS_BAD_SIGN)
		return psprintf("invalid %s decimal %s", field->syntax->number->noun, what);
	if (status == OBS_BAD_CHARACTER && field->charset)
		return psprintf("%s for CCSID %s", what, field->charset->name);
	if (obs_status_blames_column(status) && status != OBS_UNTRANSLATABLE &&
		status != OBS_DOMAIN_VIOLATION && status != OBS_NULL_REFUSED)
		return psprintf("%s for type %s", what,
						format_type_with_typemod(field->type.base, field->type.typmod));
	return what;
}

static bool
all_between(const uint8 *bytes, int length, uint8 low, uint8 high)
{
	for (int i = 0; i < length; i++)
		if (bytes[i] < low || bytes[i] > high)
			return false;
	return true;
}

static const char *
decimal_hint(const ObsField *field, const uint8 *bytes)
{
	bool zoned = obs_syntax_has_character_digits(field->syntax);
	ObsDecimal value;

	if (obs_field_is_blank(field, bytes))
		return psprintf("The field is all %s. Set blank_decimal to 'null' or 'zero' to accept it.",
						bytes[0] == 0 && bytes[field->length - 1] == 0 ? "X'00'" : "blanks");
	if (all_between(bytes, field->length, 0xFF, 0xFF))
		return "The field is all X'FF'. If that means no value, set null_equivalent to '0xFF'.";
	if (zoned && field->form.ebcdic && all_between(bytes, field->length, '0', '9'))
		return "These are ASCII digits. Set the option ccsid, or transfer the file in binary.";
	if (zoned && !field->form.ebcdic && all_between(bytes, field->length, 0xC0, 0xF9))
		return "These are EBCDIC digits. Check the option ccsid.";
	if (!zoned && all_between(bytes, field->length, 0xF0, 0xF9))
		return "These are digits of a byte each. The syntax may be 'zoned'.";
	if (field->syntax->id == OBS_SYNTAX_PACKED &&
		obs_bcd_decode(bytes, field->length, &field->form, &value) == OBS_OK)
		return "The field has digits only. If it has no sign nibble, its syntax is 'bcd'; "
			   "otherwise check its offset and length.";
	return NULL;
}

/* A hint from the look of the bytes, or NULL. */
static const char *
bytes_hint(const ObsField *field, ObsStatus status, const uint8 *bytes)
{
	if (status == OBS_BAD_DIGIT || status == OBS_BAD_SIGN)
		return decimal_hint(field, bytes);
	if (status == OBS_ZERO_CHARACTER && field->syntax->id == OBS_SYNTAX_V && bytes[0] == 0)
		return "The field begins with X'00', as a 2-byte length would. Try syntax 'varchar', with "
			   "a "
			   "length that counts those 2 bytes.";
	if (status == OBS_INPUT_REFUSED && obs_field_is_blank(field, bytes))
		return "The field is blank. If that means no value, set null_equivalent to 'blanks'.";
	return NULL;
}

/* A record is also short if a field within it is, and then the later ones are not where we look. */
static const char *
short_record_hint(const ObsLayout *layout)
{
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		if (!obs_field_is_stored(field) || field->end == layout->end || field->parent_rule ||
			field->unpadded)
			continue;
		if (obs_syntax_prefix(field->syntax) > 0 || field->length_from)
			return psprintf(
				"Column \"%s\" may not be padded to its full length, and the fields after it "
				"cannot then be found. Unload the file with padded fields, or declare its text as "
				"an array with depending_on.",
				field->name);
		if (field->array && (field->dims[0].repeat == NULL || layout->options.odo_fixed))
			return psprintf(
				"The array \"%s\" may hold only the elements that are used. If so, it needs "
				"depending_on, and the table odo 'shift'.",
				field->name);
	}
	return NULL;
}

static const char *
hint(const ObsLayout *layout, const ObsRecord *record, const ObsProblem *problem, bool show_bytes)
{
	const ObsField *field = problem->field;
	const char *guess = NULL;
	int fields = 0;

	if (problem->status == OBS_PAST_IMAGE)
		return psprintf("Export again, to a new outfile, with ENTDTALEN(%d) or ENTDTALEN(*CALC).",
						layout->image_length);
	if (problem->status == OBS_PAST_INDICATORS)
	{
		for (int i = 0; i < layout->nfields; i++)
			fields = Max(fields, layout->fields[i].field_number);
		return psprintf("Check field_number, or export again, to a new outfile, with "
						"NULLINDLEN(%d).",
						fields);
	}
	if (problem->status == OBS_RECORD_SHORT)
		guess = short_record_hint(layout);
	if (show_bytes && field && problem->length > 0 && problem->length == field->length)
		guess = bytes_hint(field, problem->status,
						   obs_record_holder(record, field)->data + problem->offset);
	return guess ? guess : wordings[problem->status].hint;
}

static const char *
detail(const ObsRecord *record, const ObsProblem *problem)
{
	StringInfoData text;

	initStringInfo(&text);
	if (problem->length > 0)
	{
		appendStringInfo(&text, "The %s %s X'", problem->field ? "field" : "record",
						 problem->length > SHOWN_BYTES ? "begins" : "holds");
		for (int i = 0; i < Min(problem->length, SHOWN_BYTES); i++)
			appendStringInfo(&text, "%02X",
							 obs_record_holder(record, problem->field)->data[problem->offset + i]);
		appendStringInfoString(&text, "'.");
	}
	if (problem->status == OBS_INPUT_REFUSED || problem->status == OBS_DOMAIN_VIOLATION)
		appendStringInfo(&text, "%sIt is refused: %s.", text.len > 0 ? " " : "",
						 obs_type_last_refusal());
	return text.len > 0 ? text.data : NULL;
}

char *
obs_problem_text(const ObsLayout *layout, const ObsRecord *record, const ObsProblem *problem)
{
	const char *cure = hint(layout, record, problem, true);

	return psprintf("%s%s%s", message(layout, record, problem), cure ? ". " : "", cure ? cure : "");
}

int
obs_errcontext_record(const char *file_name, int64 number, int64 offset)
{
	if (number == 0)
		return 0;
	if (file_name == NULL)
		return errcontext("record %lld at byte %lld", (long long) number, (long long) offset);
	return errcontext("record %lld at byte %lld of file \"%s\"", (long long) number,
					  (long long) offset, obs_file_label(file_name));
}

bool
obs_problem_may_show_bytes(const ObsLayout *layout, const ObsProblem *problem)
{
	const ObsField *field = problem->field;

	int declared = field ? field->length : 0;

	/* The elements of an array may have filler between them. */
	for (int d = 0; field && field->array && d < field->ndims; d++)
		declared *= field->dims[d].count;
	if (field && (problem->length <= field->length || declared == field->end - field->offset))
		return true;
	return obs_may_see_whole_records(layout->relid);
}

void
obs_problem_report(int elevel, const ObsLayout *layout, const ObsRecord *record,
				   const ObsProblem *problem)
{
	bool show_bytes = obs_may_see_bytes(layout->relid);
	const char *what = message(layout, record, problem);
	const char *bytes =
		show_bytes && obs_problem_may_show_bytes(layout, problem) ? detail(record, problem) : NULL;
	const char *cure = elevel >= ERROR ? hint(layout, record, problem, show_bytes) : NULL;

	/* Clients show no context for a notice. */
	if (elevel < ERROR)
		what = psprintf("record %lld: %s", (long long) record->number, what);
	ereport(elevel, (errcode(wordings[problem->status].sqlstate),
					 problem->field ? errmsg("%s in column \"%s\"", what, problem->field->name)
									: errmsg("%s", what),
					 bytes ? errdetail("%s", bytes) : 0, cure ? errhint("%s", cure) : 0,
					 obs_errcontext_record(record->file_name, record->number, record->offset)));
}
