/*
 * export.h
 *		The one outfile that a replay reads: its entries' headers, and entries kept for later.
 */
#ifndef OBS_REPLAY_EXPORT_H
#define OBS_REPLAY_EXPORT_H

#include "datatype/timestamp.h"
#include "storage/buffile.h"

#include "pg/input/scanner.h"
#include "pg/replay/stop.h"

/* JOOBJ, JOLIB and JOMBR follow one another in every TYPE. */
#define OBS_NAME_LENGTH 10
#define OBS_NAMES_LENGTH (3 * OBS_NAME_LENGTH)
#define OBS_LIBRARY_OFFSET OBS_NAME_LENGTH
#define OBS_MEMBER_OFFSET (2 * OBS_NAME_LENGTH)

StaticAssertDecl(sizeof(((ObsNameFilter *) NULL)->name) == OBS_NAME_LENGTH,
				 "a name filter is as long as a name in the header");

/* A name that does not apply, or that the journal does not collect, is blanks or zero bytes. */
static inline bool
obs_name_is_set(const uint8 *name)
{
	return name[0] != 0x40 && name[0] != 0;
}

typedef struct ObsExport
{
	const ObsLayout *layout;
	const char *file_name;
	ObsScanner *records;
	MemoryContext memory;

	const ObsField *sequence;
	const ObsField *cycle;
	const ObsField *rrn;
	const ObsField *time; /* resolved when first needed */
	int names_offset;
	int ignore_offset; /* of JOIGNAPY; 0 in TYPE1 to 3, which lack it */
	int time_offset;
	int time_length;

	BufFile *kept;
} ObsExport;

/* An entry in the temporary file */
typedef struct ObsKeptEntry
{
	ObsEntryId id;
	int length;
	int stored; /* bytes written; the rest of the record repeats the last of them */
	int segment;
	off_t offset;
} ObsKeptEntry;

/* Requires SELECT on the table, and refuses one whose options could hide or alter a change. */
extern ObsExport *obs_export_open(Oid relid);
extern void obs_export_close(ObsExport *export);

/* Gives the entries of other objects too: they show how far the export reaches. */
extern bool obs_export_next(ObsExport *export, ObsRecord *record);

/* "field" is one of the export's own numbers. The result may be OBS_NO_NUMBER. */
extern uint64 obs_export_number(const ObsExport *export, const ObsRecord *record,
								const ObsField *field);
extern ObsEntryId obs_export_identify(const ObsExport *export, const ObsRecord *record);
extern Timestamp obs_export_time(ObsExport *export, const ObsRecord *record);
extern bool obs_export_names_object(const ObsExport *export, const ObsRecord *record);

/* True if the entry has the ignore-on-apply flag, JOIGNAPY. */
extern bool obs_export_ignores(const ObsExport *export, const ObsRecord *record);

/* Any field's value; a bad one is an error. */
extern Datum obs_export_field(const ObsExport *export, const ObsRecord *record,
							  const ObsField *field, bool *isnull);

/* Keep every entry before fetching any. A record is fetched into the current memory context. */
extern ObsKeptEntry obs_export_keep(ObsExport *export, const ObsRecord *record);
extern void obs_export_fetch(ObsExport *export, const ObsKeptEntry *entry, ObsRecord *record);

/*
 * Writes the options object, library and member into the header of a fetched record. That fills in
 * any name that the entry leaves blank, as an entry of code D does its member.
 */
extern void obs_export_fill_names(const ObsExport *export, ObsRecord *record);

/* A header number as a numeric. */
extern Datum obs_number_datum(uint64 number);

#endif
