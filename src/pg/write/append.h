/*
 * append.h
 *		Makes a table's file ready for more records.
 */
#ifndef OBS_WRITE_APPEND_H
#define OBS_WRITE_APPEND_H

#include "pg/layout/layout.h"
#include "pg/storage/staged.h"

/*
 * Stages the file, and raises an error if it is badly framed: records added to it could not be
 * read. A last line that lacks its end gets one, and format->line_end becomes the file's own.
 */
extern ObsStagedFile *obs_append_begin(const ObsLayout *layout, ObsOutputFormat *format);

#endif
