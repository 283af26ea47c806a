/*
 * entry.c
 *		Checks a record's header, and finds what the entry carries.
 *
 * Only characters that every EBCDIC code page has in the same place are looked at.
 */
#include <string.h>

#include "journal/entry.h"

#define BLANK 0x40
#define ZERO 0xF0
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define TYPE(first, second) ((first) << 8 | (second))

/* The few fields that every record needs; header.c has them all. */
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

/* Letters and digits from X'C0' on */
static const char upper_half[] = "?ABCDEFGHI??????"
								 "?JKLMNOPQR??????"
								 "??STUVWXYZ??????"
								 "0123456789??????";

static inline char
to_ascii(uint8_t byte)
{
	return byte < 0xC0 ? '?' : upper_half[byte - 0xC0];
}

static inline uint64_t
load_word(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof word);
	return word;
}

/* Not zero unless all eight bytes are digits. */
static inline uint64_t
non_digits(uint64_t word)
{
	uint64_t values = word ^ EACH_BYTE(ZERO);

	return (values | (values + EACH_BYTE(6))) & EACH_BYTE(0xF0);
}

/* The same for eight bytes of a pattern in which ZERO stands for any digit. */
static inline uint64_t
mismatches(const uint8_t *bytes, const uint8_t *pattern)
{
	uint64_t wanted = load_word(pattern);
	uint64_t separators = ((~wanted & EACH_BYTE(0x80)) >> 7) * 0xFF;
	uint64_t difference = load_word(bytes) ^ wanted;

	return (difference & separators) | non_digits(difference ^ EACH_BYTE(ZERO));
}

static inline bool
is_timestamp(const uint8_t *bytes)
{
	static const uint8_t pattern[26] = {ZERO, ZERO, ZERO, ZERO, 0x60, ZERO, ZERO, 0x60, ZERO,
										ZERO, 0x60, ZERO, ZERO, 0x4B, ZERO, ZERO, 0x4B, ZERO,
										ZERO, 0x4B, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO};

	return (mismatches(bytes, pattern) | mismatches(bytes + 8, pattern + 8) |
			mismatches(bytes + 16, pattern + 16) | mismatches(bytes + 18, pattern + 18)) == 0;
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

/* JOENTL and JOSEQN */
static inline bool
has_numbers(int type, const uint8_t *record)
{
	if (type == 5)
		return (non_digits(load_word(record + 5)) | non_digits(load_word(record + 13)) |
				non_digits(load_word(record + 17))) == 0 &&
			   (non_digits(load_word(record)) == 0 || is_count(record, 5));

	return (non_digits(load_word(record)) | non_digits(load_word(record + 7))) == 0 ||
		   (is_count(record, 5) && is_count(record + 5, 10));
}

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

/* JOINCDAT and JOMINESD, both set, and then 18 reserved bytes that are all alike */
static inline bool
ends_as_type2_or_3(const uint8_t *flags)
{
	return is_digit_to(flags[0], 1) && is_digit_to(flags[1], 2) &&
		   memcmp(flags + 2, flags + 3, 17) == 0;
}

/* JORCST to JOMINESD, of which some are set, where TYPE3 has reserved bytes that are all alike */
static inline bool
ends_as_type4(const uint8_t *record)
{
	bool any_set = false;

	if (memcmp(record + 151, record + 152, 17) == 0)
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
static inline bool
is_of_twin_type(int type, const uint8_t *record, size_t length)
{
	switch (type)
	{
		case 1: /* a TYPE2 whose JOUSPF was not collected has no flags where TYPE1 has them */
			return is_unset(record[117]) && length >= 155 &&
				   memcmp(record + 117, record + 118, 9) == 0 &&
				   obs_journal_entry_length(record) >= 155 && ends_as_type2_or_3(record + 135);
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

int
obs_journal_entry_length(const uint8_t *record)
{
	if (record[4] == 0xD1)
		return -1;
	return (record[0] & 0x0F) * 10000 + (record[1] & 0x0F) * 1000 + (record[2] & 0x0F) * 100 +
		   (record[3] & 0x0F) * 10 + (record[4] & 0x0F);
}

static inline bool
header_valid(int type, const uint8_t *record, size_t length)
{
	const Places *at = &places[type - 1];

	if (length < (size_t) at->length || !has_numbers(type, record))
		return false;

	const uint8_t *code = record + at->code;

	if (to_ascii(code[0]) < 'A')
		return false;
	if ((to_ascii(code[1]) == '?' || to_ascii(code[2]) == '?') && to_ascii(code[0]) != 'U')
		return false;
	if (type >= 3 ? !is_timestamp(code + 3)
				  : !is_count(record + 24, 6) || obs_journal_entry_length(record) < at->length)
		return false;

	return is_flag(record[at->incomplete], 1) && is_flag(record[at->minimized], 2) &&
		   !is_of_twin_type(type, record, length);
}

bool
obs_journal_header_valid(int type, const uint8_t *record, size_t length)
{
	return header_valid(type, record, length);
}

static inline int
prefix_before(const uint8_t *field)
{
	return field[-2] << 8 | field[-1];
}

static inline bool
measure_data(const ObsJournalGeometry *geometry, const uint8_t *record, int length,
			 ObsJournalEntry *entry)
{
	int room = length - geometry->esd_offset;

	if (geometry->type <= 2)
	{
		entry->data_length = obs_journal_entry_length(record) - geometry->header_length;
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

static inline bool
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

static inline bool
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

bool
obs_journal_entry_read(const ObsJournalGeometry *geometry, const uint8_t *record, int length,
					   ObsJournalEntry *entry)
{
	const Places *at = &places[geometry->type - 1];

	if (length <= geometry->esd_offset || !header_valid(geometry->type, record, (size_t) length) ||
		!measure_data(geometry, record, length, entry) ||
		!count_indicators(geometry, record, entry))
		return false;

	entry->code = to_ascii(record[at->code]);
	entry->type[0] = to_ascii(record[at->code + 1]);
	entry->type[1] = to_ascii(record[at->code + 2]);
	entry->type[2] = '\0';
	entry->minimized = record[at->minimized] & 0x0F;
	entry->has_image = carries_image(entry, record[at->flag]);
	return true;
}
