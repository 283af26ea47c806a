/*
 * encode_counted.h
 *		Writes the fields of a record that has arrays, or fields that count others.
 */
#ifndef OBS_RECORD_ENCODE_COUNTED_H
#define OBS_RECORD_ENCODE_COUNTED_H

#include "pg/record/encoding.h"

/* Writes every field of the current row to encoder->declared, and gives that record, placed. */
extern void obs_encode_counted(struct ObsEncoder *encoder, ObsRecord *record);

/* Closes the gaps that the record's counts leave, and gives its length. */
extern const uint8 *obs_encode_close_gaps(struct ObsEncoder *encoder, const ObsRecord *record,
										  int *length);

/* Makes room for what this field, which counts something, is found to need in each row. */
extern void obs_encode_prepare_counter(ObsWrittenField *counter);

#endif
