/*
 * The field that tells record types apart, and the level-88 names for its values.
 *
 * When each type is an 01 level, each usually has its own item for those bytes, with
 * its own conditions. So the conditions of every item on the same bytes count. Their
 * values are spelt as the option match takes them.
 */
#include <string.h>

#include "core/import/cobol/item.h"
#include "core/import/cobol/source.h"

/* Text that is measured while "text" is NULL, and written on a second pass. */
typedef struct Spelling
{
	char *text;
	size_t length;
} Spelling;

static void
put(Spelling *spelling, ObsSlice piece)
{
	if (spelling->text != NULL)
		memcpy(spelling->text + spelling->length, piece.text, piece.length);
	spelling->length += piece.length;
}

/* Puts the characters between a literal's quotes, over and over until there are "least" of them. */
static void
put_quoted(Spelling *spelling, ObsSlice inner, char quote, size_t least)
{
	size_t count = 0;

	put(spelling, obs_slice("\""));
	for (size_t i = 0; inner.length > 0 && (count < least || (least == 0 && i < inner.length));
		 i++, count++)
	{
		const char *c = inner.text + i % inner.length;

		i += *c == quote;
		put(spelling, *c == '"' ? obs_slice("\"\"") : (ObsSlice){c, 1});
	}
	put(spelling, obs_slice("\""));
}

static bool
put_literal(Spelling *spelling, const ObsCobolValue *value, const ObsImportField *field)
{
	ObsSlice text = value->token.text;
	size_t prefix = 0;

	while (!obs_cobol_is_quote(text.text[prefix]))
		prefix++;
	if (text.length < prefix + 2)
		return false;

	ObsSlice inner = {text.text + prefix + 1, text.length - prefix - 2};

	/* COBOL pads a short hexadecimal value with blanks, where match would repeat it. */
	if (obs_slice_is((ObsSlice){text.text, prefix}, "X"))
	{
		put(spelling, obs_slice("0x"));
		put(spelling, inner);
		return inner.length == 2 * (size_t) (value->repeated ? 1 : field->length);
	}
	put_quoted(spelling, inner, text.text[prefix], value->repeated ? (size_t) field->length : 0);
	return prefix == 0 || (!value->repeated && obs_slice_in((ObsSlice){text.text, prefix}, "N G"));
}

static bool
put_value(Spelling *spelling, const ObsCobolValue *value, const ObsImportField *field)
{
	ObsSlice word = value->token.text;

	if (value->token.kind == OBS_TOKEN_LITERAL)
		return put_literal(spelling, value, field);
	if (obs_slice_in(word, "SPACE SPACES"))
		put(spelling, obs_slice("blanks"));
	else if (obs_slice_in(word, "LOW-VALUE LOW-VALUES"))
		put(spelling, obs_slice("0x00"));
	else if (obs_slice_in(word, "HIGH-VALUE HIGH-VALUES"))
		put(spelling, obs_slice("0xFF"));
	else if (obs_slice_in(word, "ZERO ZEROS ZEROES"))
		put_quoted(spelling, obs_slice("0"), '\0',
				   field->value == OBS_IMPORT_TEXT ? (size_t) field->length : 0);
	else if (strchr("0123456789+-.", word.text[0]) != NULL &&
			 memchr(word.text, ',', word.length) == NULL)
		put_quoted(spelling, word, '\0', 0);
	else
		return false;
	return true;
}

static bool
put_values(Spelling *spelling, const ObsCobolValue *value, const ObsImportField *field)
{
	for (spelling->length = 0; value != NULL; value = value->next)
	{
		if (spelling->length > 0)
			put(spelling, obs_slice(value->ends_range ? " THRU " : ","));
		if (!put_value(spelling, value, field) || spelling->length > OBS_IMPORT_MAX_RECORD)
			return false;
	}
	return spelling->length > 0;
}

static bool
add_conditions(ObsImport *import, const ObsCobolItem *item)
{
	ObsImportTable *table = import->table;

	for (const ObsCobolCondition *entry = item->conditions; entry != NULL; entry = entry->next)
	{
		ObsImportCondition *condition = OBS_IMPORT_NEW(import, ObsImportCondition);
		Spelling spelling = {0};

		import->poll(import->host);
		*condition = (ObsImportCondition){(ObsImportCondition *) table->conditions, entry->name};
		table->conditions = condition;
		if (!put_values(&spelling, entry->values, table->type_field))
			continue;
		import->text_loaded += spelling.length;
		if (import->text_loaded > OBS_IMPORT_MAX_TEXT)
			return OBS_IMPORT_FAIL(import, item->place,
								   "The values of the conditions make the layout larger than 16 "
								   "MiB. Give the types' values in record_types.");
		condition->values = spelling.text = obs_import_allocate(import, spelling.length + 1);
		put_values(&spelling, entry->values, table->type_field);
	}
	return true;
}

/* Does a table hold the item, or one that varies come before it in its record? */
static bool
can_move(const ObsCopybook *book, const ObsCobolItem *item)
{
	const ObsCobolItem *record = item;

	for (; record->level > 1; record = record->parent)
		if (record->occurs > 0)
			return true;
	for (const ObsCobolItem *other = record; other != item;
		 other = obs_cobol_following(other, record))
		if (other->counted_by != NULL && other->offset < item->offset && !book->import->odo_fixed)
			return true;
	return record->occurs > 0;
}

bool
obs_copybook_find_type_field(ObsCopybook *book)
{
	ObsImport *import = book->import;
	const ObsCobolItem *item = obs_copybook_find(book, obs_slice(import->type_field));
	ObsImportField *field = OBS_IMPORT_NEW(import, ObsImportField);
	ObsCobolItem *measured = NULL;

	if (item == NULL)
		return true;
	for (; item->namesake != NULL; item = item->namesake)
		if (item->namesake->offset != item->offset || item->namesake->size != item->size)
			return OBS_ITEM_FAIL(book, item,
								 "%.*s is the type_field, and items in several places have that "
								 "name. Rename all but one.");

	*field = item->storage;
	field->offset = item->offset;
	if (item->children != NULL && !obs_copybook_join(book, item, field, &measured))
		return false;
	if (measured != NULL || can_move(book, item))
		return OBS_ITEM_FAIL(book, item,
							 "%.*s is the type_field, so it must have the same place and size in "
							 "every record.");
	field->name = item->name;
	import->table->type_field = field;

	for (const ObsCobolItem *other = book->root.children; other != NULL;
		 other = obs_cobol_following(other, &book->root))
		if (other->offset == item->offset && other->size == item->size &&
			!add_conditions(import, other))
			return false;
	return true;
}
