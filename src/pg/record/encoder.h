/*
 * encoder.h
 *		Rows as the records of a layout, which reads each back as the same row.
 */
#ifndef OBS_RECORD_ENCODER_H
#define OBS_RECORD_ENCODER_H

#include "access/tupdesc.h"

#include "pg/layout/layout.h"
#include "pg/storage/output.h"

typedef struct ObsEncoder ObsEncoder;

/*
 * How the layout's records go into a file of this name, which may be NULL. No record is longer than
 * format->framing.record_length. Raises an error if the layout is one that is read-only.
 */
extern void obs_layout_output_format(const ObsLayout *layout, const char *name,
									 ObsOutputFormat *format);

/*
 * Matches the columns of "row" to the layout's by name. A stored field with no column is an error,
 * unless it counts something. A constant column must be that constant or NULL, and a column that
 * has a source is passed over.
 */
extern ObsEncoder *obs_encoder_create(const ObsLayout *layout, TupleDesc row);

/*
 * The record, valid until the next call; or an error that names the column. It leaves garbage in
 * the current memory context.
 */
extern const uint8 *obs_encoder_record(ObsEncoder *encoder, const Datum *values, const bool *isnull,
									   int *length);

/*
 * False if the last row is sure to read back with the values that it was given, but for the way in
 * which they are spelt, such as a numeric's scale.
 */
extern bool obs_encoder_filled_in(const ObsEncoder *encoder);

#endif
