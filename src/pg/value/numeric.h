/*
 * numeric.h
 *		PostgreSQL's numeric, built and read without going through text.
 *
 * Only this module knows the stored form, which pg_upgrade keeps from ever changing.
 */
#ifndef OBS_VALUE_NUMERIC_H
#define OBS_VALUE_NUMERIC_H

#include "core/codec/decimal.h"
#include "core/codec/number_encode.h"

/* Room for any numeric that obs_numerics_from_ints makes, and the largest scale that it takes */
#define OBS_SMALL_NUMERIC_SIZE 32
#define OBS_SMALL_NUMERIC_MAX_SCALE 60

/* A new numeric that shows "display_scale" places, which must be enough to hold the value. */
extern Datum obs_numeric_from_decimal(const ObsDecimal *value, int display_scale);

/* Any numeric, at its display scale. OBS_OUT_OF_RANGE if it has too many significant digits. */
extern ObsStatus obs_numeric_to_decimal(Datum numeric, ObsDecimal *value);

/* These give numeric * 10^scale; false past about 16 digits, or for an int64 that is not exact. */
extern bool obs_numeric_to_groups(Datum numeric, int scale, ObsDigitGroups *result);
extern bool obs_numeric_to_int64(Datum numeric, int scale, int64 *result);

/* The same for any numeric: false only if the result is no whole number, or is past 64 bits. */
extern bool obs_numeric_fits_int64(Datum numeric, int scale, int64 *result);

/* The places that a finite numeric shows. */
extern int obs_numeric_display_scale(Datum numeric);

/*
 * Builds each ints[i] * 10^-scale in OBS_SMALL_NUMERIC_SIZE bytes of "memory", which is aligned.
 * "datums" may be the same array as "ints". "avx2" allows vector instructions.
 */
extern void obs_numerics_from_ints(const int64 *ints, int count, int scale, int display_scale,
								   bool avx2, char *memory, Datum *datums);

#endif
