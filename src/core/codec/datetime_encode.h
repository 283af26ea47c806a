/*
 * datetime_encode.h
 *		Dates and times as characters or digits, by a datetime_format.
 */
#ifndef OBS_CODEC_DATETIME_ENCODE_H
#define OBS_CODEC_DATETIME_ENCODE_H

#include "core/codec/datetime.h"
#include "core/codec/refusal.h"

/* No fitted format gives more characters. */
#define OBS_DATETIME_TEXT_SIZE (4 * OBS_DATETIME_MAX_PARTS + 64)

/*
 * A format leaves things open when reading: the digits of FF and, if it is loose, the separators
 * and where a timestamp ends. These settle them for one field, so that all its values look alike.
 * In the result, FF's width is its count of digits.
 */
extern void obs_datetime_fit_text(const ObsDatetimeFormat *format, int characters,
								  ObsDatetimeFormat *fitted);

/* "exact" says that the field has just so many digits, as for obs_datetime_from_number. */
extern void obs_datetime_fit_number(const ObsDatetimeFormat *format, int digits, bool exact,
									ObsDatetimeFormat *fitted);

/* ASCII, with no terminator. Refuses a value of which the format would leave something out. */
extern ObsRefusal obs_datetime_encode(const ObsDatetimeFormat *fitted, const ObsDatetime *value,
									  char text[OBS_DATETIME_TEXT_SIZE], int *length);

#endif
