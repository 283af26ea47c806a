/*
 * outfile_length.h
 *		What the start of an outfile shows of its geometry.
 */
#ifndef OBS_DETECT_OUTFILE_LENGTH_H
#define OBS_DETECT_OUTFILE_LENGTH_H

#include "core/detect/sample.h"
#include "core/journal/geometry.h"

/*
 * Under *CALC: the record length of this file, which is not empty, or 0 if none fits. For a file
 * that is cut short it does not divide the size.
 */
extern int obs_journal_find_record_length(const ObsJournalGeometry *geometry,
										  const ObsSample *sample);

/*
 * True if geometry->record_length is a multiple of the file's own. Every record would then have a
 * valid header, and hold further entries that nobody would see.
 */
extern bool obs_journal_skips_entries(const ObsJournalGeometry *geometry, const ObsSample *sample);

/* The record length of an outfile of which only the TYPE is known, or 0. */
extern int obs_journal_find_stride(int type, const ObsSample *sample);

#endif
