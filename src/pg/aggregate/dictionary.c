/*
 * dictionary.c
 *		Numbers the different values of a column that is passed by reference, by their bytes.
 *
 * It is an open hash table. A slot has a value's length and first 16 bytes, which for most keys is
 * all.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/datum.h"

#include "pg/aggregate/dictionary.h"
#include "pg/compat/compat.h"

#define HEAD_BYTES 16
#define FIRST_SLOTS_LOG 10

typedef struct Slot
{
	uint64 head[2];
	uint32 length;
	uint32 number; /* 0 if the slot is free */
} Slot;

struct ObsDictionary
{
	MemoryContext context;
	int16 type_length;
	int slots_log;
	Slot *slots;
	uint32 count;
	Datum *values; /* by number; there is room for one in every four slots */
};

/* From its nth byte on, this masks all but the first HEAD_BYTES - n bytes. */
static const uint8 masks[2 * HEAD_BYTES] = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF,
											0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};

ObsDictionary *
obs_dictionary_create(const ObsType *type)
{
	ObsDictionary *dictionary = palloc(sizeof(ObsDictionary));

	Assert(!type->by_value);
	*dictionary = (ObsDictionary){CurrentMemoryContext,
								  type->length,
								  FIRST_SLOTS_LOG,
								  palloc0(sizeof(Slot) << FIRST_SLOTS_LOG),
								  0,
								  palloc(sizeof(Datum) << (FIRST_SLOTS_LOG - 2))};
	return dictionary;
}

static const char *
bytes_of(const ObsDictionary *dictionary, Datum value, uint32 *length)
{
	bool is_varlena = dictionary->type_length == -1;

	*length = is_varlena ? VARSIZE_ANY_EXHDR(DatumGetPointer(value))
						 : datumGetSize(value, false, dictionary->type_length);
	return is_varlena ? VARDATA_ANY(DatumGetPointer(value)) : DatumGetPointer(value);
}

static inline uint64
hash_of_head(const Slot *key)
{
	return key->head[0] * UINT64CONST(0x9E3779B97F4A7C15) ^ key->head[1];
}

static inline uint64
place_of(uint64 hash, int slots_log)
{
	return (hash ^ hash >> 32) * UINT64CONST(0xBF58476D1CE4E5B9) >> (64 - slots_log);
}

static uint64
first_place(const Slot *key, const char *bytes, int slots_log)
{
	uint64 hash = hash_of_head(key);

	if (key->length > HEAD_BYTES)
		hash += hash_bytes((const uint8 *) bytes + HEAD_BYTES, (int) key->length - HEAD_BYTES);
	return place_of(hash, slots_log);
}

static void
grow(ObsDictionary *dictionary)
{
	Slot *old = dictionary->slots;
	int log = ++dictionary->slots_log;

	dictionary->slots = MemoryContextAllocExtended(dictionary->context, sizeof(Slot) << log,
												   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	dictionary->values = repalloc_huge(dictionary->values, sizeof(Datum) << (log - 2));
	for (Slot *slot = old; slot < old + ((Size) 1 << (log - 1)); slot++)
	{
		if (slot->number == 0)
			continue;

		uint64 place = first_place(
			slot, bytes_of(dictionary, dictionary->values[slot->number], &slot->length), log);

		while (dictionary->slots[place].number != 0)
			place = (place + 1) & (((uint64) 1 << log) - 1);
		dictionary->slots[place] = *slot;
	}
	pfree(old);
}

pg_noinline uint32
obs_dictionary_number_one(ObsDictionary *dictionary, Datum value)
{
	Slot key = {0};
	const char *bytes = bytes_of(dictionary, value, &key.length);
	uint32 length;

	memcpy(key.head, bytes, Min(key.length, HEAD_BYTES));
	if (dictionary->count + 1 == (uint32) 1 << (dictionary->slots_log - 2))
		grow(dictionary);
	for (uint64 place = first_place(&key, bytes, dictionary->slots_log);; place++)
	{
		Slot *slot = &dictionary->slots[place & (((uint64) 1 << dictionary->slots_log) - 1)];

		if (slot->number == 0)
		{
			MemoryContext caller = MemoryContextSwitchTo(dictionary->context);

			key.number = ++dictionary->count;
			*slot = key;
			dictionary->values[key.number] = datumCopy(value, false, dictionary->type_length);
			MemoryContextSwitchTo(caller);
			return key.number;
		}
		if (slot->length == key.length && slot->head[0] == key.head[0] &&
			slot->head[1] == key.head[1] &&
			(key.length <= HEAD_BYTES ||
			 memcmp(bytes_of(dictionary, dictionary->values[slot->number], &length), bytes,
					key.length) == 0))
			return slot->number;
	}
}

static inline uint32
number_if_same(const Slot *slot, const Slot *key)
{
	uint64 differs = (slot->head[0] ^ key->head[0]) | (slot->head[1] ^ key->head[1]) |
					 (slot->length ^ key->length);

	return slot->number & -(uint32) (differs == 0);
}

/* Makes the key of a short text. Any other value gets a length that no slot has. */
static inline void
make_short_key(const ObsColumn *column, int row, uint8 cell, Slot *key)
{
	const char *text = DatumGetPointer(column->datums[row]);
	uint64 mask[2];

	if (unlikely(column->cells[row] != cell || !obs_column_has_slack(column, row) ||
				 VARSIZE(text) > VARHDRSZ + HEAD_BYTES))
	{
		*key = (Slot){.length = PG_UINT32_MAX};
		return;
	}
	key->length = VARSIZE(text) - VARHDRSZ;
	memcpy(key->head, VARDATA(text), HEAD_BYTES);
	memcpy(mask, masks + HEAD_BYTES - key->length, HEAD_BYTES);
	key->head[0] &= mask[0];
	key->head[1] &= mask[1];
}

/* Short loops, each of one step, let the processor work on many rows at once. */
void
obs_dictionary_number(ObsDictionary *dictionary, const ObsColumn *from, uint8 cell,
					  const uint8 *wanted, int count, uint64 *numbers)
{
	const ObsColumn column = *from;
	const Slot *slots = dictionary->slots;
	const int log = dictionary->slots_log;
	Slot keys[OBS_BATCH_RECORDS];
	uint32 places[OBS_BATCH_RECORDS];

	Assert(count <= OBS_BATCH_RECORDS);
	for (int i = 0; i < count; i++)
		make_short_key(&column, i, cell, &keys[i]);
	for (int i = 0; i < count; i++)
		places[i] = (uint32) place_of(hash_of_head(&keys[i]), log);

	/* Nearly every value is in one of the first two slots that it could be in. */
	for (int i = 0; i < count; i++)
		numbers[i] = number_if_same(&slots[places[i]], &keys[i]) |
					 number_if_same(&slots[(places[i] + 1) & (((uint64) 1 << log) - 1)], &keys[i]);
	for (int i = 0; i < count; i++)
		if (unlikely(numbers[i] == 0) && column.cells[i] == cell && wanted[i])
			numbers[i] = obs_dictionary_number_one(dictionary, column.datums[i]);
}

Datum
obs_dictionary_value(const ObsDictionary *dictionary, uint64 number)
{
	Assert(number > 0 && number <= dictionary->count);
	return dictionary->values[number];
}
