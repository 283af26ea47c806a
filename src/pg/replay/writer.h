/*
 * writer.h
 *		Checks an edit against its target, and makes it. Use it within SPI_connect.
 */
#ifndef OBS_REPLAY_WRITER_H
#define OBS_REPLAY_WRITER_H

#include "pg/replay/fold.h"

/* Sets target->writer, in the current memory context. */
extern void obs_writer_begin(ObsTarget *target);

/* Makes the edit, or stops the replay. Counts the rows of PUT, CLEAR and accepted edits. */
extern void obs_write_edit(const ObsEdit *edit);

/* True if the target has no rows, as far as the user can see. */
extern bool obs_writer_is_empty(const ObsTarget *target);

/* True if no row has the edit's key. */
extern bool obs_writer_is_vacant(const ObsEdit *edit);

/* Says that rows have been inserted by other means. */
extern void obs_writer_note_insert(const ObsTarget *target);

/* Frees the target's plans. Returns how many rows its own statements have updated or deleted. */
extern int64 obs_writer_end(const ObsTarget *target);

#endif
