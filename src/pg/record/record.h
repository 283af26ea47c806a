/*
 * record.h
 *		One record as a row of a layout: whether it is one, where its fields lie, what they hold.
 *
 * Values are allocated in the current memory context, and never point into the record.
 */
#ifndef OBS_RECORD_RECORD_H
#define OBS_RECORD_RECORD_H

#include "core/journal/entry.h"
#include "pg/layout/layout.h"

typedef struct ObsRecord
{
	const uint8 *data;
	int length;
	int64 number;		   /* from 1; 0 for a record that came from no file */
	int64 offset;		   /* in the file */
	const char *file_name; /* or NULL */

	/* set by obs_record_prepare */
	ObsJournalEntry entry;
	struct ObsGroupState *groups;
} ObsRecord;

typedef struct ObsProblem
{
	ObsStatus status;
	const ObsField *field; /* NULL for a fault of the whole record */
	int offset;			   /* of the bytes at fault, in the record */
	int length;			   /* as far as the record has them */
} ObsProblem;

/*
 * Call this before the rest, once the first five members are set. False if a journal's record has
 * no valid header; a scan has checked that already.
 */
extern bool obs_record_prepare(const ObsLayout *layout, ObsRecord *record);

/* False if match, match_not, object, library or member leave the record out. */
extern bool obs_record_selected(const ObsLayout *layout, const ObsRecord *record);

/* The part of that which object, library and member decide. */
extern bool obs_record_names_object(const ObsLayout *layout, const uint8 *data);

/* False for an entry that passes those only because it has no object, as a commit has none. */
extern bool obs_record_names_any_object(const ObsLayout *layout, const uint8 *data);

/* What is wrong with an entry's image as a whole, if it has one. */
extern ObsStatus obs_image_status(const ObsLayout *layout, const ObsJournalEntry *entry);

/* False if the record as a whole is bad. An image is only judged if "need_image". */
extern bool obs_record_check(const ObsLayout *layout, const ObsRecord *record, bool need_image,
							 ObsProblem *problem);

/*
 * One column's value, held to its type modifier, domain and NOT NULL; false if it is bad. The
 * problem's offset and length say where the field was either way, with an offset of -1 for nowhere.
 */
extern bool obs_record_field(const ObsLayout *layout, const ObsRecord *record,
							 const ObsField *field, Datum *datum, bool *isnull,
							 ObsProblem *problem);

/* True if NOT NULL or a domain keeps NULL out of the column. */
extern bool obs_field_refuses_null(const ObsField *field);

/* Checks the record and fills a row of layout->ncolumns, raising an error for the first fault. */
extern void obs_record_decode(const ObsLayout *layout, const ObsRecord *record, Datum *values,
							  bool *isnull);

/* True if *FLDBDY left this image field out, so that its NULL means "unchanged". */
extern bool obs_record_omits(const ObsLayout *layout, const ObsRecord *record,
							 const ObsField *field);

#endif
