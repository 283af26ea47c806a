/*
 * generate.c
 *		Writes the benchmark's seeded data; datasets.py declares the same layouts in SQL.
 *
 * generate KIND COUNT STEM writes COUNT records to STEM.dat and the same rows to STEM.csv.
 * KIND is accounts, rdw (the same records with descriptors, and no CSV), accented, mixed, wide or
 * journal (which also writes STEM.final, the table after all its changes, as CSV).
 */
#include "emit.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LENGTH_OF(array) ((int) (sizeof(array) / sizeof((array)[0])))
#define EPOCH_1980 315532800
#define DAYS 16071 /* 1980 to 2023 */
#define ACCOUNT_FIELDS 12
#define JOURNAL_START 1709251200 /* 2024-03-01 */

static uint64_t random_state;
static Text names[20000];
static Text cities[300];
static Text notes[20000];
static char dates[DAYS][12];
static FILE *records;
static FILE *lines;

/* From lowest to highest, by SplitMix64. */
static int64_t
between(int64_t lowest, int64_t highest)
{
	uint64_t z = random_state += 0x9E3779B97F4A7C15U;

	z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
	z = (z ^ z >> 27) * 0x94D049BB133111EBU;
	return lowest + (int64_t) ((z ^ z >> 31) % (uint64_t) (highest - lowest + 1));
}

/* Text of shortest to longest bytes in the file, in the style of this kind of data. */
static void
invent_text(Text *text, const char *kind, int shortest, int longest, char first_letter)
{
	static const char *const accents[] = {"Ä", "Ö", "Ü", "É", "È", "Ñ", "Ç", "Å"};
	static const char *const kanji[] = {"日", "本", "東", "京", "銀", "行", "山", "田"};
	bool accented = strcmp(kind, "accented") == 0;
	bool mixed = strcmp(kind, "mixed") == 0;
	int length = between(shortest, longest);
	char utf8[sizeof(text->utf8)] = "";
	char *end = utf8;

	if (mixed && length >= 6)
	{
		int count = length / 3;

		for (int i = 0; i < count; i++)
			end = stpcpy(end, kanji[between(0, LENGTH_OF(kanji) - 1)]);
		length -= 2 * count + 2;
	}
	for (int i = 0; i < length; i++)
	{
		if (accented && between(0, 7) == 0)
			end = stpcpy(end, accents[between(0, LENGTH_OF(accents) - 1)]);
		else if (i > 0 && i < length - 1 && between(0, 7) == 0)
			*end++ = ' ';
		else
			*end++ = first_letter + between(0, 25);
	}
	text_set(text, utf8, mixed ? "IBM939" : "IBM037");
}

static void
fill_pools(const char *kind)
{
	for (int i = 0; i < LENGTH_OF(names); i++)
		invent_text(&names[i], kind, 8, 26, 'A');
	for (int i = 0; i < LENGTH_OF(cities); i++)
		invent_text(&cities[i], kind, 6, 16, 'A');
	for (int i = 0; i < LENGTH_OF(notes); i++)
		invent_text(&notes[i], kind, 1, 20, 'a');
	for (int i = 0; i < DAYS; i++)
		strftime(dates[i], sizeof(dates[i]), "%F", gmtime(&(time_t){EPOCH_1980 + i * 86400L}));
}

/*
 * The same id and version always give the same account. As a journal's image it has IBM i's types,
 * and its null indicators before it.
 */
static void
emit_account(Row *row, int id, int version, bool image)
{
	random_state = (uint64_t) version << 32 | id;

	bool no_date = between(0, 49) == 0;
	bool no_limit = between(0, 49) == 0;
	bool no_note = between(0, 49) == 0;
	int day = between(0, DAYS - 1);

	if (image)
	{
		char indicators[ACCOUNT_FIELDS + 1];

		snprintf(indicators, sizeof(indicators), "000000%d0%d00%d", no_date, no_limit, no_note);
		put_ascii(row, indicators, ACCOUNT_FIELDS);
	}
	emit_binary(row, id, 4);
	emit_packed(row, between(10000000000000, 99999999999999), 8, 0);
	emit_text(row, &names[between(0, LENGTH_OF(names) - 1)], 30, 0x40);
	emit_text(row, &cities[between(0, LENGTH_OF(cities) - 1)], 16, 0x40);
	emit_ascii(row, between(0, 9) == 0 ? "X" : "A", 1);
	emit_binary(row, between(0, 49), 2);
	if (image)
		put_ascii(row, dates[day], 10);
	else
		put_binary(row, no_date ? INT32_MIN : day, 4);
	put_csv(row, no_date ? "" : dates[day]);
	emit_packed(row, between(-1000000, 10000000), 7, 2);
	if (no_limit)
	{
		put_binary(row, 0x999999999B, 5);
		put_csv(row, "");
	}
	else
		emit_packed(row, between(0, 5000000), 5, 2);
	emit_packed(row, between(0, 99999), 3, 4);
	emit_binary(row, between(0, 99999), 4);
	emit_text(row, no_note ? &(Text){0} : &notes[between(0, LENGTH_OF(notes) - 1)], 20,
			  image ? 0x40 : 0);
}

static void
write_accounts(int count, bool descriptors)
{
	Row row;

	for (int id = 1; id <= count; id++)
	{
		row_start(&row);
		if (descriptors)
			put_binary(&row, (104 + 4) << 16, 4);
		emit_account(&row, id, 0, false);
		row_write(&row, records, lines);
	}
}

