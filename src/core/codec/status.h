/*
 * status.h
 *		Every way in which a field or a record can be bad.
 *
 * Decoding returns one of these instead of raising, so that on_error costs no subtransaction.
 * pg/record/problem.c holds the words for each.
 */
#ifndef OBS_CODEC_STATUS_H
#define OBS_CODEC_STATUS_H

#include <stdbool.h>

typedef enum ObsStatus
{
	OBS_OK = 0,

	/* the bytes are not what the syntax allows */
	OBS_BAD_DIGIT,
	OBS_BAD_SIGN,
	OBS_UNUSUAL_SIGN,
	OBS_LEADING_BLANK,
	OBS_MINUS_IN_UNSIGNED,
	OBS_BLANK_BINARY,
	OBS_BAD_LENGTH_PREFIX,
	OBS_BAD_LENGTH_FROM,
	OBS_BAD_CHARACTER,
	OBS_ZERO_CHARACTER,
	OBS_BAD_NUMBER_TEXT,
	OBS_BAD_BOOLEAN,
	OBS_BAD_DATETIME_FORM,
	OBS_BAD_DATETIME_VALUE,

	/* the value does not suit the column */
	OBS_UNTRANSLATABLE,
	OBS_OUT_OF_RANGE,
	OBS_WOULD_ROUND,
	OBS_TOO_LONG,
	OBS_MISREAD_BY_TYPE,
	OBS_INPUT_REFUSED,
	OBS_DOMAIN_VIOLATION,
	OBS_NULL_REFUSED,

	/* the field cannot be found in this record */
	OBS_FIELD_CUT,
	OBS_BAD_COUNT,
	OBS_NO_PARENT,
	OBS_BAD_SELECTOR,
	OBS_SELECTOR_OMITTED,
	OBS_MATCH_OMITTED,
	OBS_PAST_IMAGE,
	OBS_PAST_INDICATORS,
	OBS_BAD_INDICATOR,
	OBS_NO_DATE_FORMAT,

	/* faults of the whole record */
	OBS_RECORD_SHORT,
	OBS_RECORD_LONG,
	OBS_IMAGE_LENGTH,
	OBS_IMAGE_MINIMIZED,
} ObsStatus;

/* True if the bytes are a good value of their syntax, and it is the column that cannot take it. */
static inline bool
obs_status_blames_column(ObsStatus status)
{
	_Static_assert(OBS_UNTRANSLATABLE == OBS_BAD_DATETIME_VALUE + 1 &&
					   OBS_FIELD_CUT == OBS_NULL_REFUSED + 1,
				   "these statuses are listed together");
	return status >= OBS_UNTRANSLATABLE && status <= OBS_NULL_REFUSED;
}

#endif
