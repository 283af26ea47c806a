/*
 * OSB control cards as a table, once card_deck.c has read them into lists.
 *
 * In a load deck the I cards describe the file: each gives a field's place and
 * storage, and names the table field that it feeds, whose H card adds what it
 * means. An unload deck has only H cards, which then describe the file too,
 * parameters first. A table field that a V card feeds becomes a constant.
 */
#include <string.h>

#include "core/codec/decimal.h"
#include "core/import/osb/card_deck.h"

static const struct
{
	const char *names;
	int ccsid;
} character_sets[] = {
	{"ENGL CDNB", 37}, {"DEUT", 273}, {"DANS NORS", 277}, {"SVEN SUOM", 278}, {"ITAL", 280},
	{"ESPA", 284},	   {"ENGB", 285}, {"FRAN", 297},	  {"SCHW", 500},
};

static bool
is_syntax(const ObsCard *card, const char *list)
{
	return obs_slice_in(obs_slice(card->syntax), list);
}

static bool
is_number(ObsSlice text)
{
	int digits = 0;
	int points = 0;

	if (obs_slice_starts(text, "-") || obs_slice_starts(text, "+"))
		text = obs_slice_skip(text, 1);
	for (size_t i = 0; i < text.length; i++)
	{
		digits += obs_is_digit(text.text[i]);
		points += text.text[i] == '.';
	}
	return digits > 0 && points <= 1 && (size_t) digits + (size_t) points == text.length;
}

static bool
is_iso_date(ObsSlice text)
{
	const char *shape = "9999-99-99";

	if (text.length != strlen(shape))
		return false;
	for (size_t i = 0; i < text.length; i++)
		if (shape[i] == '9' ? !obs_is_digit(text.text[i]) : text.text[i] != shape[i])
			return false;
	return true;
}

static ObsImportField
describe_storage(const ObsCard *card)
{
	ObsImportField field = {.syntax = card->syntax, .length = card->length};

	if (is_syntax(card, "B"))
		field.value = OBS_IMPORT_BINARY;
	else if (is_syntax(card, "F"))
		field.value = OBS_IMPORT_FLOAT;
	else if (is_syntax(card, "RD"))
		field.value = OBS_IMPORT_BYTES;
	else if (is_syntax(card, "P"))
	{
		field.value = OBS_IMPORT_DECIMAL;
		field.digits = 2 * card->length - 1;
		field.decimals = card->decimals > 0 ? card->decimals : 0;
	}
	return field;
}

static void
apply_semantic_type(ObsImport *import, const ObsCard *stored, char type, ObsImportField *field)
{
	if (type == 'D' && is_syntax(stored, "B") && (stored->length == 2 || stored->length == 4))
		field->value = OBS_IMPORT_DATE;
	else if (type == 'L' && is_syntax(stored, "C V UN"))
		field->value = OBS_IMPORT_BOOLEAN;
	else if (type == 'D' || type == 'L')
		obs_import_warn(import, stored->place,
						"%s is a %s, but the cards do not say how syntax %s of length %d holds "
						"one. It is imported as it is stored.",
						field->name, type == 'D' ? "date" : "logical", stored->syntax,
						stored->length);
}

/* Can the packed or binary field hold this number exactly? */
static bool
can_hold(const ObsImportField *field, ObsSlice number)
{
	int bits = 8 * field->length - 1;
	ObsDecimal value;
	int64_t whole;

	if (obs_decimal_parse(number.text, number.length, 0, &value) != OBS_OK ||
		obs_decimal_min_scale(&value) > field->decimals)
		return false;
	if (field->syntax[0] == 'P')
		return value.ndigits == 0 || value.ndigits - value.scale + field->decimals <= field->digits;
	return bits >= 63 ||
		   (obs_decimal_to_int64(&value, 0, &whole) == OBS_OK && whole >> bits == -(whole < 0));
}

