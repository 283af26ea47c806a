/*
 * cells.c
 *		What the batch decoders have in common.
 */
#include "postgres.h"

#include "pg/compat/avx2.h"
#include "pg/kernel/cells.h"

bool obs_enable_batch_decoders = true;
bool obs_enable_simd = true;

bool
obs_use_avx2(void)
{
#ifdef OBS_AVX2
	return obs_enable_simd && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
	return false;
#endif
}

bool
obs_field_has_number_null(const ObsField *field)
{
	for (int i = 0; i < field->nulls.count; i++)
		if (field->nulls.items[i].kind == OBS_VALUE_NUMBER)
			return true;
	return false;
}

void
obs_mark_null_bytes(const ObsField *field, int first, const uint8 *const *records, int count,
					uint8 *cells)
{
	for (int item = first; item < field->nulls.count; item++)
	{
		const uint8 *null = field->nulls.items[item].bytes;

		for (int i = 0; null != NULL && i < count; i++)
		{
			const uint8 *bytes = records[i] + field->offset;

			if (bytes[0] == null[0] && memcmp(bytes, null, field->length) == 0)
				cells[i] = obs_null_cell(field);
		}
	}
}
