/*
 * charset.h
 *		The session's open CCSIDs, and text from them in the database's encoding.
 */
#ifndef OBS_VALUE_CHARSET_H
#define OBS_VALUE_CHARSET_H

#include "core/codec/status.h"
#include "core/codec/text.h"

/* As obs_charset_open, but kept for the session. An unknown CCSID is an error. */
extern const ObsCharset *obs_charset_get(int ccsid, bool little_endian, bool graphic);

/* As obs_text_decode, into a new terminated string in the database's encoding. */
extern ObsStatus obs_charset_to_server(const ObsCharset *charset, const uint8 *bytes, int length,
									   bool replace, char **text, int *text_length);

/* The same for text in visual order, which is put into logical order. */
extern ObsStatus obs_charset_visual_to_server(const ObsCharset *charset, const uint8 *bytes,
											  int length, bool replace, char **text,
											  int *text_length);

/*
 * Text in the database's encoding as the UTF-8 to store in the CCSID: with Japanese characters
 * spelt as the CCSID has them, and in visual order if that is asked for. Updates *length.
 */
extern const char *obs_charset_from_server(const ObsCharset *charset, const char *text, int *length,
										   bool visual);

#endif