static bool
apply_null_equivalent(ObsImport *import, const ObsCard *stored, const ObsCard *meaning,
					  ObsImportField *field)
{
	ObsSlice word = meaning->tail;

	if (word.length == 0)
		return true;
	if (!obs_slice_in(word, "NOVALUE HIGHVALUE") && !is_number(word))
		return OBS_IMPORT_FAIL(import, meaning->place,
							   "The null-equivalent \"%.*s\" should be HIGHVALUE, NOVALUE, a "
							   "number or blank.",
							   OBS_QUOTED(word));
	if (obs_slice_is(word, "NOVALUE"))
		field->null_equivalent = "novalue";
	else if (!is_syntax(stored, "B P"))
		return OBS_IMPORT_FAIL(import, meaning->place,
							   "The null-equivalent %.*s needs syntax B or P, and the file holds "
							   "%s as %s.",
							   OBS_QUOTED(word), field->name, stored->syntax);
	else if (obs_slice_is(word, "HIGHVALUE"))
		field->null_equivalent = "highest";
	else if (!can_hold(field, word))
	{
		field->null_equivalent = "novalue";
		obs_import_warn(import, meaning->place,
						"%s cannot hold its null-equivalent, %.*s, so no value reads as NULL. If "
						"one should, set the column's null_equivalent to it, with its decimals.",
						field->name, OBS_QUOTED(word));
	}
	else
	{
		field->null_equivalent = obs_import_copy(import, word);
		if (field->decimals > 0)
			obs_import_warn(import, meaning->place,
							"The null-equivalent of %s is taken as the value %s. If OSB meant "
							"the stored digits, move its point %d places left in the column's "
							"null_equivalent.",
							field->name, field->null_equivalent, field->decimals);
	}
	return true;
}

/* "meaning" is the field's H card, if it has one. */
static bool
add_stored(ObsImport *import, ObsSlice name, const ObsCard *stored, const ObsCard *meaning)
{
	ObsImportField field = describe_storage(stored);

	field.name = obs_import_copy(import, name);
	field.offset = import->table->record_length;
	apply_semantic_type(import, stored, (meaning != NULL ? meaning : stored)->semantic_type,
						&field);
	if (meaning != NULL && is_syntax(stored, "P B") && stored->decimals < 0 &&
		meaning->decimals > 0)
		return OBS_IMPORT_FAIL(import, stored->place,
							   "The table gives %s %d decimals and the I card gives none, which "
							   "leaves its scale uncertain. State them in columns 54-55.",
							   field.name, meaning->decimals);
	if (meaning != NULL && !apply_null_equivalent(import, stored, meaning, &field))
		return false;
	return obs_import_add_field(import, stored->place, &field) != NULL;
}

/* Adds a field's bytes to the record, whether or not it has a column. */
static bool
advance(ObsImport *import, const ObsCard *stored)
{
	import->table->record_length += stored->length;
	if (import->table->record_length > OBS_IMPORT_MAX_RECORD)
		return OBS_IMPORT_FAIL(import, stored->place,
							   "The record is longer than 1 MiB. Check the fields' lengths.");
	return true;
}

/* Returns what the constant should have been, or NULL if it suits the field. */
static const char *
check_constant(const ObsImportField *field, ObsSlice text)
{
	switch (field->value)
	{
		case OBS_IMPORT_TEXT:
			return NULL;
		case OBS_IMPORT_DATE:
			return is_iso_date(text) ? NULL : "a date as YYYY-MM-DD";
		case OBS_IMPORT_BOOLEAN:
			return obs_slice_in(text, "Y N") ? NULL : "Y or N";
		case OBS_IMPORT_BYTES:
			return "absent, since raw data has no written form";
		default:
			break;
	}
	if (!is_number(text))
		return "a number";

	const char *point = memchr(text.text, '.', text.length);

	if (point != NULL && field->value != OBS_IMPORT_FLOAT &&
		(field->decimals == 0 || text.text + text.length - point - 1 > field->decimals))
		return "a number with no more decimals than the field";
	return NULL;
}

static bool
add_constant(ObsImport *import, ObsCard *value, const ObsCard *meaning)
{
	ObsImportField field = meaning != NULL ? describe_storage(meaning) : (ObsImportField){0};

	value->used = true;
	field.name = obs_import_copy(import, value->name);
	field.syntax = NULL;
	if (meaning != NULL)
		apply_semantic_type(import, meaning, meaning->semantic_type, &field);

	ObsSlice text = field.value == OBS_IMPORT_TEXT ? obs_slice_trim_end(value->tail)
												   : obs_slice_trim(value->tail);

	if (text.length == 0)
	{
		obs_import_warn(import, value->place, "%s is left out: its value is blank, which is null.",
						field.name);
		return true;
	}

	const char *wanted = check_constant(&field, text);

	if (wanted != NULL)
		return OBS_IMPORT_FAIL(import, value->place, "The value of %s should be %s.", field.name,
							   wanted);
	field.constant = obs_import_copy(import, text);
	return obs_import_add_field(import, value->place, &field) != NULL;
}

static bool
has_table_fields(const ObsCardDeck *deck)
{
	return deck->parameters.first != NULL || deck->fields.first != NULL;
}

