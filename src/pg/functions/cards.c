/*
 * cards.c
 *		obs_cards: the deck with which OSB's batch load reads the file that a table writes.
 *
 * docs/osb-format.md has the columns of the cards, and says which of them are inferred.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "core/import/parser.h"
#include "pg/functions/card_field.h"
#include "pg/layout/build.h"
#include "pg/record/encoder.h"
#include "pg/storage/file.h"

PG_FUNCTION_INFO_V1(obs_cards);

#define MOST_KEY_FIELDS 16
#define MOST_KEY_BYTES 127
#define MOST_ROW_BYTES 3915
#define MOST_CARDS 999
#define LONGEST_FILLER 9999
#define DEFAULT_RECORDS 100000
#define DEFAULT_FIELDS 50

typedef struct Deck
{
	const ObsLayout *layout;
	List *fields; /* ObsCardFields: the parameters, the primary key, and then the rest */
	int nkeys;	  /* the parameters included */
	StringInfoData cards;
	int sequence;
} Deck;

static void __attribute__((noreturn))
refuse_table(const ObsLayout *layout, const char *detail, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("OSB's cards cannot describe foreign table \"%s\"", layout->name),
					errdetail("%s", detail), hint ? errhint("%s", hint) : 0));
}

static void
add_field(Deck *deck, const ObsField *field)
{
	ListCell *cell;

	foreach(cell, deck->fields)
		if (((ObsCardField *) lfirst(cell))->field == field)
			return;

	ObsCardField *card = obs_card_field(deck->layout, field);

	foreach(cell, deck->fields)
		if (strcmp(((ObsCardField *) lfirst(cell))->name, card->name) == 0)
			obs_card_refuse(field, "Another column has the same name in upper case.");
	deck->fields = lappend(deck->fields, card);
}

static void
check_sizes(const Deck *deck)
{
	int parameters = deck->layout->options.parameters;
	int bytes = 0;

	for (int i = 0; i < list_length(deck->fields); i++)
	{
		const ObsCardField *card = list_nth(deck->fields, i);

		bytes += i < parameters ? 0 : card->length;
		if (i < deck->nkeys && strchr("FRU", card->syntax[0]))
			obs_card_refuse(card->field, "A key cannot have a field of syntax F, RD or UN.");
		if (i < deck->nkeys && (i - parameters >= MOST_KEY_FIELDS || bytes > MOST_KEY_BYTES))
			obs_card_refuse(card->field, "A primary key has up to 16 fields and 127 bytes.");
		if (bytes > MOST_ROW_BYTES)
			obs_card_refuse(card->field, "A row has up to 3,915 bytes.");
	}
}

/* A column with a source is not written, so it has no card. */
static void
describe_fields(Deck *deck)
{
	const ObsLayout *layout = deck->layout;
	ListCell *cell;

	foreach(cell, obs_layout_key_names(layout))
	{
		const ObsField *field = obs_layout_find(layout, lfirst(cell));

		if (!obs_field_is_stored(field) && field->origin != OBS_FROM_CONSTANT)
			obs_card_refuse(field, "It is in the key, but the file does not hold it.");
		add_field(deck, field);
	}
	deck->nkeys = list_length(deck->fields);
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (obs_field_is_stored(field) || field->origin == OBS_FROM_CONSTANT)
			add_field(deck, field);
	if (deck->nkeys <= layout->options.parameters)
		refuse_table(layout, "An OSB table needs a primary key, after any parameters.",
					 "Set the table's option key.");
	check_sizes(deck);
}

/* "rest" is the card from column 9 on. */
static void
put_card(Deck *deck, char type, char kind, const char *rest)
{
	if (++deck->sequence > MOST_CARDS)
		refuse_table(deck->layout, "It would take more than 999 cards of one type.", NULL);
	appendStringInfo(&deck->cards, "%c %03d %c %-72s\n", type, deck->sequence, kind, rest);
}

static void
put_field(Deck *deck, char type, char kind, const ObsCardField *card, char key, const char *tail)
{
	const char *syntax =
		strlen(card->syntax) == 2
			? card->syntax
			: psprintf(" %c %s", type == 'H' ? card->semantic_type : ' ', card->syntax);
	const char *decimals = card->syntax[0] == 'P' ? psprintf("%d", card->decimals) : "";

	put_card(deck, type, kind,
			 psprintf("%-36s%-4s%4d %2s %c      %s", card->name, syntax, card->length, decimals,
					  key, tail));
}

