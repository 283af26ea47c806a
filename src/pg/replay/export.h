/*
 * export.h
 *		The entries that a replay reads: those of one outfile, or of a chain of overlapping ones.
 */
#ifndef OBS_REPLAY_EXPORT_H
#define OBS_REPLAY_EXPORT_H

#include "datatype/timestamp.h"

#include "pg/input/scanner.h"
#include "pg/record/image.h"
#include "pg/replay/stop.h"

/* JOOBJ, JOLIB and JOMBR follow one another in every TYPE. */
#define OBS_NAME_LENGTH 10
#define OBS_NAMES_LENGTH (3 * OBS_NAME_LENGTH)
#define OBS_LIBRARY_OFFSET OBS_NAME_LENGTH
#define OBS_MEMBER_OFFSET (2 * OBS_NAME_LENGTH)

StaticAssertDecl(sizeof(((ObsNameFilter *) NULL)->name) == OBS_NAME_LENGTH,
				 "a name filter is as long as a name in the header");

typedef struct ObsExportFile
{
	ObsFileName *name;
	int64 first; /* the first record that no earlier file of the chain has */
} ObsExportFile;

typedef struct ObsExport
{
	const ObsLayout *layout; /* of any table over the files */
	List *files;			 /* ObsExportFiles, in the order of their entries */
	bool of_library;		 /* it is read by obs_journal_sync or obs_journal_audit */
	MemoryContext memory;

	const ObsField *sequence;
	const ObsField *cycle;
	const ObsField *rrn;
	const ObsField *time;
	int ignore_offset; /* of JOIGNAPY; 0 in TYPE1 to 3, which lack it */

	/* How far it has been read */
	int next_file;
	ObsScanner *scanner;
	const ObsRecordBatch *batch;
	int next_record;
	int64 entries;
} ObsExport;

/* Its files are the layout's, in the order of their names and each from its first record. */
extern ObsExport *obs_export_open(const ObsLayout *layout);

/*
 * Gives the entries of every object, since a position can name any entry. The record has only its
 * header prepared, and is valid until the next call.
 */
extern bool obs_export_next(ObsExport *export, ObsRecord *record, ObsEntryId *id);

/* Record "index" of a batch, likewise. The id has no ordinal. */
extern void obs_export_entry(const ObsExport *export, const ObsRecordBatch *batch, int index,
							 ObsRecord *record, ObsEntryId *id);

/* "field" is one of the export's own numbers. The result may be OBS_NO_NUMBER. */
extern uint64 obs_export_number(const ObsExport *export, const ObsRecord *record,
								const ObsField *field);

/* A time that is not valid is an error. */
extern Timestamp obs_export_time(const ObsExport *export, const ObsRecord *record);

/* The time of a position. It is -infinity if the digits are none, in this export's format. */
extern Timestamp obs_position_time(const ObsExport *export, const ObsPosition *position);

static inline const uint8 *
obs_export_names(const ObsExport *export, const ObsRecord *record)
{
	return record->data + export->layout->names_offset;
}

/* True if the entry has the ignore-on-apply flag, JOIGNAPY. */
static inline bool
obs_export_ignores(const ObsExport *export, const ObsRecord *record)
{
	return export->ignore_offset != 0 && record->data[export->ignore_offset] == 0xF1;
}

/* A system name as text. */
extern char *obs_export_name_text(const ObsLayout *layout, const uint8 *name);

/* A header number as a numeric. */
extern Datum obs_number_datum(uint64 number);

#endif
