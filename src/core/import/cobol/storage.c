/*
 * How an elementary item is stored, from its PICTURE, USAGE and SIGN, as IBM's
 * compiler for z/OS has it. COMP-6 and COMP-X are other compilers'.
 *
 * The kind of picture chooses among text, numbers in characters and numbers in
 * the item's usage. Each sets the syntax and the length, and the boundary to which
 * SYNC would align the item. A usage that does not go with the picture is refused.
 */
#include "core/import/cobol/item.h"

#define CCSID_UTF8 1208
#define UTF8_CHARACTER_BYTES 4
#define MAX_STANDARD_BINARY_DIGITS 18
#define MAX_BINARY_BYTES 16

static bool
refuse_usage(ObsCopybook *book, const ObsCobolItem *item)
{
	return OBS_ITEM_FAIL(book, item,
						 "%.*s has the picture \"%.*s\", which does not go with its USAGE or that "
						 "of its group.",
						 OBS_QUOTED(item->picture_text));
}

static void
set_storage(ObsCobolItem *item, ObsImportValue value, const char *syntax, int length)
{
	item->storage.value = value;
	item->storage.syntax = syntax;
	item->storage.length = length;
}

static bool
describe_unpictured(ObsCopybook *book, ObsCobolItem *item)
{
	item->boundary = item->usage == OBS_USAGE_LONG_FLOAT ? 8 : 4;
	switch (item->usage)
	{
		case OBS_USAGE_SHORT_FLOAT:
		case OBS_USAGE_LONG_FLOAT:
			set_storage(item, OBS_IMPORT_FLOAT, "F", item->boundary);
			return true;
		case OBS_USAGE_INDEX:
			set_storage(item, OBS_IMPORT_BINARY, "B", 4);
			return true;
		case OBS_USAGE_POINTER:
		case OBS_USAGE_LONG_POINTER:
			set_storage(item, OBS_IMPORT_BYTES, "bytes", item->usage == OBS_USAGE_POINTER ? 4 : 8);
			OBS_ITEM_WARN(book, item,
						  "%.*s is an address, taken as %d bytes as in a 31-bit program.",
						  item->storage.length);
			return true;
		default:
			return OBS_ITEM_FAIL(book, item, "%.*s has no picture, and no items under it.");
	}
}

/* Is the item's usage the one that its picture implies, or unstated? */
static bool
has_usage(const ObsCobolItem *item, ObsCobolUsage usage)
{
	return item->usage == usage || item->usage == OBS_USAGE_UNSTATED;
}

static bool
describe_text(ObsCopybook *book, ObsCobolItem *item)
{
	int count = item->picture.positions;
	ObsPictureKind kind = item->picture.kind;
	bool is_digits = kind == OBS_PICTURE_ODDLY_EDITED;

	if ((kind == OBS_PICTURE_TEXT || is_digits) && has_usage(item, OBS_USAGE_DISPLAY))
		set_storage(item, OBS_IMPORT_TEXT, "C", count);
	else if ((kind == OBS_PICTURE_NATIONAL && has_usage(item, OBS_USAGE_NATIONAL)) ||
			 (is_digits && item->usage == OBS_USAGE_NATIONAL))
	{
		set_storage(item, OBS_IMPORT_TEXT, "graphic", 2 * count);

		/* With no USAGE, the compiler option NSYMBOL says whether N is UTF-16 or DBCS. */
		item->storage.maybe_double_byte = item->usage == OBS_USAGE_UNSTATED;
	}
	else if ((kind == OBS_PICTURE_NATIONAL || kind == OBS_PICTURE_DBCS) &&
			 has_usage(item, OBS_USAGE_DBCS))
	{
		set_storage(item, OBS_IMPORT_TEXT, "graphic", 2 * count);
		item->storage.double_byte = true;
	}
	else if (kind == OBS_PICTURE_UTF8 && has_usage(item, OBS_USAGE_UTF8))
	{
		set_storage(item, OBS_IMPORT_TEXT, "C",
					item->byte_length > 0 ? item->byte_length : UTF8_CHARACTER_BYTES * count);
		item->storage.ccsid = CCSID_UTF8;
	}
	else
		return refuse_usage(book, item);
	if (item->picture.has_unreadable_currency)
		OBS_ITEM_WARN(
			book, item,
			"%.*s is text: the currency sign of \"%.*s\" is not read as part of a number. "
			"Convert it in a query.",
			OBS_QUOTED(item->picture_text));
	else if (is_digits)
		OBS_ITEM_WARN(book, item, "%.*s is text: the editing of \"%.*s\" is not read as a number.",
					  OBS_QUOTED(item->picture_text));
	return true;
}

/* A number in characters: an edited picture, or digits in UTF-16. */
static bool
describe_written(ObsCopybook *book, ObsCobolItem *item)
{
	const ObsPicture *picture = &item->picture;
	int count = picture->positions + item->sign.separate;

	if (item->usage == OBS_USAGE_NATIONAL && (!picture->is_signed || item->sign.separate))
		set_storage(item, OBS_IMPORT_DECIMAL, "UN", 2 * count);
	else if (has_usage(item, OBS_USAGE_DISPLAY))
		set_storage(item, OBS_IMPORT_DECIMAL, "C", count);
	else
		return refuse_usage(book, item);
	item->storage.point_is_written = picture->point_is_written;
	if (picture->hides_zero || item->blank_when_zero)
		OBS_ITEM_WARN(book, item, "%.*s is blank when it is zero, and blanks read as NULL.");
	return true;
}

