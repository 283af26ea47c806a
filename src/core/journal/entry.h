/*
 * entry.h
 *		One record of an outfile: whether its header is valid, and what it carries.
 */
#ifndef OBS_JOURNAL_ENTRY_H
#define OBS_JOURNAL_ENTRY_H

#include "core/journal/geometry.h"

typedef struct ObsJournalEntry
{
	char code;		/* JOCODE in ASCII */
	char type[3];	/* JOENTT in ASCII, terminated; '?' stands for all but letters and digits */
	bool has_image; /* the data is a row image */
	int minimized;	/* JOMINESD: 0, 1 for *FILE, 2 for *FLDBDY */

	/* The data at geometry->esd_offset */
	int data_kept;	 /* bytes that the record holds; the whole buffer if its length is not known */
	int data_length; /* the length before any cutting, or -1 if it is not known */
	int data_least;	 /* it was at least this long */

	/* The null indicators at geometry->nvi_offset */
	int indicators; /* how many are kept, without padding; 0 if they are blank or empty */
} ObsJournalEntry;

/*
 * True if "length" bytes begin with a header of this TYPE and of no other that the bytes can tell
 * from it.
 */
extern bool obs_journal_header_valid(int type, const uint8_t *record, size_t length);

/* JOENTL of a valid header; -1 if it holds no length. */
extern int obs_journal_entry_length(const uint8_t *record);

/*
 * Reads a record of "length" bytes, which is more than geometry->esd_offset. False if it has no
 * valid header of this TYPE, or a length prefix passes its buffer. Every record of every scan comes
 * through here, so it is quick.
 */
extern bool obs_journal_entry_read(const ObsJournalGeometry *geometry, const uint8_t *record,
								   int length, ObsJournalEntry *entry);

/* What the code and type mean, in words; for a type that is not known, what the code means. */
extern const char *obs_journal_entry_description(const ObsJournalEntry *entry);

#endif