static void
put_fillers(Deck *deck, int length)
{
	for (; length > 0; length -= LONGEST_FILLER)
		put_field(deck, 'I', 'F',
				  &(ObsCardField){NULL, "FILLER", "C", ' ', Min(length, LONGEST_FILLER)}, ' ', "");
}

static int
compare_offsets(const ListCell *a, const ListCell *b)
{
	return ((ObsCardField *) lfirst(a))->field->offset -
		   ((ObsCardField *) lfirst(b))->field->offset;
}

static void
put_input_cards(Deck *deck, const char *name, const ObsFraming *written)
{
	List *fields = list_copy(deck->fields);
	int offset = 0;
	ListCell *cell;

	put_card(deck, 'I', 'R', psprintf("%-37s%c", name, written->format == OBS_FIXED ? 'F' : 'V'));
	list_sort(fields, compare_offsets);
	foreach(cell, fields)
	{
		const ObsCardField *card = lfirst(cell);

		if (card->constant)
			continue;
		if (card->field->offset < offset)
			obs_card_refuse(card->field, "It overlaps another column.");
		put_fillers(deck, card->field->offset - offset);
		put_field(deck, 'I', 'F', card, ' ', card->name);
		offset = card->field->end;
	}
	put_fillers(deck, written->record_length - offset);
}

static void
put_table_cards(Deck *deck, const char *name)
{
	const ObsOptions *options = &deck->layout->options;
	const char *character_set = obs_cards_character_set(options->ccsid);

	if (character_set == NULL)
		ereport(WARNING, (errmsg("no character set of OSB's is known for CCSID %d", options->ccsid),
						  errhint("Put its name in columns 9-12 of the first H card.")));
	deck->sequence = 0;
	put_card(deck, 'H', 'R', psprintf("%-55.4s%s", character_set ? character_set : "", name));
	for (int i = 0; i < list_length(deck->fields); i++)
	{
		const ObsCardField *card = list_nth(deck->fields, i);
		bool is_parameter = i < options->parameters;

		put_field(deck, 'H', is_parameter ? 'P' : 'F', card,
				  !is_parameter && i < deck->nkeys ? 'P' : ' ', card->null_equivalent);
	}
}

static void
put_value_cards(Deck *deck, const ObsCardField *card)
{
	const char *rest = card->constant;

	for (int part = 0; *rest; part++)
	{
		int length = pg_mbcharcliplen(rest, (int) strlen(rest), OBS_CARD_VALUE_WIDTH);

		appendStringInfo(&deck->cards, "V %-16s %d %.*s%*s\n", card->name, part, length, rest,
						 59 - pg_mbstrlen_with_len(rest, length), "");
		rest += length;
	}
}

/* The card only sizes the loader's work, so it has room for the file to double. */
static void
put_size_card(Deck *deck)
{
	const ObsLayout *layout = deck->layout;
	List *files = layout->options.filename ? obs_file_expand(layout->options.filename, true) : NIL;
	int64 records = DEFAULT_RECORDS;
	ListCell *cell;

	foreach(cell, files)
		records = Max(records, 2 * (obs_file_size(lfirst(cell)) / layout->end));
	appendStringInfo(&deck->cards, "S%13s%15lld %3d%47s\n", "", (long long) records,
					 Max(list_length(deck->fields), DEFAULT_FIELDS), "");
}

Datum
obs_cards(PG_FUNCTION_ARGS)
{
	const ObsLayout *layout = obs_layout_open(PG_GETARG_OID(0), NIL);
	const char *name = obs_card_name(layout->name);
	Deck deck = {layout};
	ObsOutputFormat output;
	ListCell *cell;

	if (obs_layout_is_journal(layout) || (layout->framing.format != OBS_FIXED &&
										  !obs_format_has_descriptors(layout->framing.format)))
		refuse_table(layout, "OSB loads fixed records, or variable ones with descriptors.", NULL);
	describe_fields(&deck);
	if (name == NULL)
		refuse_table(layout, OBS_CARD_NAME_RULE, "Rename the table.");
	obs_layout_output_format(layout, NULL, &output);

	initStringInfo(&deck.cards);
	put_size_card(&deck);
	put_input_cards(&deck, name, &output.framing);
	put_table_cards(&deck, name);
	foreach(cell, deck.fields)
		if (((ObsCardField *) lfirst(cell))->constant)
			put_value_cards(&deck, lfirst(cell));
	PG_RETURN_TEXT_P(cstring_to_text(deck.cards.data));
}
