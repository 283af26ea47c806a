/*
 * cells.h
 *		What the batch decoders have in common.
 *
 * A batch decoder reads one field from many records, with no branch on the data and no allocation.
 * It takes only what it is sure of. A cell that it leaves unsure is decoded again by
 * pg/datum/decode.c, which has the complete rules and finds what is wrong.
 *
 * Each record must hold the field whole, with OBS_RECORD_MARGIN readable bytes around it.
 */
#ifndef OBS_KERNEL_CELLS_H
#define OBS_KERNEL_CELLS_H

#include "pg/layout/field.h"

/*
 * A cell is a byte that says what is known of one value. Cells can be ORed to find an unsure one.
 */
#define OBS_CELL_VALUE 0
#define OBS_CELL_NULL 1
#define OBS_CELL_UNSURE 2

/* Only after the complete rules: there is a value, but it is too wide for the column's integers. */
#define OBS_CELL_WIDE 4

/* The settings obs_fdw.enable_batch_decoders and obs_fdw.enable_simd */
extern bool obs_enable_batch_decoders;
extern bool obs_enable_simd;

/* True if the functions marked OBS_AVX2 may be called. */
extern bool obs_use_avx2(void);

/* All the cells, ORed. */
static inline uint8
obs_cells_met(const uint8 *cells, int count)
{
	uint8 met = 0;

	for (int i = 0; i < count; i++)
		met |= cells[i];
	return met;
}

/* NULL in a NOT NULL column is a fault, which the complete rules must report. */
static inline uint8
obs_null_cell(const ObsField *field)
{
	return field->not_null ? OBS_CELL_UNSURE : OBS_CELL_NULL;
}

/* True if a batch decoder can read the field, once it is told where the field is in each record. */
static inline bool
obs_field_suits_kernels(const ObsField *field)
{
	return obs_enable_batch_decoders && obs_field_is_stored(field) && field->array == NULL &&
		   !field->lacks_date_format && !field->length_from && !field->visual_order &&
		   (field->origin == OBS_FROM_RECORD || obs_field_has_fixed_place(field));
}

/* True if some null-equivalent of the field is a number. */
extern bool obs_field_has_number_null(const ObsField *field);

/* Marks the cells whose bytes are one of the field's null-equivalents, from item "first" on. */
extern void obs_mark_null_bytes(const ObsField *field, int first, const uint8 *const *records,
								int count, uint8 *cells);

#endif
