/*
 * A deck of OSB control cards, read by their columns and checked one card at
 * a time. What the cards mean together is cards.c's concern.
 */
#ifndef OBS_OSB_CARD_DECK_H
#define OBS_OSB_CARD_DECK_H

#include "core/import/name_index.h"

/* An I card's field of the file, an H card's field of the table, or the V cards of one value. */
typedef struct ObsCard
{
	struct ObsCard *next;
	ObsImportPlace place;
	ObsSlice name;
	const char *syntax;
	char semantic_type; /* H only */
	bool in_key;		/* H only: a parameter, or a field of the primary key */
	int length;
	int decimals;  /* -1 if blank */
	ObsSlice tail; /* I: the table field that it feeds. H: the null-equivalent. V: the text. */
	int parts;	   /* V: how many cards so far */
	bool used;	   /* for cards.c */
} ObsCard;

typedef struct ObsCardList
{
	ObsCard *first;
	ObsCard *last;
	int sequence;
} ObsCardList;

typedef struct ObsCardDeck
{
	ObsCardList inputs;
	ObsCardList parameters;
	ObsCardList fields;
	ObsCardList values;
	ObsNameIndex table_fields; /* parameters and fields */
	ObsNameIndex value_names;
} ObsCardDeck;

/* Also gives the current table its name, character set and framing. */
extern bool obs_card_deck_read(ObsImport *import, ObsSlice text, ObsCardDeck *deck);

#endif