static void
describe_zoned(ObsCobolItem *item)
{
	ObsImportField *field = &item->storage;

	set_storage(item, OBS_IMPORT_DECIMAL, "zoned", field->digits + item->sign.separate);
	if (item->sign.separate)
		field->sign = item->sign.leading ? "leading_separate" : "trailing_separate";
	else if (item->sign.stated)
		field->sign = item->sign.leading ? "leading" : NULL;
	if (item->blank_when_zero)
		field->blank_decimal = "zero";
}

/* The fewest bytes that hold so many decimal digits. Each digit takes log2(10), or 3.3219, bits. */
static int
bytes_to_hold(int digits, bool with_sign)
{
	int bits = digits * 33219 / 10000 + 1 + with_sign;

	return (bits + 7) / 8;
}

static bool
describe_binary(ObsCopybook *book, ObsCobolItem *item)
{
	int digits = item->picture.digits;
	int length = digits <= 4 ? 2 : digits <= 9 ? 4 : 8;

	if (item->picture.kind == OBS_PICTURE_TEXT)
	{
		length = item->picture.positions;
		item->storage.sign = "unsigned";
	}
	else if (item->usage == OBS_USAGE_COMPACT_BINARY)
		length = bytes_to_hold(digits, item->picture.is_signed);
	else if (digits > MAX_STANDARD_BINARY_DIGITS)
	{
		length = bytes_to_hold(digits, true);
		if (!book->warned_of_long_binary)
			OBS_ITEM_WARN(
				book, item,
				"%.*s is binary with more than 18 digits, which IBM's compiler refuses. "
				"Such items are taken to have the fewest bytes that hold them and a sign.");
		book->warned_of_long_binary = true;
	}
	else
		item->boundary = length == 2 ? 2 : 4;

	if (length > MAX_BINARY_BYTES)
		return OBS_ITEM_FAIL(book, item, "%.*s is binary and longer than 16 bytes.");
	if (item->synchronized && item->boundary == 1 && length > 1)
		return OBS_ITEM_FAIL(book, item,
							 "%.*s has SYNC, and compilers align such an item differently. Write "
							 "its slack bytes as FILLER instead.");
	set_storage(item, OBS_IMPORT_BINARY, "B", length);
	if (item->usage == OBS_USAGE_BINARY)
		item->storage.range = OBS_IMPORT_DIGITS_ONLY;
	return true;
}

static bool
describe_number(ObsCopybook *book, ObsCobolItem *item)
{
	int digits = item->picture.digits;

	if (item->usage == OBS_USAGE_NATIONAL)
		return describe_written(book, item);
	if (!item->picture.is_signed && item->usage != OBS_USAGE_SIGNLESS_PACKED)
		item->storage.sign = "unsigned";
	switch (item->usage)
	{
		case OBS_USAGE_UNSTATED:
		case OBS_USAGE_DISPLAY:
			describe_zoned(item);
			return true;
		case OBS_USAGE_PACKED:
			set_storage(item, OBS_IMPORT_DECIMAL, "P", digits / 2 + 1);
			return true;
		case OBS_USAGE_SIGNLESS_PACKED:
			set_storage(item, OBS_IMPORT_DECIMAL, "bcd", (digits + 1) / 2);
			return !item->picture.is_signed || refuse_usage(book, item);
		case OBS_USAGE_BINARY:
		case OBS_USAGE_NATIVE_BINARY:
		case OBS_USAGE_COMPACT_BINARY:
			return describe_binary(book, item);
		default:
			return refuse_usage(book, item);
	}
}

/* A group's SIGN clause applies to its signed DISPLAY and NATIONAL numbers, and to no others. */
static bool
resolve_sign(ObsCopybook *book, ObsCobolItem *item)
{
	bool may_have_sign = item->picture.kind == OBS_PICTURE_NUMBER &&
						 (has_usage(item, OBS_USAGE_DISPLAY) || item->usage == OBS_USAGE_NATIONAL);

	if (!item->sign.stated && may_have_sign && item->picture.is_signed)
		item->sign = item->parent->sign;
	if (item->sign.stated && !may_have_sign)
		return OBS_ITEM_FAIL(book, item, "%.*s has a SIGN clause, but is no DISPLAY number.");
	if (item->sign.stated && !item->picture.is_signed)
		OBS_ITEM_WARN(book, item, "%.*s has a SIGN clause but no S, and is taken to have a sign.");
	return true;
}

bool
obs_copybook_describe(ObsCopybook *book, ObsCobolItem *item)
{
	item->boundary = 1;
	item->storage.digits = item->picture.digits;
	item->storage.decimals = item->picture.decimals;
	if (!resolve_sign(book, item))
		return false;
	switch (item->picture.kind)
	{
		case OBS_PICTURE_NONE:
			return describe_unpictured(book, item);
		case OBS_PICTURE_NUMBER:
			return describe_number(book, item);
		case OBS_PICTURE_EDITED:
			return describe_written(book, item);
		case OBS_PICTURE_TEXT:
			if (item->usage == OBS_USAGE_COMPACT_BINARY || item->usage == OBS_USAGE_NATIVE_BINARY)
				return describe_binary(book, item);
			return describe_text(book, item);
		default:
			return describe_text(book, item);
	}
}
