/*
 * constant.c
 *		The value of an imported column that is a constant, as a V card gives.
 *
 * The parser has checked the value's form. Whether it is in range depends on the column's SQL type,
 * so that is checked here: a table whose constant its type refuses could be made, but never read.
 * The type's input function is not used, since before PostgreSQL 16 it can only raise an error.
 */
#include "postgres.h"

#include "utils/datetime.h"

#include "core/codec/decimal.h"
#include "pg/import/constant.h"
#include "pg/value/charset.h"

/* The text has the form YYYY-MM-DD. */
static bool
is_date(const char *text)
{
	int year = (int) strtol(text, NULL, 10);
	int month = (int) strtol(text + strlen("YYYY-"), NULL, 10);
	int day = (int) strtol(text + strlen("YYYY-MM-"), NULL, 10);

	return year >= 1 && month >= 1 && month <= MONTHS_PER_YEAR && day >= 1 &&
		   day <= day_tab[isleap(year)][month - 1];
}

/* "type" is one of the types that columns.c gives to a number. */
static bool
is_in_range(const char *text, const char *type, int decimals)
{
	ObsDecimal value;
	double nearest;
	int64_t whole;

	if (obs_decimal_parse(text, strlen(text), 0, &value) != OBS_OK)
		return false;
	if (strcmp(type, "real") == 0 || strcmp(type, "double precision") == 0)
		return obs_decimal_to_float(&value, strcmp(type, "real") == 0, &nearest) == OBS_OK;
	if (strncmp(type, "numeric", strlen("numeric")) == 0)
		return strchr(type, '(') == NULL || value.ndigits == 0 ||
			   value.ndigits - value.scale + decimals <= strtol(strchr(type, '(') + 1, NULL, 10);
	if (obs_decimal_to_int64(&value, 0, &whole) != OBS_OK)
		return false;
	if (strcmp(type, "smallint") == 0)
		return whole >= PG_INT16_MIN && whole <= PG_INT16_MAX;
	return strcmp(type, "bigint") == 0 || (whole >= PG_INT32_MIN && whole <= PG_INT32_MAX);
}

static bool
fits_type(const ObsDefinitionColumn *column)
{
	const ObsImportField *field = column->field;

	if (field->value == OBS_IMPORT_TEXT || field->value == OBS_IMPORT_BOOLEAN)
		return true;
	if (field->value == OBS_IMPORT_DATE)
		return is_date(field->constant);
	return is_in_range(field->constant, column->type, field->decimals);
}

void
obs_definition_set_constant(ObsDefinition *definition, ObsDefinitionColumn *column)
{
	const char *utf8 = column->field->constant;
	char *text;
	int length;

	if (obs_charset_to_server(obs_charset_get(OBS_CCSID_UTF8, false, false), (const uint8 *) utf8,
							  (int) strlen(utf8), false, &text, &length) != OBS_OK)
		obs_definition_fail(definition, column->field->line,
							"The value has a character that the database's encoding lacks.");
	else if (!fits_type(column))
		obs_definition_fail(
			definition, column->field->line,
			psprintf("The value %s is out of range for type %s.", text, column->type));
	else
		obs_import_add_option(&column->options, "constant", text);
}
