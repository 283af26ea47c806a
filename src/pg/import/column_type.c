/*
 * column_type.c
 *		The SQL type that a layout's field gets: the smallest that holds all its values.
 */
#include "postgres.h"

#include <math.h>

#include "pg/import/column_type.h"

/* The smallest type for so many digits. Negative decimals are zeros that are not stored. */
static const char *
decimal_type(int digits, int decimals)
{
	if (decimals > 0)
		return psprintf("numeric(%d,%d)", Max(digits, decimals), decimals);
	digits -= decimals;
	return digits <= 4	  ? "smallint"
		   : digits <= 9  ? "integer"
		   : digits <= 18 ? "bigint"
						  : psprintf("numeric(%d,0)", digits);
}

/* The smallest type for whatever the field's bytes can hold, however few digits it declares. */
static const char *
binary_type(const ObsImportField *field)
{
	int bits = 8 * field->length - (field->sign == NULL || strcmp(field->sign, "unsigned") != 0);

	if (field->decimals != 0 || bits >= 64)
		return decimal_type((int) ceil(bits * log10(2)), field->decimals);
	return bits < 16 ? "smallint" : bits < 32 ? "integer" : "bigint";
}

/*
 * A hexadecimal float of 4 bytes exceeds the range of real, and one of 16 bytes has twice the
 * digits of double precision.
 */
static const char *
float_type(const ObsDefinition *definition, const ObsImportField *field)
{
	if (field->length > 8)
		return "numeric";
	return obs_options_have_ieee_floats(&definition->request->options) && field->length == 4
			   ? "real"
			   : "double precision";
}

const char *
obs_definition_field_type(const ObsDefinition *definition, const ObsImportField *field)
{
	switch (field->value)
	{
		case OBS_IMPORT_DECIMAL:
			return decimal_type(field->digits, field->decimals);
		case OBS_IMPORT_BINARY:
			return binary_type(field);
		case OBS_IMPORT_FLOAT:
			return float_type(definition, field);
		case OBS_IMPORT_DECFLOAT:
			return "numeric";
		case OBS_IMPORT_BYTES:
			return "bytea";
		case OBS_IMPORT_DATE:
			return "date";
		case OBS_IMPORT_TIME:
			return "time";
		case OBS_IMPORT_TIMESTAMP:
			return "timestamp";
		case OBS_IMPORT_BOOLEAN:
			return "boolean";
		case OBS_IMPORT_TEXT:
			break;
	}
	return "text";
}
