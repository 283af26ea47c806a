/*
 * header.c
 *		The table of header fields.
 *
 * Each row gives a field's offset in TYPE1 to TYPE5. A field whose length differs between TYPEs has
 * a row for each length. Layouts, the importer and the replay all find fields here, by name or by
 * index.
 */
#include <string.h>

#include "core/journal/header.h"

#define NO (-1) /* the TYPE does not have the field */

typedef struct Row
{
	const char *name;
	ObsHeaderKind kind;
	int length;
	int offsets[OBS_JOURNAL_TYPES]; /* in TYPE1 to TYPE5 */
	const char *description;
} Row;

static const Row rows[] = {
	{"joentl", OBS_HEADER_NUMBER, 5, {0, 0, 0, 0, 0}, "Length of the entry"},
	{"joseqn", OBS_HEADER_NUMBER, 10, {5, 5, 5, 5, NO}, "Sequence number"},
	{"joseqn", OBS_HEADER_NUMBER, 20, {NO, NO, NO, NO, 5}, "Sequence number"},
	{"jocode", OBS_HEADER_TEXT, 1, {15, 15, 15, 15, 25}, "Journal code"},
	{"joentt", OBS_HEADER_TEXT, 2, {16, 16, 16, 16, 26}, "Entry type"},
	{"jodate", OBS_HEADER_DATE, 6, {18, 18, NO, NO, NO}, "Date of the entry"},
	{"jotime", OBS_HEADER_TIME, 6, {24, 24, NO, NO, NO}, "Time of the entry"},
	{"jotstp", OBS_HEADER_TIMESTAMP, 12, {18, 18, NO, NO, NO}, "Local time of the entry"},
	{"jotstp", OBS_HEADER_TIMESTAMP, 26, {NO, NO, 18, 18, 28}, "Local time of the entry"},
	{"jojob", OBS_HEADER_TEXT, 10, {30, 30, 44, 44, 54}, "Job name"},
	{"jouser", OBS_HEADER_TEXT, 10, {40, 40, 54, 54, 64}, "User of the job"},
	{"jonbr", OBS_HEADER_NUMBER, 6, {50, 50, 64, 64, 74}, "Job number"},
	{"jopgm", OBS_HEADER_TEXT, 10, {56, 56, 70, 70, 80}, "Program"},
	{"jopgmlib", OBS_HEADER_TEXT, 10, {NO, NO, NO, NO, 90}, "Library of the program"},
	{"jopgmdev", OBS_HEADER_TEXT, 10, {NO, NO, NO, NO, 100}, "ASP device of the program"},
	{"jopgmasp", OBS_HEADER_NUMBER, 5, {NO, NO, NO, NO, 110}, "ASP number of the program"},
	{"joobj", OBS_HEADER_TEXT, 10, {66, 66, 80, 80, 115}, "Object"},
	{"jolib", OBS_HEADER_TEXT, 10, {76, 76, 90, 90, 125}, "Library of the object"},
	{"jombr", OBS_HEADER_TEXT, 10, {86, 86, 100, 100, 135}, "Member"},
	{"joctrr", OBS_HEADER_NUMBER, 10, {96, 96, 110, 110, NO}, "Relative record number, or a count"},
	{"joctrr", OBS_HEADER_NUMBER, 20, {NO, NO, NO, NO, 145}, "Relative record number, or a count"},
	{"joflag", OBS_HEADER_TEXT, 1, {106, 106, 120, 120, 165}, "Flag, by entry type"},
	{"joccid", OBS_HEADER_NUMBER, 10, {107, 107, 121, 121, NO}, "Commit cycle"},
	{"joccid", OBS_HEADER_NUMBER, 20, {NO, NO, NO, NO, 166}, "Commit cycle"},
	{"jouspf", OBS_HEADER_TEXT, 10, {NO, 117, 131, 131, 186}, "User profile in effect"},
	{"josynm", OBS_HEADER_TEXT, 8, {NO, 127, 141, 141, 196}, "System name"},
	{"jojid", OBS_HEADER_BYTES, 10, {NO, NO, NO, 149, 204}, "Journal identifier"},
	{"jorcst", OBS_HEADER_TEXT, 1, {NO, NO, NO, 159, 214}, "Caused by a constraint"},
	{"jotgr", OBS_HEADER_TEXT, 1, {NO, NO, NO, 160, 215}, "Caused by a trigger"},
	{"joincdat", OBS_HEADER_TEXT, 1, {117, 135, 149, 161, 216}, "Data is incomplete"},
	{"joignapy", OBS_HEADER_TEXT, 1, {NO, NO, NO, 162, 217}, "Ignored by APYJRNCHG"},
	{"jominesd", OBS_HEADER_TEXT, 1, {118, 136, 150, 163, 218}, "Data is minimized"},
	{"joobjind", OBS_HEADER_TEXT, 1, {NO, NO, NO, NO, 219}, "Object name indicator"},
	{"josysseq", OBS_HEADER_NUMBER, 20, {NO, NO, NO, NO, 220}, "System sequence number"},
	{"jorcv", OBS_HEADER_TEXT, 10, {NO, NO, NO, NO, 240}, "Journal receiver"},
	{"jorcvlib", OBS_HEADER_TEXT, 10, {NO, NO, NO, NO, 250}, "Library of the receiver"},
	{"jorcvdev", OBS_HEADER_TEXT, 10, {NO, NO, NO, NO, 260}, "ASP device of the receiver"},
	{"jorcvasp", OBS_HEADER_NUMBER, 5, {NO, NO, NO, NO, 270}, "ASP number of the receiver"},
	{"joarm", OBS_HEADER_NUMBER, 5, {NO, NO, NO, NO, 275}, "Disk arm"},
	{"jothd", OBS_HEADER_BYTES, 8, {NO, NO, NO, NO, 280}, "Thread"},
	{"jothdx", OBS_HEADER_TEXT, 16, {NO, NO, NO, NO, 288}, "Thread in hexadecimal"},
	{"joadf", OBS_HEADER_TEXT, 1, {NO, NO, NO, NO, 304}, "Address family"},
	{"jorport", OBS_HEADER_NUMBER, 5, {NO, NO, NO, NO, 305}, "Remote port"},
	{"joradr", OBS_HEADER_TEXT, 46, {NO, NO, NO, NO, 310}, "Remote address"},
	{"joluw", OBS_HEADER_TEXT, 39, {NO, NO, NO, NO, 356}, "Logical unit of work"},
	{"joxid", OBS_HEADER_BYTES, 140, {NO, NO, NO, NO, 395}, "Transaction identifier"},
	{"joobjtyp", OBS_HEADER_TEXT, 7, {NO, NO, NO, NO, 535}, "Object type"},
	{"jofiltyp", OBS_HEADER_TEXT, 1, {NO, NO, NO, NO, 542}, "File type"},
	{"jocmtlvl", OBS_HEADER_NUMBER, 7, {NO, NO, NO, NO, 543}, "Nested commit level"},
};

