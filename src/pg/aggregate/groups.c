/*
 * groups.c
 *		Numbers the groups of a scan's rows, from 1 in the order in which they are met.
 *
 * Each key becomes one word: its integer, its Datum, or its number in a dictionary. A last word has
 * two bits for each key, which say that it is NULL or came from the dictionary. Those words are
 * looked up in an open hash table. With one key, a small word or a text's code is first looked up
 * in a plain array.
 */
#include "postgres.h"

#include "pg/aggregate/dictionary.h"
#include "pg/aggregate/groups.h"
#include "pg/kernel/memo.h"
#include "pg/value/hash.h"
#include "pg/value/sum.h"

#define FIRST_SLOTS 256
#define SMALL_WORDS 4096

#define KEY_IS_NULL 1
#define KEY_IS_NUMBERED 2

typedef struct Key
{
	int column;
	const ObsField *field;
	bool has_ints;
	ObsDictionary *dictionary; /* NULL until it is needed */
	uint32 *by_code; /* a text's number there, or with one key its group; 0 until it is known */
	uint64 words[OBS_BATCH_RECORDS];
} Key;

struct ObsGroups
{
	MemoryContext context;
	int nkeys;
	Key *keys;

	uint32 count;
	uint64 *words; /* nkeys + 1 for each group; there is room for one group in every two slots */
	uint32 *slots; /* groups, or 0 */
	Size nslots;

	/* By the low bits of a single key's word: the last such word that was met, and its group */
	uint64 *small_words;
	uint32 *small_groups;
};

ObsGroups *
obs_groups_create(const int *columns, int nkeys)
{
	ObsGroups *groups = palloc(sizeof(ObsGroups));

	Assert(nkeys > 0 && nkeys <= OBS_MOST_GROUP_KEYS);
	*groups = (ObsGroups){CurrentMemoryContext,
						  nkeys,
						  palloc0(nkeys * sizeof(Key)),
						  0,
						  palloc(FIRST_SLOTS / 2 * (nkeys + 1) * sizeof(uint64)),
						  palloc0(FIRST_SLOTS * sizeof(uint32)),
						  FIRST_SLOTS};
	for (int k = 0; k < nkeys; k++)
		groups->keys[k].column = columns[k];
	if (nkeys > 1)
		return groups;

	/* No word is yet at the place that its low bits give. */
	groups->small_words = palloc(SMALL_WORDS * sizeof(uint64));
	groups->small_groups = palloc0(SMALL_WORDS * sizeof(uint32));
	for (int i = 0; i < SMALL_WORDS; i++)
		groups->small_words[i] = i + 1;
	return groups;
}

static inline uint64 *
words_of(const ObsGroups *groups, uint32 group)
{
	return groups->words + (Size) group * (groups->nkeys + 1);
}

/* The slot that has these words, or is free for them. */
static inline uint32 *
find_slot(const ObsGroups *groups, const uint64 *words)
{
	uint64 hash = words[groups->nkeys];

	for (int k = 0; k < groups->nkeys; k++)
		hash = obs_mix_next(hash, words[k]);
	for (;; hash++)
	{
		uint32 *slot = &groups->slots[hash & (groups->nslots - 1)];
		const uint64 *other = words_of(groups, *slot);
		uint64 differs = 0;

		for (int k = 0; *slot != 0 && k <= groups->nkeys; k++)
			differs |= other[k] ^ words[k];
		if (differs == 0)
			return slot;
	}
}

