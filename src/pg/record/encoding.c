/*
 * encoding.c
 *		The steps that encoder.c and encode_counted.c have in common.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "core/codec/text_encode.h"
#include "pg/record/encoder_problem.h"
#include "pg/record/encoding.h"

void
obs_encoding_refuse(const struct ObsEncoder *encoder, const ObsWrittenField *written,
					ObsRefusal refusal)
{
	bool isnull = written->place < 0 || encoder->isnull[written->place];
	ObsType type = written->encoder.source;

	if (written->field->array)
		type.base = get_array_type(type.declared);

	ObsRefused refused = {refusal,
						  written->field,
						  encoder->rows,
						  &type,
						  isnull ? (Datum) 0 : encoder->values[written->place],
						  isnull};

	obs_refusal_report(encoder->layout, &refused);
	pg_unreachable();
}

/*
 * A field under only_if may yet turn out to be absent, so the lack of a null-equivalent is judged
 * later.
 */
ObsRefusal
obs_encode_null(const struct ObsEncoder *encoder, const ObsWrittenField *written, uint8 *bytes)
{
	const ObsField *field = written->encoder.declared;

	if (field->not_null ||
		(field->type.domain != NULL && obs_type_check(&field->type, 0, true) != OBS_OK))
		return OBS_REFUSE_NOT_NULL;
	if (written->encoder.null_bytes != NULL)
		memcpy(bytes, written->encoder.null_bytes, field->length);
	else if (field->only_if != NULL && written->field->array == NULL)
		obs_text_fill_blanks(encoder->charset, bytes, field->length);
	else
		return OBS_REFUSE_NO_NULL;
	return OBS_WRITTEN;
}
