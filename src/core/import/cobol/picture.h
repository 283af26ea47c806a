/*
 * What a PICTURE string says, whatever the item's USAGE.
 */
#ifndef OBS_COBOL_PICTURE_H
#define OBS_COBOL_PICTURE_H

#include <stdint.h>

#include "core/import/slice.h"

#define OBS_MAX_CURRENCIES 16

/* A CURRENCY SIGN clause: a symbol in pictures, and what it puts in the data. */
typedef struct ObsCurrency
{
	int32_t symbol;	  /* a code point; upper case if it is an ASCII letter */
	int width;		  /* characters in the data */
	bool is_readable; /* a scan takes it as part of a number */
} ObsCurrency;

/* What SPECIAL-NAMES, or the import's options in its place, say about pictures. */
typedef struct ObsPictureDialect
{
	bool decimal_comma;
	int currency_count;
	ObsCurrency currencies[OBS_MAX_CURRENCIES];
} ObsPictureDialect;

typedef enum ObsPictureKind
{
	OBS_PICTURE_NONE,
	OBS_PICTURE_TEXT,
	OBS_PICTURE_NATIONAL,
	OBS_PICTURE_DBCS,
	OBS_PICTURE_UTF8,
	OBS_PICTURE_NUMBER,		  /* only 9, S, V and P */
	OBS_PICTURE_EDITED,		  /* a number as obs_decimal_parse() reads it */
	OBS_PICTURE_ODDLY_EDITED, /* digits with other editing, such as 99/99/99 */
} ObsPictureKind;

typedef struct ObsPicture
{
	ObsPictureKind kind;
	int positions; /* characters, without a separate sign */
	int digits;
	int decimals;
	bool is_signed; /* has S */
	bool point_is_written;
	bool hides_zero;			  /* no digit is always shown */
	bool has_unreadable_currency; /* which is why it is OBS_PICTURE_ODDLY_EDITED */

	/* With the roles of period and comma exchanged, it would be... */
	bool fits_other_point;		/* a well-formed number, of another value */
	bool fits_only_other_point; /* that, and as it is read it is none */
} ObsPicture;

/* Returns NULL, or what is wrong as a phrase. */
extern const char *obs_picture_parse(ObsSlice text, const ObsPictureDialect *dialect,
									 ObsPicture *picture);

/*
 * Adds a currency to the dialect; returns NULL, or what is wrong as a phrase.
 * "sign" is its text in the data, or is empty if only its width is known.
 */
extern const char *obs_picture_add_currency(ObsPictureDialect *dialect, ObsSlice symbol,
											ObsSlice sign, int width);

#endif
