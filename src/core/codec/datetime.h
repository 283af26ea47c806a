/*
 * datetime.h
 *		Dates and times held as characters or digits, by a datetime_format.
 */
#ifndef OBS_CODEC_DATETIME_H
#define OBS_CODEC_DATETIME_H

#include "core/codec/decimal.h"
#include "core/codec/status.h"

#define OBS_DATETIME_MAX_PARTS 32
#define OBS_USECS_PER_DAY INT64_C(86400000000)

/* Days count from 2000-01-01, as PostgreSQL's do. */
#define OBS_FIRST_DAY (-730485) /* 0000-01-01 */
#define OBS_LAST_DAY 2921939	/* 9999-12-31 */
#define OBS_OSB_EPOCH (-7305)	/* 1980-01-01 */

/* As on IBM i, YY stands for 1940 to 2039 unless the option first_year says otherwise. */
#define OBS_DEFAULT_FIRST_YEAR 1940

typedef enum ObsDatetimeKind
{
	OBS_DATE,
	OBS_TIME,
	OBS_TIMESTAMP,
} ObsDatetimeKind;

typedef enum ObsPartKind
{
	OBS_PART_YYYY,
	OBS_PART_YY,
	OBS_PART_CYY,
	OBS_PART_MM,
	OBS_PART_DD,
	OBS_PART_DDD,
	OBS_PART_HH,
	OBS_PART_MI,
	OBS_PART_SS,
	OBS_PART_FF,
	OBS_PART_MERIDIEM, /* AM or PM, in IBM's *USA time only */
	OBS_PART_SEPARATOR,
} ObsPartKind;

/* Sets of parts are made by ranges, and the parts that hold a value index an array. */
_Static_assert(OBS_PART_YYYY == 0 && OBS_PART_HH == OBS_PART_DDD + 1 &&
				   OBS_PART_FF == OBS_PART_HH + 3 && OBS_PART_MERIDIEM == OBS_PART_FF + 1 &&
				   OBS_PART_SEPARATOR == OBS_PART_MERIDIEM + 1,
			   "the parts of a date, then those of a time from the largest, then the separator");

typedef struct ObsDatetimePart
{
	ObsPartKind kind;
	int width;		/* for FF: how many letters the pattern has */
	char separator; /* for a separator: the one to expect, or in a loose format the usual one */
} ObsDatetimePart;

typedef struct ObsDatetimeFormat
{
	ObsDatetimeKind kind;

	/*
	 * The default and IBM's named formats are loose: a separator may be any or none, and a
	 * timestamp may end after its date, minutes or seconds.
	 */
	bool loose;
	int first_year; /* of the hundred that YY stands for */
	int nparts;
	ObsDatetimePart parts[OBS_DATETIME_MAX_PARTS];
} ObsDatetimeFormat;

typedef struct ObsDatetime
{
	int32_t days;
	int64_t usecs; /* up to and including 24:00:00 */
} ObsDatetime;

/* A blank, ASCII punctuation, or the T of ISO 8601. */
static inline bool
obs_is_datetime_separator(char c)
{
	bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';

	return c == 'T' || (c >= ' ' && c <= '~' && !letter && (c < '0' || c > '9'));
}

/* Compiles a datetime_format, or the default for NULL. Returns what is wrong with it, or NULL. */
extern const char *obs_datetime_compile(const char *pattern, ObsDatetimeKind kind,
										ObsDatetimeFormat *format);

extern ObsStatus obs_datetime_from_text(const ObsDatetimeFormat *format, const char *text,
										size_t length, ObsDatetime *result);

/*
 * Reads a number's digits, zero-padded to the pattern, whose separators are passed over.
 *
 * Leading zeros are lost in a number, so something must say how long FF is. In a pattern that
 * begins with YYYY it is the digits left over. Otherwise a loose format has no FF, and in a pattern
 * it fills "field_digits" (a zoned field has just so many; else pass 0) or has a digit for each F.
 */
extern ObsStatus obs_datetime_from_number(const ObsDatetimeFormat *format, const ObsDecimal *number,
										  int field_digits, ObsDatetime *result);

/* False if there is no such day in years 0000 to 9999. */
extern bool obs_days_from_civil(int year, int month, int day, int32_t *days);

#endif
