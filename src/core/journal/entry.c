/*
 * entry.c
 *		Checks a record's header, and finds what the entry carries.
 *
 * Nothing in an outfile states its TYPE or record length, so wrong options show only as a header
 * that is not valid. The check covers the leading numbers, the code and type, the time and two
 * flags. Then the lengths of the data and of the null indicators are worked out.
 *
 * Every record of every scan passes through here, so digits are tested sixteen bytes at a time, and
 * the code is inlined once for each TYPE. Only characters that every EBCDIC code page has in the
 * same place are looked at.
 */
#include <string.h>

#include "core/journal/entry.h"

#define BLANK 0x40
#define ZERO 0xF0
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define TYPE(first, second) ((first) << 8 | (second))

/* The header's length, and the offsets of the few fields needed here; header.c has them all. */
typedef struct Places
{
	int length;
	int code; /* JOENTT and then the date follow it */
	int flag;
	int incomplete;
	int minimized;
} Places;

static const Places places[OBS_JOURNAL_TYPES] = {
	{125, 15, 106, 117, 118}, {155, 15, 106, 135, 136}, {169, 15, 120, 149, 150},
	{169, 15, 120, 161, 163}, {555, 25, 165, 216, 218},
};

#define NONE_16 "????????????????"
#define NONE_64 NONE_16 NONE_16 NONE_16 NONE_16

/* EBCDIC capital letters and digits in ASCII, and '?' for every other byte */
static const char to_ascii[] = NONE_64 NONE_64 NONE_64 "?ABCDEFGHI??????"
													   "?JKLMNOPQR??????"
													   "??STUVWXYZ??????"
													   "0123456789??????";

_Static_assert(sizeof to_ascii == 256 + 1, "to_ascii is indexed by any byte");

static inline uint64_t
load_word(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof word);
	return word;
}

/* GCC's vector types: SIMD instructions where the machine has them, and plain code elsewhere. */
typedef uint8_t Sixteen __attribute__((vector_size(16)));
typedef uint64_t TwoWords __attribute__((vector_size(16)));

/*
 * Tests sixteen bytes against a pattern, in which ZERO stands for any digit, 0 for any byte, and
 * the rest for themselves. Each byte may exceed the pattern's by a range: 9, 255 or 0 respectively.
 */
static inline bool
matches(const uint8_t *bytes, Sixteen pattern)
{
	Sixteen range = ((Sixteen) (pattern == ZERO) & 9) | (Sixteen) (pattern == 0);
	Sixteen loaded;

	memcpy(&loaded, bytes, sizeof loaded);

	TwoWords wrong = (TwoWords) ((Sixteen) (loaded - pattern) > range);

	return (wrong[0] | wrong[1]) == 0;
}

#define D2 ZERO, ZERO
#define D4 D2, D2
#define DASH 0x60
#define DOT 0x4B

static inline bool
is_timestamp(const uint8_t *bytes)
{
	return matches(bytes, (Sixteen){D4, DASH, D2, DASH, D2, DASH, D2, DOT, D2}) &&
		   matches(bytes + 10, (Sixteen){DASH, D2, DOT, D2, DOT, D2, DOT, D4, D2});
}

/* A zoned number that is not negative, or the -1 of one that has overflowed. */
static bool
is_count(const uint8_t *bytes, int length)
{
	unsigned seen = 0;

	for (int i = 0; i < length - 1; i++)
	{
		if (bytes[i] < ZERO || bytes[i] > ZERO + 9)
			return false;
		seen |= bytes[i];
	}

	uint8_t last = bytes[length - 1];

	if (last == 0xD1)
		return seen == ZERO;
	return (last >> 4 == 0xF || last >> 4 == 0xC) && (last & 0x0F) <= 9;
}

static inline bool
is_time(const uint8_t *bytes)
{
	return matches(bytes, (Sixteen){D4, D2}) || is_count(bytes, 6);
}

