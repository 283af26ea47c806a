/*
 * memo.c
 *		Remembers what a short text field's bytes decode to, for a column with few different values.
 *
 * It is an open hash table of codes. The table is kept sparse, so that nearly every value is in the
 * first slot that it could be in.
 */
#include "postgres.h"

#include "core/frame/framer.h"
#include "pg/kernel/memo.h"

#define MOST_WORDS 4
#define SLOTS_LOG 15

StaticAssertDecl(MOST_WORDS * sizeof(uint64) <= OBS_RECORD_MARGIN, "whole words can be loaded");
StaticAssertDecl(OBS_MEMO_CODES < 1 << SLOTS_LOG, "some slot is always free");

struct ObsMemo
{
	const ObsTextLoader *loader;
	int nwords;				  /* of a key: 2 or MOST_WORDS */
	uint64 masks[MOST_WORDS]; /* the field's part of each */
	uint16 last_code;
	char *memory;
	char *unused; /* of that memory */
	uint16 slots[1 << SLOTS_LOG];

	/* By code. Only the first of each is set at the start, for the code of a free slot. */
	uint64 keys[OBS_MEMO_CODES * MOST_WORDS];
	Datum datums[OBS_MEMO_CODES];
	uint8 cells[OBS_MEMO_CODES];
};

ObsMemo *
obs_memo_create(const ObsTextLoader *loader)
{
	Size length = loader->field->length;

	if (length > MOST_WORDS * sizeof(uint64))
		return NULL;

	ObsMemo *memo = palloc(sizeof(ObsMemo));

	memset(memo, 0, offsetof(ObsMemo, keys) + MOST_WORDS * sizeof(uint64));
	memo->loader = loader;
	memo->nwords = length <= 2 * sizeof(uint64) ? 2 : MOST_WORDS;
	memset(memo->masks, 0xFF, length);
	memo->memory = memo->unused = palloc(OBS_MEMO_MEMORY);
	return memo;
}

/* Loads the field's bytes as a key, and returns its first slot. */
static pg_attribute_always_inline uint64
load_key(const uint8 *bytes, const uint64 *masks, int nwords, uint64 *key)
{
	static const uint64 factors[MOST_WORDS] = {
		UINT64CONST(0x9E3779B97F4A7C15), UINT64CONST(0xBF58476D1CE4E5B9),
		UINT64CONST(0x94D049BB133111EB), UINT64CONST(0xD6E8FEB86659FD93)};
	uint64 hash = 0;

#pragma GCC unroll 4
	for (int w = 0; w < nwords; w++)
	{
		memcpy(&key[w], bytes + w * sizeof(uint64), sizeof(uint64));
		key[w] &= masks[w];
		hash += key[w] * factors[w];
	}
	return hash >> (64 - SLOTS_LOG);
}

static pg_attribute_always_inline bool
has_key(const ObsMemo *memo, Size code, int nwords, const uint64 *key)
{
	uint64 differs = 0;

#pragma GCC unroll 4
	for (int w = 0; w < nwords; w++)
		differs |= memo->keys[code * nwords + w] ^ key[w];
	return differs == 0;
}

/* Returns 0 if there is no room for a new value. */
static pg_noinline uint16
find_or_add(ObsMemo *memo, const uint8 *record)
{
	const ObsTextLoader *loader = memo->loader;
	uint64 key[MOST_WORDS];
	uint64 place = load_key(record + loader->field->offset, memo->masks, MOST_WORDS, key);

	for (; memo->slots[place] != 0; place = (place + 1) % lengthof(memo->slots))
		if (has_key(memo, memo->slots[place], memo->nwords, key))
			return memo->slots[place];
	if (memo->last_code + 1 == OBS_MEMO_CODES ||
		memo->memory + OBS_MEMO_MEMORY - memo->unused < loader->size)
		return 0;

	uint16 code = memo->slots[place] = ++memo->last_code;

	memcpy(&memo->keys[(Size) code * memo->nwords], key, memo->nwords * sizeof(uint64));
	memo->unused = obs_text_loader_run(loader, &record, 1, memo->unused, &memo->datums[code],
									   &memo->cells[code]);
	return code;
}

/* Short loops, each of one step, let the processor work on many rows at once. */
static pg_attribute_always_inline bool
find_codes(ObsMemo *memo, int nwords, const uint8 *const *records, int count, uint16 *codes)
{
	const int offset = memo->loader->field->offset;
	uint64 masks[MOST_WORDS];
	uint64 keys[OBS_BATCH_RECORDS * MOST_WORDS];

	memcpy(masks, memo->masks, sizeof(masks));
	for (int64 i = 0; i < count; i++)
		codes[i] = memo->slots[load_key(records[i] + offset, masks, nwords, &keys[i * nwords])];
	for (int64 i = 0; i < count; i++)
		if (unlikely(codes[i] == 0 || !has_key(memo, codes[i], nwords, &keys[i * nwords])))
		{
			codes[i] = find_or_add(memo, records[i]);
			if (codes[i] == 0)
				return false;
		}
	return true;
}

bool
obs_memo_run(ObsMemo *memo, const uint8 *const *records, int count, Datum *datums, uint8 *cells,
			 uint16 *codes)
{
	Assert(count <= OBS_BATCH_RECORDS);
	if (!(memo->nwords == 2 ? find_codes(memo, 2, records, count, codes)
							: find_codes(memo, MOST_WORDS, records, count, codes)))
		return false;
	for (int64 i = 0; i < count; i++)
	{
		uint16 code = codes[i];

		datums[i] = memo->datums[code];
		cells[i] = memo->cells[code];
	}
	return true;
}

const char *
obs_memo_memory(const ObsMemo *memo)
{
	return memo->memory;
}
