/*
 * single.c
 *		Decodes a field of one journal entry through its batch decoder, where that is sure of it.
 */
#include "postgres.h"

#include "pg/kernel/ints.h"
#include "pg/kernel/strings.h"
#include "pg/record/image.h"
#include "pg/record/problem.h"
#include "pg/record/single.h"
#include "pg/record/values.h"
#include "pg/value/numeric.h"

ObsSingleDecoder
obs_single_decoder(const ObsField *field)
{
	ObsSingleDecoder decoder = {field};

	if (field->type.domain || !obs_field_is_stored(field) || !obs_field_has_fixed_place(field))
		return decoder;
	decoder.ints = obs_int_loader_create(field, false);
	if (decoder.ints == NULL)
		decoder.texts = obs_text_loader_create(field);
	return decoder;
}

static inline bool
is_plainly_there(const ObsLayout *layout, const ObsRecord *record, const ObsField *field)
{
	if (field->origin != OBS_FROM_IMAGE)
		return record->entry.code != 'B';
	return field->end <= layout->geometry.esd_offset + record->entry.data_kept &&
		   obs_record_marks(layout, record, field, OBS_INDICATOR_VALUE);
}

Datum
obs_single_decode(const ObsSingleDecoder *decoder, const ObsLayout *layout, const ObsRecord *record,
				  bool *isnull)
{
	const ObsField *field = decoder->field;
	uint8 cell = OBS_CELL_UNSURE;
	Datum datum = 0;
	ObsProblem problem;

	if (decoder->ints && is_plainly_there(layout, record, field))
	{
		int64 number;

		obs_int_loader_run(decoder->ints, &record->data, 1, &number, &cell);
		datum = (Datum) number;
		if (cell == OBS_CELL_VALUE && field->type.class == OBS_TYPE_NUMERIC)
			obs_numerics_from_ints(&number, 1, field->decimals, obs_field_display_scale(field),
								   false, palloc(OBS_SMALL_NUMERIC_SIZE), &datum);
	}
	else if (decoder->texts && is_plainly_there(layout, record, field))
		(void) obs_text_loader_run(decoder->texts, &record->data, 1, palloc(decoder->texts->size),
								   &datum, &cell);

	*isnull = cell == OBS_CELL_NULL;
	if (cell == OBS_CELL_UNSURE &&
		!obs_record_field(layout, record, field, &datum, isnull, &problem))
		obs_problem_report(ERROR, layout, record, &problem);
	return datum;
}
