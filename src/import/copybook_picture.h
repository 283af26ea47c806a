/*
 * What a PICTURE string says, whatever the item's USAGE.
 */
#ifndef OBS_IMPORT_COPYBOOK_PICTURE_H
#define OBS_IMPORT_COPYBOOK_PICTURE_H

#include "import/slice.h"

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
	bool hides_zero; /* no digit is always shown */
} ObsPicture;

/* Returns NULL, or what is wrong as a phrase. */
extern const char *obs_picture_parse(ObsSlice text, ObsPicture *picture);

#endif