static bool
add_filler(ObsImport *import, const ObsCard *input)
{
	ObsImportField field = obs_import_filler(import, input->length);

	field.offset = import->table->record_length;
	return obs_import_add_field(import, input->place, &field) != NULL;
}

static bool
add_inputs(ObsImport *import, const ObsCardDeck *deck)
{
	for (const ObsCard *input = deck->inputs.first; input != NULL; input = input->next)
	{
		ObsSlice name = input->tail;
		ObsCard *meaning = obs_name_index_find(&deck->table_fields, name);

		if (name.length > 0)
		{
			if (meaning == NULL && has_table_fields(deck))
				return OBS_IMPORT_FAIL(import, input->place, "No H card describes %.*s.",
									   OBS_QUOTED(name));
			if (obs_name_index_find(&deck->value_names, name) != NULL)
				return OBS_IMPORT_FAIL(import, input->place,
									   "%.*s is fed both from the file and by a V card.",
									   OBS_QUOTED(name));
			if (!add_stored(import, name, input, meaning))
				return false;
		}
		else if (import->keep_fillers && !add_filler(import, input))
			return false;
		if (meaning != NULL)
			meaning->used = true;
		if (!advance(import, input))
			return false;
	}
	return true;
}

/* Adds the H cards' fields that no I card feeds: constants, or all of an unload deck's. */
static bool
add_table_fields(ObsImport *import, const ObsCardDeck *deck, const ObsCard *card)
{
	for (; card != NULL; card = card->next)
	{
		ObsCard *value = obs_name_index_find(&deck->value_names, card->name);

		if (value != NULL)
		{
			if (!add_constant(import, value, card))
				return false;
		}
		else if (deck->inputs.first == NULL)
		{
			if (!add_stored(import, card->name, card, card) || !advance(import, card))
				return false;
		}
		else if (!card->used)
			obs_import_warn(import, card->place, "%.*s is left out: no I or V card feeds it.",
							OBS_QUOTED(card->name));
	}
	return true;
}

/* A deck with no H cards can still have V cards. */
static bool
add_other_values(ObsImport *import, const ObsCardDeck *deck)
{
	for (ObsCard *value = deck->values.first; value != NULL; value = value->next)
	{
		if (value->used)
			continue;
		if (has_table_fields(deck))
			return OBS_IMPORT_FAIL(import, value->place, "No H card describes %.*s.",
								   OBS_QUOTED(value->name));
		if (!add_constant(import, value, NULL))
			return false;
	}
	return true;
}

/* Adds the cards' key fields to the table's key. False if one of them is not imported. */
static bool
add_to_key(ObsImport *import, const ObsCard *card)
{
	for (; card != NULL; card = card->next)
		if (card->in_key && !obs_import_add_to_key(import, card->place, card->name))
			return false;
	return true;
}

/* Parameters alone do not tell one row from another. */
static void
find_key(ObsImport *import, const ObsCardDeck *deck)
{
	ObsImportTable *table = import->table;
	const ObsCard *first = deck->fields.first;

	while (first != NULL && !first->in_key)
		first = first->next;
	if (first == NULL || !add_to_key(import, deck->parameters.first))
		return;
	table->parameter_count = table->key_count;
	(void) add_to_key(import, first);
}

const char *
obs_cards_character_set(int ccsid)
{
	for (size_t i = 0; i < sizeof(character_sets) / sizeof(character_sets[0]); i++)
		if (character_sets[i].ccsid == ccsid)
			return character_sets[i].names;
	return NULL;
}

void
obs_cards_parse(ObsImport *import, ObsSlice text)
{
	ObsImportTable *table = obs_import_add_table(import);
	ObsCardDeck deck = {0};

	if (!obs_card_deck_read(import, text, &deck) || !add_inputs(import, &deck) ||
		!add_table_fields(import, &deck, deck.parameters.first) ||
		!add_table_fields(import, &deck, deck.fields.first) || !add_other_values(import, &deck))
		return;
	if (table->record_length == 0)
		obs_import_problem(import, OBS_IMPORT_NOWHERE, "No card describes a field of the file.");
	else if (table->fields == NULL || table->fields->syntax == NULL)
	{
		if (deck.inputs.first != NULL)
			obs_import_problem(import, deck.inputs.first->place,
							   "No I card names a table field in columns 64-79.");
	}
	find_key(import, &deck);
	if (table->character_set != NULL)
		for (size_t i = 0; i < sizeof(character_sets) / sizeof(character_sets[0]); i++)
			if (obs_slice_in(obs_slice(table->character_set), character_sets[i].names))
				table->suggested_ccsid = character_sets[i].ccsid;
}
