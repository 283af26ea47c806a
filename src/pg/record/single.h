/*
 * single.h
 *		Decodes a field of one journal entry through its batch decoder, where that is sure of it.
 *
 * A replay takes the entries of many tables in turn, so it has no batches. Even for one record the
 * batch decoders are several times quicker than the complete rules.
 */
#ifndef OBS_RECORD_SINGLE_H
#define OBS_RECORD_SINGLE_H

#include "pg/record/record.h"

typedef struct ObsSingleDecoder
{
	const ObsField *field;
	struct ObsIntLoader *ints;
	struct ObsTextLoader *texts;
} ObsSingleDecoder;

/* Its tables are in the current memory context. */
extern ObsSingleDecoder obs_single_decoder(const ObsField *field);

/* As obs_record_field, for a record that obs_record_check has passed. A bad value is an error. */
extern Datum obs_single_decode(const ObsSingleDecoder *decoder, const ObsLayout *layout,
							   const ObsRecord *record, bool *isnull);

#endif
