/*
 * Reads a deck one card at a time. Column 1 gives a card's type: I describes the
 * file, H the table, and V a constant; S cards and comments are skipped. Each
 * card's entries are taken from their fixed columns, and the card joins the list
 * of its type. The columns between entries must be blank, which is how a card
 * that has slipped sideways is caught.
 */
#include <string.h>

#include "core/import/lines.h"
#include "core/import/osb/card_deck.h"

#define CARD_WIDTH 80
#define LAST_SEQUENCE 999
#define MAX_VALUE_CARDS 6
#define VALUE_WIDTH 50

typedef struct DeckReader
{
	ObsImport *import;
	ObsCardDeck *deck;
	ObsLines lines;
	ObsSlice card;
	bool seen_input_record;
	bool seen_table_record;
} DeckReader;

#define FAIL(reader, ...) OBS_IMPORT_FAIL((reader)->import, (reader)->lines.place, __VA_ARGS__)

static const struct
{
	const char *name;
	int shortest;
	int longest;
	int step;
} syntaxes[] = {
	{"B", 1, 12, 1},   {"P", 1, 16, 1},	  {"F", 4, 16, 4},	  {"C", 1, 9999, 1},
	{"V", 1, 9999, 1}, {"W", 4, 9999, 1}, {"UN", 2, 9998, 2}, {"RD", 5, 9999, 1},
};

static ObsSlice
entry(const DeckReader *reader, int first, int last)
{
	return obs_slice_trim(obs_slice_columns(reader->card, first, last));
}

/* Text between the entries means that the card has slipped, and its numbers may be cut. */
static bool
require_blank(DeckReader *reader, int column)
{
	if (obs_slice_letter(reader->card, column) == ' ')
		return true;
	return FAIL(reader,
				"Column %d should be blank. Check that the card's entries are in their "
				"columns.",
				column);
}

static ObsCard *
append(DeckReader *reader, ObsCardList *list, ObsSlice name)
{
	ObsCard *card = OBS_IMPORT_NEW(reader->import, ObsCard);

	card->place = reader->lines.place;
	card->name = name;
	if (list->last != NULL)
		list->last->next = card;
	else
		list->first = card;
	list->last = card;
	return card;
}

/* Nothing says whether OSB sorts cards by their numbers, so both orders must agree. */
static bool
check_sequence(DeckReader *reader, ObsCardList *list)
{
	int sequence;

	if (!obs_slice_number(entry(reader, 3, 5), &sequence))
		return true;
	if (sequence < list->sequence && list->sequence != LAST_SEQUENCE)
		return FAIL(reader,
					"Sequence number %d follows %d, which leaves the order of the fields "
					"uncertain. Sort or renumber the cards.",
					sequence, list->sequence);
	list->sequence = sequence;
	return true;
}

static bool
read_syntax(DeckReader *reader, ObsCard *card)
{
	ObsSlice name = entry(reader, 45, 46);

	card->semantic_type = ' ';
	if (obs_slice_in(name, "RD UN"))
	{
		if (!require_blank(reader, 48))
			return false;
	}
	else
	{
		if (!require_blank(reader, 45))
			return false;
		name = entry(reader, 48, 48);
		card->semantic_type = obs_slice_letter(reader->card, 46);
	}
	if (strchr(" CDILQS", card->semantic_type) == NULL)
		return FAIL(reader, "The semantic type in column 46 should be C, D, I, L, Q, S or blank.");
	for (size_t i = 0; i < sizeof(syntaxes) / sizeof(syntaxes[0]); i++)
	{
		if (!obs_slice_is(name, syntaxes[i].name))
			continue;
		card->syntax = syntaxes[i].name;
		if (card->length < syntaxes[i].shortest || card->length > syntaxes[i].longest ||
			card->length % syntaxes[i].step != 0 || (card->syntax[0] == 'F' && card->length == 12))
			return FAIL(reader, "Syntax %s cannot have length %d.", card->syntax, card->length);
		return true;
	}
	return FAIL(reader, "The syntax should be B, C, F, P, V or W in column 48, or RD or UN in "
						"columns 45-46.");
}

static bool
read_field(DeckReader *reader, ObsCardList *list, ObsSlice name)
{
	ObsCard *card = append(reader, list, name);
	ObsSlice decimals = entry(reader, 54, 55);

	card->tail = entry(reader, 64, 79);
	card->decimals = -1;
	if (!check_sequence(reader, list) || !require_blank(reader, 47) || !require_blank(reader, 53) ||
		!require_blank(reader, 56) || !require_blank(reader, 63))
		return false;
	if (!obs_slice_number(entry(reader, 49, 52), &card->length))
		return FAIL(reader, "Columns 49-52 should hold the field's length.");
	if (decimals.length > 0 && !obs_slice_number(decimals, &card->decimals))
		return FAIL(reader, "Columns 54-55 should hold the number of decimals, or be blank.");
	if (!read_syntax(reader, card))
		return false;
	if (card->decimals > 0 && card->syntax[0] != 'P')
		return FAIL(reader, "Only syntax P has decimals.");
	if (card->decimals > 2 * card->length - 1)
		return FAIL(reader, "A packed field of %d bytes cannot have %d decimals.", card->length,
					card->decimals);
	return true;
}