/* 200 fields: binary, packed, text, and round again. */
static void
write_wide(int count)
{
	Row row;

	while (count-- > 0)
	{
		row_start(&row);
		for (int field = 0; field < 200; field++)
		{
			if (field % 3 == 0)
				emit_binary(&row, between(0, 999999), 4);
			else if (field % 3 == 1)
				emit_packed(&row, between(-9999999, 9999999), 5, 2);
			else
				emit_text(&row, &cities[between(0, LENGTH_OF(cities) - 1)], 16, 0x40);
		}
		row_write(&row, records, lines);
	}
}

static void
emit_entry_time(Row *row, int sequence)
{
	char text[32];
	size_t at = strftime(text, sizeof(text), "%F-%H.%M.%S",
						 gmtime(&(time_t){JOURNAL_START + sequence / 1000}));

	snprintf(text + at, sizeof(text) - at, ".%06d", sequence % 1000 * 1000);
	put_ascii(row, text, 26);
	text[10] = ' ';
	text[13] = text[16] = ':';
	put_csv(row, text);
}

/* The accounts are in so many files, F00 and so on; or if this is 0, in the file ACCOUNTS. */
static int journaled_files;

/* A TYPE5 entry about this account, or with id 0 about the cycle. Returns its sequence number. */
static int
write_entry(const char *type, int cycle, int id, int version)
{
	static int sequence;
	char file[16] = "ACCOUNTS";
	Row row;

	if (journaled_files > 0)
		snprintf(file, sizeof(file), "F%02d", id % journaled_files);
	row_start(&row);
	put_ascii(&row, id ? "00717" : "00607", 5);
	emit_digits(&row, ++sequence, 20);
	emit_ascii(&row, id ? "R" : "C", 1);
	emit_ascii(&row, type, 2);
	emit_entry_time(&row, sequence);
	emit_ascii(&row, "NIGHTLY", 10);
	emit_ascii(&row, "BATCH", 10);
	emit_digits(&row, 123456, 6);
	emit_ascii(&row, "POSTING", 10);
	put_ascii(&row, "BANK      *SYSBAS   00001", 25);
	emit_ascii(&row, id ? file : "", 10);
	emit_ascii(&row, id ? "BANK" : "", 10);
	emit_ascii(&row, id ? file : "", 10);
	emit_digits(&row, id, 20);
	put_ascii(&row, id ? "1" : "0", 1);
	emit_digits(&row, cycle ? cycle : sequence, 20);
	emit_ascii(&row, "BATCH", 10);
	put_ascii(&row, "SYSTEM1", 8);
	put_fill(&row, 0, 10);
	put_ascii(&row, "000001", 555 - row.record_length);
	if (id)
		emit_account(&row, id, version, true);
	else
	{
		put_fill(&row, 0x40, ACCOUNT_FIELDS + 110);
		for (int i = 0; i < ACCOUNT_FIELDS; i++)
			put_csv(&row, "");
	}
	row_write(&row, records, lines);
	return sequence;
}

/* An account that has not been deleted, which a version of -1 marks. */
static int
pick_account(const int *versions, int accounts)
{
	for (;;)
	{
		int id = between(1, accounts);

		if (versions[id] >= 0)
			return id;
	}
}

/*
 * Steps of ten entries. In the first three quarters a step is a transaction: five inserts, an
 * update and a delete. The rest is one long transaction, whose steps have another update instead of
 * the start and the commit.
 */
static void
write_journal(int count, FILE *final)
{
	int steps = count / 10;
	int *versions = calloc(steps * 5 + 1, sizeof(int));
	int accounts = 0;
	int cycle = 0;
	Row row;

	if (versions == NULL)
		err(1, "cannot hold the accounts");
	for (int step = 0; step < steps; step++)
	{
		bool starts = step <= steps / 4 * 3;
		bool commits = step < steps / 4 * 3 || step == steps - 1;
		int id;

		if (starts)
			cycle = write_entry("SC", 0, 0, 0);
		for (int i = 0; i < 5; i++)
			write_entry("PT", cycle, ++accounts, 0);
		for (int i = 0; i < (commits ? 1 : 2); i++)
		{
			id = pick_account(versions, accounts);
			write_entry("UB", cycle, id, versions[id]);
			write_entry("UP", cycle, id, ++versions[id]);
		}
		id = pick_account(versions, accounts);
		write_entry("DL", cycle, id, versions[id]);
		versions[id] = -1;
		if (commits)
			write_entry("CM", cycle, 0, 0);
	}
	for (int id = 1; id <= accounts; id++)
	{
		if (versions[id] < 0)
			continue;
		row_start(&row);
		emit_account(&row, id, versions[id], true);
		row_write(&row, NULL, final);
	}
	free(versions);
}

static FILE *
create(const char *stem, const char *ending)
{
	char name[4096];
	FILE *file;

	snprintf(name, sizeof(name), "%s.%s", stem, ending);
	file = fopen(name, "wb");
	if (file == NULL)
		err(1, "cannot create %s", name);
	return file;
}

int
main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: generate KIND COUNT STEM");

	const char *kind = argv[1];
	int count = strtol(argv[2], NULL, 10);
	bool descriptors = strcmp(kind, "rdw") == 0;

	fill_pools(kind);
	records = create(argv[3], "dat");
	lines = descriptors ? NULL : create(argv[3], "csv");
	journaled_files = strcmp(kind, "library") == 0 ? 100 : 0;
	if (strcmp(kind, "journal") == 0 || journaled_files > 0)
		write_journal(count, create(argv[3], "final"));
	else if (strcmp(kind, "wide") == 0)
		write_wide(count);
	else
		write_accounts(count, descriptors);
	if (fflush(NULL) != 0)
		err(1, "cannot write");
	return 0;
}
