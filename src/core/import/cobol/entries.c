/*
 * Reads a copybook sentence by sentence, and builds its entries into a tree: an
 * item's parent is the nearest item before it with a lower level number. Records
 * share their bytes, as those of one file do, so each 01 level after the first is
 * treated as a redefinition of it. Sentences that describe no bytes are skipped.
 */
#include <assert.h>

#include "core/import/cobol/item.h"

#define DEEPEST_LEVEL 49
#define MAX_ITEMS 100000

typedef struct Builder
{
	ObsCopybook *book;
	ObsCobolStream stream;
	ObsCobolItem *last;	 /* the item attached last, or the root */
	bool outside_record; /* a level 66, 77 or 78 has come since then */
	int item_count;
} Builder;

/* The sibling that a REDEFINES names must be the last original, or a redefinition of it. */
static bool
find_original(ObsCopybook *book, ObsCobolItem *item, const ObsCobolItem *previous)
{
	item->original = item;
	if (item->level == 1 && previous != NULL)
		item->original = previous->original;
	if (item->level == 1 || item->redefines.length == 0)
		return true;

	const ObsCobolItem *named = obs_name_index_find(&book->names, item->redefines);

	if (previous != NULL)
	{
		const char *name = previous->original->name;

		item->original = previous->original;
		if (obs_slice_is(item->redefines, name != NULL ? name : "FILLER") ||
			(named != NULL && named->original == item->original))
			return true;
	}
	return OBS_ITEM_FAIL(book, item,
						 "%.*s redefines %.*s, which is not the item before it at its level.",
						 OBS_QUOTED(item->redefines));
}

static bool
attach(Builder *builder, const ObsCobolItem *entry)
{
	ObsCopybook *book = builder->book;
	ObsCobolItem *item = OBS_IMPORT_NEW(book->import, ObsCobolItem);
	ObsCobolItem *parent = builder->last;

	assert(entry->level >= 1 && entry->level <= DEEPEST_LEVEL);
	*item = *entry;
	while (parent->level >= item->level)
		parent = parent->parent;
	if (parent->picture.kind != OBS_PICTURE_NONE)
		return OBS_ITEM_FAIL(book, item,
							 "%.*s has a higher level number than %.*s, which has a picture and so "
							 "is no group.",
							 OBS_ITEM_NAME(parent));
	if (++builder->item_count > MAX_ITEMS)
		return OBS_IMPORT_FAIL(book->import, item->place,
							   "There are more than %d data items. Import the copybook in parts.",
							   MAX_ITEMS);
	if (!find_original(book, item, parent->last_child))
		return false;
	item->parent = parent;
	*(parent->last_child != NULL ? &parent->last_child->next : &parent->children) = item;
	builder->last = parent->last_child = item;
	if (item->name != NULL)
	{
		item->namesake = obs_name_index_find(&book->names, obs_slice(item->name));
		obs_name_index_put(book->import, &book->names, obs_slice(item->name), item);
	}
	return true;
}

static bool
read_item(Builder *builder, ObsCobolItem *item)
{
	ObsCopybook *book = builder->book;
	bool is_alias = item->level == 66 || item->level == 78 || item->level == 88;

	if (!is_alias && item->level != 77 && (item->level < 1 || item->level > DEEPEST_LEVEL))
		return OBS_IMPORT_FAIL(book->import, item->place,
							   "There is no level %d. Number a record's items from 01 to %d.",
							   item->level, DEEPEST_LEVEL);
	if (!(is_alias ? obs_cobol_read_alias(&builder->stream, item)
				   : obs_cobol_read_entry(&builder->stream, &book->dialect, item)))
		return false;
	if (item->level == 88 && !builder->outside_record)
	{
		item->conditions->next = builder->last->conditions;
		builder->last->conditions = item->conditions;
	}
	else if (item->level != 88)
		builder->outside_record = item->level > DEEPEST_LEVEL;
	if (item->level == 66)
		OBS_ITEM_WARN(book, item, "%.*s only renames other items, and gets no column of its own.");
	if (item->level == 77)
		OBS_ITEM_WARN(book, item, "%.*s is at level 77, outside any record, and gets no column.");
	if (item->level > DEEPEST_LEVEL)
		return true;

	/* Without a level 01, the program that copies the text supplies one. */
	if (item->level > 1 && builder->last == &book->root &&
		!attach(builder, &(ObsCobolItem){.place = item->place, .level = 1}))
		return false;
	return attach(builder, item);
}

/* DCLGEN puts the table's SQL declaration above the record. The stream deals with INCLUDE. */
static bool
skip_declaration(ObsCobolStream *stream)
{
	if (!obs_cobol_accept(stream, "SQL") || !obs_cobol_accept(stream, "DECLARE BEGIN END WHENEVER"))
		return obs_cobol_expected(stream, "an SQL declaration or INCLUDE");
	while (stream->token.kind != OBS_TOKEN_END && !obs_cobol_token_in(&stream->token, "END-EXEC"))
		obs_cobol_advance(stream);
	return obs_cobol_accept(stream, "END-EXEC") || obs_cobol_expected(stream, "END-EXEC");
}

static bool
skip_file_description(ObsCobolStream *stream)
{
	obs_import_warn(stream->import, stream->token.place,
					"The FD entry is not read. Say how the file is framed with record_format.");
	while (stream->token.kind != OBS_TOKEN_PERIOD)
	{
		if (stream->token.kind == OBS_TOKEN_END ||
			obs_cobol_token_in(&stream->token, "PIC PICTURE"))
			return obs_cobol_expected(stream, "the period that ends the FD entry");
		obs_cobol_advance(stream);
	}
	return true;
}

static bool
read_sentence(Builder *builder)
{
	ObsCobolStream *stream = &builder->stream;
	ObsCobolItem item = {.place = stream->token.place};

	if (stream->token.kind == OBS_TOKEN_PERIOD)
	{
		obs_cobol_advance(stream);
		return true;
	}
	if (obs_cobol_accept(stream, "EXEC"))
		return skip_declaration(stream);
	if (obs_cobol_at_program_text(stream))
		return obs_cobol_read_program_text(builder->book, stream);
	if (obs_cobol_token_in(&stream->token, "FD SD"))
		return skip_file_description(stream);
	if (stream->token.kind != OBS_TOKEN_WORD || stream->token.text.length > 2 ||
		!obs_slice_number(stream->token.text, &item.level))
		return obs_cobol_expected(stream, "a level number, or \"*\" for a comment,");
	obs_cobol_advance(stream);
	return read_item(builder, &item);
}

/* In a whole program, no entry follows this. */
static bool
at_procedure(const ObsCobolStream *stream)
{
	return obs_cobol_token_in(&stream->token, "PROCEDURE") && obs_cobol_next_in(stream, "DIVISION");
}

bool
obs_copybook_read(ObsCopybook *book, ObsSlice text)
{
	Builder builder = {.book = book, .last = &book->root};

	obs_cobol_stream_open(&builder.stream, book->import, text);
	while (builder.stream.token.kind != OBS_TOKEN_END && !at_procedure(&builder.stream))
		if (!read_sentence(&builder))
			return false;
	if (book->root.children == NULL)
		return OBS_IMPORT_FAIL(book->import, OBS_IMPORT_NOWHERE, "The copybook has no record.");
	return book->import->table->problem == NULL;
}
