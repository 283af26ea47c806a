/*
 * ccsid.h
 *		What is known about CCSIDs beyond what ICU says of them.
 */
#ifndef OBS_CODEC_CCSID_H
#define OBS_CODEC_CCSID_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Some Windows code pages share their number with an IBM page that has other characters. Those are
 * known here by their number plus this offset, which is above every CCSID.
 */
#define OBS_WINDOWS_PAGE 100000

#define OBS_CONVERTER_NAME_SIZE 32

/* Which part of a converter's characters a CCSID has. */
typedef enum ObsCcsidHalf
{
	OBS_CCSID_WHOLE,
	OBS_CCSID_SINGLE_BYTE_HALF, /* of a mixed EBCDIC CCSID */
	OBS_CCSID_DOUBLE_BYTE_HALF,
} ObsCcsidHalf;

/* Gives the name of the ICU converter that has the CCSID's characters. */
extern ObsCcsidHalf obs_ccsid_converter(int ccsid, char name[OBS_CONVERTER_NAME_SIZE]);

/* The number by which we know a Windows code page, or 0 if it is not one that we know. */
extern int obs_ccsid_of_windows_page(int page);

/* True if Hebrew or Arabic in this CCSID is usually stored as it is displayed, left to right. */
extern bool obs_ccsid_is_visual(int ccsid);

extern bool obs_ccsid_is_japanese(int ccsid);

/*
 * Vendors disagree about the Unicode character for five Japanese ones: IBM's tables give MINUS SIGN
 * where Microsoft's, JTOpen's and PostgreSQL's give FULLWIDTH HYPHEN-MINUS, and so on. If the UTF-8
 * text begins with either spelling of one, this returns the other, and sets *length to the bytes of
 * the first. Otherwise it returns NULL.
 */
extern const char *obs_japanese_twin(const char *utf8, size_t available, int *length);

#endif