static bool
read_input_card(DeckReader *reader, char kind)
{
	if (kind == 'F')
		return read_field(reader, &reader->deck->inputs, entry(reader, 9, 44));
	if (kind != 'R')
		return FAIL(reader, "Column 7 of an I card should be R or F.");
	if (reader->seen_input_record)
		return FAIL(reader, "This is a second input record. Keep one table in each layout file.");
	reader->seen_input_record = true;

	char format = obs_slice_letter(reader->card, 46);

	if (format == 'F')
		reader->import->table->framing = OBS_IMPORT_FIXED;
	else if (format == 'V')
		reader->import->table->framing = OBS_IMPORT_VARIABLE;
	else if (format != ' ')
		return FAIL(reader, "The record format in column 46 should be F, V or blank.");
	return true;
}

static bool
read_table_card(DeckReader *reader, char kind)
{
	ObsCardDeck *deck = reader->deck;
	ObsCardList *list = kind == 'P' ? &deck->parameters : &deck->fields;
	ObsSlice name = entry(reader, 9, 24);

	if (kind == 'R')
	{
		if (reader->seen_table_record)
			return FAIL(reader, "This is a second table. Keep one table in each layout file.");
		reader->seen_table_record = true;
		if (entry(reader, 9, 12).length > 0)
			reader->import->table->character_set =
				obs_import_copy(reader->import, entry(reader, 9, 12));
		return require_blank(reader, 63);
	}
	if (kind != 'F' && kind != 'P')
		return FAIL(reader, "Column 7 of an H card should be R, P or F.");
	if (name.length == 0)
		return FAIL(reader, "Columns 9-24 should hold the field's name.");
	if (!read_field(reader, list, name))
		return false;
	list->last->in_key = kind == 'P' || obs_slice_in(entry(reader, 57, 57), "P Q");
	obs_name_index_put(reader->import, &deck->table_fields, name, list->last);
	return true;
}

/* Each card holds 50 characters of the value, trailing blanks included. */
static void
extend_value(DeckReader *reader, ObsCard *value)
{
	ObsSlice part = obs_slice_columns(reader->card, 22, 21 + VALUE_WIDTH);
	char *text =
		obs_import_allocate(reader->import, value->tail.length + part.length + VALUE_WIDTH);
	size_t length = value->tail.length + part.length;

	if (value->parts > 0)
		memcpy(text, value->tail.text, value->tail.length);
	memcpy(text + value->tail.length, part.text, part.length);
	for (int column = VALUE_WIDTH; column > 0 && obs_slice_from_column(part, column).length == 0;
		 column--)
		text[length++] = ' ';
	value->tail = (ObsSlice){text, length};
	value->parts++;
}

static bool
read_value_card(DeckReader *reader)
{
	ObsSlice name = entry(reader, 3, 18);
	ObsCard *value = obs_name_index_find(&reader->deck->value_names, name);
	int part = 0;

	if (name.length == 0)
		return FAIL(reader, "Columns 3-18 should hold the field's name.");
	if (!require_blank(reader, 19) || !require_blank(reader, 21) || !require_blank(reader, 72))
		return false;
	if (entry(reader, 20, 20).length > 0 &&
		(!obs_slice_number(entry(reader, 20, 20), &part) || part >= MAX_VALUE_CARDS))
		return FAIL(reader, "The continuation number in column 20 should be blank or 0 to 5.");
	if (value == NULL)
	{
		value = append(reader, &reader->deck->values, name);
		obs_name_index_put(reader->import, &reader->deck->value_names, name, value);
	}
	if (part != value->parts)
		return FAIL(reader, "The value of %.*s should go on with continuation number %d, not %d.",
					OBS_QUOTED(name), value->parts, part);
	extend_value(reader, value);
	return true;
}

static bool
read_card(DeckReader *reader)
{
	char type = obs_slice_letter(reader->card, 1);

	if (reader->card.length == 0 || type == '*' ||
		(type == 'S' && obs_slice_letter(reader->card, 2) == ' '))
		return true;
	if (type != 'H' && type != 'I' && type != 'V')
		return FAIL(reader, "This is no control card: column 1 should be H, I, S or V, followed "
							"by a blank.");
	if (!obs_lines_refuse_tabs(&reader->lines, reader->card) ||
		!obs_lines_refuse_controls(reader->import, reader->lines.place, reader->card) ||
		!require_blank(reader, 2))
		return false;
	if (obs_slice_from_column(reader->card, CARD_WIDTH + 1).length > 0)
		return FAIL(reader, "The card is longer than 80 columns. Put each card on its own line.");
	if (type == 'V')
		return read_value_card(reader);
	if (!require_blank(reader, 6) || !require_blank(reader, 8))
		return false;
	if (type == 'I')
		return read_input_card(reader, obs_slice_letter(reader->card, 7));
	return read_table_card(reader, obs_slice_letter(reader->card, 7));
}

/* Done first, so that even a bad deck has a name for LIMIT TO and EXCEPT to go by. */
static void
find_table_name(DeckReader reader)
{
	while (obs_lines_next(&reader.lines, &reader.card))
		if (obs_slice_letter(reader.card, 1) == 'H' && obs_slice_letter(reader.card, 7) == 'R' &&
			entry(&reader, 64, 79).length > 0)
		{
			reader.import->table->name = obs_import_copy(reader.import, entry(&reader, 64, 79));
			return;
		}
}

bool
obs_card_deck_read(ObsImport *import, ObsSlice text, ObsCardDeck *deck)
{
	DeckReader reader = {.import = import, .deck = deck};

	if (!obs_lines_open(&reader.lines, import, NULL, text))
		return false;
	find_table_name(reader);
	while (obs_lines_next(&reader.lines, &reader.card))
		if (!read_card(&reader))
			return false;
	return true;
}
