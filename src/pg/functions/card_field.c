/*
 * card_field.c
 *		A column as OSB's control cards describe it.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/formatting.h"

#include "pg/functions/card_field.h"
#include "pg/value/inspect_datum.h"
#include "pg/value/numeric.h"

#define MOST_VALUE_CARDS 6
#define MOST_PACKED_DIGITS 31

static const struct
{
	ObsSyntaxId id;
	int shortest;
	int longest;
} osb_syntaxes[] = {
	{OBS_SYNTAX_BINARY, 2, 12}, {OBS_SYNTAX_PACKED, 1, 16}, {OBS_SYNTAX_FLOAT, 4, 16},
	{OBS_SYNTAX_CHAR, 1, 9999}, {OBS_SYNTAX_V, 1, 9999},	{OBS_SYNTAX_W, 4, 9999},
	{OBS_SYNTAX_UN, 2, 9999},	{OBS_SYNTAX_RD, 5, 9999},
};

void
obs_card_refuse(const ObsField *field, const char *detail)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("OSB's cards cannot describe column \"%s\"", field->name),
					errdetail("%s", detail)));
}

const char *
obs_card_name(const char *name)
{
	const char *upper = asc_toupper(name, strlen(name));
	size_t length = strspn(upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@#$_");

	return upper[length] == '\0' && length <= OBS_CARD_NAME_LENGTH ? upper : NULL;
}

static const char *
decimal_text(const ObsDecimal *number)
{
	char *text = palloc0(obs_decimal_text_size(number) + 1);

	(void) obs_decimal_format(number, text);
	return text;
}

static const char *
storage_fault(const ObsLayout *layout, const ObsField *field)
{
	ObsSyntaxId id = field->syntax->id;
	size_t row = 0;

	while (row < lengthof(osb_syntaxes) && osb_syntaxes[row].id != id)
		row++;
	if (row == lengthof(osb_syntaxes))
		return psprintf("OSB has no syntax %s.", field->syntax->name);
	if (field->length < osb_syntaxes[row].shortest || field->length > osb_syntaxes[row].longest)
		return psprintf("In OSB, syntax %s cannot have length %d.", field->syntax->name,
						field->length);
	if (field->array || !obs_field_has_fixed_place(field) || field->length_from)
		return "OSB has no arrays, and no fields that depend on others.";
	if (field->decimals < 0 ||
		field->decimals > (id == OBS_SYNTAX_PACKED ? 2 * field->length - 1 : 0))
		return "Only syntax P has decimals, and no more than its digits.";
	if (field->form.sign == OBS_SIGN_UNSIGNED)
		return "OSB's numbers are signed.";
	if (field->form.little_endian && id != OBS_SYNTAX_PACKED &&
		!(field->syntax->family == OBS_FAMILY_TEXT && field->syntax->unit == OBS_UNIT_BYTE))
		return "OSB's fields are big-endian.";
	if (id == OBS_SYNTAX_FLOAT && field->ieee)
		return "OSB's floats are hexadecimal.";
	if (field->datetime)
		return "OSB has no datetime_format. Its dates are counts of days, in syntax B.";
	if (field->syntax->family != OBS_FAMILY_TEXT || id == OBS_SYNTAX_UN)
		return NULL;
	if (!field->charset->ebcdic || field->options.ccsid != layout->options.ccsid)
		return "OSB's text is EBCDIC, in one CCSID for the whole table.";
	return field->visual_order ? "OSB's cards cannot say that text is in visual order." : NULL;
}

static bool
is_extreme(const ObsField *field, const ObsValue *value, bool highest)
{
	uint8 *bytes = palloc(field->length);

	field->syntax->number->put_extreme(highest, false, bytes, field->length);
	return value->bytes && memcmp(bytes, value->bytes, field->length) == 0;
}

/* NULL is written as the first null-equivalent, and the others are never written. */
static const char *
number_null(const ObsField *field)
{
	const ObsValue *value = field->nulls.items;

	if (field->nulls.count == 0)
		return "NOVALUE";
	if (is_extreme(field, value, false))
		return "";
	if (is_extreme(field, value, true))
		return "HIGHVALUE";
	if (value->kind != OBS_VALUE_NUMBER ||
		strlen(decimal_text(value->number)) > OBS_CARD_NAME_LENGTH)
		obs_card_refuse(field, "A null-equivalent must be lowest, highest, or a number of up to 16 "
							   "characters.");
	if (field->decimals > 0 && value->number->ndigits > 0)
		ereport(WARNING, (errmsg("the null-equivalent of column \"%s\" has decimals, and it is not "
								 "known how OSB scales them",
								 field->name),
						  errhint("Load a row with a NULL there, and look at it in OSB.")));
	return decimal_text(value->number);
}