static void
grow(ObsGroups *groups)
{
	pfree(groups->slots);
	groups->nslots *= 2;
	groups->slots = MemoryContextAllocExtended(groups->context, groups->nslots * sizeof(uint32),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	groups->words =
		repalloc_huge(groups->words, groups->nslots / 2 * (groups->nkeys + 1) * sizeof(uint64));
	for (uint32 group = 1; group <= groups->count; group++)
		*find_slot(groups, words_of(groups, group)) = group;
}

static inline bool
is_by_value(const Key *key)
{
	return key->has_ints || (key->field->array == NULL && key->field->type.by_value);
}

static pg_noinline uint32
find_or_add(ObsGroups *groups, const ObsColumn *columns, const uint64 *const *all_words, int row)
{
	uint64 words[OBS_MOST_GROUP_KEYS + 1];
	uint64 flags = 0;

	for (int k = 0; k < groups->nkeys; k++)
	{
		uint8 cell = columns[groups->keys[k].column].cells[row];

		words[k] = cell == OBS_CELL_NULL   ? 0
				   : cell == OBS_CELL_WIDE ? groups->keys[k].words[row]
										   : all_words[k][row];
		flags |= (uint64) (cell == OBS_CELL_NULL   ? KEY_IS_NULL
						   : cell == OBS_CELL_WIDE ? KEY_IS_NUMBERED
												   : 0)
				 << 2 * k;
	}
	words[groups->nkeys] = flags;

	uint32 *slot = find_slot(groups, words);

	if (*slot != 0)
		return *slot;
	*slot = ++groups->count;
	memcpy(words_of(groups, groups->count), words, (groups->nkeys + 1) * sizeof(uint64));
	if (groups->count + 1 == groups->nslots / 2)
		grow(groups);
	return groups->count;
}

static void
prepare_key(ObsGroups *groups, Key *key, const ObsColumn *column)
{
	key->field = column->field;
	key->has_ints = column->ints != NULL;
	if (column->codes && key->by_code == NULL)
		key->by_code = MemoryContextAllocZero(groups->context, OBS_MEMO_CODES * sizeof(uint32));
}

static ObsDictionary *
dictionary_of(const ObsGroups *groups, Key *key)
{
	MemoryContext caller = MemoryContextSwitchTo(groups->context);

	if (key->dictionary == NULL)
		key->dictionary =
			obs_dictionary_create(key->field->array ? key->field->array : &key->field->type);
	MemoryContextSwitchTo(caller);
	return key->dictionary;
}

static void
number_by_codes(ObsGroups *groups, Key *key, const ObsColumn *column, const uint8 *wanted,
				int count)
{
	for (int i = 0; i < count; i++)
	{
		uint16 code = column->codes[i];

		key->words[i] = key->by_code[code];
		if (likely(key->words[i] != 0) || column->cells[i] != OBS_CELL_VALUE || !wanted[i])
			continue;
		key->words[i] = obs_dictionary_number_one(dictionary_of(groups, key), column->datums[i]);
		if (code != 0)
			key->by_code[code] = (uint32) key->words[i];
	}
}

/* Returns the words of the rows that have a value, which for most keys the column has already. */
static const uint64 *
make_words(ObsGroups *groups, Key *key, const ObsColumn *column, const uint8 *wanted, int count)
{
	bool by_value = is_by_value(key);

	if (column->codes)
		number_by_codes(groups, key, column, wanted, count);
	else if (!by_value || (obs_cells_met(column->cells, count) & OBS_CELL_WIDE))
		obs_dictionary_number(dictionary_of(groups, key), column,
							  by_value ? OBS_CELL_WIDE : OBS_CELL_VALUE, wanted, count, key->words);
	return column->ints ? (const uint64 *) column->ints
		   : by_value	? (const uint64 *) column->datums
						: key->words;
}

static pg_noinline uint32
find_by_text(ObsGroups *groups, const ObsColumn *columns, int row)
{
	Key *key = groups->keys;
	const ObsColumn *column = &columns[key->column];
	bool has_value = column->cells[row] == OBS_CELL_VALUE;

	if (has_value)
		key->words[row] =
			obs_dictionary_number_one(dictionary_of(groups, key), column->datums[row]);

	uint32 group = find_or_add(groups, columns, &(const uint64 *){key->words}, row);

	if (has_value && column->codes[row] != 0)
		key->by_code[column->codes[row]] = group;
	return group;
}

static void
find_by_one_code(ObsGroups *groups, const ObsColumn *columns, const uint8 *wanted, int count,
				 uint32 *numbers)
{
	const uint8 *cells = columns[groups->keys[0].column].cells;
	const uint16 *codes = columns[groups->keys[0].column].codes;
	const uint32 *by_code = groups->keys[0].by_code;

	for (int i = 0; i < count; i++)
		if (likely(by_code[codes[i]] != 0 && cells[i] == OBS_CELL_VALUE))
			numbers[i] = by_code[codes[i]] & -(uint32) wanted[i];
		else
			numbers[i] = wanted[i] ? find_by_text(groups, columns, i) : 0;
}

static void
find_by_one_key(ObsGroups *groups, const ObsColumn *columns, const uint64 *words,
				const uint8 *wanted, int count, uint32 *numbers)
{
	const uint8 *cells = columns[groups->keys[0].column].cells;
	uint64 *small_words = groups->small_words;
	uint32 *small_groups = groups->small_groups;

	for (int i = 0; i < count; i++)
	{
		uint64 place = words[i] % SMALL_WORDS;

		if (likely(small_words[place] == words[i] && cells[i] == OBS_CELL_VALUE))
			numbers[i] = small_groups[place] & -(uint32) wanted[i];
		else if ((numbers[i] = wanted[i] ? find_or_add(groups, columns, &(const uint64 *){words}, i)
										 : 0) != 0 &&
				 cells[i] == OBS_CELL_VALUE)
		{
			small_words[place] = words[i];
			small_groups[place] = numbers[i];
		}
	}
}

uint32
obs_groups_find(ObsGroups *groups, const ObsColumn *columns, const uint8 *wanted, int count,
				uint32 *numbers)
{
	const uint64 *words[OBS_MOST_GROUP_KEYS] = {0};

	for (int k = 0; k < groups->nkeys; k++)
		prepare_key(groups, &groups->keys[k], &columns[groups->keys[k].column]);
	if (groups->nkeys == 1 && columns[groups->keys[0].column].codes)
	{
		find_by_one_code(groups, columns, wanted, count, numbers);
		return groups->count;
	}

	for (int k = 0; k < groups->nkeys; k++)
		words[k] =
			make_words(groups, &groups->keys[k], &columns[groups->keys[k].column], wanted, count);
	if (groups->nkeys == 1)
		find_by_one_key(groups, columns, words[0], wanted, count, numbers);
	else
		for (int i = 0; i < count; i++)
			numbers[i] = wanted[i] ? find_or_add(groups, columns, words, i) : 0;
	return groups->count;
}

Datum
obs_groups_key(const ObsGroups *groups, uint32 group, int k, bool *isnull)
{
	const Key *key = &groups->keys[k];
	uint64 word = words_of(groups, group)[k];
	uint64 flags = words_of(groups, group)[groups->nkeys] >> 2 * k;

	Assert(group > 0 && group <= groups->count);
	if ((*isnull = flags & KEY_IS_NULL))
		return (Datum) 0;
	if ((flags & KEY_IS_NUMBERED) || !is_by_value(key))
		return obs_dictionary_value(key->dictionary, word);
	if (key->field->type.class == OBS_TYPE_NUMERIC)
		return obs_numeric_from_int128((int64) word, key->field->decimals,
									   obs_field_display_scale(key->field));
	return (Datum) word;
}