/* True if JOENTL and JOSEQN are numbers. The common case, all unsigned digits, is tried first. */
static ALWAYS_INLINE bool
has_numbers(int type, const uint8_t *record)
{
	bool plain = matches(record, (Sixteen){D4, D4, D4, D2, ZERO});

	if (type < 5)
		return plain || (is_count(record, 5) && is_count(record + 5, 10));
	return matches(record + 9, (Sixteen){D4, D4, D4, D4}) &&
		   (plain || (is_count(record, 5) && matches(record + 5, (Sixteen){D4})));
}

/* True of a blank or X'00', which is what a field holds when the journal does not collect it. */
static inline bool
is_unset(uint8_t byte)
{
	return (byte & ~BLANK) == 0;
}

static inline bool
is_digit_to(uint8_t byte, int highest)
{
	return byte >= ZERO && byte <= ZERO + highest;
}

static inline bool
is_flag(uint8_t byte, int highest)
{
	return is_digit_to(byte, highest) || is_unset(byte);
}

static inline int
entry_length(const uint8_t *record)
{
	if (record[4] == 0xD1)
		return -1;
	return (record[0] & 0x0F) * 10000 + (record[1] & 0x0F) * 1000 + (record[2] & 0x0F) * 100 +
		   (record[3] & 0x0F) * 10 + (record[4] & 0x0F);
}

static inline bool
eighteen_alike(const uint8_t *bytes)
{
	uint64_t all = EACH_BYTE(bytes[0]);

	return load_word(bytes) == all && load_word(bytes + 8) == all && load_word(bytes + 10) == all;
}

/* JOINCDAT and JOMINESD, both set, and then 18 reserved bytes that are all alike */
static inline bool
ends_as_type2_or_3(const uint8_t *flags)
{
	return is_digit_to(flags[0], 1) && is_digit_to(flags[1], 2) && eighteen_alike(flags + 2);
}

/* JORCST to JOMINESD, of which some are set, where TYPE3 has reserved bytes that are all alike */
static inline bool
ends_as_type4(const uint8_t *record)
{
	bool any_set = false;

	if (eighteen_alike(record + 151))
		return false;
	for (int offset = 159; offset <= 163; offset++)
	{
		if (!is_flag(record[offset], 2))
			return false;
		any_set |= !is_unset(record[offset]);
	}
	return any_set;
}

/*
 * TYPE1 and 2 begin alike, and so do TYPE3 and 4, so that the wrong one of a pair would pass every
 * other check and then give the wrong data or miss a minimized image.
 */
static ALWAYS_INLINE bool
is_of_twin_type(int type, const uint8_t *record, size_t length)
{
	switch (type)
	{
		case 1: /* a TYPE2 whose JOUSPF was not collected has no flags where TYPE1 has them */
			return is_unset(record[117]) && length >= 155 &&
				   memcmp(record + 117, record + 118, 9) == 0 && entry_length(record) >= 155 &&
				   ends_as_type2_or_3(record + 135);
		case 2: /* no profile's name begins with a digit */
			return is_digit_to(record[117], 9);
		case 3:
			return ends_as_type4(record);
		case 4:
			return ends_as_type2_or_3(record + 149);
		default:
			return false;
	}
}

static ALWAYS_INLINE bool
header_valid(int type, const uint8_t *record, size_t length)
{
	const Places *at = &places[type - 1];

	if (length < (size_t) at->length || !has_numbers(type, record))
		return false;

	const uint8_t *code = record + at->code;

	if (to_ascii[code[0]] < 'A')
		return false;
	if ((to_ascii[code[1]] == '?' || to_ascii[code[2]] == '?') && to_ascii[code[0]] != 'U')
		return false;
	if (type >= 3 ? !is_timestamp(code + 3)
				  : !is_time(record + 24) || entry_length(record) < at->length)
		return false;

	return is_flag(record[at->incomplete], 1) && is_flag(record[at->minimized], 2) &&
		   !is_of_twin_type(type, record, length);
}

bool
obs_journal_header_valid(int type, const uint8_t *record, size_t length)
{
	return header_valid(type, record, length);
}

int
obs_journal_entry_length(const uint8_t *record)
{
	return entry_length(record);
}

