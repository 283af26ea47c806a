/*
 * encode_shortcut.c
 *		Quick ways to write the commonest fields.
 *
 * A shortcut is exact by construction, so what it writes is not read back. It declines any value
 * that it is unsure of, and the complete rules of encode_field.c then write or refuse that one.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/date.h"

#include "pg/compat/compat.h"
#include "pg/datum/encode_field.h"
#include "pg/value/inspect_datum.h"
#include "pg/value/numeric.h"

static inline bool
put_int64(const ObsField *field, int64 number, uint8 *bytes)
{
	if (field->syntax->number->kernel == OBS_KERNEL_BINARY)
		return obs_binary_encode_int64(number, &field->form, bytes, field->length);
	return obs_packed_encode_int64(number, &field->form, bytes, field->length);
}

static bool
from_digits(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	ObsDecimal value;

	return obs_value_decimal(&encoder->source, datum, false, &value) == OBS_WRITTEN &&
		   encoder->number(&value, field->decimals, &field->form, bytes, field->length) ==
			   OBS_WRITTEN;
}

static bool
from_integer(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	return put_int64(encoder->field, obs_value_integer(&encoder->source, datum), bytes) ||
		   from_digits(encoder, datum, bytes);
}

static bool
from_date(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	DateADT days = DatumGetDateADT(datum);

	return days >= OBS_FIRST_DAY && days <= OBS_LAST_DAY &&
		   put_int64(encoder->field, days - OBS_OSB_EPOCH, bytes);
}

static bool
from_small_numeric(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	ObsDigitGroups groups;
	int64 number;
	bool done = field->syntax->number->kernel == OBS_KERNEL_PACKED
					? obs_numeric_to_groups(datum, field->decimals, &groups) &&
						  obs_packed_encode_groups(groups, &field->form, bytes, field->length)
					: obs_numeric_to_int64(datum, field->decimals, &number) &&
						  put_int64(field, number, bytes);

	return done || from_digits(encoder, datum, bytes);
}

static bool
from_text(const ObsFieldEncoder *encoder, Datum datum, uint8 *bytes)
{
	const ObsField *field = encoder->field;
	bool blank_padded = field->syntax->extent == OBS_EXTENT_BLANK_PADDED;
	text *value = (text *) DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
		return false;

	char *characters = VARDATA_ANY(value);
	int length = VARSIZE_ANY_EXHDR(value);

	if (field->type.base == BPCHAROID)
		length = bpchartruelen(characters, length);
	if (length == 0 || (blank_padded && characters[length - 1] == ' '))
		return false;

	int size = obs_byte_map_encode(encoder->map, characters, length, bytes, field->length);

	/* Only ASCII keeps its length, and only ASCII is the same in every database encoding. */
	if (size < 0 || (size != length && GetDatabaseEncoding() != PG_UTF8))
		return false;
	memset(bytes + size, blank_padded ? field->charset->blank[0] : 0, field->length - size);
	return true;
}

static bool
holds_int64(const ObsField *field)
{
	if (field->syntax->number->kernel == OBS_KERNEL_BINARY)
		return field->length <= OBS_BINARY_INT64_LENGTH;
	return field->syntax->number->kernel == OBS_KERNEL_PACKED;
}

/* True if comparing with null_bytes finds every value written here that would read as NULL. */
static bool
has_plain_nulls(const ObsFieldEncoder *encoder)
{
	const ObsField *field = encoder->field;

	if (field->nulls.count > 1)
		return false;
	return field->nulls.count == 0 ||
		   (encoder->null_bytes != NULL && (field->nulls.items[0].kind == OBS_VALUE_BYTES ||
											field->syntax->family == OBS_FAMILY_NUMBER));
}

ObsShortcut
obs_field_shortcut(const ObsFieldEncoder *encoder)
{
	const ObsField *field = encoder->field;
	ObsTypeClass class = field->type.class;
	ObsExtent extent = field->syntax->extent;

	if (encoder->convert_number || encoder->check_declared || !has_plain_nulls(encoder) ||
		field->visual_order || field->length_from != NULL ||
		field->blank_binary == OBS_BLANK_BINARY_ERROR)
		return NULL;

	if (field->syntax->family == OBS_FAMILY_TEXT)
		return class == OBS_TYPE_TEXT && field->charset->unit == 1 &&
					   (extent == OBS_EXTENT_BLANK_PADDED || extent == OBS_EXTENT_ZERO_PADDED)
				   ? from_text
				   : NULL;
	if (field->syntax->family != OBS_FAMILY_NUMBER)
		return NULL;

	if (holds_int64(field) && field->decimals == 0 && class == OBS_TYPE_INTEGER)
		return from_integer;
	if (holds_int64(field) && field->decimals == 0 && class == OBS_TYPE_DATE && !field->datetime)
		return from_date;
	if (holds_int64(field) && class == OBS_TYPE_NUMERIC)
		return from_small_numeric;
	return class == OBS_TYPE_INTEGER || class == OBS_TYPE_NUMERIC ? from_digits : NULL;
}