static const char *
sql_type(const Row *row)
{
	switch (row->kind)
	{
		case OBS_HEADER_NUMBER:
			return row->length < 10 ? "integer" : row->length == 10 ? "bigint" : "numeric(20,0)";
		case OBS_HEADER_BYTES:
			return "bytea";
		case OBS_HEADER_DATE:
			return "date";
		case OBS_HEADER_TIME:
			return "time";
		case OBS_HEADER_TIMESTAMP:
			return "timestamp";
		case OBS_HEADER_TEXT:
			break;
	}
	return "text";
}

int
obs_journal_header_length(int type)
{
	static const int lengths[OBS_JOURNAL_TYPES] = {125, 155, 169, 169, 555};

	return lengths[type - 1];
}

bool
obs_journal_header_field(int type, int index, ObsHeaderField *field)
{
	for (const Row *row = rows; row < rows + sizeof rows / sizeof *rows; row++)
	{
		int offset = row->offsets[type - 1];

		if (offset != NO && index-- == 0)
		{
			*field = (ObsHeaderField){row->name,   row->kind,	  offset,
									  row->length, sql_type(row), row->description};
			return true;
		}
	}
	return false;
}

bool
obs_journal_header_find(int type, const char *name, ObsHeaderField *field)
{
	for (int index = 0; obs_journal_header_field(type, index, field); index++)
		if (strcmp(field->name, name) == 0)
			return true;
	return false;
}