static inline int
prefix_before(const uint8_t *field)
{
	return field[-2] << 8 | field[-1];
}

/*
 * Works out how much data the entry had, and how much the record keeps. In TYPE1 and 2 JOENTL
 * tells. In the others only a varying JOESD does, and one that is full may have been cut. False if
 * its length prefix is too large.
 */
static ALWAYS_INLINE bool
measure_data(int type, const ObsJournalGeometry *geometry, const uint8_t *record, int length,
			 ObsJournalEntry *entry)
{
	int room = length - geometry->esd_offset;

	if (type <= 2)
	{
		entry->data_length = entry_length(record) - geometry->header_length;
		entry->data_least = entry->data_length;
		entry->data_kept = entry->data_length < room ? entry->data_length : room;
	}
	else if (geometry->esd_varying)
	{
		int prefix = prefix_before(record + geometry->esd_offset);
		bool never_cut = geometry->calculated && length < geometry->longest_record;

		if (prefix > room)
			return false;
		entry->data_kept = entry->data_least = prefix;
		entry->data_length = prefix < room || never_cut ? prefix : -1;
	}
	else
	{
		entry->data_kept = room;
		entry->data_least = 0;
		entry->data_length = -1;
	}
	return true;
}

/* Counts the null indicators without their padding. False if their length prefix is too large. */
static ALWAYS_INLINE bool
count_indicators(const ObsJournalGeometry *geometry, const uint8_t *record, ObsJournalEntry *entry)
{
	const uint8_t *indicators = record + geometry->nvi_offset;
	int count = geometry->nvi_varying ? prefix_before(indicators) : geometry->nvi_length;

	if (count > geometry->nvi_length)
		return false;
	while (count >= 8 && (load_word(indicators + count - 8) & ~EACH_BYTE(BLANK)) == 0)
		count -= 8;
	while (count > 0 && is_unset(indicators[count - 1]))
		count--;
	entry->indicators = count;
	return true;
}

static ALWAYS_INLINE bool
carries_image(const ObsJournalEntry *entry, uint8_t flag)
{
	if (entry->code != 'R')
		return false;

	switch (TYPE(entry->type[0], entry->type[1]))
	{
		case TYPE('P', 'T'):
		case TYPE('P', 'X'):
		case TYPE('U', 'B'):
		case TYPE('U', 'P'):
		case TYPE('B', 'R'):
		case TYPE('U', 'R'):
			return true;
		case TYPE('D', 'L'):
			return flag == ZERO + 1 && entry->data_length != 0;
		case TYPE('D', 'R'):
			return entry->data_length != 0;
		default:
			return false;
	}
}

static ALWAYS_INLINE bool
read_entry(int type, const ObsJournalGeometry *geometry, const uint8_t *record, int length,
		   ObsJournalEntry *restrict entry)
{
	const Places *at = &places[type - 1];

	if (length <= geometry->esd_offset || !header_valid(type, record, (size_t) length) ||
		!measure_data(type, geometry, record, length, entry) ||
		!count_indicators(geometry, record, entry))
		return false;

	entry->code = to_ascii[record[at->code]];
	entry->type[0] = to_ascii[record[at->code + 1]];
	entry->type[1] = to_ascii[record[at->code + 2]];
	entry->type[2] = '\0';
	entry->minimized = record[at->minimized] & 0x0F;
	entry->has_image = carries_image(entry, record[at->flag]);
	return true;
}

bool
obs_journal_entry_read(const ObsJournalGeometry *geometry, const uint8_t *record, int length,
					   ObsJournalEntry *entry)
{
	/* Each case inlines its own copy, in which that TYPE's offsets are constants. */
	switch (geometry->type)
	{
		case 1:
			return read_entry(1, geometry, record, length, entry);
		case 2:
			return read_entry(2, geometry, record, length, entry);
		case 3:
			return read_entry(3, geometry, record, length, entry);
		case 4:
			return read_entry(4, geometry, record, length, entry);
		default:
			return read_entry(5, geometry, record, length, entry);
	}
}