/*
 * In OSB the empty string is null, so text without a null-equivalent loses nothing. A zero would.
 */
static void
check_default_null(const ObsField *field)
{
	const ObsValue *value = field->nulls.items;
	bool is_usual = field->nulls.count > 0 && value->bytes != NULL;

	for (int i = 0; is_usual && i < field->length; i++)
		is_usual = value->bytes[i] ==
				   (field->syntax->id == OBS_SYNTAX_CHAR ? field->charset->blank[0] : 0x00);
	if (!is_usual && (field->nulls.count > 0 || field->syntax->id == OBS_SYNTAX_FLOAT))
		obs_card_refuse(field, psprintf("In syntax %s, OSB's null is always %s.",
										field->syntax->name, field->syntax->osb_null));
}

static void
describe_stored(ObsCardField *card, const ObsLayout *layout)
{
	const ObsField *field = card->field;
	const char *fault = storage_fault(layout, field);

	if (fault)
		obs_card_refuse(field, fault);
	card->syntax = field->syntax->name;
	card->length = field->length;
	card->decimals = field->decimals;
	if (field->syntax->family == OBS_FAMILY_NUMBER)
		card->null_equivalent = number_null(field);
	else
		check_default_null(field);
	if (card->semantic_type == 'L' && field->syntax->family != OBS_FAMILY_TEXT)
		obs_card_refuse(field, "OSB's logical values are the text Y and N.");
}

static void
describe_number_constant(ObsCardField *card)
{
	const ObsType *type = &card->field->type;
	ObsDecimal number;

	if (obs_value_decimal(type, card->field->constant, false, &number) != OBS_WRITTEN ||
		number.kind != OBS_FINITE)
		obs_card_refuse(card->field, "The constant is no finite number.");
	card->constant = decimal_text(&number);
	if (type->class == OBS_TYPE_INTEGER)
	{
		card->syntax = "B";
		card->length = type->length;
		return;
	}
	card->syntax = "P";
	card->decimals = Max(number.scale, 0);

	int digits = Max(Max(number.ndigits - Min(number.scale, 0), card->decimals), type->precision);

	if (digits > MOST_PACKED_DIGITS)
		obs_card_refuse(card->field, "OSB's numbers have up to 31 digits.");
	card->length = digits / 2 + 1;
}

/* A constant has no storage, so it gets the field that suits its type. */
static void
describe_constant(ObsCardField *card)
{
	const ObsField *field = card->field;
	int length;

	if (obs_type_is_number(&field->type))
	{
		describe_number_constant(card);
		return;
	}
	if (field->type.class != OBS_TYPE_TEXT && card->semantic_type == ' ')
		obs_card_refuse(field, "A constant must be text, a number, a date or a boolean.");

	const char *text = obs_value_text(&field->type, field->constant, &length);

	card->constant = card->semantic_type == 'L' ? (DatumGetBool(field->constant) ? "Y" : "N")
												: pnstrdup(text, length);
	card->syntax = card->semantic_type == 'D' ? "B" : card->semantic_type == 'L' ? "C" : "V";
	card->length =
		card->semantic_type == 'D' ? 4 : Max(pg_mbstrlen(card->constant), field->type.max_chars);

	bool is_plain = length > 0 && card->constant[strlen(card->constant) - 1] != ' ';

	for (const char *next = card->constant; *next; next++)
		is_plain &= (unsigned char) *next >= ' ';
	if (!is_plain || pg_mbstrlen(card->constant) > MOST_VALUE_CARDS * OBS_CARD_VALUE_WIDTH)
		obs_card_refuse(field, "A constant has 1 to 300 characters, with no control character and "
							   "no blank at its end.");
}

ObsCardField *
obs_card_field(const ObsLayout *layout, const ObsField *field)
{
	ObsCardField *card = palloc(sizeof(ObsCardField));

	*card = (ObsCardField){field, obs_card_name(field->name), .null_equivalent = ""};
	if (card->name == NULL)
		obs_card_refuse(field, OBS_CARD_NAME_RULE);
	card->semantic_type = field->type.class == OBS_TYPE_DATE	  ? 'D'
						  : field->type.class == OBS_TYPE_BOOLEAN ? 'L'
																  : ' ';
	if (field->origin == OBS_FROM_CONSTANT)
		describe_constant(card);
	else
		describe_stored(card, layout);
	return card;
}
